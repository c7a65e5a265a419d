"""What a detector is trained to say at each anchor: a class, and how to move the anchor onto its object.

Offsets are dx, dy, dw, dh: the shift of the centre in anchor widths and heights, and the logarithms of the
ratios of the sides. They carry no weights.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from reviewer.anchors.rule import BACKGROUND, assign_anchors, checked_corners
from reviewer.core.arrays import Floats, Ints
from reviewer.core.geometry import from_corners, to_corners
from reviewer.core.notes import InputError
from reviewer.core.setup import DEFAULT_IOU


@dataclass(frozen=True, eq=False)
class Targets:
    """An entry for each anchor."""

    objects: Ints  # -1 for background
    labels: Ints  # -1 for background
    offsets: Floats  # (n, 4); zeros for background


def encode(objects_xyxy: ArrayLike, anchors_xyxy: ArrayLike) -> Floats:
    """The offsets from each anchor to the object in the same row. Both need some width and height."""
    objects, anchors = (from_corners(np.asarray(boxes, float)) for boxes in (objects_xyxy, anchors_xyxy))
    shift = (_centres(objects) - _centres(anchors)) / anchors[:, 2:]
    return np.hstack([shift, np.log(objects[:, 2:] / anchors[:, 2:])])


def decode(offsets: ArrayLike, anchors_xyxy: ArrayLike) -> Floats:
    """The corners that these offsets lead to: the inverse of `encode`."""
    moves, anchors = np.asarray(offsets, float), from_corners(np.asarray(anchors_xyxy, float))
    sides = anchors[:, 2:] * np.exp(moves[:, 2:])
    return to_corners(np.hstack([_centres(anchors) + moves[:, :2] * anchors[:, 2:] - sides / 2, sides]))


def _centres(xywh: Floats) -> Floats:
    return xywh[:, :2] + xywh[:, 2:] / 2


def training_targets(
    objects_xyxy: ArrayLike, labels: ArrayLike, anchors_xyxy: ArrayLike, iou: float = DEFAULT_IOU
) -> Targets:
    """The targets of one image. `labels` has a class number for each object. Raises `InputError`."""
    objects, anchors = checked_corners(objects_xyxy, "objects"), checked_corners(anchors_xyxy, "anchors")
    classes = np.asarray(labels)
    if classes.shape != (len(objects),) or (
        len(classes) and (classes.dtype.kind not in "iu" or classes.min() < 0)
    ):
        raise InputError("bad-array", "expected one whole number, 0 or more, for each object", place="labels")
    assigned = assign_anchors(objects, anchors, iou)
    positive = assigned != BACKGROUND
    offsets = np.zeros(anchors.shape)
    offsets[positive] = encode(objects[assigned[positive]], anchors[positive])
    return Targets(assigned, np.append(classes.astype(int), BACKGROUND)[assigned], offsets)
