"""What rotated boxes and masks have in common: their IoU is that of two regions."""

from collections.abc import Callable, Iterator

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints
from reviewer.core.cached import cached_property
from reviewer.core.dataset import Boxes
from reviewer.core.notes import Note
from reviewer.metrics.geometries.base import TOUCHING, Between, Geometry

_TINY = float(np.finfo(float).tiny)


def regions_between(
    envelopes: tuple[Floats, Floats],
    areas: tuple[Floats, Floats],
    shared_areas: Callable[[Ints, Ints], Floats],
    crowd: Bools,
    least_iou: float,
) -> Between:
    """Two regions share no more than their envelopes do, or than the smaller holds. Few pairs are left."""

    def measure(pred: Ints, obj: Ints) -> Floats:
        (x, y, width, height), (left, top, across, down) = (
            envelopes[0].take(pred, 0).T,
            envelopes[1].take(obj, 0).T,
        )
        shared = np.maximum(np.minimum(x + width, left + across) - np.maximum(x, left), 0)
        shared *= np.maximum(np.minimum(y + height, top + down) - np.maximum(y, top), 0)
        own, other, is_crowd = areas[0].take(pred), areas[1].take(obj), crowd.take(obj)
        np.minimum(shared, np.minimum(own, other), out=shared)

        def iou() -> Floats:
            union = np.maximum(np.where(is_crowd, own, own + other - shared), _TINY)
            return np.asarray(shared / union)

        near = np.flatnonzero(iou() >= least_iou * (1 - 1e-9))
        shared[near] = np.minimum(shared_areas(pred.take(near), obj.take(near)), shared.take(near))
        return iou()

    return Between(*envelopes, TOUCHING, measure)


class RegionGeometry(Geometry):
    """A row that lacks the shape counts as its upright box."""

    _plain_boxes: str  # the template of the note on such rows

    def _areas(self, boxes: Boxes, rows: Ints) -> Floats:
        raise NotImplementedError

    def _has_shape(self, boxes: Boxes) -> Bools:
        raise NotImplementedError

    def _all_areas(self, boxes: Boxes, rows: Ints) -> Floats:
        return self.in_chunks(lambda part: self._areas(boxes, part), rows)

    @cached_property
    def object_areas(self) -> Floats:
        objects, areas = self.data.objects, self.data.objects.area.copy()
        rows = (
            np.arange(len(objects)) if objects.area_stated is None else np.flatnonzero(~objects.area_stated)
        )
        areas[rows] = self._all_areas(objects, rows)
        return areas

    def prediction_areas(self) -> Floats:
        found = self.data.predictions
        return super().prediction_areas() if found.own_boxes or found.area is not None else self._own_areas

    @cached_property
    def _own_areas(self) -> Floats:
        return self._all_areas(self.data.predictions, np.arange(len(self.data.predictions)))

    @property
    def notes(self) -> list[Note]:
        return list(self._notes())

    def _notes(self) -> Iterator[Note]:
        for boxes, side in (
            (self.data.objects, "the ground truth"),
            (self.data.predictions, "the predictions"),
        ):
            if count := int(np.count_nonzero(~self._has_shape(boxes))):
                yield Note("plain-boxes", self._plain_boxes, side=side, count=count)
