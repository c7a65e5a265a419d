"""The columns of `boxes.csv` that are about shapes."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from reviewer.core.arrays import Floats, Ints
from reviewer.core.dataset import Boxes
from reviewer.core.notes import InputError
from reviewer.core.shapes.quads import to_rotated
from reviewer.metrics.point import OperatingPoint
from reviewer.reports.columns import Table
from reviewer.reports.tables import BoxRows

_IOU_COLUMNS = {"mask": "mask_iou", "rotated": "rotated_iou", "keypoints": "oks"}
_ROTATED_COLUMNS = ("rotated_x", "rotated_y", "rotated_width", "rotated_height", "rotated_angle")


def shape_columns(rows: BoxRows) -> Table:
    """A rotated box's own facts, and what the geometry that is not matched makes of each pair."""
    data, errors = rows.point.data, rows.point.shape_errors
    columns: Table = {}
    is_rotated = errors is not None and errors.measures.name == "rotated"
    found = _rotated(rows.point, data.predictions, rows.boxes.predictions, is_rotated)
    rotated = np.vstack([found, _rotated(rows.point, data.objects, rows.boxes.objects, is_rotated)])
    if errors:
        measures = errors.measures
        if measures.is_matched:
            columns["box_iou"] = _measured(rows, measures.box_iou)
        else:
            columns[_IOU_COLUMNS[measures.name]] = _measured(rows, measures.shape_iou)
        if is_rotated:
            columns["angle_error"] = _measured(rows, measures.angle_error)
    if is_rotated or any(b.shapes and b.shapes.corners is not None for b in (data.objects, data.predictions)):
        columns |= dict(zip(_ROTATED_COLUMNS, rotated.T, strict=True))
    return columns


def _rotated(point: OperatingPoint, boxes: Boxes, rows: Ints, of_polygons: bool) -> Floats:
    """(rows, 5) in pixels and degrees. NaN for an upright box, and in fractions of an unknown size."""
    result = np.full((len(rows), 5), np.nan)
    corners = boxes.shapes and (boxes.shapes.quads if of_polygons else boxes.shapes.corners)
    if isinstance(corners, np.ndarray):
        known = ~np.isnan(corners[rows, 0, 0]) & ~point.data.images.relative[boxes.image[rows]]
        result[known] = (to_rotated(corners[rows[known]]) * [1, 1, 1, 1, 180 / np.pi]).round(9)
    return result


def _measured(rows: BoxRows, measure: Callable[[Ints, Ints], Floats]) -> Floats:
    """Of each row with its partner. A shape that cannot be measured is reported once, in a note."""
    (pred, obj), values = rows.pairs, np.full(len(rows.row), np.nan)
    which = np.flatnonzero(rows.partner >= 0)
    with suppress(InputError):
        values[which] = measure(pred[which], obj[which])
    return values
