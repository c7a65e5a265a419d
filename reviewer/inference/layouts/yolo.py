"""Ultralytics' outputs for every task, raw or final, and YOLOv5's.

A raw row is a box by its centre and size, YOLOv5's objectness, a score for each class, and the task's own
numbers. A final row, after NMS or from an end-to-end head, is a box, a score, a class, and those numbers.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reviewer.core.arrays import Bools, Ints
from reviewer.core.notes import InputError
from reviewer.inference.detections import (
    LEAST_SCORE,
    MOST_DETECTIONS,
    Detections,
    from_centres,
    mask_column,
    masks_over,
    rotated,
)
from reviewer.inference.layouts.layout import Layout, Outputs, Trial, numbered_names, which_output
from reviewer.inference.masks import as_ultralytics_validates
from reviewer.inference.preparation import SCALINGS, Size
from reviewer.inference.suppression import gaussians, overlap_above, probiou, survivors

_TASKS = ("detect", "segment", "obb", "pose")
_MOST_CANDIDATES = 30_000
_LEAST_ROTATED_SCORE = 0.01
_STRIDES = ((8, 16, 32), (8, 16, 32, 64), (4, 8, 16, 32), (16, 32))


@dataclass(frozen=True)
class _Head:
    task: str
    extras: int  # how many numbers the task adds to a row
    keypoint_size: int = 3
    final: bool = False
    by_column: bool = False  # the output is (numbers, rows)
    objectness: bool = False
    fractions: bool = False  # RT-DETR: boxes are fractions, by their centres, and need no NMS

    def __call__(self, outputs: Outputs, size: Size) -> Detections:
        table, *others = (each[0] for each in outputs.values())
        table = table.T if self.by_column else table
        found, rows = self._final(table) if self.final else self._raw(table)
        extras = table[rows, table.shape[1] - self.extras :].astype(np.float32)
        if self.task == "pose":
            points = extras.reshape(len(rows), self.extras // self.keypoint_size, self.keypoint_size)
            sure = np.ones((*points.shape[:2], 3 - self.keypoint_size))
            return replace(found, keypoints=np.dstack([points, sure]))
        if self.task == "segment":
            masks = masks_over(np.tensordot(extras, others[0].astype(np.float32, copy=False), 1), size)
            return replace(found, masks=mask_column(list(map(as_ultralytics_validates, masks, found.xyxy))))
        return found.moved(size) if self.fractions else found

    @property
    def _least(self) -> float:
        return _LEAST_ROTATED_SCORE if self.task == "obb" else LEAST_SCORE

    def _boxes(self, table: NDArray[Any], rows: Ints, score: NDArray[Any], label: NDArray[Any]) -> Detections:
        boxes, score, label = table[rows, :4].astype(float), score.astype(float), label.astype(np.intp)
        if self.task == "obb":
            return rotated(np.column_stack([boxes, table[rows, -1]]), score, label)
        return Detections(boxes if self.final and not self.fractions else from_centres(boxes), score, label)

    def _final(self, table: NDArray[Any]) -> tuple[Detections, Ints]:
        rows = np.flatnonzero(table[:, 4] > self._least)
        return self._boxes(table, rows, table[rows, 4], table[rows, 5]), rows

    def _raw(self, table: NDArray[Any]) -> tuple[Detections, Ints]:
        scores = table[:, 4 + self.objectness : table.shape[1] - self.extras]
        rows = np.flatnonzero((table[:, 4] if self.objectness else scores.max(axis=1)) > self._least)
        scores = scores[rows] * table[rows, 4:5] if self.objectness else scores[rows]
        # One box may count for several classes, but not RT-DETR's.
        wanted = scores == scores.max(axis=1, keepdims=True) if self.fractions else True
        places = np.flatnonzero((scores > self._least) & wanted)
        score = scores.ravel()[places]
        if len(score) > _MOST_CANDIDATES:
            top = np.sort(np.argpartition(-score, _MOST_CANDIDATES)[:_MOST_CANDIDATES])
            places, score = places[top], score[top]
        order = np.argsort(-score, kind="stable")
        row, label = np.divmod(places[order], scores.shape[1])
        found = self._boxes(table, rows[row], score[order], label)
        kept = np.arange(len(found)) if self.fractions else self._suppressed(found)
        return found.take(kept), rows[row[kept]]

    def _suppressed(self, found: Detections) -> Ints:
        iou = 0.6 if self.objectness else 0.7
        boxes = found.xyxy.astype(np.float32)
        spreads = None if found.corners is None else gaussians(found.corners)

        def suppresses(better: Ints, worse: Ints) -> Bools:
            same: Bools = found.label[better, None] == found.label[worse]
            if spreads is None:
                return same & overlap_above(boxes[better], boxes[worse], iou)
            return same & (probiou(spreads[better], spreads[worse]) > iou)

        return survivors(len(found), suppresses, MOST_DETECTIONS, fast=spreads is not None)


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
    points, size = metadata.get("kpt_shape") or (0, 3) if task == "pose" else (0, 3)
    extras = {"segment": outputs[1].shape[1] if others else 0, "obb": 1}.get(task, points * size)
    if not (head := _head(trial, _Head(task, extras, size), len(names))) or (task == "segment") != bool(
        others
    ):
        return None
    family = "YOLOv5" if head.objectness else "RT-DETR" if head.fractions else "Ultralytics"
    unknown = head.final and not names  # any network could end in such rows
    return Layout(
        "rows of a box, a score and a class" if unknown else f"{family} {task}",
        head,
        names,
        counts_from_0=not unknown,
        size=trained_size(metadata),
        resize=None if unknown else "stretch" if head.fractions else "letterbox",
        scaling=None if unknown else SCALINGS["0-1"],
        resampling="area" if head.objectness else "linear",
        binding=stated,
    )


def _head(trial: Trial, head: _Head, classes: int) -> _Head | None:
    """`classes` is 0 if the file does not say."""
    table = next(iter(trial.outputs.values()))[0]
    (rows, columns), (width, height) = table.shape, trial.size
    cells = {sum(-(-width // stride) * -(-height // stride) for stride in each) for each in _STRIDES}
    on_grid = rows in cells or rows / 3 in cells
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
        return replace(head, by_column=True)
    spare = columns - 4 - head.extras  # the classes, and perhaps an objectness
    if classes:
        if spare not in (classes, classes + 1):
            return None
        return replace(head, objectness=spare > classes, fractions=fractions and spare == classes)
    # YOLOX leaves its boxes to be decoded, so their centres do not spread over the picture.
    if spare < 1 or rows <= columns or (on_grid and table[:, 0].max() < width / 4):
        return None
    if spare == 1 or rows / 3 in cells or trial.stated in ("yolov5", "yolov8"):
        objectness = spare > 1 and trial.stated != "yolov8"
        return replace(head, objectness=objectness, fractions=fractions and not objectness)
    raise which_output(trial.path, ["yolov5", "yolov8"])


def trained_size(metadata: Mapping[str, Any]) -> Size | None:
    """Ultralytics writes the height first."""
    match metadata.get("imgsz"):
        case int(side):
            return side, side
        case [int(height), int(width)]:
            return width, height
    return None
