"""The confidence that meets a goal. Every answer is one of the predictions' own scores, so it is exact."""

from dataclasses import dataclass

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints, fold_at, ratio, run_starts
from reviewer.core.notes import InputError
from reviewer.metrics.choices import GoalKind
from reviewer.metrics.curves import Curve
from reviewer.metrics.point import OperatingPoint

# Under this many objects, one more find moves recall by over three points.
FEW_OBJECTS = 30
_CALIBRATION_BINS = 10


@dataclass(frozen=True)
class Goal:
    kind: GoalKind = "f1"
    value: float = 0.0

    def __post_init__(self) -> None:
        if self.kind == "max_fp_per_image" and not self.value >= 0:
            raise InputError(
                "uncoded", "{text}", text=f"false positives per image must be 0 or more, not {self.value}"
            )
        if self.kind != "max_fp_per_image" and not 0 <= self.value <= 1:
            raise InputError(
                "uncoded",
                "{text}",
                text=f"a goal for precision or recall is a fraction from 0 to 1, not {self.value}",
            )

    def __str__(self) -> str:
        return {
            "f1": "best F1",
            "min_recall": f"recall of at least {self.value:g}",
            "min_precision": f"precision of at least {self.value:g}",
            "max_fp_per_image": f"at most {self.value:g} false positives per image",
        }[self.kind]


@dataclass(frozen=True, eq=False)
class Solution:
    """One entry for each curve."""

    conf: Floats  # NaN where there are no objects or no predictions to judge by
    reachable: Bools  # where False, `conf` is the point nearest to the goal


def solve(curve: Curve, curves: int, goal: Goal, images: int) -> Solution:
    """Among equally good points, the highest confidence wins."""
    counts = curve.counts
    # Points that meet the goal score 2 or more, and the rest score under 2, by how near they come.
    if goal.kind == "min_recall":
        merit = np.where(counts.recall >= goal.value, 2, counts.recall)
    elif goal.kind == "min_precision":
        merit = np.where(counts.precision >= goal.value, 2 + counts.recall, counts.precision)
    elif goal.kind == "max_fp_per_image":
        merit = np.where(counts.fp / images <= goal.value, 2 + counts.recall, -counts.fp)
    else:
        merit = 2 + counts.f1

    judged = np.flatnonzero(counts.objects > 0)
    label, merit = curve.label[judged], merit[judged]
    best = np.full(curves, -np.inf)
    fold_at(np.maximum, best, label, merit)
    tops = np.flatnonzero(merit == best[label])
    tops = tops[run_starts(label[tops])]
    conf = np.full(curves, np.nan)
    conf[label[tops]] = curve.confidence[judged[tops]]
    return Solution(conf, best >= 2)


@dataclass(frozen=True, eq=False)
class Calibration:
    """Ten equal bins of score: how many predictions, their mean score, and the share that is right."""

    count: Ints
    score: Floats
    precision: Floats

    @property
    def error(self) -> float | None:
        """The expected calibration error: the mean gap between score and precision, weighted by count."""
        total = self.count.sum()
        return float(np.nansum(self.count * np.abs(self.score - self.precision)) / total) if total else None


def calibration(point: OperatingPoint, right: Ints, wrong: Ints) -> Calibration:
    """Of these prediction rows. It is empty where the scores are not probabilities."""
    predictions = point.data.predictions
    scores = predictions.score[np.concatenate([right, wrong])]
    if not predictions.scored or scores.min(initial=0) < 0 or scores.max(initial=0) > 1:
        scores = scores[:0]
    bins = np.minimum((scores * _CALIBRATION_BINS).astype(int), _CALIBRATION_BINS - 1)
    count = np.bincount(bins, minlength=_CALIBRATION_BINS)
    hits = np.bincount(bins[: len(right)], minlength=_CALIBRATION_BINS)
    return Calibration(count, ratio(np.bincount(bins, scores, _CALIBRATION_BINS), count), ratio(hits, count))
