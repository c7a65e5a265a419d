"""Sentences on the predictions that NMS suppresses."""

from typing import TYPE_CHECKING

import numpy as np

from reviewer.metrics.point import OperatingPoint

if TYPE_CHECKING:
    from reviewer.metrics.nms.suppressor import Suppression


def suppressed_by(suppression: "Suppression", row: int) -> str:
    """`suppressed by dog 0.91, overlap 0.83`."""
    data, (better, overlap) = suppression.geometry.data, suppression.cause(row)
    score = f" {data.predictions.score[better]:.2f}" if data.predictions.scored else ""
    return f"suppressed by {data.classes[data.predictions.label[better]]}{score}, overlap {overlap:.2f}"


def lost_to_nms(point: OperatingPoint, suppression: "Suppression", missed: int) -> str:
    """Of a missed object. It is empty unless a suppressed prediction fits it, and reaches the confidence."""
    found, objects = point.data.predictions, point.data.objects
    rows = point.data.predictions_by_image.rows(objects.image[missed])
    rows = point.suppressed(rows[found.label[rows] == objects.label[missed]])
    rows = rows[point.scope.geometry.pair_iou(found, rows, objects, np.full(len(rows), missed)) >= point.iou]
    if not len(rows):
        return ""
    return f"its prediction was {suppressed_by(suppression, int(rows[found.score[rows].argmax()]))}"
