"""Metrics for parts of a dataset. The boxes keep their outcomes, so the parts add up to the whole.

A match and a miss belong to the slice of the object; a false positive belongs to the slice of its own box.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints, ratio
from reviewer.core.dataset import Boxes, Dataset
from reviewer.metrics.choices import COCO_SIDES, check_number
from reviewer.metrics.counts import Counts
from reviewer.metrics.engine.average_precision import average_precision
from reviewer.metrics.engine.matching import Matching
from reviewer.metrics.engine.scope import Scope
from reviewer.metrics.geometries.base import Geometry
from reviewer.metrics.outcomes import Selection
from reviewer.metrics.point import OperatingPoint

_ASPECTS = {
    "very tall (under 1:3)": 0,
    "tall": 1 / 3,
    "squarish (2:3 to 3:2)": 2 / 3,
    "wide": 1.5,
    "very wide (from 3:1)": 3,
}
# Of rotated boxes, which are neither tall nor wide.
_LENGTHS = {"squarish (under 3:2)": 1, "long": 1.5, "very long (from 3:1)": 3}
_TILTS = {"upright (under 5°)": 0, "5° to 15°": 5, "15° to 30°": 15, "diagonal (from 30°)": 30}
_CROWDING = {"no objects": 0, "1 object": 1, "2–4": 2, "5–9": 5, "10–29": 10, "30–99": 30, "100 or more": 100}
_MOST_DISTINCT_NUMBERS = 12
_ROTATED_AT_ONCE = 5_000
_NEARLY_ALL, _LEAST_FOR_THIRDS = 0.9, 20  # a share and a number of objects


@dataclass(frozen=True, eq=False)
class Slicing:
    """One way to cut a dataset: the slices' names, and the slice of each object and prediction row."""

    names: Sequence[str]
    objects: Ints
    predictions: Ints
    images: Ints | None = None  # the slice of each image, where whole images are cut

    def counts(self, point: OperatingPoint, labels: Ints | None = None) -> Counts:
        """Over all classes, or the chosen ones."""
        data, tallies = point.data, []
        for slices, boxes, rows in (
            (self.objects, data.objects, point.hits.obj),
            (self.predictions, data.predictions, point.false_positives),
            (self.objects, data.objects, point.false_negatives),
        ):
            chosen = rows if labels is None else rows[np.isin(boxes.label[rows], labels)]
            tallies.append(np.bincount(slices[chosen], minlength=len(self.names)))
        return Counts(*tallies)

    def boxes(self, point: OperatingPoint, which: int) -> Selection:
        """The TP, FP and FN of one slice."""
        false, missed = point.false_positives, point.false_negatives
        right = point.hits.pred[self.objects[point.hits.obj] == which]
        false = false[self.predictions[false] == which]
        return Selection(np.concatenate([right, false]), missed[self.objects[missed] == which])


def slicings(
    data: Dataset,
    sides: Sequence[float] = (),
    columns: Mapping[str, Sequence[str]] | None = None,
    geometry: Geometry | None = None,
    by_pixels: Mapping[str, Callable[[], Slicing]] | None = None,
) -> dict[str, Callable[[], Slicing]]:
    """The cuts that apply to `data`, each made when called. `columns` hold one value for each image.

    Sizes are as `geometry` measures them, or else as boxes. Without `sides`, they are cut at `usual_sides`.
    """
    for side in sides:
        check_number("sizes", side, 0)
    cuts: dict[str, Callable[[], Slicing]] = {}
    if not data.images.relative.any():
        cuts["object size"] = partial(_by_size, geometry or Geometry(data), sorted(set(sides)))
        if geometry and geometry.name == "rotated":
            cuts["aspect ratio"] = partial(_by_rotated, data, _LENGTHS, _elongation)
            cuts["angle"] = partial(_by_rotated, data, _TILTS, _tilt)
        else:
            cuts["aspect ratio"] = partial(_by_aspect, data)
    cuts["objects per image"] = partial(_by_crowding, data)
    folders = [name.rpartition("/")[0] for name in data.images.names]
    if len(set(folders)) > 1:
        cuts["subfolder"] = partial(_by_text, data, folders)
    for title, values in (columns or {}).items():
        cuts[f"{title} (column)" if title in cuts else title] = partial(_by_column, data, values)
    for title, cut in (by_pixels or {}).items():  # the user's own column of that name keeps its title
        cuts[f"{title} (measured)" if title in cuts else title] = cut
    return cuts


def _range_names(edges: Sequence[float], unit: str = "") -> list[str]:
    between = [f"{low:g} to {high:g}{unit}" for low, high in pairwise(edges)]
    return [f"under {edges[0]:g}{unit}", *between, f"from {edges[-1]:g}{unit}"]


def usual_sides(geometry: Geometry) -> Sequence[float]:
    """COCO's, unless nearly all the objects are of one size by those. Then they are cut into thirds."""
    sides = np.sqrt(geometry.object_areas[~geometry.data.objects.crowd])
    if len(sides) < _LEAST_FOR_THIRDS:
        return COCO_SIDES
    is_lopsided = np.bincount(np.digitize(sides, COCO_SIDES)).max() >= _NEARLY_ALL * len(sides)
    return thirds if is_lopsided and len(thirds := _thirds(sides)) == 2 else COCO_SIDES


def _thirds(values: Floats) -> list[float]:
    """Round numbers that cut the values into three parts, or into fewer where they are too alike."""
    edges = {float(f"{edge:.2g}") for edge in np.quantile(values, [1 / 3, 2 / 3])} if len(values) else ()
    return sorted(edge for edge in edges if values.min() < edge <= values.max())


def _worded(words: Sequence[str], names: Sequence[str]) -> list[str]:
    return [f"{word} ({name})" for word, name in zip(words, names, strict=True)]


def by_measure(data: Dataset, values: Floats, words: Sequence[str], apart: Mapping[str, Bools]) -> Slicing:
    """By a figure of each picture: thirds, named by the three `words`, after the images that are set `apart`.

    A few bad pictures would otherwise be lost among a third of all.
    """
    apart = {name: mask for name, mask in (*apart.items(), ("not measured", np.isnan(values))) if mask.any()}
    usual = ~np.any([np.zeros(len(values), bool), *apart.values()], axis=0)
    edges = _thirds(values[usual])
    names = _worded(words[:: 3 - len(edges)], _range_names(edges)) if edges else ["usual"]
    slice_of_image = np.digitize(values, edges)
    for position, mask in enumerate(apart.values(), len(names)):
        slice_of_image[mask] = position
    return _by_image(data, [*names, *apart], slice_of_image)


def _by_size(geometry: Geometry, given: Sequence[float]) -> Slicing:
    sides = given or usual_sides(geometry)
    names = _range_names(sides, " px")
    if tuple(sides) == COCO_SIDES:
        names = _worded(("small", "medium", "large"), names)
    elif not given:  # other words, since these are not COCO's sizes
        names = _worded(("smaller", "middling", "larger"), names)
    both, limits = (geometry.object_areas, geometry.prediction_areas()), [side**2 for side in sides]
    return Slicing(names, *(np.digitize(areas, limits) for areas in both))


def _by_aspect(data: Dataset) -> Slicing:
    def bins(boxes: Boxes) -> Ints:
        return np.digitize(boxes.xywh[:, 2] / np.maximum(boxes.xywh[:, 3], 1e-9), list(_ASPECTS.values())[1:])

    return Slicing(list(_ASPECTS), bins(data.objects), bins(data.predictions))


def _by_rotated(data: Dataset, bands: Mapping[str, float], measure: Callable[[Floats], Floats]) -> Slicing:
    """`measure` takes what `to_rotated` gives."""
    from reviewer.core.shapes.quads import to_rotated
    from reviewer.metrics.geometries.rotated import corners_of

    def bins(boxes: Boxes) -> Ints:
        parts = np.array_split(np.arange(len(boxes)), len(boxes) // _ROTATED_AT_ONCE + 1)
        values = np.concatenate([measure(to_rotated(corners_of(boxes, rows))) for rows in parts])
        return np.digitize(values.round(9), list(bands.values())[1:])

    return Slicing(list(bands), bins(data.objects), bins(data.predictions))


def _elongation(rotated: Floats) -> Floats:
    return rotated[:, 2] / np.maximum(rotated[:, 3], 1e-9)


def _tilt(rotated: Floats) -> Floats:
    """Degrees from the nearer of the picture's axes."""
    tilt: Floats = np.abs((np.degrees(rotated[:, 4]) + 45) % 90 - 45)
    return tilt


def _by_image(data: Dataset, names: Sequence[str], slice_of_image: Ints) -> Slicing:
    objects, predictions = slice_of_image[data.objects.image], slice_of_image[data.predictions.image]
    return Slicing(names, objects, predictions, slice_of_image)


def _by_crowding(data: Dataset) -> Slicing:
    edges = list(_CROWDING.values())[1:]
    return _by_image(data, list(_CROWDING), np.digitize(data.objects_by_image.counts, edges))


def _by_text(data: Dataset, values: Sequence[str]) -> Slicing:
    names, slice_of_image = np.unique(np.array(values, str), return_inverse=True)
    return _by_image(data, [name or "(none)" for name in names.tolist()], slice_of_image)


def _by_column(data: Dataset, values: Sequence[str]) -> Slicing:
    """Measurements are cut at their quartiles. Text, and numbers that read as ids, have a slice each."""
    try:
        numbers = np.array([value or "nan" for value in values], float)
    except ValueError:
        return _by_text(data, values)
    known = numbers[np.isfinite(numbers)]
    distinct = len(np.unique(known))
    ids = bool((known % 1 == 0).all()) and distinct * 10 <= len(known)
    if distinct <= _MOST_DISTINCT_NUMBERS or ids:
        return _by_text(data, values)
    edges = np.unique(np.quantile(known, [0.25, 0.5, 0.75], method="higher")).tolist()
    slice_of_image = np.where(np.isfinite(numbers), np.digitize(numbers, edges), len(edges) + 1)
    return _by_image(data, [*_range_names(edges), "(none)"], slice_of_image)


class SliceMetrics:
    """The mAP of each slice. It sorts once for a slicing; each matching is then quick."""

    def __init__(self, scope: Scope, slicing: Slicing) -> None:
        self.slicing, self._scope = slicing, scope
        self._shape = (len(slicing.names), len(scope.objects))
        counted = np.flatnonzero(~scope.ignored)
        self._objects = self._tally(counted)
        self._counted = self._own_keys(scope.counted(np.arange(len(scope.ranking))))

    def _tally(self, objects: Ints) -> Ints:
        """How many of these object rows each (slice, class) has."""
        cells = self.slicing.objects[objects] * self._shape[1] + self._scope.data.objects.label[objects]
        return np.bincount(cells, minlength=self._shape[0] * self._shape[1])

    def _keys(self, slices: Ints, ranks: Ints) -> Ints:
        """Keys that sort by slice, then rank."""
        return slices * (len(self._scope.ranking) + 1) + ranks

    def _own_keys(self, ranks: Ints) -> Ints:
        return np.sort(self._keys(self.slicing.predictions[self._scope.ranking.rows[ranks]], ranks))

    def map(self, matching: Matching, labels: Ints | None = None) -> Floats:
        """Each slice's mean AP over the classes, or the chosen ones, that have objects in it."""
        if not self._scope.data.predictions.scored:
            return np.full(self._shape[0], np.nan)
        matched = self._own_keys(matching.counted_matches)

        def false_before(keys: Ints) -> Ints:
            return np.searchsorted(self._counted, keys) - np.searchsorted(matched, keys)

        hits = self._tally(matching.hits.obj)
        keys = np.sort(self._keys(self.slicing.objects[matching.hits.obj], matching.hits.pred))
        starts = self._keys(np.arange(self._shape[0])[:, None], self._scope.ranking.bounds[:-1]).ravel()
        bounds = np.append(starts, np.iinfo(int).max)
        false = false_before(keys), false_before(bounds)
        ap = average_precision(self._scope.protocol.ap_method, self._objects, hits, *false).reshape(
            self._shape
        )
        ap = ap if labels is None else ap[:, labels]
        return ratio(np.nansum(ap, axis=1), (~np.isnan(ap)).sum(axis=1))
