"""Within a leaf of a `BoxTree`, the boxes whose centres are near enough to another box's."""

from collections.abc import Iterator

import numpy as np

from reviewer.core.arrays import Bools, Floats, Grouping, Ints, chunks, offsets, owners

_BLOCK_CANDIDATES = 48_000  # so that the temporary arrays stay in the processor's cache


class Strips:
    """Each leaf's objects, filed by centre into as many vertical strips as the leaf has objects."""

    def __init__(self, boxes: Floats, leaf: Ints, crowd: Bools, least_iou: float) -> None:
        """`boxes` is (n, 4), and `leaf` and `crowd` are (n,)."""
        members = Grouping(leaf, int(leaf.max()) + 1)

        def per_leaf(reduce: np.ufunc, values: Floats) -> Floats:
            result: Floats = reduce.reduceat(values[members.order], members.bounds[:-1])
            return result

        x, y = _centre(boxes, 0), _centre(boxes, 1)
        self._first, self._last = members.bounds[:-1], members.counts - 1.0
        self._left = per_leaf(np.minimum, x)
        self._scale = members.counts / np.maximum(per_leaf(np.maximum, x) - self._left, 1e-9)
        self._largest = [per_leaf(np.maximum, boxes[:, 2 + axis]) for axis in (0, 1)]
        # At `least_iou` or more, centres differ by at most this many of the prediction's own sides.
        # That holds for upright boxes only, and not against a crowd.
        self._sides = per_leaf(np.maximum, np.where(crowd, 1e100, (1 - least_iou) / (2 * least_iou)))
        self._strips = Grouping(self._strip(leaf, x)[0], len(boxes))
        self._y = y[self._strips.order]

    def _strip(self, leaf: Ints, *xs: Floats) -> list[Ints]:
        left, scale, last, first = self._left[leaf], self._scale[leaf], self._last[leaf], self._first[leaf]
        return [np.minimum(np.maximum((x - left) * scale, 0), last).astype(np.intp) + first for x in xs]

    def _reach(self, boxes: Floats, leaf: Ints, axis: int) -> Floats:
        """How far from each box's centre an object's centre can be. The margin covers rounding."""
        side = boxes[:, 2 + axis]
        touching = (side + self._largest[axis][leaf]) * 0.5
        reach: Floats = np.minimum(side * self._sides[leaf], touching) * (1 + 1e-6)
        return reach

    def candidates(self, boxes: Floats, leaf: Ints) -> Iterator[tuple[Ints, Ints]]:
        """Blocks of pairs that may reach `least_iou`, as positions in `boxes` and among the objects."""
        x, reach_x = _centre(boxes, 0), self._reach(boxes, leaf, 0)
        y, reach_y = _centre(boxes, 1), self._reach(boxes, leaf, 1)
        low, high = self._strip(leaf, x - reach_x, x + reach_x)
        starts = self._strips.bounds[low]
        bounds = offsets(self._strips.bounds[high + 1] - starts)
        shift = starts - bounds[:-1]
        for first, stop in chunks(bounds, _BLOCK_CANDIDATES):
            pred = owners(bounds[first : stop + 1] - bounds[first]) + first
            filed = shift.take(pred) + np.arange(bounds[first], bounds[stop])
            gap = self._y.take(filed)
            gap -= y.take(pred)
            near = np.flatnonzero(np.abs(gap, out=gap) <= reach_y.take(pred))
            yield pred.take(near), self._strips.order.take(filed.take(near))


def _centre(boxes: Floats, axis: int) -> Floats:
    return boxes[:, axis] + boxes[:, 2 + axis] * 0.5
