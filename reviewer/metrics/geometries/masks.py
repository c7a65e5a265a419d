"""Masks, by the IoU of their pixels."""

from dataclasses import replace
from math import isqrt

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints, owners
from reviewer.core.dataset import Boxes
from reviewer.core.notes import InputError
from reviewer.core.shapes import quads
from reviewer.core.shapes.masks import MaskTable
from reviewer.core.shapes.measuring import MASK_COST, MASKS_AT_ONCE, check_masks, mask_runs
from reviewer.core.shapes.ragged import Ragged
from reviewer.core.shapes.runs import MOST_PIXELS, Runs
from reviewer.metrics.geometries.base import Between
from reviewer.metrics.geometries.regions import RegionGeometry, regions_between

NOMINAL_SIDE = 2048  # pixels, at which fractions of an unknown size are rasterised
_OPEN_SIDE = isqrt(MOST_PIXELS)  # stands for an unknown size. Pixels that are not set cost nothing


class MaskGeometry(RegionGeometry):
    name = "mask"
    chunk, cost = MASKS_AT_ONCE, MASK_COST
    _plain_boxes = "In {side}, {count:# box has|# boxes have} no mask, so the whole rectangle counts."

    def between(
        self, first: Boxes, rows: Ints, second: Boxes, other_rows: Ints, crowd: Bools, least_iou: float
    ) -> Between:
        other, one = self.runs((second, other_rows), (first, rows))
        return regions_between(
            (one.extents, other.extents),
            (one.areas, other.areas),
            lambda pred, obj: one.shared(pred, other, obj),
            crowd,
            least_iou,
        )

    def runs(self, *sides: tuple[Boxes, Ints]) -> list[Runs]:
        """The pixels of some rows of each table. An image of unknown size takes that of its first RLE."""
        tables = [self._table(boxes, rows) for boxes, rows in sides]
        image = np.concatenate([boxes.image[rows] for boxes, rows in sides])
        sizes = self.data.images.sizes[image].round()
        sizes[self.data.images.relative[image]] = NOMINAL_SIDE
        if np.isnan(sizes).any():
            stated = np.concatenate([table.sizes for table in tables])
            rles = np.flatnonzero(~np.isnan(stated[:, 0]))
            images, first = np.unique(image[rles], return_index=True)
            learnt = np.flatnonzero(np.isnan(sizes[:, 0]) & np.isin(image, images))
            sizes[learnt] = stated[rles[first[np.searchsorted(images, image[learnt])]]]
        parts = np.split(sizes, np.cumsum([len(table) for table in tables])[:-1])
        return [
            self._pixels(*side, table, part) for side, table, part in zip(sides, tables, parts, strict=True)
        ]

    def _pixels(self, boxes: Boxes, rows: Ints, table: MaskTable, sizes: Floats) -> Runs:
        if (unknown := np.isnan(sizes[:, 0])).any():
            far = unknown & ((boxes.xywh[rows, :2] + boxes.xywh[rows, 2:]).max(axis=1) > _OPEN_SIDE)
            if far.any():
                template = "the shape lies beyond {side:,} pixels, and the size of its image is unknown"
                where = boxes.where(int(rows[far.argmax()]))
                raise InputError("bad-mask", template, *where, remedy="Give {@images}", side=_OPEN_SIDE)
            sizes = np.nan_to_num(sizes, nan=_OPEN_SIDE)
        return mask_runs(table, sizes, lambda nth: boxes.where(int(rows[nth])))

    def _table(self, boxes: Boxes, rows: Ints) -> MaskTable:
        """With a mask for every row: its own, else its rotated box, else its upright one."""
        masks = boxes.shapes.masks.take(rows) if boxes.shapes and boxes.shapes.masks else None
        table = masks.table() if masks else MaskTable.of([])
        own = np.flatnonzero(masks.present) if masks else rows[:0]
        check_masks(table, lambda nth: boxes.where(int(rows[own[nth]])))
        place = np.full(len(rows), -1)
        place[own] = np.where(table.is_rle | (np.diff(table.first_polygon) > 0), np.arange(len(own)), -1)
        if len(plain := np.flatnonzero(place < 0)):
            place[plain] = len(table) + np.arange(len(plain))
            table = MaskTable.concat([table, _outlines(boxes, rows[plain])]).take(place)
        if (relative := self.data.images.relative[boxes.image[rows]]).any():
            scale = np.where(relative, NOMINAL_SIDE, 1)[owners(table.polygons.bounds[table.first_polygon])]
            table = replace(
                table, polygons=replace(table.polygons, values=table.polygons.values * scale[:, None])
            )
        return table

    def _areas(self, boxes: Boxes, rows: Ints) -> Floats:
        relative = self.data.images.relative[boxes.image[rows]]
        return self.runs((boxes, rows))[0].areas / np.where(relative, NOMINAL_SIDE**2, 1)

    def _has_shape(self, boxes: Boxes) -> Bools:
        has, shapes = np.zeros(len(boxes), bool), boxes.shapes
        if shapes and shapes.masks:
            has |= shapes.masks.present
        if shapes and shapes.corners is not None:
            has |= ~np.isnan(shapes.corners[:, 0, 0])
        return has


def _outlines(boxes: Boxes, rows: Ints) -> MaskTable:
    corners = quads.from_upright(boxes.xywh[rows])
    if boxes.shapes and boxes.shapes.corners is not None:
        corners = np.where(np.isnan(rotated := boxes.shapes.corners[rows]), corners, rotated)
    each = np.ones(len(rows), np.intp)
    return MaskTable.of_polygons(Ragged.of(corners.reshape(-1, 2), 4 * each), each)
