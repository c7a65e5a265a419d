"""Turning a mask's coarse values into pixels. Only those in its box are ever worked out."""

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints
from reviewer.core.shapes.rle import Rle
from reviewer.imaging.resample import sampled
from reviewer.inference.detections import Mask

_WHOLLY = 0.999


def _set_pixels(mask: Mask, corner: Ints, size: Ints) -> Bools:
    """(height, width) from `corner`. In memory they lie column by column, as runs do."""
    mask = mask.around(np.append(corner, corner + size).astype(float))
    if size.min() < 1 or mask.values.max() <= 0:
        return np.zeros((1, 1), bool)
    first = (corner + 0.5 - mask.span[:2]) / mask.cell - 0.5
    return (sampled(np.ascontiguousarray(mask.values.T), first[::-1], 1 / mask.cell[::-1], size[::-1]) > 0).T


def as_rle(mask: Mask, xyxy: Floats, frame: tuple[int, int]) -> Rle:
    low, high = xyxy.round().astype(int).reshape(2, 2)
    return Rle.of(_set_pixels(mask, low, high - low), low[0], low[1], frame)


def as_ultralytics_validates(mask: Mask, xyxy: Floats) -> Mask:
    """It cuts a mask at the input's size. Scaled to the picture, only pixels wholly inside it stay set."""
    low, high = np.ceil(xyxy.clip(0, np.tile(mask.span[2:], 2))).astype(int).reshape(2, 2)
    pixels = _set_pixels(mask, low, high - low)
    values = np.full(np.add(pixels.shape, 2), -_WHOLLY, np.float32)
    values[1:-1, 1:-1] += pixels
    return Mask(values, np.append(low - 1, low + pixels.shape[::-1] + 1).astype(float))
