"""The shapes of a table of boxes, as columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints, expand_ranges
from reviewer.core.cached import cached_property
from reviewer.core.shapes.masks import Masks, MaskTable, Move
from reviewer.core.shapes.quads import untangled
from reviewer.core.shapes.ragged import Ragged
from reviewer.core.shapes.shape import Shape, as_points

_TRIED_FIRST = 20  # masks, which usually spares parsing the rest


@dataclass(frozen=True, eq=False)
class Shapes:
    """A column is None where no row has it."""

    corners: Floats | None = None  # (n, 4, 2) of rotated boxes; NaN in rows that have none
    masks: Masks | None = None
    # (n, k, 3), each a `Keypoint`. Rows that have fewer, or none, are filled up with NaN.
    keypoints: Floats | None = None

    @classmethod
    def of(cls, shapes: Sequence[Shape | None]) -> "Shapes | None":
        """From one for each row. None where all are plain boxes."""
        if not any(shapes):
            return None
        none = Shape()
        rows = [shape or none for shape in shapes]

        def padded(each_row: Sequence[Sequence[tuple[float, ...]]]) -> Floats | None:
            points = np.array([point for row in each_row for point in row], float)
            return padded_points(Ragged.of(points, [*map(len, each_row)])) if len(points) else None

        masks = Masks.of(MaskTable.of(rows)) if any(row.polygons or row.rle for row in rows) else None
        return cls(padded([row.corners for row in rows]), masks, padded([row.keypoints for row in rows]))

    @cached_property
    def quads(self) -> Floats | None:
        """`corners`, or else the masks' if each is one polygon of four points, as DOTA's become in COCO."""
        if self.corners is not None or not self.masks:
            return self.corners
        rows = np.flatnonzero(self.masks.present)
        if np.isnan(_four_points(self.masks, rows[:_TRIED_FIRST])).any() or self.own_corners is None:
            return None
        return None if np.isnan(self.own_corners[rows]).any() else self.own_corners

    @cached_property
    def own_corners(self) -> Floats | None:
        """`corners`, and in rows without them any mask that is one polygon of four points."""
        if not self.masks:
            return self.corners
        corners = (
            np.full((len(self.masks.index), 4, 2), np.nan) if self.corners is None else self.corners.copy()
        )
        rows = np.flatnonzero(self.masks.present & np.isnan(corners[:, 0, 0]))
        corners[rows] = _four_points(self.masks, rows)
        return corners

    def each(self, rows: Ints) -> list[Shape]:
        """Of each of `rows`. It is much quicker than asking for them one by one."""

        def points(column: Floats | None, row: int) -> tuple[Any, ...]:
            return () if column is None else as_points(column[row][~np.isnan(column[row, :, -1])])

        masks = self.masks.take(rows).each() if self.masks else [Shape()] * len(rows)
        return [
            replace(mask, corners=points(self.corners, row), keypoints=points(self.keypoints, row))
            for row, mask in zip(rows.tolist(), masks, strict=True)
        ]

    def take(self, rows: Ints | Bools | slice) -> "Shapes":
        corners, keypoints = (None if each is None else each[rows] for each in (self.corners, self.keypoints))
        return Shapes(corners, self.masks and self.masks.take(rows), keypoints)

    def moved(self, move: Move) -> "Shapes":
        """With every point mapped by `move`, as from fractions to pixels. RLEs become polygons."""

        def points(column: Floats | None) -> Floats | None:
            if column is None:
                return None
            flat = column.reshape(-1, column.shape[2]).copy()
            flat[:, :2] = move(flat[:, :2], np.repeat(np.arange(len(column)), column.shape[1]))
            return flat.reshape(column.shape)

        return Shapes(points(self.corners), self.masks and self.masks.moved(move), points(self.keypoints))


def _four_points(masks: Masks, rows: Ints) -> Floats:
    """(rows, 4, 2) of masks that are present. NaN for any that is not one polygon of four points."""
    table, corners = masks.take(rows).table(), np.full((len(rows), 4, 2), np.nan)
    starts = table.polygons.bounds[table.first_polygon]
    fits = (np.diff(table.first_polygon) == 1) & (np.diff(starts) == 4)
    fits[list(table.faults)] = False
    corners[fits] = table.polygons.values[starts[:-1][fits, None] + np.arange(4)]
    return untangled(corners)[0]


def concat_shapes(first: Shapes | None, count: int, second: Shapes | None, more: int) -> Shapes | None:
    """The shapes of `count` rows, then those of `more` rows."""
    if first is None and second is None:
        return None
    first, second = first or Shapes(), second or Shapes()

    def points(one: Floats | None, other: Floats | None) -> Floats | None:
        parts = [(start, each) for start, each in ((0, one), (count, other)) if each is not None]
        if not parts:
            return None
        result = np.full((count + more, *max(each.shape[1:] for _, each in parts)), np.nan)
        for start, each in parts:
            result[start : start + len(each), : each.shape[1]] = each
        return result

    def masks(shapes: Shapes, rows: int) -> Masks:
        return shapes.masks or Masks(MaskTable.of([]), np.full(rows, -1))

    return Shapes(
        points(first.corners, second.corners),
        masks(first, count).concat(masks(second, more)) if first.masks or second.masks else None,
        points(first.keypoints, second.keypoints),
    )


def padded_points(points: Ragged) -> Floats:
    """(n, the most points in a row, 2 or 3), with shorter rows filled up with NaN."""
    lengths = points.lengths
    shape = (len(points), int(lengths.max(initial=0)), points.values.shape[1])
    if len(points.values) == shape[0] * shape[1]:
        return points.values.reshape(shape)
    padded = np.full((shape[0] * shape[1], shape[2]), np.nan)
    padded[expand_ranges(np.arange(len(points)) * shape[1], lengths)] = points.values
    return padded.reshape(shape)
