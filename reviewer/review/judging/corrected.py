"""The dataset as a review says that it should be."""

from dataclasses import dataclass, replace

import numpy as np

from reviewer.core.dataset import Dataset, Objects
from reviewer.formats.writers.revision import Revision
from reviewer.review.judging.effects import Effect
from reviewer.review.judging.review import Review


@dataclass(frozen=True, eq=False)
class Corrected(Revision):
    def labels_alone(self) -> "Corrected":
        """Without the predictions, which are most of its size."""
        none = replace(self.data.predictions.take(slice(0)), shapes=None)
        original, data = (replace(each, predictions=none) for each in (self.original, self.data))
        return replace(self, original=original, data=data)


def _ignores_as_crowd(data: Dataset) -> bool:
    """An ignored object is marked as its truth's own format would mark it, so that an export agrees."""
    return data.load_info.gt_family == "coco"


def corrected(review: Review) -> Corrected:
    review = review.original  # so that no correction is made twice
    data, effects = review.data, review.corrections
    classes = {name: label for label, name in enumerate(data.classes)}
    count, added = len(data.objects), sum(effect.entry.adds for effect in effects)
    index, flag = np.zeros(added, np.int8), np.zeros(added, bool)
    objects = data.objects.concat(Objects(index, index, np.zeros((added, 4)), np.zeros(added), flag, flag))
    kept, new_rows = np.ones(count + added, bool), iter(range(count, count + added))
    ignored = objects.crowd if _ignores_as_crowd(data) else objects.difficult
    by_row: dict[int, Effect] = {}
    for effect in effects:
        entry = effect.entry
        row = next(new_rows) if entry.adds else effect.obj
        by_row[row] = effect
        kept[row], objects.image[row] = not entry.removes, effect.image
        objects.label[row] = classes.setdefault(entry.label, len(classes))
        ignored[row] |= entry.verdict == "ignore"
        if effect.box:
            # A file's own area is that of the outline, which is taken to fill the same share of the new box.
            before, after = objects.xywh[row, 2:].prod(), effect.box[2] * effect.box[3]
            objects.area[row] = after * (objects.area[row] / before) if before else after
            objects.xywh[row] = effect.box
    fixed, reshaped = replace(data, classes=list(classes), objects=objects), list[int]()
    if review.truth_shapes:
        from reviewer.review.judging.corrected_shapes import with_corrected_shapes

        fixed, reshaped = with_corrected_shapes(review, fixed, by_row)
    rows = np.flatnonzero(kept)
    return Corrected(
        data,
        replace(fixed, objects=fixed.objects.take(rows)),
        np.where(rows < count, rows, -1),
        reshaped=frozenset(np.searchsorted(rows, reshaped).tolist()),
    )
