"""95% intervals, by drawing the images again with replacement.

An image's matches do not depend on the other images, so a resample only reweights them.
"""

import warnings
from collections.abc import Callable, Sequence

import numpy as np

from reviewer.core.arrays import Floats, Ints, offsets
from reviewer.core.parallel import parallel_map
from reviewer.core.source import Progress, no_progress
from reviewer.metrics.average_precision import AveragePrecision, defined_mean
from reviewer.metrics.counts import Counts
from reviewer.metrics.matching import Matching
from reviewer.metrics.point import OperatingPoint

RESAMPLES = 1000
_BATCH = 40


def resample(
    figures: Callable[[Ints], Floats], images: int, resamples: int, seed: int, progress: Progress
) -> Floats:
    """`figures` of each draw, which is given as how often each image came up. The first axis is the draw."""
    rng = np.random.default_rng(seed)
    results: list[Floats] = []
    while len(results) < resamples:
        progress("Resampling images", len(results), resamples)
        count = min(_BATCH, resamples - len(results))
        draws = [np.bincount(rng.integers(images or 1, size=images), minlength=images) for _ in range(count)]
        results += parallel_map(figures, draws)
    return np.array(results)


def interval(samples: Floats) -> Floats:
    """The 2.5th and 97.5th percentiles along the first axis, over the draws where a figure is defined."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        bounds: Floats = np.nanpercentile(samples, [2.5, 97.5], axis=0)
    return bounds


class WeightedCounts:
    """The counts of each class at an operating point, and last their total, for any weights of the images."""

    def __init__(self, point: OperatingPoint) -> None:
        objects, predictions = point.data.objects, point.data.predictions
        self._classes = len(point.data.classes)
        sides = (
            (objects, point.hits.obj),
            (predictions, point.false_positives),
            (objects, point.false_negatives),
        )
        self._image = np.concatenate([boxes.image[rows] for boxes, rows in sides]).astype(np.intp)
        cells = [boxes.label[rows] + kind * self._classes for kind, (boxes, rows) in enumerate(sides)]
        self._cell = np.concatenate(cells).astype(np.intp)

    def __call__(self, weights: Ints) -> Counts:
        tally = np.bincount(self._cell, weights.astype(float)[self._image], 3 * self._classes)
        table = tally.astype(int).reshape(3, self._classes)
        return Counts(*np.column_stack([table, table.sum(axis=1)]))


def rate_intervals(
    point: OperatingPoint, resamples: int = RESAMPLES, seed: int = 0, progress: Progress = no_progress
) -> Floats:
    """(low and high) x (precision, recall and F1) x (each class, then all pooled)."""
    weighted = WeightedCounts(point)

    def rates(weights: Ints) -> Floats:
        counts = weighted(weights)
        return np.array([counts.precision, counts.recall, counts.f1])

    return interval(resample(rates, len(point.data.images), resamples, seed, progress))


class WeightedMap:
    """The mAP of several matchings of one model, for any weights of the images."""

    def __init__(self, matchings: Sequence[Matching]) -> None:
        self._scope = scope = matchings[0].scope
        self._counted = np.flatnonzero(~scope.ignored)
        image = scope.ranking.image.astype(np.intp)
        self._liable_image = image[scope.liable(np.arange(len(image)))]
        self._plans = [_Plan(matching, image) for matching in matchings]

    def __call__(self, weights: Ints) -> Floats:
        scope, objects = self._scope, self._scope.data.objects
        if not scope.data.predictions.scored:
            return np.full(len(self._plans), np.nan)
        drawn = np.bincount(
            objects.label[self._counted], weights[objects.image[self._counted]], len(scope.objects)
        )
        average_precision = AveragePrecision(scope.protocol.integral, drawn.astype(int))
        liable = offsets(weights[self._liable_image])
        return np.array(
            [defined_mean(average_precision(*plan.drawn(weights, liable))) for plan in self._plans], float
        )


class _Plan:
    """Where a matching's hits and class bounds fall among the liable ranks, and among those not false."""

    def __init__(self, matching: Matching, image: Ints) -> None:
        places = np.concatenate([matching.hits.pred, matching.scope.ranking.bounds])
        self._among_liable = matching.scope.liable_before(places)
        self._among_not_false = np.searchsorted(matching.not_false, places)
        self._not_false_image, self._hit_image = image[matching.not_false], image[matching.hits.pred]
        self._hit_bounds = matching.hit_bounds

    def drawn(self, weights: Ints, liable: Ints) -> tuple[Ints, Ints, Ints]:
        """The arguments of `AveragePrecision`. `liable` is the running weight of the liable ranks."""
        false = liable[self._among_liable] - offsets(weights[self._not_false_image])[self._among_not_false]
        copies = weights[self._hit_image]
        hits = np.diff(offsets(copies)[self._hit_bounds])
        return hits, np.repeat(false[: len(copies)], copies), false[len(copies) :]
