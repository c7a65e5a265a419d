"""95% intervals, by drawing the images again with replacement.

An image's matches do not depend on the other images, so a resample only reweights them.
"""

import warnings
from collections.abc import Callable, Sequence

import numpy as np

from reviewer.core.arrays import Floats, Ints, offsets
from reviewer.core.parallel import parallel_map
from reviewer.core.progress import Progress, no_progress
from reviewer.metrics.choices import RESAMPLES, check_count
from reviewer.metrics.counts import Counts
from reviewer.metrics.engine.average_precision import AveragePrecision
from reviewer.metrics.engine.matching import Matching
from reviewer.metrics.point import OperatingPoint

_BATCH = 40


def resampled(
    figures: Callable[[Ints], Floats], images: int, size: int, resamples: int, seed: int, progress: Progress
) -> Floats:
    """(resamples, ...): the `figures` of each draw.

    `figures` is given how often each image was drawn. `size` is about how many boxes it handles.
    """
    check_count("resamples", resamples, 1)
    check_count("seed", seed)
    rng = np.random.default_rng(seed)
    results: list[Floats] = []
    while len(results) < resamples:
        progress("Resampling images", len(results), resamples)
        count = min(_BATCH, resamples - len(results))
        draws = [np.bincount(rng.integers(images or 1, size=images), minlength=images) for _ in range(count)]
        results += parallel_map(figures, draws, size)
    return np.array(results)


def percentiles(draws: Floats) -> Floats:
    """(2, ...): the 2.5th and 97.5th percentile of each figure, over the draws where it is defined."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        bounds: Floats = np.nanpercentile(draws, [2.5, 97.5], axis=0)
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

    images, size = len(point.data.images), point.tp + point.fp + point.fn
    return percentiles(resampled(rates, images, size, resamples, seed, progress))


class WeightedMap:
    """The mAP of several matchings of one model, for any weights of the images.

    The matchings are laid end to end, as if each had classes of its own, and scored together.
    """

    def __init__(self, matchings: Sequence[Matching]) -> None:
        self._scope = scope = matchings[0].scope
        self._times = len(matchings)
        objects, image = scope.data.objects, scope.ranking.image.astype(np.intp)
        self._object_label, self._object_image = objects.label[~scope.ignored], objects.image[~scope.ignored]
        self._counted_image = image[scope.counted(np.arange(len(image)))]
        self._matched_image = np.concatenate([image[each.counted_matches] for each in matchings])
        self._hit_image = np.concatenate([image[each.hit_ranks] for each in matchings])
        self._hits = np.concatenate([np.diff(each.hit_bounds) for each in matchings])
        self._hits_per_matching = [len(each.hit_ranks) for each in matchings]

        def places(ranks: list[Ints]) -> tuple[Ints, Ints]:
            """Where each matching's `ranks` fall among the counted ranks, and among all `counted_matches`."""
            starts = offsets(np.array([len(each.counted_matches) for each in matchings]))
            among = [
                np.searchsorted(m.counted_matches, r) + n
                for m, r, n in zip(matchings, ranks, starts, strict=False)
            ]
            return scope.counted_before(np.concatenate(ranks)), np.concatenate(among)

        self._at_hits = places([each.hit_ranks for each in matchings])
        self._at_starts = places([scope.ranking.bounds[:-1]] * self._times)

    def __call__(self, weights: Ints) -> Floats:
        scope, times, classes = self._scope, self._times, len(self._scope.objects)
        drawn = np.bincount(self._object_label, weights[self._object_image], classes).astype(int)
        if not scope.data.predictions.scored or not drawn.any():
            return np.full(times, np.nan)
        counted, matched = offsets(weights[self._counted_image]), offsets(weights[self._matched_image])

        def false_before(places: tuple[Ints, Ints], each: Sequence[int] | int) -> Ints:
            earlier = np.repeat(np.arange(times) * counted[-1], each)  # in the matchings before
            false: Ints = earlier + counted[places[0]] - matched[places[1]]
            return false

        at_hits = false_before(self._at_hits, self._hits_per_matching)
        at_bounds = np.append(false_before(self._at_starts, classes), times * counted[-1] - matched[-1])
        average_precision = AveragePrecision(scope.protocol.ap_method, drawn, times)
        ap = average_precision(self._hits, at_hits, at_bounds, weights[self._hit_image])
        maps: Floats = ap.reshape(times, classes)[:, drawn > 0].mean(axis=1)
        return maps
