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


def iou(a: Box, b: Box) -> float:
    width = min(a[0] + a[2], b[0] + b[2]) - max(a[0], b[0])
    height = min(a[1] + a[3], b[1] + b[3]) - max(a[1], b[1])
    shared = max(width, 0) * max(height, 0)
    return shared / (a[2] * a[3] + b[2] * b[3] - shared)
