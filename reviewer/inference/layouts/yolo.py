"""Recognises Ultralytics' outputs for every task, raw or final, and YOLOv5's. `yolo_head` reads them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reviewer.core.notes import InputError
from reviewer.inference.layouts.layout import Layout, Trial, numbered_names, which_output
from reviewer.inference.layouts.yolo_head import Head
from reviewer.inference.preparation import SCALINGS, Size

_TASKS = ("detect", "segment", "obb", "pose")
_STRIDES = ((8, 16, 32), (8, 16, 32, 64), (4, 8, 16, 32), (16, 32))
_ANCHORS = 3  # of YOLOv5, in each cell
_ROUNDING = 0.02  # by which a quantised network's scores may stray from 0 to 1
_QUIET = 0.1  # in a grey picture, most of a class's scores are lower


def recognise(trial: Trial) -> Layout | None:
    metadata, outputs = trial.metadata, list(trial.outputs.values())
    names = numbered_names(metadata.get("names"))
    stated = bool(names) and "task" in metadata  # Ultralytics' own export
    if stated and metadata["task"] not in _TASKS:
        template = "this model's task is {task}, and it finds no objects"
        raise InputError("not-a-detector", template, trial.path, task=str(metadata["task"]))
    # YOLOv5's older exports add the raw maps, which have five dimensions.
    others = [each.ndim for each in outputs[1:] if each.ndim != 5]
    if outputs[0].ndim != 3 or others not in ([], [4]):
        return None
    task = str(metadata["task"]) if stated else "segment" if others else "detect"
    if (task == "segment") != bool(others):
        return None
    points, size = metadata.get("kpt_shape") or (0, 3) if task == "pose" else (0, 3)
    extras = {"segment": outputs[1].shape[1] if others else 0, "obb": 1}.get(task, points * size)
    table = outputs[0][0]
    if not (head := _head(trial, table, Head(task, extras, size), len(names), stated)):
        return None
    family = "YOLOv5" if head.objectness else "RT-DETR" if head.fractions else "Ultralytics"
    unknown = head.final and not names  # any network could end in such rows
    # Without anchors, it may be YOLOX, which takes pixels from 0 to 255, or YOLOv6, which does not.
    anchorless = head.objectness and len(table) in _cell_counts(trial.size)
    return Layout(
        "rows of a box, a score and a class" if unknown else f"{family} {head.task}",
        head,
        names,
        counts_from_0=not unknown,
        size=trained_size(metadata),
        resize=None if unknown else "stretch" if head.fractions else "letterbox",
        scaling=None if unknown or anchorless else SCALINGS["0-1"],
        resampling="area" if head.objectness else "linear",
        binding=stated and not anchorless,
    )


def _cell_counts(size: Size) -> set[int]:
    """How many cells the usual grids have in all."""
    return {sum(-(-size[0] // stride) * -(-size[1] // stride) for stride in each) for each in _STRIDES}


def _head(trial: Trial, table: NDArray[Any], head: Head, classes: int, stated: bool) -> Head | None:
    """`classes` is 0 if the file does not say. Unless the task is `stated`, the values must bear it out."""
    (rows, columns), cells = table.shape, _cell_counts(trial.size)
    on_grid = rows in cells or rows / _ANCHORS in cells
    is_raw_by_column = rows == 4 + classes + head.extras if classes else columns in cells
    arguments = trial.metadata.get("args")
    said_final = trial.metadata.get("end2end") is True or (
        isinstance(arguments, dict) and arguments.get("nms")
    )
    fractions = bool(not on_grid and head.task == "detect" and 0 < np.abs(table[:, :4]).max(initial=0) <= 1.5)
    if columns == 6 + head.extras and (said_final or not (on_grid or is_raw_by_column)):
        if (table[:, 5] == table[:, 5].round()).all():
            return replace(head, final=True, fractions=fractions and bool(classes))
    elif is_raw_by_column and rows > 4 + head.extras:
        head = replace(head, by_column=True)
        if not classes and head.task == "detect":
            head = _with_task_of(table.T, head, trial.size)
        return head if stated or _is_decoded(table.T, head, trial.size, on_grid=True) else None
    spare = columns - 4 - head.extras  # the classes, and perhaps an objectness
    if spare < 1 or not (stated or _is_decoded(table, head, trial.size, on_grid)):
        return None
    if classes:
        if spare not in (classes, classes + 1):
            return None
        return replace(head, objectness=spare > classes, fractions=fractions and spare == classes)
    if rows <= columns:
        return None
    if spare == 1 or rows / _ANCHORS in cells or trial.stated in ("yolov5", "yolov8"):
        objectness = spare > 1 and trial.stated != "yolov8"
        return replace(head, objectness=objectness, fractions=fractions and not objectness)
    raise which_output(trial.path, ["yolov5", "yolov8"])


def _are_scores(values: NDArray[Any]) -> bool:
    return not ((values < -_ROUNDING) | (values > 1 + _ROUNDING)).any()


def _spread_over(xs: NDArray[Any], size: Size) -> bool:
    return bool(xs.max() >= size[0] / 4)


def _is_decoded(table: NDArray[Any], head: Head, size: Size, on_grid: bool) -> bool:
    """Whether raw rows hold scores, and on a grid, centres in pixels. YOLOX's are offsets in their cells."""
    scores = table[:, 4 : table.shape[1] - head.extras]
    return _are_scores(scores) and (not on_grid or _spread_over(table[:, 0], size))


def _with_task_of(table: NDArray[Any], head: Head, size: Size) -> Head:
    """For an export that has lost its metadata: an angle or keypoints may follow the classes' scores."""
    is_class = [_are_scores(column) and np.median(column) < _QUIET for column in table.T[4:]]
    if all(is_class) or not is_class[0]:
        return head
    extras = table[:, 4 + is_class.index(False) :]
    count = extras.shape[1]
    if count == 1 and np.abs(extras).max() <= np.pi:
        return replace(head, task="obb", extras=1)
    if _spread_over(extras[:, 0], size):
        with_confidence = count % 3 == 0 and _are_scores(extras[:, 2::3])
        if with_confidence or count % 2 == 0:
            return replace(head, task="pose", extras=count, keypoint_size=3 if with_confidence else 2)
    return head


def trained_size(metadata: Mapping[str, Any]) -> Size | None:
    """Ultralytics writes the height first."""
    match metadata.get("imgsz"):
        case int(side):
            return side, side
        case [int(height), int(width)]:
            return width, height
    return None
