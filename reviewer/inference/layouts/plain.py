"""Outputs that are finished boxes, labels and scores, as torchvision, MMDeploy and TensorFlow export them."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from reviewer.formats.pairing.frames import signed_xywh
from reviewer.inference.detections import LEAST_SCORE, Detections, masks_over
from reviewer.inference.layouts.layout import Layout, Outputs, Trial, numbered_names, which_output
from reviewer.inference.preparation import Size

_ORDERS = ["xyxy", "yxyx", "xywh", "cxcywh"]
_NOT_RESULTS = re.compile(r"(?i)^raw_|^num|count|anchor|multiclass")


@dataclass(frozen=True)
class _Columns:
    """The names of the outputs."""

    path: Path
    boxes: str
    labels: str
    scores: str | None  # None where the score follows the box
    masks: str | None
    count: str | None  # says how many rows are filled
    order: str | None

    def __call__(self, outputs: Outputs, size: Size) -> Detections:
        table = outputs[self.boxes].reshape(-1, outputs[self.boxes].shape[-1]).astype(float)
        score = outputs[self.scores].ravel().astype(float) if self.scores else table[:, 4]
        label = outputs[self.labels].ravel().astype(np.intp)
        filled = np.arange(len(score)) < (outputs[self.count].ravel()[0] if self.count else len(score))
        rows = np.flatnonzero(filled & (score > LEAST_SCORE) & (label >= 0))
        xywh = signed_xywh(table[rows, :4], self.order or "xyxy")
        if self.order is None and 4 * (xywh[:, 2:] < 0).any(axis=1).sum() > len(rows):
            raise which_output(self.path, _ORDERS[2:])
        xyxy = np.hstack([xywh[:, :2], xywh[:, :2] + xywh[:, 2:]])
        if np.abs(xyxy).max(initial=0) <= 2:  # fractions
            xyxy *= size * 2
        masks = masks_over(outputs[self.masks][rows, 0] - 0.5, size) if self.masks else None
        return Detections(xyxy, score[rows], label[rows], masks=masks)


def recognise(trial: Trial) -> Layout | None:
    outputs = {name: each for name, each in trial.outputs.items() if not _NOT_RESULTS.search(name)}

    def find(pattern: str, candidates: list[str]) -> str | None:
        """The one that is so named, or else the only one."""
        named = [name for name in candidates if re.search(pattern, name.lower())] or candidates
        return named[0] if len(named) == 1 else None

    tables = [name for name, each in outputs.items() if each.ndim in (2, 3) and each.shape[-1] in (4, 5)]
    if not (boxes := find("box|dets", [name for name in tables if outputs[name].ndim == 3] or tables)):
        return None
    *rows, numbers = outputs[boxes].shape
    columns = [name for name, each in outputs.items() if list(each.shape) in (rows, [*rows, 1])]
    whole = [name for name in columns if outputs[name].dtype.kind in "iu"]
    labels = find("label|class|categor", whole or columns)
    scores = find("score|conf", [name for name in columns if name != labels]) if numbers == 4 else None
    if not labels or (numbers == 4 and not scores):
        return None
    # Mask R-CNN gives (n, 1, height, width) probabilities.
    masks = find("mask", [name for name, each in outputs.items() if each.shape[1:] == (1, *trial.size[::-1])])
    count = next((name for name in trial.outputs if re.match(r"(?i)num_?det", name)), None)
    usual = "yxyx" if boxes.startswith("detection_boxes") else None
    order = trial.stated if trial.stated in _ORDERS else usual
    if order is None and trial.channels_last:  # TensorFlow's models have either, and the values cannot tell
        raise which_output(trial.path, _ORDERS[:2])
    decode = _Columns(trial.path, boxes, labels, scores, masks, count, order)
    return Layout("boxes, labels and scores", decode, numbered_names(trial.metadata.get("names")))
