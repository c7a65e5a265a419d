"""Rows that state the four corners of a rotated box, and no upright box."""

import numpy as np

from reviewer.core.arrays import Floats
from reviewer.core.shapes.table import Shapes
from reviewer.formats.labels import Columns


def corner_columns(numbers: Floats, score: Floats | None, units: str | None = None) -> Columns:
    """From (n, 8): x1, y1 to x4, y4. The box around them is NaN if any of them is."""
    corners = np.ascontiguousarray(numbers).reshape(-1, 4, 2)
    by_corner = np.ascontiguousarray(corners.transpose(1, 0, 2))
    around = np.hstack([by_corner.min(axis=0), by_corner.max(axis=0)])
    return Columns(around, score, "xyxy", units, shapes=Shapes(corners), own_boxes=False)
