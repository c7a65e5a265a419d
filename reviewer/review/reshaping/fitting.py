"""Fitting a shape into a new box, and into its picture. A rectangle stays one throughout.

A shape's *region* is its rotated box and its mask, which decide its upright box. Keypoints do not.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reviewer.core.arrays import Floats
from reviewer.core.shapes import quads
from reviewer.core.shapes.cutting import cut_corners, cut_polygon
from reviewer.core.shapes.shape import Point, Shape, as_points
from reviewer.imaging.request import Size
from reviewer.review.verdicts import Xywh

UNLABELLED = (0.0, 0.0, 0.0)  # a keypoint
_ORDERS = np.array([np.roll(way, steps) for way in ([0, 1, 2, 3], [3, 2, 1, 0]) for steps in range(4)])
_TRIED = 2001  # rectangles


def region(shape: Shape) -> Shape:
    return replace(shape, keypoints=())


def box_around(shape: Shape) -> Xywh | None:
    """Of its region, if it has one."""
    extent = region(shape).extent()
    return None if extent is None else tuple(extent.tolist())


def is_plain(shape: Shape | None) -> bool:
    """Whether its region says no more than its box does. Some tools give every box a polygon."""
    if not shape or shape.corners or shape.rle or len(shape.polygons) != 1:
        return not (shape and region(shape))
    points = np.array(shape.polygons[0])
    steps = np.abs(points - np.roll(points, 1, axis=0))
    return len(points) <= 5 and bool((steps.min(axis=1) < 1e-6).all())


def carried(shape: Shape, xywh: Xywh) -> Shape:
    """With its region stretched to fill a box. Keypoints are true wherever the box goes, and stay."""
    if (old := box_around(shape)) is None or np.allclose(old, xywh, 0, 1e-9):
        return shape
    if min(old[2:]) <= 0:
        return Shape(keypoints=shape.keypoints)
    scale = np.divide(xywh[2:], old[2:])
    moved = region(shape).moved(lambda points: (points - old[:2]) * scale + xywh[:2])
    if abs(scale[0] / scale[1] - 1) > 1e-9:
        if _is_rectangle(shape.corners):
            moved = replace(moved, corners=as_points(_rectangle_like(np.array(moved.corners), xywh)))
        if len(shape.polygons) == 1 and _is_rectangle(shape.polygons[0]):
            moved = replace(moved, polygons=(as_points(_rectangle_like(np.array(moved.polygons[0]), xywh)),))
    return replace(moved, keypoints=shape.keypoints)


def _is_rectangle(points: Sequence[Point]) -> bool:
    return len(points) == 4 and quads.is_rectangle(np.array(points))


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


def inside(shape: Shape, frame: Size, four_points: bool = False) -> Shape:
    """The part that is in the picture. A keypoint beyond it is unlabelled.

    With `four_points`, a polygon of four is cut as a rotated box is, and keeps them.
    """
    cut = cut_corners if (four_points or shape.corners) and shape.has_four_points else cut_polygon
    polygons = (cut(np.array(polygon), frame) for polygon in shape.polygons)
    return Shape(
        shape.corners and as_points(cut_corners(np.array(shape.corners), frame)),
        tuple(as_points(polygon) for polygon in polygons if len(polygon) > 2),
        shape.rle,
        tuple(
            point if point[2] and 0 <= point[0] <= frame[0] and 0 <= point[1] <= frame[1] else UNLABELLED
            for point in shape.keypoints
        ),
    )
