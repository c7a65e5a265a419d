"""Small array tools that the renderer and the detectors share."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Rng = np.random.Generator
Colour = tuple[float, float, float]
"""Linear red, green and blue."""
Box = tuple[int, int, int, int]
"""Left, top, width and height in pixels, as in COCO."""


def ramp(values: Array, start: float, end: float) -> Array:
    """Rise smoothly from 0 at `start` to 1 at `end`, which may be the smaller of the two."""
    t: Array = np.clip((values - start) / (end - start), 0, 1)
    return np.asarray(t * t * (3 - 2 * t))


def blur(values: Array, sigma: float) -> Array:
    return cv2.GaussianBlur(values, (0, 0), sigma)


def noise(rng: Rng, shape: tuple[int, ...], width: float, height: float | None = None) -> Array:
    """Smooth noise of about unit spread, whose blotches measure `width` by `height` pixels."""
    cells = (int(shape[0] / (height or width)) + 2, int(shape[1] / width) + 2)
    coarse = rng.standard_normal(cells, dtype=np.float32)
    return cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)


def box_of(mask: Array) -> Box:
    left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
    return left, top, width, height


def polygons_of(mask: Array, tolerance: float, left: int = 0, top: int = 0) -> list[list[int]]:
    """COCO's polygons around a mask's pieces, true to `tolerance` pixels. Holes and specks are left out."""
    # A contour runs through pixels' middles, so it is taken of the grid of their corners.
    corners = cv2.dilate(np.pad(mask.astype(np.uint8), (0, 1)), np.ones((2, 2), np.uint8))
    contours = cv2.findContours(corners, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=(left, top))[0]
    pieces = (cv2.approxPolyDP(each, tolerance, True) for each in contours if cv2.contourArea(each) >= 20)
    return [[*map(int, piece.ravel())] for piece in pieces if len(piece) > 2]


def iou(a: Box, b: Box) -> float:
    width = min(a[0] + a[2], b[0] + b[2]) - max(a[0], b[0])
    height = min(a[1] + a[3], b[1] + b[3]) - max(a[1], b[1])
    shared = max(width, 0) * max(height, 0)
    return shared / (a[2] * a[3] + b[2] * b[3] - shared)
