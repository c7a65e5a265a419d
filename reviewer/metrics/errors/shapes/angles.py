"""How far a rotated box is turned from its object."""

import numpy as np

from reviewer.core.arrays import Floats, Ints
from reviewer.core.dataset import Dataset
from reviewer.core.shapes.quads import to_rotated
from reviewer.metrics.geometries.rotated import corners_of

NEAR_SQUARE = 1.2  # a box whose sides differ by less than this factor has no long side to speak of
ANGLE_EDGES = (0, 2, 5, 10, 20, 45, 90)  # degrees, of the bands in which errors are counted


def angle_errors(data: Dataset, pred: Ints, obj: Ints) -> Floats:
    """Degrees between the long sides of each pair, up to 90, or up to 45 where either is nearly square.

    NaN in fractions of an unknown size, which distort angles, and for a box that is a point.
    """
    found, true = (to_rotated(corners_of(*side)) for side in ((data.predictions, pred), (data.objects, obj)))
    is_square = (found[:, 2] < NEAR_SQUARE * found[:, 3]) | (true[:, 2] < NEAR_SQUARE * true[:, 3])
    period = np.where(is_square, 90, 180)
    turn = np.degrees(found[:, 4] - true[:, 4]) % period
    defined = ~data.images.relative[data.objects.image[obj]] & (found[:, 2] > 0) & (true[:, 2] > 0)
    return np.where(defined, np.minimum(turn, period - turn).round(9), np.nan)


def angle_bands(errors: Floats) -> Ints:
    """The band of each error, or -1 where it is not defined."""
    return np.where(np.isnan(errors), -1, np.digitize(errors, ANGLE_EDGES[1:-1]))
