"""Changing a picture's size in the ways that trainers do."""

from typing import Any, Literal

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from reviewer.imaging.decode import Pixels

# OpenCV's bilinear; the same, but averaging where it shrinks; Pillow's bilinear, which smooths as it shrinks.
Resampling = Literal["linear", "area", "antialiased"]


def resampled(pixels: Pixels, size: tuple[int, int], method: Resampling) -> NDArray[Any]:
    """`size` is the new width and height."""
    if size == pixels.shape[1::-1]:
        return pixels
    if method == "antialiased":
        return np.asarray(Image.fromarray(pixels).resize(size, Image.Resampling.BILINEAR))
    averaging = method == "area" and size[0] < pixels.shape[1]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if averaging else cv2.INTER_LINEAR)


def as_grey(pixels: Pixels) -> NDArray[Any]:
    """(height, width, 1)"""
    return cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)[:, :, None]


def sampled(
    values: NDArray[np.float32], first: NDArray[Any], step: NDArray[Any], size: NDArray[Any]
) -> NDArray[Any]:
    """A grid of `size` bilinear samples. Each argument is an x and a y, and (0, 0) is the first value."""
    grid = np.array([[step[0], 0, first[0]], [0, step[1], first[1]]], float)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(values, grid, size.tolist(), flags=flags, borderMode=cv2.BORDER_REPLICATE)


def use_one_thread() -> None:
    """For a process that has a picture on each core."""
    cv2.setNumThreads(1)
