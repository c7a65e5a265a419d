"""Rotated boxes, by the exact IoU of two quadrilaterals or by Ultralytics' ProbIoU."""

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints
from reviewer.core.dataset import Boxes
from reviewer.core.shapes import quads
from reviewer.core.shapes.gaussians import gaussians, prob_iou
from reviewer.metrics.geometries.base import TOUCHING, Between
from reviewer.metrics.geometries.regions import RegionGeometry, regions_between

_DIGITS = 13  # so that rounding errors do not decide a pair whose IoU is exactly on the threshold
_NOMINAL_SIDE = 1024  # pixels, of a picture of unknown size


def corners_of(boxes: Boxes, rows: Ints) -> Floats:
    """(rows, 4, 2). A row that is not rotated has the corners of its upright box."""
    stated = boxes.shapes.own_corners if boxes.shapes else None
    corners = np.full((len(rows), 4, 2), np.nan) if stated is None else stated.take(rows, axis=0)
    if len(upright := np.flatnonzero(np.isnan(corners[:, 0, 0]))):
        corners[upright] = quads.from_upright(boxes.xywh[rows[upright]])
    return corners


class Rotated(RegionGeometry):
    name = "rotated"
    chunk, cost = 20_000, 4
    _plain_boxes = (
        "In {side}, {count:# box has no rotation, and counts|# boxes have no rotation, and count} as upright."
    )

    def between(
        self, first: Boxes, rows: Ints, second: Boxes, other_rows: Ints, crowd: Bools, least_iou: float
    ) -> Between:
        one, other = corners_of(first, rows), corners_of(second, other_rows)
        both = regions_between(
            (quads.extents(one), quads.extents(other)),
            (quads.areas(one), quads.areas(other)),
            lambda pred, obj: quads.shared_areas(one.take(pred, axis=0), other.take(obj, axis=0)),
            crowd,
            least_iou,
        )
        return both._replace(iou=lambda pred, obj: both.iou(pred, obj).round(_DIGITS))

    def _areas(self, boxes: Boxes, rows: Ints) -> Floats:
        return quads.areas(corners_of(boxes, rows))

    def _has_shape(self, boxes: Boxes) -> Bools:
        stated = boxes.shapes.own_corners if boxes.shapes else None
        return np.zeros(len(boxes), bool) if stated is None else ~np.isnan(stated[:, 0, 0])


class ProbIou(Rotated):
    """Each box is a Gaussian of the same spread, and ProbIoU is 1 less the Hellinger distance of two."""

    similarity = "ProbIoU"

    def between(
        self, first: Boxes, rows: Ints, second: Boxes, other_rows: Ints, crowd: Bools, least_iou: float
    ) -> Between:
        one, other = self._gaussians(first, rows), self._gaussians(second, other_rows)
        # Bhattacharyya's distance is at least dx² / (4 (xx + xx')), which bounds how far apart centres are.
        sigmas = 2 * np.sqrt(-np.log(max(least_iou * (2 - least_iou), TOUCHING))) + 1e-3

        def envelopes(side: Floats) -> Floats:
            reach = sigmas * np.sqrt(side[:, 2:4]) + 1e-3
            return np.hstack([side[:, :2] - reach, 2 * reach])

        def measure(pred: Ints, obj: Ints) -> Floats:
            return prob_iou(one.take(pred, axis=0), other.take(obj, axis=0))

        return Between(envelopes(one), envelopes(other), TOUCHING, measure)

    def _gaussians(self, boxes: Boxes, rows: Ints) -> Floats:
        corners, relative = corners_of(boxes, rows), self.data.images.relative[boxes.image[rows], None, None]
        # In fractions a rectangle is a parallelogram, and ProbIoU does not mind the stretching.
        corners = np.where(relative, corners * _NOMINAL_SIDE, quads.from_rotated(quads.to_rotated(corners)))
        return gaussians(corners)
