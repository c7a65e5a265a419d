"""Non-maximum suppression, as trainers apply it to a network's raw output."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reviewer.core.arrays import Bools, Floats, Ints

_BLOCK = 256  # candidates that are compared at once


def survivors(count: int, suppresses: Callable[[Ints, Ints], Bools], most: int, fast: bool = False) -> Ints:
    """The first `most` of `count` candidates, which come best first, that no better survivor suppresses.

    `suppresses` gives a matrix for better rows and worse rows. In `fast` NMS, those that are suppressed
    still suppress others.
    """
    kept = np.zeros(0, np.intp)
    for first in range(0, count, _BLOCK):
        rows = np.arange(first, min(first + _BLOCK, count))
        alive = ~np.asarray(suppresses(np.arange(first) if fast else kept, rows).any(axis=0))
        within = np.triu(suppresses(rows, rows), 1)
        for row in np.flatnonzero(within.any(axis=1)).tolist():
            if fast or alive[row]:
                alive &= ~within[row]
        kept = np.append(kept, rows[alive])
        if len(kept) >= most:
            break
    return kept[:most]


def areas(xyxy: NDArray[Any]) -> Floats:
    return np.asarray((xyxy[:, 2] - xyxy[:, 0]) * (xyxy[:, 3] - xyxy[:, 1]))


def intersections(one: NDArray[Any], other: NDArray[Any]) -> Floats:
    """(n, m) for two sets of left, top, right, bottom."""
    width, height = (
        np.minimum(one[:, axis + 2, None], other[:, axis + 2])
        - np.maximum(one[:, axis, None], other[:, axis])
        for axis in (0, 1)
    )
    return np.asarray(np.maximum(width, 0) * np.maximum(height, 0))


def overlap_above(one: NDArray[Any], other: NDArray[Any], iou: float) -> Bools:
    shared = intersections(one, other)
    return shared > iou * (areas(one)[:, None] + areas(other) - shared)
