"""Shapes in fractions beside boxes in pixels, or the reverse. They would match nothing."""

from dataclasses import replace

import numpy as np

from reviewer.core.arrays import Floats
from reviewer.core.geometry import MAX_FRACTION, SURELY_PIXELS
from reviewer.core.shapes.table import Shapes

_MASKS_TO_SAMPLE, _ROWS_TO_SAMPLE = 20, 1_000


def in_units_of(boxes: Floats, shapes: Shapes) -> Shapes | None:
    """Without any masks or keypoints that are in other units. None if all are in those of the boxes."""
    reaches = {}
    if shapes.keypoints is not None:
        reaches["keypoints"] = np.fmax.reduce(shapes.keypoints[:_ROWS_TO_SAMPLE, :, 0], None, initial=0)
    if masks := shapes.masks:
        table = masks.take(np.flatnonzero(masks.present)[:_MASKS_TO_SAMPLE]).table()
        reaches["masks"] = np.fmax.reduce(table.sizes, None, initial=table.polygons.values.max(initial=0))
    own = np.fmax.reduce(boxes[:_ROWS_TO_SAMPLE], None, initial=0)
    others = [
        name
        for name, reach in reaches.items()
        if 0 < min(own, reach) <= MAX_FRACTION and max(own, reach) > SURELY_PIXELS
    ]
    return replace(shapes, **dict.fromkeys(others)) if others else None
