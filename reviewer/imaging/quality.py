"""How bright, contrasty and sharp a grey picture is. Every figure is from 0 to 1."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from reviewer.imaging.decode import Pixels, resized

WHITE = 250  # a level that has lost its detail, allowing for JPEG's ripples

_LEVELS = np.arange(256) / 255
_STEP = np.array([[-1, 0, 0, 0, 1]], np.float32)
_BEND = np.array([[1, -2, 1]], np.float32)
_SHRINK, _VERY_SOFT = 4, 0.33
_LEAST_STEP = 4  # grey levels. Where no edge is higher, there is only rounding to measure


class Quality(NamedTuple):
    brightness: float  # the mean level
    contrast: float  # the standard deviation of the levels
    sharpness: float  # NaN where there are no edges
    highlights: float  # the level that 1% of the pixels reach
    white: float  # the share of the pixels that are white
    white_border: float  # the same, of the outermost pixels


def quality_of(grey: Pixels) -> Quality:
    shares = cv2.calcHist([grey], [0], None, [256], [0, 256]).ravel() / grey.size
    mean = float(shares @ _LEVELS)
    border = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
    return Quality(
        brightness=mean,
        contrast=math.sqrt(shares @ (_LEVELS - mean) ** 2),
        sharpness=_sharpness(grey),
        highlights=int(shares.cumsum().searchsorted(0.99)) / 255,
        white=float(shares[WHITE:].sum()),
        white_border=np.count_nonzero(border >= WHITE) / len(border),
    )


def _sharpness(grey: Pixels) -> float:
    """In a very soft picture, grain and JPEG's blocks are the only edges. A smaller copy has lost those."""
    fine, (height, width) = _abruptness(grey), np.floor_divide(grey.shape, _SHRINK)
    if min(height, width) < 16:
        return fine
    coarse = _abruptness(resized(grey[: height * _SHRINK, : width * _SHRINK], width, height))
    return min(fine, coarse / _SHRINK) if coarse < _VERY_SOFT else fine


def _abruptness(grey: Pixels) -> float:
    """How abruptly the edges bend, for their height: across or down, whichever is less.

    As a ratio it does not follow the exposure. Fourth powers let the strongest edges decide, so that a sharp
    subject before a soft background is sharp. Taking the lesser direction shows up a shaken camera.
    """
    ratios = []
    for step, bend in (_STEP, _BEND), (_STEP.T, _BEND.T):
        steps, bends = (cv2.filter2D(grey, cv2.CV_32F, kernel) for kernel in (step, bend))
        if cv2.norm(steps, cv2.NORM_INF) >= _LEAST_STEP:
            ratios.append(math.sqrt(cv2.norm(bends * bends) / cv2.norm(steps * steps)))
    return min(*ratios, 1.0) if ratios else math.nan
