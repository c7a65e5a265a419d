"""From the rows of a YOLO's output to detections, for every task.

A raw row is a box by its centre and size, YOLOv5's objectness, a score for each class, and the task's own
numbers. A final row, after NMS or from an end-to-end head, is a box, a score, a class, and those numbers.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reviewer.core.arrays import Bools, Ints
from reviewer.core.shapes.gaussians import gaussians, prob_iou
from reviewer.inference.detections import (
    LEAST_SCORE,
    MOST_DETECTIONS,
    Detections,
    from_centres,
    mask_column,
    masks_over,
    rotated,
)
from reviewer.inference.layouts.layout import Outputs
from reviewer.inference.masks import as_ultralytics_validates
from reviewer.inference.preparation import Size
from reviewer.inference.suppression import overlap_above, survivors

_MOST_CANDIDATES = 30_000
_LEAST_ROTATED_SCORE = 0.01


@dataclass(frozen=True)
class Head:
    """How the rows are read."""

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
            return same & (prob_iou(spreads[better, None], spreads[worse]) > iou)

        return survivors(len(found), suppresses, MOST_DETECTIONS, fast=spreads is not None)
