"""The errors at an operating point, each with one cause, and what mending some of them would gain."""

from enum import IntEnum
from typing import Any

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints
from reviewer.core.wording import Sentence
from reviewer.health.findings.finding import Finding
from reviewer.metrics.box_refs import BoxRef
from reviewer.metrics.errors.causes import Cause, causes
from reviewer.metrics.outcomes import Outcome, Reason, Selection
from reviewer.metrics.point import OperatingPoint

EXAMPLES = 4


class Fault(IntEnum):
    """Each name, as in `wrong-class`, is a kind of finding. The first four have boxes on both sides."""

    WRONG_CLASS = 0
    MERGED = 1
    SPLIT = 2
    LOCALIZATION = 3
    LOW_CONFIDENCE = 4  # an object that a usable confidence would find
    TAKEN = 5
    MISSED = 6  # with no prediction, or only noise at the score floor
    DUPLICATE = 7  # a further prediction on an object that is found
    BACKGROUND = 8


def f1(tp: float, fp: float, fn: float) -> float:
    return 2 * tp / (2 * tp + fp + fn) if tp else 0.0


class Errors:
    """Its arrays have an entry for each of `boxes`: the false positives, then the missed objects."""

    def __init__(self, point: OperatingPoint) -> None:
        self.point, self.data = point, point.data
        objects, predictions = self.data.objects, self.data.predictions
        self.boxes = boxes = point.boxes(Outcome.FP, Outcome.FN)
        self.is_miss: Bools = np.arange(len(boxes)) >= point.fp
        self.image: Ints = boxes.column(objects.image, predictions.image)
        self.label: Ints = boxes.column(objects.label, predictions.label)
        self.f1 = f1(point.tp, point.fp, point.fn)
        # The places of each false positive and missed object that the confusion matrix pairs.
        mistaken = point.confusion.mistaken
        by_row = np.argsort(boxes.predictions)
        self.mistaking: Ints = by_row[np.searchsorted(boxes.predictions, mistaken.pred, sorter=by_row)]
        self.mistaken: Ints = self._places(mistaken.obj)
        self.fault = self._faults()
        # A false positive that is only the other side of a miss.
        self.is_paired: Bools = ~self.is_miss & (self.fault <= Fault.LOCALIZATION)

    def _places(self, missed: Ints) -> Ints:
        return self.point.fp + np.searchsorted(self.boxes.objects, missed)

    def _faults(self) -> Ints:
        """A later rule overrides an earlier one, since it says more."""
        point, found = self.point, causes(self.point, self.boxes).cause
        reason = np.concatenate([point.fp_reasons, point.fn_reasons])
        fault = np.where(self.is_miss, Fault.MISSED, Fault.BACKGROUND)
        fault[~self.is_miss & np.isin(reason, (Reason.DUPLICATE, Reason.LOCALIZATION, Reason.CLASS))] = (
            Fault.DUPLICATE
        )
        fault[reason == Reason.TAKEN] = Fault.TAKEN
        fault[found == Cause.NEAR_MISS] = Fault.LOW_CONFIDENCE
        loose = np.flatnonzero(point.fp_reasons == Reason.LOCALIZATION)
        nearest = point.neighbours.same_class.obj[self.boxes.predictions[loose]]
        is_missed = point.object_outcome[nearest] == Outcome.FN
        fault[loose[is_missed]] = fault[self._places(nearest[is_missed])] = Fault.LOCALIZATION
        fault[found == Cause.SPLIT], fault[found == Cause.MERGED] = Fault.SPLIT, Fault.MERGED
        fault[self.mistaking] = fault[self.mistaken] = Fault.WRONG_CLASS
        return fault

    def among(self, boxes: Selection) -> Bools:
        sides = (self.boxes.predictions, boxes.predictions), (self.boxes.objects, boxes.objects)
        return np.concatenate([np.isin(rows, wanted) for rows, wanted in sides])

    def misses(self, which: Bools) -> int:
        return int(np.count_nonzero(which & self.is_miss))

    def false(self, which: Bools) -> int:
        return int(np.count_nonzero(which & ~self.is_miss))

    def gain(self, found: float, removed: float) -> float:
        """In F1, if so many more objects were found and so many false positives were gone."""
        point = self.point
        return f1(point.tp + found, point.fp - min(removed, point.fp), point.fn - found) - self.f1

    def gain_of(self, which: Bools) -> float:
        return self.gain(self.misses(which), self.false(which))

    def main_fault(self, which: Bools) -> Fault | None:
        """That of more than half of these errors."""
        counts = np.bincount(self.fault[which], minlength=1)
        return Fault(int(counts.argmax())) if 2 * counts.max() > counts.sum() else None

    def finding(
        self, kind: str, which: Bools, sentence: Sentence, remedy: Sentence, gain: float | None, **more: Any
    ) -> Finding:
        """About these errors."""
        boxes = self.boxes.where(which)
        images, shown = np.unique(self.image[which]), examples(self.point, boxes)
        return Finding(kind, sentence, len(boxes), remedy, gain, boxes, images, shown, **more)


def examples(point: OperatingPoint, boxes: Selection) -> list[BoxRef]:
    """The most confident predictions or the largest objects, whichever are more, from different images."""
    data, is_object = point.data, len(boxes.objects) >= len(boxes.predictions)
    rows, table = (boxes.objects, data.objects) if is_object else (boxes.predictions, data.predictions)
    clarity: Floats = table.xywh[rows, 2:].prod(axis=1) if is_object else data.predictions.score[rows]
    rows = rows[np.argsort(-clarity, kind="stable")]
    is_repeat = np.ones(len(rows), bool)
    is_repeat[np.unique(table.image[rows], return_index=True)[1]] = False
    return [BoxRef(is_object, row) for row in rows[np.argsort(is_repeat, kind="stable")[:EXAMPLES]].tolist()]
