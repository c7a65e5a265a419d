"""Finding the boxes near one box, without looking at all the others."""

import numpy as np

from reviewer.core.arrays import Floats, Ints
from reviewer.core.cached import cached_property
from reviewer.core.geometry import iou
from reviewer.review.verdicts import Xywh

_FEW = 100  # boxes that are quicker to compare than to search


class BoxIndex:
    """Boxes sorted by their centres along each axis. A search takes the axis that leaves fewer.

    Results are drawn from `rows`, which rise, and are by default the boxes' positions.
    """

    def __init__(self, xywh: Floats, rows: Ints | None = None) -> None:
        self._xywh, self._rows = xywh, np.arange(len(xywh)) if rows is None else rows

    @cached_property
    def _sorted(self) -> list[tuple[Ints, Floats]]:
        """For each axis, the order of the centres, and the centres in that order."""
        centres = (self._xywh[:, :2] + self._xywh[:, 2:] / 2).T
        return [(each.argsort(), np.sort(each)) for each in centres]

    def _within(self, xywh: Xywh, reach: tuple[float, float]) -> tuple[Ints, Floats]:
        """Rows and boxes, among which are all whose centres are within reach."""
        if len(self._rows) <= _FEW:
            return self._rows, self._xywh
        spans = []
        for axis, (order, centres) in enumerate(self._sorted):
            centre = xywh[axis] + xywh[axis + 2] / 2
            first = centres.searchsorted(centre - reach[axis])
            spans.append(order[first : centres.searchsorted(centre + reach[axis], "right")])
        near = np.sort(min(spans, key=len))
        return self._rows[near], self._xywh[near]

    def equal_to(self, xywh: Xywh, tolerance: float) -> tuple[Ints, Floats]:
        """The rows whose four numbers are each within `tolerance`, and by how much each differs."""
        rows, boxes = self._within(xywh, (2 * tolerance, 2 * tolerance))
        distance = np.abs(boxes - xywh).max(axis=1)
        close = distance <= tolerance
        return rows[close], distance[close]

    def overlapping(self, xywh: Xywh, floor: float) -> tuple[Ints, Floats]:
        """The rows whose IoU is at least `floor`, which is above 0, and those IoUs."""
        sides = (1 - floor) / (2 * floor) + 1e-6  # how far apart such centres can be
        rows, boxes = self._within(xywh, (xywh[2] * sides, xywh[3] * sides))
        overlap = iou(np.array([xywh]), boxes)
        close = overlap >= floor
        return rows[close], overlap[close]
