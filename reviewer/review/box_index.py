"""Finding the boxes near one box, without looking at all the others."""

import numpy as np

from reviewer.core.arrays import Floats, Ints
from reviewer.core.geometry import iou
from reviewer.review.verdicts import Xywh


class BoxIndex:
    """Boxes sorted by their centres along each axis. A search takes the axis that leaves fewer.

    Results are drawn from `rows`, which rise, and are by default the boxes' positions.
    """

    def __init__(self, xywh: Floats, rows: Ints | None = None) -> None:
        self._xywh, self._rows = xywh, np.arange(len(xywh)) if rows is None else rows
        centres = (xywh[:, :2] + xywh[:, 2:] / 2).T
        self._orders = centres.argsort(axis=1)
        self._centres = np.take_along_axis(centres, self._orders, axis=1)

    def _within(self, xywh: Xywh, reach: tuple[float, float]) -> Ints:
        spans = []
        for axis in (0, 1):
            centre, centres = xywh[axis] + xywh[axis + 2] / 2, self._centres[axis]
            first = centres.searchsorted(centre - reach[axis])
            spans.append(self._orders[axis, first : centres.searchsorted(centre + reach[axis], "right")])
        return np.sort(min(spans, key=len))

    def equal_to(self, xywh: Xywh, tolerance: float) -> tuple[Ints, Floats]:
        """The rows whose four numbers are each within `tolerance`, and by how much each differs."""
        near = self._within(xywh, (2 * tolerance, 2 * tolerance))
        distance = np.abs(self._xywh[near] - xywh).max(axis=1)
        close = distance <= tolerance
        return self._rows[near[close]], distance[close]

    def overlapping(self, xywh: Xywh, floor: float) -> tuple[Ints, Floats]:
        """The rows whose IoU is at least `floor`, which is above 0, and those IoUs."""
        sides = (1 - floor) / (2 * floor) + 1e-6  # how far apart such centres can be
        near = self._within(xywh, (xywh[2] * sides, xywh[3] * sides))
        overlap = iou(np.array([xywh]), self._xywh[near])
        close = overlap >= floor
        return self._rows[near[close]], overlap[close]
