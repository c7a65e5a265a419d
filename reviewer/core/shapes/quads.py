"""Rotated boxes, each held as four corners in order around it: (n, 4, 2). They need not be rectangles."""

from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reviewer.core.arrays import Bools, Floats

_BLOCK = 8_000  # rows
_ROUNDING = 0.03  # of a rectangle's shorter side: how far rounded corners may be off
_NEXT = [1, 2, 3, 0]
_ACROSS, _DOWN = np.array([-0.5, 0.5, 0.5, -0.5]), np.array([-0.5, -0.5, 0.5, 0.5])


def _in_blocks(work: Callable[..., NDArray[Any]], *tables: Floats) -> NDArray[Any]:
    """`work` on a few thousand rows at a time, so that its temporary arrays stay in the processor's cache."""
    first = work(*(table[:_BLOCK] for table in tables))
    result = np.empty((len(tables[0]), *first.shape[1:]), first.dtype)
    result[:_BLOCK] = first
    for start in range(_BLOCK, len(result), _BLOCK):
        result[start : start + _BLOCK] = work(*(table[start : start + _BLOCK] for table in tables))
    return result


def from_rotated(boxes: Floats) -> Floats:
    """From (n, 5): centre x, centre y, width, height, and radians from x towards y (clockwise on screen)."""

    def corners(part: Floats) -> Floats:
        x, y, width, height, angle = np.ascontiguousarray(part.T)
        cos, sin, across, down = (
            np.cos(angle),
            np.sin(angle),
            _ACROSS[:, None] * width,
            _DOWN[:, None] * height,
        )
        return np.array([x + across * cos - down * sin, y + across * sin + down * cos]).T

    return _in_blocks(corners, boxes)


def from_upright(xywh: Floats) -> Floats:
    """Clockwise on screen, from the top left."""
    corners: Floats = xywh[:, None, :2] + xywh[:, None, 2:] * (np.column_stack([_ACROSS, _DOWN]) + 0.5)
    return corners


def to_rotated(corners: Floats) -> Floats:
    """(n, 5) the smallest rectangle around each, as `from_rotated` takes it. Its width is the longer side.

    The angle is from -π/2 up to π/2.
    """
    one, other = np.array([*combinations(range(4), 2)]).T  # a side lies along two of the corners
    x, y = np.moveaxis(corners - corners[:, :1], (0, 2), (2, 0))
    angle = np.arctan2(y[other] - y[one], x[other] - x[one])
    cos, sin = np.cos(angle), np.sin(angle)
    frames = np.array([x[:, None] * cos + y[:, None] * sin, y[:, None] * cos - x[:, None] * sin])
    low, high = frames.min(axis=1), frames.max(axis=1)
    best = (high - low).prod(axis=0).argmin(axis=0), np.arange(len(corners))
    (along, across), (width, height) = ((low + high) / 2)[:, *best], (high - low)[:, *best]
    cos, sin, angle = cos[best], sin[best], angle[best] + np.pi / 2 * (height > width)
    centre = corners[:, 0] + np.column_stack([along * cos - across * sin, along * sin + across * cos])
    sides = np.maximum(width, height), np.minimum(width, height)
    return np.column_stack([centre, *sides, (angle + np.pi / 2) % np.pi - np.pi / 2])


def extents(points: Floats) -> Floats:
    """(n, 4) the upright box around each row of (n, k, 2) points. Points that are NaN are passed over."""
    by_point = np.ascontiguousarray(points.transpose(1, 2, 0))
    low, high = np.fmin.reduce(by_point), np.fmax.reduce(by_point)
    return np.ascontiguousarray(np.vstack([low, high - low]).T)


def _cross(one: Floats, other: Floats) -> Floats:
    return one[..., 0] * other[..., 1] - one[..., 1] * other[..., 0]


def areas(corners: Floats) -> Floats:
    return np.abs(_cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1])) / 2


def is_rectangle(corners: Floats) -> bool:
    """Its diagonals are equally long, and halve each other."""
    a, b, c, d = corners
    off = max(np.hypot(*(a + c - b - d)), abs(np.hypot(*(c - a)) - np.hypot(*(d - b))))
    return bool(off <= _ROUNDING * min(np.hypot(*(b - a)), np.hypot(*(d - a))))


def untangled(corners: Floats) -> tuple[Floats, Bools]:
    """With corners that were given criss-cross put in order, and which rows those were.

    Four points whose sides cross have just one order in which they do not.
    """
    turns = _in_blocks(_turns, corners).T
    crossed = (turns[0] * turns[2] < 0) & (turns[1] * turns[3] < 0)
    if crossed.any():
        rows, corners = np.flatnonzero(crossed), corners.copy()
        order = np.where((turns[0] == turns[1])[rows, None], [0, 2, 1, 3], [0, 1, 3, 2])
        corners[rows] = corners[rows[:, None], order]
    return corners, crossed


def _turns(corners: Floats) -> NDArray[np.int8]:
    """(n, 4): 1, -1 or 0, for the way that the outline turns at corners 1, 2, 3 and 0."""
    x, y = np.ascontiguousarray(corners.T)
    dx, dy = x[_NEXT] - x, y[_NEXT] - y
    cross = np.nan_to_num(dx * dy[_NEXT] - dy * dx[_NEXT], copy=False)
    turns: NDArray[np.int8] = np.sign(cross).astype(np.int8).T
    return turns


def shared_areas(first: Floats, second: Floats) -> Floats:
    """The area that each row shares with the same row of the other. Neither needs to be convex."""
    return _in_blocks(_shared, first, second)


def _shared(first: Floats, second: Floats) -> Floats:
    """A polygon is the signed sum of the regions under its edges, so what two share is a sum over pairs of
    edges. Of each term only the gap between the two edges is left: the rest cancels.

    Nothing is clipped or sorted, so corners that touch and edges that coincide are not special.
    """
    origin = first[:, :1].T
    one, other = (_edges(np.subtract(each.T, origin, order="C")) for each in (first, second))
    total = np.zeros(len(first))
    other_left, other_right, other_y, other_slope, other_sign = other
    for left, right, y, slope, sign in zip(*one, strict=True):
        start = np.maximum(left, other_left)
        width = np.maximum(np.minimum(right, other_right) - start, 0)
        gap = (y + slope * (start - left)) - (other_y + other_slope * (start - other_left))
        end_gap = gap + (slope - other_slope) * width
        both = np.abs(gap) + np.abs(end_gap)
        # Edges that cross enclose two triangles, not a trapezoid.
        both += 2 * np.minimum(gap * end_gap, 0) / np.maximum(both, 1e-300)
        total += sign * (both * width * other_sign).sum(axis=0)
    return np.abs(total) / 4


def _edges(points: Floats) -> tuple[Floats, Floats, Floats, Floats, Floats]:
    """From (2, 4, n), each (4, n): the edges' left and right x, y at the left, slope, and direction."""
    x, y = points
    dx, dy = x[_NEXT] - x, y[_NEXT] - y
    slope = dy / np.where(np.abs(dx) < 1e-50, np.inf, dx)
    return np.minimum(x, x[_NEXT]), np.maximum(x, x[_NEXT]), y + dy * (dx < 0), slope, np.sign(dx)
