"""The rule and the anchor layout, written the plain dense way, to check the quick versions against."""

import math
from dataclasses import replace

import numpy as np

from reviewer import Evaluation
from tests.builders import dataset


def dense_iou(objects, anchors):
    """(anchors, objects), from corners."""
    a, b = np.reshape(anchors, (-1, 1, 4)), np.reshape(objects, (1, -1, 4))
    width = np.minimum(a[..., 2], b[..., 2]) - np.maximum(a[..., 0], b[..., 0])
    height = np.minimum(a[..., 3], b[..., 3]) - np.maximum(a[..., 1], b[..., 1])
    shared = width.clip(0) * height.clip(0)
    areas = [(box[..., 2] - box[..., 0]) * (box[..., 3] - box[..., 1]) for box in (a, b)]
    return shared / np.maximum(areas[0] + areas[1] - shared, 1e-300)


def dense_rule(overlaps, threshold):
    assigned = np.full(len(overlaps), -1)
    if overlaps.size:
        assigned = np.where(overlaps.max(axis=1) >= threshold, overlaps.argmax(axis=1), -1)
    pool = overlaps.copy()
    while pool.max(initial=0) > 0:
        anchor, obj = np.unravel_index(pool.argmax(), pool.shape)
        assigned[anchor] = obj
        pool[anchor, :] = pool[:, obj] = 0
    return assigned


def laid_out(anchors, width, height):
    """The corners of every anchor of a picture, and the factors that take its boxes to the input."""
    first, second = anchors.input_size
    if anchors.resize == "stretch":
        resized = padded = (first, second)
    else:
        scale = min(first / min(width, height), second / max(width, height))
        resized = (int(width * scale), int(height * scale))
        padded = [math.ceil(side / 32) * 32 for side in resized]
    boxes = []
    for level, shapes in zip(anchors.levels, anchors.shapes, strict=True):
        axes = []
        for side in padded:
            cells = math.ceil(side / level.stride)
            on_corner = anchors.placement == "corner"
            axes.append(
                np.arange(cells) * (side // cells) if on_corner else (np.arange(cells) + 0.5) * level.stride
            )
        centres = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 1, 2)
        boxes.append(np.concatenate([centres - shapes / 2, centres + shapes / 2], axis=-1).reshape(-1, 4))
    return np.vstack(boxes), np.array([resized[0] / width, resized[1] / height] * 2)


def xyxy(xywh):
    return np.hstack([xywh[:, :2], xywh[:, :2] + xywh[:, 2:]])


def sized(objects, sizes, predictions=(), **options):
    """A dataset whose images have these sizes."""
    data = dataset(objects, list(predictions), [f"{i}.jpg" for i in range(len(sizes))], **options)
    return replace(data, images=replace(data.images, sizes=np.array(sizes, float)))


def scope(*arguments, **options):
    return Evaluation(sized(*arguments, **options)).scope
