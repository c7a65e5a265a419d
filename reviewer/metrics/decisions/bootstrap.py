"""95% intervals, by drawing the images again with replacement.

An image's matches do not depend on the other images, so a resample only reweights them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from reviewer.core.arrays import Floats, Ints, offsets
from reviewer.core.parallel import parallel_map
from reviewer.core.progress import Progress, no_progress
from reviewer.metrics.choices import RESAMPLES, check_count
from reviewer.metrics.counts import Counts
from reviewer.metrics.engine.average_precision import area_under, streak_ends
from reviewer.metrics.engine.matching import Matching
from reviewer.metrics.point import OperatingPoint

_BATCH = 40
_CLASSES_AT_ONCE = 2_000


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
    """(2, ...): the 2.5th and 97.5th percentile of each figure, over the draws where it is defined.

    It is `np.nanpercentile`, which loops over the figures in Python.
    """
    ordered = np.sort(np.moveaxis(draws, 0, -1))  # with NaN last
    last = np.maximum(np.count_nonzero(~np.isnan(ordered), axis=-1) - 1, 0)
    places = last[..., None] * [0.025, 0.975]
    below, above = (np.take_along_axis(ordered, near(places).astype(int), -1) for near in (np.floor, np.ceil))
    bounds: Floats = np.moveaxis(below + (above - below) * (places % 1), -1, 0)
    return bounds


def _rates(tp_fp_fn: Floats | Ints) -> Floats:
    counts = Counts(*tp_fp_fn.astype(int))
    return np.array([counts.precision, counts.recall, counts.f1])


def pooled_rates(point: OperatingPoint) -> Callable[[Ints], Floats]:
    """Precision, recall and F1 of all classes together, for any weights of the images."""
    by_image = np.array([point.images.tp, point.images.fp, point.images.fn], float)
    return lambda weights: _rates(by_image @ weights[:, None])[:, 0]


def _class_rates(point: OperatingPoint, labels: Ints) -> Callable[[Ints], Floats]:
    """Likewise (3, labels), for each of some classes."""
    objects, predictions = point.data.objects, point.data.predictions
    sides = (objects, point.hits.obj), (predictions, point.false_positives), (objects, point.false_negatives)
    sides_in = [(boxes, rows[np.isin(boxes.label[rows], labels)]) for boxes, rows in sides]
    image = np.concatenate([boxes.image[rows] for boxes, rows in sides_in]).astype(np.intp)
    places = [np.searchsorted(labels, boxes.label[rows]) for boxes, rows in sides_in]
    cell = np.concatenate([place + kind * len(labels) for kind, place in enumerate(places)])
    return lambda weights: _rates(np.bincount(cell, weights.take(image), 3 * len(labels)).reshape(3, -1))


def rate_intervals(
    point: OperatingPoint, resamples: int = RESAMPLES, seed: int = 0, progress: Progress = no_progress
) -> Floats:
    """(low and high) x (precision, recall and F1) x (each class, then all pooled)."""
    images, boxes, pooled = (
        len(point.data.images),
        point.classes.objects + point.classes.fp,
        pooled_rates(point),
    )
    bounds, in_use = np.full((2, 3, len(boxes) + 1), np.nan), np.flatnonzero(boxes)
    # Each block sees the same draws, and only one block's are in memory.
    for labels in np.array_split(in_use, len(in_use) // _CLASSES_AT_ONCE + 1):
        rates = partial(_side_by_side, _class_rates(point, labels), pooled)
        draws = resampled(rates, images, int(boxes[labels].sum()), resamples, seed, progress)
        bounds[..., np.append(labels, -1)] = percentiles(draws)
    return bounds


def _side_by_side(first: Callable[[Ints], Floats], second: Callable[[Ints], Floats], weights: Ints) -> Floats:
    return np.column_stack([first(weights), second(weights)])


class WeightedMap:
    """The mAP of several matchings of one model, for any weights of the images.

    The matchings are laid end to end, as if each had classes of its own, and scored together. Their curves
    are needed only where a streak of true positives ends, and no weights move those places.
    """

    def __init__(self, matchings: Sequence[Matching]) -> None:
        self._scope = scope = matchings[0].scope
        self._times, bounds = len(matchings), scope.ranking.bounds
        objects, image = scope.data.objects, scope.ranking.image.astype(np.intp)
        self._object_label, self._object_image = objects.label[~scope.ignored], objects.image[~scope.ignored]

        ends = [each.hit_ranks[streak_ends(each.false_before_hits(), each.hit_bounds)] for each in matchings]
        points = np.concatenate([np.diff(np.searchsorted(each, bounds)) for each in ends])
        self._label = np.repeat(np.arange(len(points)), points)
        # The ranks at which to count, in each matching: after each point, and at the bounds of its classes.
        stops = [[each + 1 for each in ends], [bounds[:-1]] * self._times, [bounds[1:]] * self._times]

        def places(marked: Sequence[Ints]) -> list[Ints]:
            """Where the stops fall among the `marked` ranks of each matching, laid end to end."""
            starts = offsets(np.array(list(map(len, marked))))[:-1]
            each = (zip(marked, ranks, starts, strict=True) for ranks in stops)
            return [np.concatenate([np.searchsorted(m, r) + n for m, r, n in kind]) for kind in each]

        hits, (odd, adds) = (
            [m.hit_ranks for m in matchings],
            zip(*(m.exceptions for m in matchings), strict=True),
        )
        counted_places = [scope.counted_before(np.concatenate(ranks)) for ranks in stops]
        self._hits = _RunningSum(image[np.concatenate(hits)], places(hits))
        self._counted = _RunningSum(image[scope.counted(np.arange(len(image)))], counted_places)
        self._exceptions = _RunningSum(image[np.concatenate(odd)], places(odd), np.concatenate(adds))

    def __call__(self, weights: Ints) -> Floats:
        scope, times, classes = self._scope, self._times, len(self._scope.objects)
        drawn = np.bincount(self._object_label, weights[self._object_image], classes).astype(int)
        if not scope.data.predictions.scored or not drawn.any():
            return np.full(times, np.nan)
        found, all_found = self._hits(weights, self._label)
        seen, all_seen = self._counted(weights, self._label)
        if len(self._exceptions.images):
            more, all_more = self._exceptions(weights, self._label)
            seen, all_seen = seen + more, all_seen + all_more
        objects = np.tile(drawn, times)
        ap = area_under(scope.protocol.ap_method, objects, self._label, found, seen, (all_found, all_seen))
        maps: Floats = ap.reshape(times, classes)[:, drawn > 0].mean(axis=1)
        return maps


@dataclass(frozen=True, eq=False)
class _RunningSum:
    """The weight of some ranks, from the start of their class."""

    images: Ints  # of each rank
    places: Sequence[Ints]  # among those ranks: of each point, and of each class's start and end
    signs: Ints | None = None

    def __call__(self, weights: Ints, label: Ints) -> tuple[Ints, Ints]:
        """Up to each point, whose class is `label`, and in all of each class."""
        each = weights.take(self.images)
        running = offsets(each if self.signs is None else each * self.signs)
        at_points, at_starts, at_ends = map(running.take, self.places)
        at_points -= at_starts.take(label)
        return at_points, at_ends - at_starts
