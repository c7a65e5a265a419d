"""Outlines with few enough points to be edited by hand."""

from collections.abc import Sequence

import cv2
import numpy as np

from reviewer.core.arrays import Floats

_MOST_LOOPS = 12
_SPECK = 0.002  # of the largest loop's area
_FINEST = 0.001  # of the outline's size


def simplified(loops: Sequence[Floats], most_points: int, least_error: float) -> list[Floats]:
    """By Douglas and Peucker, with about `most_points` in all. Specks and pinholes are left out."""
    single = [loop.astype(np.float32) for loop in loops]
    areas = np.array([cv2.contourArea(loop) for loop in single])
    kept = [single[nth] for nth in np.argsort(-areas)[:_MOST_LOOPS] if areas[nth] >= _SPECK * areas.max()]
    error = max(least_error, _FINEST * float(np.ptp(np.concatenate(kept), axis=0).max()), 1e-9)
    while True:
        fewer = [cv2.approxPolyDP(loop, error, True)[:, 0] for loop in kept]
        # A thin loop would become a line.
        fewer = [
            own if len(own) > 2 else cv2.boxPoints(cv2.minAreaRect(loop))
            for own, loop in zip(fewer, kept, strict=True)
        ]
        if sum(map(len, fewer)) <= max(most_points, 8 * len(kept)):
            return [loop.astype(float) for loop in fewer]
        error *= 1.2
