"""The confidence that meets a goal. Every answer is one of the predictions' own scores, so it is exact."""

from dataclasses import dataclass
from typing import get_args

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints, fold_at, ratio, run_starts
from reviewer.metrics.choices import GoalKind, check_choice, check_number
from reviewer.metrics.counts import Counts
from reviewer.metrics.curves import Curve
from reviewer.metrics.point import OperatingPoint

# Under this many objects, one more find moves recall by over three points.
FEW_OBJECTS = 30
_CALIBRATION_BINS = 10


@dataclass(frozen=True)
class Goal:
    """What a confidence should achieve, such as `Goal("min_recall", 0.9)`. Rates are fractions of 1."""

    kind: GoalKind = "f1"
    value: float = 0.0

    def __post_init__(self) -> None:
        check_choice("kind", self.kind, get_args(GoalKind))
        keyword = "value" if self.kind == "f1" else self.kind
        check_number(keyword, self.value, 0, np.inf if self.kind == "max_fp_per_image" else 1)

    def __str__(self) -> str:
        return {
            "f1": "best F1",
            "min_recall": f"recall of at least {self.value:g}",
            "min_precision": f"precision of at least {self.value:g}",
            "max_fp_per_image": f"at most {self.value:g} false positives per image",
        }[self.kind]

    def is_met(self, counts: Counts, images: int) -> Bools:
        """For each entry of the counts. An undefined rate meets nothing, and anything may be the best F1."""
        if self.kind == "min_recall":
            return counts.recall >= self.value
        if self.kind == "min_precision":
            return counts.precision >= self.value
        if self.kind == "max_fp_per_image":
            return counts.fp / images <= self.value
        return np.ones(len(counts.tp), bool)


@dataclass(frozen=True, eq=False)
class Solution:
    """One entry for each curve."""

    conf: Floats  # NaN where there are no objects or no predictions to judge by
    reachable: Bools  # where False, `conf` is the point nearest to the goal


def solve(curve: Curve, curves: int, goal: Goal, images: int) -> Solution:
    """Solves each of the `curves` that `curve` holds. Among equally good points, the highest wins."""
    counts, is_met = curve.counts, goal.is_met(curve.counts, images)
    # Points that meet the goal score 2 or more, and the rest score under 2, by how near they come.
    if goal.kind == "min_recall":
        merit = np.where(is_met, 2, counts.recall)
    elif goal.kind == "min_precision":
        merit = np.where(is_met, 2 + counts.recall, counts.precision)
    elif goal.kind == "max_fp_per_image":
        merit = np.where(is_met, 2 + counts.recall, -counts.fp)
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
