"""Cutting a polygon or a rotated box to its picture, whose width and height are `frame`."""

import numpy as np

from reviewer.core.arrays import Floats
from reviewer.core.shapes import quads

_MOST_CUTS = 40


def cut_polygon(points: Floats, frame: tuple[float, float], origin: tuple[float, float] = (0, 0)) -> Floats:
    """By each edge in turn (Sutherland and Hodgman). What is kept lies between `origin` and `frame`."""
    for axis, edge, sign in (0, origin[0], -1), (1, origin[1], -1), (0, frame[0], 1), (1, frame[1], 1):
        beyond = (points[:, axis] - edge) * sign
        if (beyond > 0).any():
            following, next_beyond = np.roll(points, -1, axis=0), np.roll(beyond, -1)
            crosses = beyond * next_beyond < 0
            share = beyond / np.where(crosses, beyond - next_beyond, 1)
            crossing = points + share[:, None] * (following - points)
            crossing[:, axis] = edge
            points = np.stack([points, crossing], axis=1)[np.column_stack([beyond <= 0, crosses])]
    return points


def cut_corners(corners: Floats, frame: tuple[float, float]) -> Floats:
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
