"""Square cuts of a picture around a box."""

from collections.abc import Sequence

import numpy as np

from reviewer.core.geometry import Square
from reviewer.imaging.decode import Picture, Pixels, read_picture, resized
from reviewer.imaging.request import PictureRequest

_OUTSIDE = 32  # the grey beyond the picture's edge


def read_crops(request: PictureRequest, squares: Sequence[Square], side: int) -> list[Pixels | None]:
    """Each square as `side` x `side` pixels, from one decoding no finer than the smallest needs."""
    picture = read_picture(request, zoom=side / min(square[2] for square in squares))
    return [
        None if picture.pixels is None else _cut(picture, picture.pixels, square, side) for square in squares
    ]


def _cut(picture: Picture, pixels: Pixels, square: Square, side: int) -> Pixels:
    size = np.array(pixels.shape[1::-1])
    scale = size / picture.frame
    corner, span = np.array(square[:2]) * scale, square[2] * scale
    low = np.clip(np.floor(corner), 0, size).astype(int)
    high = np.clip(np.ceil(corner + span), 0, size).astype(int)
    crop = np.full((side, side, 3), _OUTSIDE, np.uint8)
    # Whole source pixels are scaled and then trimmed, so a tiny box still lines up with what it frames.
    start, stop = (np.round((edge - corner) * side / span).astype(int) for edge in (low, high))
    if (stop > start).all() and (stop - start <= 8 * side).all():
        patch = resized(pixels[low[1] : high[1], low[0] : high[0]], *(stop - start))
        (left, top), (right, bottom) = np.clip(start, 0, side), np.clip(stop, 0, side)
        crop[top:bottom, left:right] = patch[
            top - start[1] : bottom - start[1], left - start[0] : right - start[0]
        ]
    return crop
