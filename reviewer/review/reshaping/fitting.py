"""Fitting a shape into a new box, and into its picture. A rectangle stays one throughout.

A shape's *region* is its rotated box and its mask, which decide its upright box. Keypoints do not.
"""

from dataclasses import replace

import numpy as np

from reviewer.core.arrays import Floats
from reviewer.core.shapes import quads
from reviewer.core.shapes.shape import Shape, as_points
from reviewer.imaging.request import Size
from reviewer.review.verdicts import Xywh

UNLABELLED = (0.0, 0.0, 0.0)  # a keypoint
_ROUNDING = 0.03  # of a rectangle's shorter side: how far rounded corners may be off
_ORDERS = np.array([np.roll(way, steps) for way in ([0, 1, 2, 3], [3, 2, 1, 0]) for steps in range(4)])
_TRIED = 2001  # rectangles
_MOST_CUTS = 40


def region(shape: Shape) -> Shape:
    return replace(shape, keypoints=())


def box_around(shape: Shape) -> Xywh | None:
    """Of its region, if it has one."""
    extent = region(shape).extent()
    return None if extent is None else tuple(extent.tolist())


def is_rectangle(corners: Floats) -> bool:
    """Its diagonals are equally long, and halve each other."""
    a, b, c, d = corners
    off = max(np.hypot(*(a + c - b - d)), abs(np.hypot(*(c - a)) - np.hypot(*(d - b))))
    return bool(off <= _ROUNDING * min(np.hypot(*(b - a)), np.hypot(*(d - a))))


def carried(shape: Shape, xywh: Xywh) -> Shape:
    """With its region stretched to fill a box. Keypoints are true wherever the box goes, and stay."""
    if (old := box_around(shape)) is None or np.allclose(old, xywh, 0, 1e-9):
        return shape
    if min(old[2:]) <= 0:
        return Shape(keypoints=shape.keypoints)
    scale = np.divide(xywh[2:], old[2:])
    moved = region(shape).moved(lambda points: (points - old[:2]) * scale + xywh[:2])
    if shape.corners and is_rectangle(np.array(shape.corners)) and abs(scale[0] / scale[1] - 1) > 1e-9:
        moved = replace(moved, corners=as_points(_rectangle_like(np.array(moved.corners), xywh)))
    return replace(moved, keypoints=shape.keypoints)


def _rectangle_like(corners: Floats, xywh: Xywh) -> Floats:
    """Of the rectangles that touch all four sides of a box, the one that is nearest to `corners`.

    Their corners are equally far from its centre, so choosing one on a short side decides the rest.
    """
    half = np.array(xywh[2:]) / 2
    short, long = np.sort(half)
    free = np.tile(np.linspace(-short, short, _TRIED), 2)
    bound = np.sqrt(long**2 - short**2 + free**2) * np.repeat([1, -1], _TRIED)
    two = np.stack([np.full_like(free, long), free, bound, np.full_like(free, short)], axis=1).reshape(
        -1, 2, 2
    )
    two = two if half[0] >= half[1] else two[..., ::-1]
    tried = (np.hstack([two, -two]) + xywh[:2] + half)[:, _ORDERS].reshape(-1, 4, 2)
    return np.asarray(tried[np.square(tried - corners).sum(axis=(1, 2)).argmin()])


def inside(shape: Shape, frame: Size) -> Shape:
    """The part that is in the picture. A keypoint beyond it is unlabelled."""
    polygons = (_cut_polygon(np.array(polygon), frame) for polygon in shape.polygons)
    return Shape(
        shape.corners and as_points(cut_corners(np.array(shape.corners), frame)),
        tuple(as_points(polygon) for polygon in polygons if len(polygon) > 2),
        shape.rle,
        tuple(
            point if point[2] and 0 <= point[0] <= frame[0] and 0 <= point[1] <= frame[1] else UNLABELLED
            for point in shape.keypoints
        ),
    )


def _cut_polygon(points: Floats, frame: Size) -> Floats:
    """By each edge of the picture in turn (Sutherland and Hodgman)."""
    for axis, edge, sign in (0, 0, -1), (1, 0, -1), (0, frame[0], 1), (1, frame[1], 1):
        beyond = (points[:, axis] - edge) * sign
        if (beyond > 0).any():
            following, next_beyond = np.roll(points, -1, axis=0), np.roll(beyond, -1)
            crosses = beyond * next_beyond < 0
            share = beyond / np.where(crosses, beyond - next_beyond, 1)
            crossing = points + share[:, None] * (following - points)
            crossing[:, axis] = edge
            points = np.stack([points, crossing], axis=1)[np.column_stack([beyond <= 0, crosses])]
    return points


def cut_corners(corners: Floats, frame: Size) -> Floats:
    """Sides are pushed in, each time the one that loses least, until the corners are in the picture.

    The result is empty if that leaves nothing.
    """
    corners = corners.copy()
    for _ in range(_MOST_CUTS):
        beyond = corners - corners.clip(0, frame)
        if np.abs(beyond).max() <= 1e-9:
            return corners.clip(0, frame) if quads.areas(corners[None])[0] > 0 else corners[:0]
        corner, axis = divmod(int(np.abs(beyond).argmax()), 2)
        gains = {
            way: (corners[corner] - corners[(corner + way) % 4])[axis] / beyond[corner, axis]
            for way in (1, -1)
        }
        way = max(gains, key=gains.__getitem__)
        share = 1 / max(gains[way], 2)  # half at most, since the other side may then do better
        side, opposite = [corner, (corner - way) % 4], [(corner + way) % 4, (corner + 2) % 4]
        corners[side] += share * (corners[opposite] - corners[side])
    return corners[:0]
