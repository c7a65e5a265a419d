"""Ultralytics' ProbIoU: rotated boxes as Gaussians, and 1 less the Hellinger distance of two."""

import numpy as np

from reviewer.core.arrays import Floats

_EPSILON = 1e-7  # Ultralytics'


def gaussians(corners: Floats) -> Floats:
    """From (n, 4, 2) parallelograms, (n, 5): the centre's x and y, and the covariances xx, yy and xy."""
    (x, y), (other_x, other_y) = ((corners[:, side] - corners[:, 0]).T for side in (1, 3))
    spread = np.column_stack([x * x + other_x**2, y * y + other_y**2, x * y + other_x * other_y]) / 12
    return np.hstack([corners.mean(axis=1), spread])


def prob_iou(one: Floats, other: Floats) -> Floats:
    """Of `gaussians`, whose leading axes are broadcast."""
    dx, dy = (one[..., axis] - other[..., axis] for axis in (0, 1))
    xx, yy, xy = (one[..., axis] + other[..., axis] for axis in (2, 3, 4))
    joint = np.maximum(xx * yy - xy**2, 0)
    own = [np.maximum(each[..., 2] * each[..., 3] - each[..., 4] ** 2, 0) for each in (one, other)]
    apart = (xx * dy**2 + yy * dx**2 - 2 * xy * dx * dy) / (4 * (joint + _EPSILON))
    unlike = np.log(joint / (4 * np.sqrt(own[0] * own[1]) + _EPSILON) + _EPSILON) / 2
    result: Floats = 1 - np.sqrt(1 - np.exp(-np.clip(apart + unlike, _EPSILON, 100)) + _EPSILON)
    return np.where((own[0] > 0) & (own[1] > 0), np.maximum(result, 0), 0)
