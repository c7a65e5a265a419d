"""An anchor set laid over pictures. Only the cells near an object are ever built.

Anchors are numbered by level, row, column and shape, as torchvision numbers them. Boxes are left, top, width,
height in pixels of the detector's input.
"""

import numpy as np

from reviewer.anchors.rule import Matches
from reviewer.anchors.sets import AnchorSet
from reviewer.core.arrays import Floats, Ints, chunks, expand_ranges, offsets
from reviewer.core.geometry import iou, to_corners

_BATCH = 1 << 16  # cells at a time, to stay in the cache
_SLACK = 1e-6  # keeps rounding from shutting out a cell; the real IoU then decides


class Grid:
    """`sizes` are the (n, 2) widths and heights of the pictures, before resizing."""

    def __init__(self, anchors: AnchorSet, sizes: Floats) -> None:
        by_level = anchors.shapes
        self.shapes = np.vstack(by_level).T  # (2, shapes)
        self._per_cell = np.array([len(shapes) for shapes in by_level])
        self._first_shape = offsets(self._per_cell)
        self._level = np.repeat(np.arange(len(by_level)), self._per_cell)  # of each shape

        # These are (2, pictures, levels), for x and y.
        padded, strides = anchors.padded(sizes).T[..., None], [level.stride for level in anchors.levels]
        self._cells = np.ceil(padded / strides).astype(np.int64)
        if anchors.placement == "corner":
            self._step, self._offset = padded // self._cells, 0.0
        else:
            self._step, self._offset = np.full(self._cells.shape, strides, float), 0.5
        per_level = self._cells.prod(axis=0) * self._per_cell
        self._first = per_level.cumsum(axis=1) - per_level
        self.counts: Ints = per_level.sum(axis=1)  # of each picture's anchors

    def level_of(self, image: Ints, anchor: Ints) -> Ints:
        level: Ints = (anchor[:, None] >= self._first[image, 1:]).sum(axis=1)
        return level

    def boxes(self, image: Ints, anchor: Ints) -> Floats:
        """(n, 4): these anchors of these pictures."""
        level = self.level_of(image, anchor)
        cell, slot = np.divmod(anchor - self._first[image, level], self._per_cell[level])
        row, column = np.divmod(cell, self._cells[0, image, level])
        centres = (np.stack([column, row]) + self._offset) * self._step[:, image, level]
        return _around(centres, self.shapes[:, self._first_shape[level] + slot])

    def peaks(self, image: Ints, xywh: Floats, shapes: Floats, level: Ints) -> Floats:
        """(objects, shapes): the IoU of each of (2, n) `shapes` at its level's cell nearest to the object."""
        step, centres = self._step[:, image], (xywh[:, :2] + xywh[:, 2:] / 2).T[..., None]
        nearest = np.round(centres / step - self._offset).clip(0, self._cells[:, image] - 1)
        anchors = _around(((nearest + self._offset) * step)[..., level], shapes[:, None])
        return iou(anchors, xywh[None])

    def own_peaks(self, image: Ints, xywh: Floats) -> Floats:
        """`peaks` for the set's own shapes."""
        return self.peaks(image, xywh, self.shapes, self._level)

    def reaching(
        self, image: Ints, xywh: Floats, peaks: Floats, floor: Floats, most: Ints | None = None
    ) -> Matches:
        """Every overlapping pair whose IoU reaches the object's `floor`, in order of object.

        With `most`, pairs that cannot be among an object's best so many may be left out.
        """
        obj, shape = np.nonzero(peaks > floor[:, None] * (1 - _SLACK))
        picture, level, sides, box = image[obj], self._level[shape], self.shapes[:, shape], xywh[obj].T
        step, cells = self._step[:, picture, level], self._cells[:, picture, level]

        # The floor needs this much shared area, and so bounds how far apart the centres can be on each axis.
        shared = (sides.prod(axis=0) + box[2] * box[3]) * floor[obj] / (1 + floor[obj])
        reach = ((sides + box[2:]) / 2 - shared / np.minimum(sides, box[2:])[::-1]) / step + _SLACK
        centre = (box[:2] + box[2:] / 2) / step - self._offset
        low, high = np.ceil(centre - reach).clip(0, cells), np.floor(centre + reach).clip(-1, cells - 1)
        if most is not None:
            # While one box spans the other the overlap is constant, and ties go to the first such cell.
            first = np.ceil(centre - np.abs(sides - box[2:]) / 2 / step).clip(0, cells - 1)
            low, high = np.maximum(low, first - most[obj]), np.minimum(high, first + most[obj])
        start, span = low.astype(np.int64), np.maximum(high - low + 1, 0).astype(np.int64)
        counts = span[0] * span[1]
        base = self._first[picture, level] + shape - self._first_shape[level]

        def search(windows: Ints) -> Matches:
            which = np.repeat(windows, counts[windows])
            row, column = np.divmod(expand_ranges(windows * 0, counts[windows]), span[0, which])
            cell = start[:, which] + np.stack([column, row])
            overlap = iou(_around((cell + self._offset) * step[:, which], sides[:, which]), box[:, which].T)
            anchor = base[which] + (cell[1] * cells[0, which] + cell[0]) * self._per_cell[level[which]]
            return Matches(obj[which], anchor, overlap)[(overlap >= floor[obj[which]]) & (overlap > 0)]

        return Matches.concat([search(np.arange(*batch)) for batch in chunks(offsets(counts), _BATCH)])


def _around(centres: Floats, sides: Floats) -> Floats:
    """Boxes with their four numbers on the last axis, from arrays with x and y on the first."""
    return np.concatenate([centres - sides / 2, np.broadcast_to(sides, centres.shape)]).T


def all_anchors(anchors: AnchorSet, width: float, height: float) -> Floats:
    """Every anchor of a picture of this size, as (n, 4) corners in pixels of the detector's input."""
    grid = Grid(anchors, np.array([[width, height]], float))
    return to_corners(grid.boxes(np.zeros(grid.counts[0], np.intp), np.arange(grid.counts[0])))
