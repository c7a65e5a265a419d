"""Two models on one truth. `formats.pairing.align` gives their datasets the same indices."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from reviewer.core.arrays import Floats, Ints
from reviewer.core.cached import cached_property
from reviewer.core.dataset import Boxes
from reviewer.core.notes import InputError
from reviewer.core.progress import Progress, no_progress
from reviewer.metrics.choices import EQUAL_TITLES, RESAMPLES, EqualIn, check_choice, check_count
from reviewer.metrics.counts import defined
from reviewer.metrics.decisions.bootstrap import WeightedMap, percentiles, pooled_rates, resampled
from reviewer.metrics.decisions.thresholds import Goal, solve
from reviewer.metrics.engine.greedy import one_to_one
from reviewer.metrics.evaluation import Evaluation
from reviewer.metrics.outcomes import Outcome, Selection
from reviewer.metrics.overlaps.search import Pairs, find_overlaps
from reviewer.metrics.point import OperatingPoint

FIGURES = ("map50_95", "map50", "map75", "map", "precision", "recall", "f1")


@dataclass(frozen=True, eq=False)
class Baseline:
    """What compared models have in common: the confidence, precision, recall or false alarms of `point`."""

    point: OperatingPoint
    equal_in: EqualIn

    def __post_init__(self) -> None:
        check_choice("equal", self.equal_in, EQUAL_TITLES)

    def point_of(self, model: Evaluation, conf: float | Floats | None = None) -> OperatingPoint:
        """A model's best point that meets the baseline. The model that set it may gain too.

        `conf` is the model's own, for where nothing else is held equal. By default it is the baseline's.
        """
        _check_comparable(self.point, model)
        point, images = self.point, len(self.point.data.images)
        conf = point.conf if conf is None else conf
        if self.equal_in != "confidence" and model.data.predictions.scored:
            solved = defined(solve(model.curve(point.iou), 1, self._goal, images).conf[0])
            conf = conf if solved is None else solved
        is_same = model.scope is point.scope and np.array_equal(conf, point.conf)
        return point if is_same else model.at(point.iou, conf)

    @property
    def _goal(self) -> Goal:
        if self.equal_in == "precision":
            return Goal("min_precision", self._precision)
        if self.equal_in == "recall":
            return Goal("min_recall", self.point.recall or 0)
        return Goal("max_fp_per_image", self.point.fp / max(len(self.point.data.images), 1))

    @property
    def _precision(self) -> float:
        return 1.0 if self.point.precision is None else self.point.precision

    def is_met(self, point: OperatingPoint) -> bool:
        if self.equal_in == "precision":
            return (point.precision or 0) >= self._precision
        if self.equal_in == "recall":
            return point.tp >= self.point.tp
        return self.equal_in == "confidence" or point.fp <= self.point.fp


@dataclass(frozen=True)
class Delta:
    """B's figure less A's, with its 95% interval."""

    value: float | None
    low: float | None
    high: float | None

    @property
    def verdict(self) -> Literal["better", "worse", "cannot tell"]:
        if self.low is not None and self.low > 0:
            return "better"
        return "worse" if self.high is not None and self.high < 0 else "cannot tell"


def deltas(
    models: tuple[Evaluation, Evaluation],
    points: tuple[OperatingPoint, OperatingPoint],
    resamples: int = RESAMPLES,
    seed: int = 0,
    progress: Progress = no_progress,
) -> dict[str, Delta]:
    """Each of `FIGURES`. The bootstrap is paired: both models see the same draws."""
    _check_comparable(*points)
    if any(point.scope is not model.scope for model, point in zip(models, points, strict=True)):
        raise InputError("point-of-another-model", "{@points} must come from {@models}, in the same order")
    check_count("resamples", resamples)
    a, b = (_Figures(model, point) for model, point in zip(models, points, strict=True))
    images = len(points[0].data.images)
    values = b(np.ones(images, int)) - a(np.ones(images, int))
    # One image can only be drawn as itself, which would claim a certainty that it does not give.
    bounds = np.full((2, len(FIGURES)), np.nan)
    if images > 1 and resamples:
        size = len(models[0].ranking)
        so_far = f"mAP50–95 {values[0]:+.3f}. " if np.isfinite(values[0]) else ""

        def report(stage: str, done: int, total: int) -> None:
            progress(so_far + stage, done, total)

        draws = resampled(lambda weights: b(weights) - a(weights), images, size, resamples, seed, report)
        bounds = percentiles(draws)
    return {name: Delta(*map(defined, row)) for name, *row in zip(FIGURES, values, *bounds, strict=True)}


class _Figures:
    """One model's `FIGURES`, for any weights of the images."""

    def __init__(self, model: Evaluation, point: OperatingPoint) -> None:
        matchings = model.standard_matchings
        self._own = next((i for i, m in enumerate(matchings) if m.iou == point.iou), len(matchings))
        self._standard = len(matchings)
        self._map = WeightedMap([*matchings, point.matching][: max(self._own + 1, self._standard)])
        self._rates = pooled_rates(point)

    def __call__(self, weights: Ints) -> Floats:
        maps, rates = self._map(weights), self._rates(weights)
        return np.array([maps[: self._standard].mean(), maps[0], maps[5], maps[self._own], *rates])


class Changes:
    """What differs, box by box, on going from model A's operating point to model B's."""

    def __init__(self, a: OperatingPoint, b: OperatingPoint) -> None:
        _check_comparable(a, b)
        self.a, self.b = a, b
        by_a, by_b = (point.object_outcome == Outcome.TP for point in (a, b))
        self.lost, self.gained = np.flatnonzero(by_a & ~by_b), np.flatnonzero(by_b & ~by_a)
        both = int((by_a & by_b).sum())
        self.objects = {
            "both": both,
            "only_a": len(self.lost),
            "only_b": len(self.gained),
            "neither": a.fn - len(self.gained),
        }

    @cached_property
    def _shared_false_positives(self) -> Pairs:
        """B's false positives matched to A's by COCO's rules, as positions in each `false_positives`."""
        new, old = _false_positive_boxes(self.b), _false_positive_boxes(self.a)
        overlaps = find_overlaps(new, old, self.a.scope.geometry, min(self.a.iou, 0.5))
        return one_to_one(overlaps, last_wins_ties=True)

    @property
    def kinds(self) -> dict[str, tuple[OperatingPoint, Selection]]:
        """Each kind of change, as errors of the model that makes them."""
        shared = self._shared_false_positives
        return {
            "lost": (self.b, Selection(objects=self.lost)),
            "gained": (self.a, Selection(objects=self.gained)),
            "new": (self.b, Selection(predictions=np.delete(self.b.false_positives, shared.pred))),
            "gone": (self.a, Selection(predictions=np.delete(self.a.false_positives, shared.obj))),
        }


def _check_comparable(a: OperatingPoint, b: OperatingPoint | Evaluation) -> None:
    """Models are compared row by row, so their indices must mean the same."""
    one, other = a.data, b.data
    agrees = {
        "images": one.images is other.images or list(one.images.names) == list(other.images.names),
        "classes": list(one.classes) == list(other.classes),
        "objects": one.objects is other.objects
        or all(map(np.array_equal, vars(one.objects).values(), vars(other.objects).values())),
        "protocol": a.scope.protocol is b.scope.protocol,
        "geometry": a.scope.geometry.name == b.scope.geometry.name,
        "iou": isinstance(b, Evaluation) or a.iou == b.iou,
    }
    if differing := [name for name, same in agrees.items() if not same]:
        template = "the models cannot be compared, since these differ or are in another order: {differing}"
        remedy = "Use reviewer.compare, which pairs their images and classes"
        raise InputError("not-comparable", template, remedy=remedy, differing=differing)


def _false_positive_boxes(point: OperatingPoint) -> Boxes:
    """Each has a sliver of area at least, so that an empty box is recognised as itself."""
    boxes = point.data.predictions.take(point.false_positives)
    return replace(boxes, xywh=np.maximum(boxes.xywh, [-np.inf, -np.inf, 1e-6, 1e-6]))
