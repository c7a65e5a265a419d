"""The dataset as a review says that it should be."""

from dataclasses import dataclass, replace

import numpy as np

from reviewer.core.arrays import Ints
from reviewer.core.dataset import Dataset, Objects, Predictions
from reviewer.metrics.evaluation import Evaluation
from reviewer.metrics.point import OperatingPoint
from reviewer.review.judging.effects import Effect
from reviewer.review.judging.review import Review

CAVEAT = "Labels were corrected mostly where a model disagreed, so the reviewed figures favour that model."


@dataclass(frozen=True, eq=False)
class Corrected:
    """`data` keeps the order of the images, classes and objects, and has any new ones at the end."""

    original: Dataset
    data: Dataset
    origin: Ints  # for each object, its row in the original, or -1 if it was added
    new_boxes: list[Effect]  # the corrections that give a label its box

    def labels_alone(self) -> "Corrected":
        """Without the predictions, which are most of its size."""
        found = self.data.predictions
        none = Predictions(found.image[:0], found.label[:0], found.xywh[:0], found.score[:0])
        original, data = (replace(each, predictions=none) for each in (self.original, self.data))
        return replace(self, original=original, data=data)


def _ignores_as_crowd(data: Dataset) -> bool:
    """An ignored object is marked as its truth's own format would mark it, so that an export agrees."""
    return data.load_info.gt_family == "coco"


def corrected(review: Review) -> Corrected:
    data, effects = review.data, review.corrections
    classes = {name: label for label, name in enumerate(data.classes)}
    count, added = len(data.objects), sum(effect.entry.adds for effect in effects)
    index, flags = np.zeros(added, np.intp), np.zeros(added, bool)
    blank = Objects(index, index, np.zeros((added, 4)), np.zeros(added), flags, flags)
    objects = replace(data.objects, shape=data.shapes).concat(blank)
    kept, new_rows = np.ones(count + added, bool), iter(range(count, count + added))
    ignored = objects.crowd if _ignores_as_crowd(data) else objects.difficult
    for effect in effects:
        entry = effect.entry
        row = next(new_rows) if entry.adds else effect.obj
        kept[row], objects.image[row] = not entry.removes, effect.image
        objects.label[row] = classes.setdefault(entry.label, len(classes))
        ignored[row] |= entry.verdict == "ignore"
        if effect.box:
            # A file's own area is that of the outline, which is taken to fill the same share of the new box.
            before, after = objects.xywh[row, 2:].prod(), effect.box[2] * effect.box[3]
            objects.area[row] = after * (objects.area[row] / before) if before else after
            objects.xywh[row] = effect.box
    rows = np.flatnonzero(kept)
    objects = objects.take(rows)
    fixed = replace(data, classes=list(classes), objects=objects)
    return Corrected(
        data, fixed, np.where(rows < count, rows, -1), [effect for effect in effects if effect.box]
    )


def reviewed_evaluation(review: Review, original: Evaluation) -> Evaluation:
    return Evaluation(corrected(review).data, original.protocol.name, original.max_dets)


def at_same_point(reviewed: Evaluation, point: OperatingPoint, default: float) -> OperatingPoint:
    """Where confidences are per class, one that the review brought in takes `default`."""
    if not isinstance(point.conf, np.ndarray):
        return reviewed.at(point.iou, point.conf)
    by_name = dict(zip(point.data.classes, point.conf.tolist(), strict=True))
    return reviewed.at(point.iou, reviewed.class_confidences(by_name, default))
