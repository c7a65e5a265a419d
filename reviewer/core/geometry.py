"""Boxes given as left, top, width, height: their corners, overlap and surroundings."""

import numpy as np

from reviewer.core.arrays import Bools, Floats

MAX_COORDINATE = 1e9
MAX_FRACTION = 1.5  # boxes may reach past the picture's edge
SURELY_PIXELS = 16  # unclipped predictions can be several pictures wide


def to_corners(xywh: Floats) -> Floats:
    """Left, top, right, bottom, for one box or (n, 4)."""
    return np.hstack([xywh[..., :2], xywh[..., :2] + xywh[..., 2:]])


def from_corners(xyxy: Floats) -> Floats:
    return np.hstack([xyxy[..., :2], xyxy[..., 2:] - xyxy[..., :2]])


def iou(a: Floats, b: Floats, b_is_crowd: Bools | None = None) -> Floats:
    """The IoU of each row of `a` with the same row of `b`; both are (n, 4).

    Against a crowd it is the share of `a` that lies inside. The operations and their order are
    pycocotools', so the results agree to the last bit.
    """
    (ax, ay, aw, ah), (bx, by, bw, bh) = a.T, b.T
    width = np.minimum(ax + aw, bx + bw) - np.maximum(ax, bx)
    height = np.minimum(ay + ah, by + bh) - np.maximum(ay, by)
    shared = np.maximum(width, 0, out=width) * np.maximum(height, 0, out=height)
    area = aw * ah
    union = area + bw * bh - shared
    if b_is_crowd is not None:
        np.copyto(union, area, where=b_is_crowd)
    result: Floats = shared / np.maximum(union, np.finfo(float).tiny, out=union)
    return result


Square = tuple[float, float, float]  # left, top, side


def surroundings(xywh: Floats, frame: tuple[float, float]) -> Square:
    """A square that shows a box with some context, moved to lie inside the frame where it can."""
    x, y, width, height = xywh.tolist()
    longer = max(width, height)
    side = max(min(longer * 1.45, max(frame)), longer * 1.03, max(frame) / 25)

    def start(low: float, length: float, limit: float) -> float:
        spare = limit - side
        wanted = spare / 2 if spare < 0 else min(max(low + (length - side) / 2, 0), spare)
        return min(max(wanted, low + length - side), low)

    return start(x, width, frame[0]), start(y, height, frame[1]), side
