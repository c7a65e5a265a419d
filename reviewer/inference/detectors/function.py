"""A Python function as a model.

It takes a picture as (height, width, 3) RGB bytes. It gives a mapping with "boxes" (left, top, right and
bottom in pixels), "labels" (numbers or names) and "scores", or rows of a box, a score and a label.
"""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reviewer.core.notes import InputError
from reviewer.imaging.decode import Pixels
from reviewer.inference import ModelFunction
from reviewer.inference.detections import About, Detections, masks_over

_FORMS = (
    'It must give a mapping with "boxes" (left, top, right, bottom), "labels" and "scores", or else rows of '
    "those four numbers, a score and a label"
)


class FunctionDetector:
    about, useful_side, threads = About("Python function"), math.inf, 1

    def __init__(self, name: Path, function: ModelFunction) -> None:
        self._name, self._function = name, function

    def detect(self, pixels: Pixels) -> Detections:
        answer = self._function(pixels[:, :, ::-1].copy())
        try:
            return _detections(answer, (pixels.shape[1], pixels.shape[0]))
        except (TypeError, ValueError, IndexError) as error:
            template = "the function's answer cannot be used: {cause}"
            raise InputError("bad-answer", template, self._name, remedy=_FORMS, cause=str(error)) from error


def _array(value: Any, kind: type | None) -> NDArray[Any]:
    """A tensor may be on a GPU, or of a type that NumPy lacks."""
    return np.asarray(value.detach().cpu().float() if hasattr(value, "detach") else value, kind)


def _detections(answer: Any, size: tuple[int, int]) -> Detections:
    if isinstance(answer, list) and len(answer) == 1 and isinstance(answer[0], Mapping):
        answer = answer[0]  # torchvision's batch of one
    if not isinstance(answer, Mapping):
        rows = _array([] if answer is None else answer, object)
        if rows.size and (rows.ndim != 2 or rows.shape[1] not in (4, 5, 6)):
            raise ValueError(f"it has the shape {rows.shape}")
        columns = zip(("scores", "labels"), rows.T[4:].tolist(), strict=False)
        answer = {"boxes": rows[:, :4], **dict(columns)} if rows.size else {"boxes": []}
    if "boxes" not in answer:
        raise ValueError('it has no "boxes"')
    boxes = _array(answer["boxes"], float)
    if boxes.size and (boxes.ndim > 2 or boxes.shape[-1:] != (4,)):
        raise ValueError(f"its boxes have the shape {boxes.shape}")
    boxes = boxes.reshape(-1, 4)
    if (boxes[:, 2:] < boxes[:, :2]).any():
        raise ValueError("a box ends before it begins")
    count = len(boxes)
    score = _array(answer.get("scores", np.ones(count)), float).ravel()
    label = _array(answer.get("labels", np.zeros(count, int)), None).ravel()
    if not count == len(score) == len(label):
        raise ValueError(f"it has {count} boxes, {len(score)} scores and {len(label)} labels")
    if label.dtype.kind == "f" and (label != label.round()).any():
        raise ValueError("a label is neither a whole number nor a name")
    masks = keypoints = None
    if "masks" in answer and count:
        values = _array(answer["masks"], np.float32)
        masks = masks_over(values.reshape(count, *values.shape[-2:]) - 0.5, size)
    if "keypoints" in answer and count:
        points = _array(answer["keypoints"], float)
        if points.ndim != 3 or len(points) != count or points.shape[2] not in (2, 3):
            raise ValueError(f"its keypoints have the shape {points.shape}")
        keypoints = np.dstack([points, np.ones(points.shape[:2])])[..., :3]
    label = label.astype(np.intp if label.dtype.kind in "biuf" else str)
    return Detections(boxes, score, label, keypoints=keypoints, masks=masks)
