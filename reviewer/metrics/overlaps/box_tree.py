"""A k-d tree that cuts large groups of boxes into leaves of boxes alike in size and place."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from reviewer.core.arrays import Bools, Floats, Grouping, Ints, owners
from reviewer.core.cached import cached_property
from reviewer.core.geometry import iou

LEAF_BOXES = 400
_BLOCK_VISITS = 50_000  # bounds the memory of a descent
_SIZE_OCTAVES = 2  # sides that differ by more are parted before places are
_LEAST_SIDE = 1e-12


class BoxTree:
    """Each group is a root, and a node of more than `LEAF_BOXES` has two children.

    A node knows enough of its boxes to bound their IoU with any other box. Crowds, and boxes of unlike
    width or height, are parted first, so that a few large ones do not loosen the bounds of all the rest.
    """

    def __init__(
        self, boxes: Floats, rows: Ints | None = None, group: Ints | None = None, crowd: Bools | None = None
    ) -> None:
        """`boxes` is (n, 4). Lookups answer with their rising `rows`, which are by default their positions.

        `group` numbers their groups from 0 with no gaps. By default there is one.
        """
        self._boxes, self._rows = boxes, np.arange(len(boxes)) if rows is None else rows
        node = np.zeros(len(boxes), np.intp) if group is None else group.copy()
        crowd = np.zeros(len(boxes), bool) if crowd is None else crowd
        counts, first_child, bounds = np.bincount(node), [], []
        level_start, rows = 0, np.flatnonzero(counts[node] > LEAF_BOXES)
        # A level at a time. `counts` are those of its nodes, and `rows` the boxes of those that are split.
        while len(rows):
            members = Grouping(node[rows] - level_start, len(counts))
            rows, filled = rows[members.order], members.counts > 0
            starts, splits = members.bounds[:-1][filled], counts > LEAF_BOXES
            bounds.append(np.zeros((len(counts), 7)))
            bounds[-1][filled] = _bounds(boxes[rows], crowd[rows], starts)
            level_start += len(counts)
            first_child.append(np.where(splits, level_start + 2 * (np.cumsum(splits) - 1), -1))
            rows = rows[np.repeat(splits, members.counts)]
            parent = owners(np.append(0, np.cumsum(counts[splits])))
            child = 2 * parent + _in_upper_half(boxes[rows], crowd[rows], parent)
            node[rows], counts = level_start + child, np.bincount(child)
        self._first_child = np.concatenate(first_child or [np.full(len(counts), -1)])
        self._bounds = np.concatenate(bounds or [np.zeros((0, 7))])
        self._leaf_of_node = np.cumsum(self._first_child < 0) - 1
        self.leaf: Ints = self._leaf_of_node[node]  # of each box; numbered from 0 with no gaps

    def leaves(
        self, rows: Ints, boxes: Floats, group: Ints, least_iou: float
    ) -> Iterator[tuple[Ints, Floats, Ints]]:
        """Blocks of `rows`, `boxes` and leaves: each box with every leaf of its group that it may reach."""
        waiting = [(rows, boxes, group)]
        while waiting:
            rows, boxes, node = waiting.pop()
            child = self._first_child.take(node)
            if len(inner := np.flatnonzero(child >= 0)):
                box, below = np.repeat(inner, 2), (child[inner, None] + (0, 1)).ravel()
                near = np.flatnonzero(
                    _may_reach(boxes.take(box, axis=0), self._bounds.take(below, axis=0), least_iou)
                )
                for start in range(0, len(near), _BLOCK_VISITS):
                    block = near[start : start + _BLOCK_VISITS]
                    waiting.append((rows[box[block]], boxes.take(box[block], axis=0), below[block]))
                arrived = np.flatnonzero(child < 0)
                rows, boxes, node = rows[arrived], boxes.take(arrived, axis=0), node[arrived]
            if len(rows):
                yield rows, boxes, self._leaf_of_node.take(node)

    def overlapping(self, xywh: Sequence[float], least_iou: float) -> tuple[Ints, Floats]:
        """The rows whose IoU with one box is at least `least_iou`, which is above 0, and those IoUs."""
        box = np.array(xywh, float)
        rows, boxes = self._within(lambda bounds: _may_reach(box, bounds, least_iou))
        close = (overlap := iou(box[None], boxes)) >= least_iou
        return rows[close], overlap[close]

    def equal_to(self, xywh: Sequence[float], tolerance: float) -> tuple[Ints, Floats]:
        """The rows whose four numbers are each within `tolerance` of one box's, and how far off each is."""
        rows, boxes = self._within(lambda bounds: _may_hold(xywh, bounds, 3 * tolerance))
        close = (distance := np.abs(boxes - xywh).max(axis=1)) <= tolerance
        return rows[close], distance[close]

    def _within(self, is_wanted: Callable[[Floats], Bools]) -> tuple[Ints, Floats]:
        """The rows and boxes of some leaves. For one box, trying every leaf is quicker than a descent."""
        if not len(self._bounds):
            return self._rows, self._boxes
        bounds, members = self._leaves
        parts = [members.rows(leaf) for leaf in is_wanted(bounds).nonzero()[0].tolist()]
        near = parts[0] if len(parts) == 1 else np.sort(np.concatenate([self.leaf[:0], *parts]))
        return self._rows[near], self._boxes.take(near, axis=0)

    @cached_property
    def _leaves(self) -> tuple[Floats, Grouping]:
        return np.asfortranarray(self._bounds[self._first_child < 0]), Grouping(self.leaf, 1)


def _bounds(boxes: Floats, crowd: Bools, starts: Ints) -> Floats:
    """For each run of boxes: the left, top, right and bottom of them all, their largest width and height,
    and the least area that one adds to a union, which for a crowd is none.
    """
    low, high = boxes[:, :2], boxes[:, :2] + boxes[:, 2:]
    return np.column_stack(
        [
            np.minimum.reduceat(low, starts),
            np.maximum.reduceat(high, starts),
            np.maximum.reduceat(high - low, starts),  # rounded as an intersection's sides are
            np.minimum.reduceat(boxes[:, 2] * boxes[:, 3] * ~crowd, starts),
        ]
    )


def _may_reach(boxes: Floats, bounds: Floats, least_iou: float) -> Bools:
    """Whether each box may have an IoU of `least_iou` with a box within its `bounds`."""
    (x, y, width, height), (left, top, right, bottom, widest, tallest, least_area) = boxes.T, bounds.T
    across = np.minimum(np.minimum(x + width, right) - np.maximum(x, left), widest)
    down = np.minimum(np.minimum(y + height, bottom) - np.maximum(y, top), tallest)
    shared = np.maximum(across, 0) * np.maximum(down, 0)
    # shared / (both areas - shared) >= least_iou, with a margin for rounding.
    reaches: Bools = shared * ((1 + least_iou) * (1 + 1e-6)) > least_iou * (width * height + least_area)
    return reaches


def _may_hold(xywh: Sequence[float], bounds: Floats, margin: float) -> Bools:
    (x, y, width, height), (left, top, right, bottom) = xywh, bounds.T[:4]
    starts_inside = (left <= x + margin) & (top <= y + margin)
    holds: Bools = starts_inside & (right >= x + width - margin) & (bottom >= y + height - margin)
    return holds


def _in_upper_half(boxes: Floats, crowd: Bools, node: Ints) -> Bools:
    """Halves the range of each node along its widest axis. `node` rises from 0 with no gaps."""
    starts, sides = np.flatnonzero(np.diff(node, prepend=-1)), np.maximum(boxes[:, 2:], _LEAST_SIDE)
    # Sizes are in octaves and places in the node's largest sides, so a step costs about as much IoU on each.
    places = (boxes[:, :2] + sides / 2) / np.maximum.reduceat(sides, starts)[node]
    axes = np.column_stack([crowd * (_SIZE_OCTAVES + 1.0), np.log2(sides), places])
    low = np.minimum.reduceat(axes, starts)
    spread = np.maximum.reduceat(axes, starts) - low
    unlike = spread[:, :3] > _SIZE_OCTAVES
    axis = np.where(unlike.any(axis=1), unlike.argmax(axis=1), spread.argmax(axis=1))[node]
    position, width = np.arange(len(node)), spread[node, axis]
    # Equal boxes go to each half in turn.
    upper: Bools = np.where(width > 0, axes[position, axis] - low[node, axis] > width / 2, position % 2 == 1)
    return upper
