"""Keypoints, by OKS: the mean, over an object's labelled points, of exp(-distance² / (8 sigma² area))."""

from collections.abc import Sequence

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints
from reviewer.core.cached import cached_property
from reviewer.core.dataset import Boxes, Dataset, Objects
from reviewer.core.notes import InputError, Note
from reviewer.core.shapes.quads import extents
from reviewer.core.shapes.skeleton import BOX_SHARE
from reviewer.metrics.geometries.base import TOUCHING, Between, Geometry

_BLOCK_POINTS = 30_000  # so that the temporary arrays stay in the processor's cache
_FARTHEST = 50  # an exponent beyond which a point adds nothing


def keypoint_counts(boxes: Boxes) -> Ints:
    """How many points each row has, labelled or not."""
    points = boxes.shapes.keypoints if boxes.shapes else None
    if points is None:
        return np.zeros(len(boxes), np.intp)
    counts = np.full(len(boxes), points.shape[1])
    short = np.flatnonzero(np.isnan(points[:, -1, 2]))
    counts[short] = np.count_nonzero(~np.isnan(points[short, :, 2]), axis=1)
    return counts


class Keypoints(Geometry):
    """`counts` has the number of points of each class, and `sigmas` is (classes, the most points)."""

    name, similarity = "keypoints", "OKS"
    chunk, cost = 3_000, 10

    def __init__(self, data: Dataset, sigmas: Sequence[float], by_box: bool) -> None:
        """`sigmas` replace the truth's own, and `by_box` is the protocol's `oks_by_box`."""
        super().__init__(data)
        self._by_box = by_box
        if data.images.relative.any():
            template = "OKS needs the size of each picture, and that of {image} is unknown"
            image = data.images.names[int(data.images.relative.argmax())]
            raise InputError("no-size", template, remedy="Give {@images}", image=image)
        self.counts = _class_counts(data)
        self.sigmas = np.ones((len(self.counts), max(int(self.counts.max(initial=0)), 1)))
        for label in np.flatnonzero(self.counts).tolist():
            count = int(self.counts[label])
            fits = len(sigmas) == count
            self.sigmas[label, :count] = sigmas if fits else data.skeleton(label, count).sigmas
        if sigmas and self.counts.any() and len(sigmas) not in self.counts:
            template = "{@oks_sigmas} has {given:# number|# numbers}, but there are {count} keypoints"
            raise InputError("bad-sigmas", template, given=len(sigmas), count=int(self.counts.max()))

    def points(self, boxes: Boxes, rows: Ints) -> tuple[Floats, Bools]:
        """(rows, the most points, 3), and which count: the labelled ones, or all of a prediction's."""
        most = self.sigmas.shape[1]
        column = boxes.shapes.keypoints if boxes.shapes else None
        points = np.zeros((len(rows), 0, 3)) if column is None else column.take(rows, axis=0)[:, :most]
        if points.shape[1] < most:
            points = np.pad(points, ((0, 0), (0, most - points.shape[1]), (0, 0)), constant_values=np.nan)
        return points, points[..., 2] > 0 if isinstance(boxes, Objects) else ~np.isnan(points[..., 2])

    def spreads(self, boxes: Boxes, rows: Ints) -> Floats:
        """(rows, the most points): what each point's squared distance is divided by."""
        area = BOX_SHARE * boxes.xywh[rows, 2] * boxes.xywh[rows, 3]
        if isinstance(boxes, Objects) and boxes.area_stated is not None and not self._by_box:
            area = np.where(boxes.area_stated[rows], boxes.area[rows], area)
        spreads: Floats = 8 * self.sigmas[boxes.label[rows]] ** 2 * (area[:, None] + np.spacing(1))
        return spreads

    def between(
        self, first: Boxes, rows: Ints, second: Boxes, other_rows: Ints, crowd: Bools, least_iou: float
    ) -> Between:
        found, true, counted = self.points(first, rows)[0], *self.points(second, other_rows)
        counts, other_counts = self.counts[first.label[rows]], self.counts[second.label[other_rows]]
        # Each point has a place: itself or, where none is labelled, the box with its own size all around.
        centres = np.where(counted[..., None], true[..., :2], np.nan)
        xywh, reach = second.xywh[other_rows], np.zeros((len(other_rows), 2))
        if not self._by_box:
            bare = np.flatnonzero(~counted.any(axis=1))
            centres[bare], reach[bare] = (xywh[bare, :2] + xywh[bare, 2:] / 2)[:, None], 1.5 * xywh[bare, 2:]
            counted[bare] = np.arange(counted.shape[1]) < other_counts[bare, None]
        spreads = self.spreads(second, other_rows)
        scales = -1 / spreads
        places = [np.ascontiguousarray(np.nan_to_num(centres[..., axis])) for axis in (0, 1)]
        points = [np.ascontiguousarray(found[..., axis]) for axis in (0, 1)]

        def oks(pred: Ints, obj: Ints) -> Floats:
            gaps = [
                one.take(pred, axis=0) - other.take(obj, axis=0)
                for one, other in zip(points, places, strict=True)
            ]
            wide = np.flatnonzero(reach[obj].any(axis=1))
            for axis, gap in enumerate(gaps):
                gap[wide] = np.maximum(np.abs(gap[wide]) - reach[obj[wide], axis, None], 0)
                gap *= gap
            exponents = np.fmax((gaps[0] + gaps[1]) * scales.take(obj, axis=0), -_FARTHEST)
            return np.where(counts[pred] == other_counts[obj], _mean(np.exp(exponents), counted[obj]), 0)

        def measure(pred: Ints, obj: Ints) -> Floats:
            step = _BLOCK_POINTS // counted.shape[1]
            parts = (oks(pred[at : at + step], obj[at : at + step]) for at in range(0, len(pred), step))
            return np.concatenate([np.zeros(0), *parts])

        # To reach the least OKS, at least one point must reach it alone.
        margin = reach + np.sqrt(-np.log(least_iou) * (spreads * counted).max(axis=1, keepdims=True))
        return Between(_grown(found[..., :2], 0), _grown(centres, margin), TOUCHING, measure)

    @cached_property
    def object_areas(self) -> Floats:
        objects = self.data.objects
        stated = False if objects.area_stated is None else objects.area_stated
        return np.where(stated, objects.area, BOX_SHARE * objects.area)

    @cached_property
    def ignored_objects(self) -> Bools:
        objects = self.data.objects
        if self._by_box:
            return np.asarray(self.counts[objects.label] == 0)
        points = objects.shapes.keypoints if objects.shapes else None
        bare = np.ones(len(objects), bool) if points is None else ~(points[..., 2] > 0).any(axis=1)
        return np.asarray(bare if objects.keypoints_ignored is None else bare | objects.keypoints_ignored)

    @property
    def uncounted_predictions(self) -> Bools | None:
        return None if self.counts.all() else self.counts[self.data.predictions.label] == 0

    @property
    def notes(self) -> list[Note]:
        count = int(np.count_nonzero(self.ignored_objects & ~self.data.objects.crowd))
        template = "{count:# object is|# objects are} ignored, for having no labelled keypoints."
        return [Note("no-keypoints", template, count=count)] if count else []


def _mean(values: Floats, counted: Bools) -> Floats:
    means: Floats = np.einsum("ij,ij->i", values, counted) / np.maximum(np.count_nonzero(counted, axis=1), 1)
    return means


def _grown(points: Floats, margin: Floats | float) -> Floats:
    """The box around each row's points, with a margin. A little more keeps it from having no area."""
    xywh, margin = np.nan_to_num(extents(points)), margin * (1 + 1e-6) + 1e-3
    return np.hstack([xywh[:, :2] - margin, xywh[:, 2:] + 2 * margin])


def _class_counts(data: Dataset) -> Ints:
    """Each class has the number of points that most of its objects have, or else most of its predictions.

    Raises `InputError` at a row that has another number. An object may also have none.
    """
    sides = [(boxes, keypoint_counts(boxes)) for boxes in (data.objects, data.predictions)]
    expected = np.zeros(len(data.classes), np.intp)
    for boxes, counts in sides:
        rows = np.flatnonzero((counts > 0) & (expected[boxes.label] == 0))
        pairs, times = np.unique(boxes.label[rows].astype(np.int64) << 32 | counts[rows], return_counts=True)
        commonest_last = pairs[np.argsort(times, kind="stable")]
        expected[commonest_last >> 32] = commonest_last & 0xFFFFFFFF
    for boxes, counts in sides:
        wrong = (counts != expected[boxes.label]) & ((counts > 0) | (boxes is data.predictions))
        if wrong.any():
            label = boxes.label[row := int(wrong.argmax())]
            raise InputError(
                "keypoint-count",
                "the record has {count:# keypoint|# keypoints}, but the class {name} has {expected}",
                *boxes.where(row),
                count=int(counts[row]),
                name=data.classes[label],
                expected=int(expected[label]),
            )
    return expected
