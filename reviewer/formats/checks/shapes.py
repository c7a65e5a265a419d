"""Putting right what can only be a slip in a shape."""

from dataclasses import replace

import numpy as np

from reviewer.core.dataset import Dataset
from reviewer.core.notes import Note
from reviewer.core.shapes.quads import extents, untangled

_CROSSED = (
    "In {side}, the sides of {count:# rotated box cross|# rotated boxes cross}, first at {where}. "
    "The corners are taken in the order that goes around."
)


def tidied(data: Dataset) -> Dataset:
    for name, side in ("objects", "the ground truth"), ("predictions", "the predictions"):
        boxes = getattr(data, name)
        if boxes.shapes and boxes.shapes.corners is not None:
            corners, crossed = untangled(boxes.shapes.corners)
            if crossed.any():
                where = [str(part) for part in boxes.where(int(crossed.argmax())) if part]
                note = Note("crossed-corners", _CROSSED, side=side, count=int(crossed.sum()), where=where)
                boxes = replace(boxes, shapes=replace(boxes.shapes, corners=corners))
                data = replace(data, notes=(*data.notes, note), **{name: boxes})
    return _paired_numbers(data)


def _paired_numbers(data: Dataset) -> Dataset:
    """Six numbers are read as two keypoints, unless the truth shows them to be three of two numbers."""
    true, found = (
        each.shapes.keypoints if each.shapes else None for each in (data.objects, data.predictions)
    )
    if true is None or found is None or found.shape[1] * 3 != true.shape[1] * 2:
        return data
    if not data.predictions.shapes or np.fmax.reduce(found[..., 2], None, initial=0) <= 2:
        return data
    points = found.reshape(len(found), -1, 2)
    shapes = replace(data.predictions.shapes, keypoints=np.dstack([points, points[..., 0] * 0 + 1]))
    xywh = data.predictions.xywh if data.predictions.own_boxes else np.nan_to_num(extents(points))
    return replace(data, predictions=replace(data.predictions, xywh=xywh, shapes=shapes))
