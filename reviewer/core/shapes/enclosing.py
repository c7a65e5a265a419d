"""The smallest rotated rectangle around a mask."""

import numpy as np
from numpy.typing import NDArray

from reviewer.core.arrays import Floats, Ints, chunks, owners
from reviewer.core.shapes import quads
from reviewer.core.shapes.ragged import Ragged
from reviewer.core.shapes.shape import Shape

_BLOCK_POINTS = 20_000
_BLOCK_PAIRS = 200_000  # of a point and a side that it is measured along

Points = NDArray[np.complex128]  # x + iy


def is_quad(shape: Shape) -> bool:
    return bool(shape.corners) or shape.has_four_points


def enclosing_corners(shape: Shape) -> Floats | None:
    """(4, 2) the shape's own four, or else the smallest rectangle around its mask, if it has one."""
    loops = [np.array(shape.corners)] if shape.corners else shape.outlines()
    if not loops:
        return None
    points = np.concatenate(loops)
    if is_quad(shape):
        return np.asarray(quads.untangled(points[None])[0][0])
    return np.asarray(smallest_rectangles(Ragged.of(points, [len(points)]))[0])


def smallest_rectangles(points: Ragged) -> Floats:
    """(n, 4, 2) around each row's points, clockwise on screen. NaN for a row that has none."""
    corners = np.full((len(points), 4), complex(np.nan, np.nan))
    for first, stop in chunks(points.bounds, _BLOCK_POINTS):
        hulls = _hulls(points.between(first, stop))
        for length in np.unique(hulls.lengths[hulls.lengths > 0]).tolist():
            rows = np.flatnonzero(hulls.lengths == length)
            corners[first + rows] = _around(hulls.values[hulls.bounds[rows, None] + np.arange(length)])
    return np.stack([corners.real, corners.imag], axis=2)


def _around(hulls: Points) -> Points:
    """(n, 4) around (n, k) convex hulls. One side of the smallest rectangle lies along its hull."""
    turns = np.exp(1j * np.angle(np.roll(hulls, -1, axis=1) - hulls))
    sides = np.empty((4, *hulls.shape))
    step = _BLOCK_PAIRS // hulls.size + 1
    for start in range(0, hulls.shape[1], step):
        turned = hulls[:, None] * turns[:, start : start + step, None].conj()
        x, y = turned.real, turned.imag
        sides[..., start : start + step] = x.min(axis=2), x.max(axis=2), y.min(axis=2), y.max(axis=2)
    best = np.arange(len(hulls)), ((sides[1] - sides[0]) * (sides[3] - sides[2])).argmin(axis=1)
    left, right, top, bottom = sides[:, *best]
    upright = np.array([left, right, right, left]) + 1j * np.array([top, top, bottom, bottom])
    return np.asarray((upright * turns[best]).T)


def _hulls(rows: Ragged) -> Ragged:
    """The convex hull of each row, by Andrew's monotone chain. Its two ends occur twice."""
    owner, (x, y) = owners(rows.bounds), rows.values.T
    points = (x + 1j * y)[np.lexsort((y, x, owner))]
    is_new = np.ones(len(points), bool)
    is_new[1:] = (np.diff(points) != 0) | (np.diff(owner) != 0)
    points, owner = points[is_new], owner[is_new]
    (there, whose), (back, whose_back) = _chain(points, owner), _chain(points[::-1], owner[::-1])
    points, owner = np.concatenate([there, back]), np.concatenate([whose, whose_back])
    return Ragged.of(points[owner.argsort(kind="stable")], np.bincount(owner, minlength=len(rows)))


def _chain(points: Points, owner: Ints) -> tuple[Points, Ints]:
    """Drops the points at which an owner's line does not turn clockwise, until there are none."""
    while True:
        steps, kept = np.diff(points), np.ones(len(points), bool)
        kept[1:-1] = ((steps[:-1].conj() * steps[1:]).imag > 0) | (owner[:-2] != owner[2:])
        if kept.all():
            return points, owner
        points, owner = points[kept], owner[kept]
