"""The corrected labels as a truth of their own, and the review as it is seen on them.

Their rows differ from those of the labels as they were read. Each label keeps its key, which is that of
the original object or of the entry that added it, so a verdict is always stored against the original.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from reviewer.core.arrays import Ints
from reviewer.core.dataset import Dataset
from reviewer.core.progress import Progress, no_progress
from reviewer.metrics.box_refs import BoxRef
from reviewer.review.judging.corrected import corrected
from reviewer.review.judging.effects import Effect
from reviewer.review.judging.image_effects import ImageEffects
from reviewer.review.judging.review import Review
from reviewer.review.recognition.lookup import BoxLookup
from reviewer.review.verdicts import BoxKey, Entry


def label_changes(review: Review) -> list[tuple[object, ...]]:
    """Two reviews for which this is equal give the same corrected labels."""
    return [
        (e.entry.key, e.entry.removes, e.entry.verdict == "ignore", e.entry.label, e.box, e.shape)
        for e in review.corrections
    ]


class CorrectedLabels:
    """Those of one moment. Later verdicts can be laid over them until newer ones have been made."""

    def __init__(self, review: Review) -> None:
        made, self._lookup = corrected(review), review.lookup
        self.review = review
        self.objects, self.classes = made.data.objects, made.data.classes
        self.changes = label_changes(review)
        self.origin: Ints = made.origin[made.origin >= 0]  # the original row of each, up to the added ones
        self.rows: Ints = np.full(len(review.data.objects), -1)  # of each original object; -1 if removed
        self.rows[self.origin] = np.arange(len(self.origin))
        self._added = [effect.entry.key for effect in review.corrections if effect.entry.adds]
        self._added_rows = {key: row for row, key in enumerate(self._added, len(self.origin))}

    def in_place_of(self, data: Dataset) -> Dataset:
        """Any model's data on the same truth, with these labels."""
        return replace(data, classes=self.classes, objects=self.objects)

    def key(self, row: int) -> BoxKey:
        """What a review session takes for this one of `objects`."""
        kept = len(self.origin)
        return self._lookup.box_key(True, int(self.origin[row])) if row < kept else self._added[row - kept]

    def row(self, key: BoxKey) -> int:
        """Of the label that has this key, or -1."""
        if key.side != "object":
            return self._added_rows.get(key, -1)
        return -1 if (row := self._lookup.row(key)) < 0 else int(self.rows[row])


class _KeepingKeys(BoxLookup):
    """An object's key is the one that it had before it was corrected."""

    def __init__(self, data: Dataset, labels: CorrectedLabels) -> None:
        super().__init__(data)
        self._corrected = labels

    def box_key(self, is_object: bool, row: int) -> BoxKey:
        return self._corrected.key(row) if is_object else super().box_key(False, row)

    def row(self, key: BoxKey) -> int:
        return self._corrected.row(key) if key.side == "object" else super().row(key)


class ReviewOnCorrected(Review):
    """The entries of `original`, by the rows of the corrected labels. It is only for reading."""

    def __init__(self, original: Review, labels: CorrectedLabels, data: Dataset) -> None:
        """`data` is the model's own, with those labels."""
        vars(self).update(vars(original))
        self._original, self.labels = original, labels
        self.data, self.lookup = data, _KeepingKeys(data, labels)
        self._moved: dict[int, ImageEffects] = {}
        judged = np.ones(len(labels.objects), bool)
        judged[: len(labels.origin)] = original._judged[True][labels.origin]
        self._judged = {True: judged, False: original._judged[False]}

    @property
    def original(self) -> Review:
        return self._original

    def blank(self) -> Review:
        """An empty review that takes the corrected labels for the truth, keys and all."""
        review = Review(self.data, self.recogniser)
        review.truth_shapes = self.truth_shapes
        return review

    def updated(self, entries: Iterable[Entry], progress: Progress = no_progress) -> Review:
        return ReviewOnCorrected(self._original.updated(entries, progress), self.labels, self.data)

    def _in(self, image: int) -> ImageEffects:
        if image not in self._moved:
            effects = {key: self._at_new_row(each) for key, each in self._original._in(image).effects.items()}
            self._moved[image] = ImageEffects(effects, effects)
        return self._moved[image]

    def _at_new_row(self, effect: Effect) -> Effect:
        if effect.obj >= 0:
            return replace(effect, row=int(self.labels.rows[effect.obj]))
        return replace(effect, added=self.labels.row(effect.entry.key)) if effect.entry.adds else effect

    def effects_with(self, test: Callable[[Effect], object]) -> list[Effect]:
        """Only those that pass are moved, so the test must not ask for a row."""
        return [self._at_new_row(effect) for effect in self._original.effects_with(test)]

    def effect_alone(self, entry: Entry) -> Effect:
        return self._at_new_row(self._original.effect_alone(entry))

    def entry_at(self, key: BoxKey) -> Entry:
        return self._original.entry_at(key)

    def of_whole_truth(self) -> Review:
        return self._original.of_whole_truth()

    def box_of(self, key: BoxKey) -> BoxRef | None:
        return BoxRef(True, row) if (row := self.labels.row(key)) >= 0 else super().box_of(key)


def moved_rows(rows: Ints, before: CorrectedLabels | None, after: CorrectedLabels | None) -> Ints:
    """Where some objects are among other labels, or -1. None stands for the original labels."""
    if before is None:
        return rows if after is None else after.rows[rows]
    kept = moved_rows(before.origin, None, after)
    added = [after.row(before.key(row)) if after else -1 for row in range(len(kept), len(before.objects))]
    return np.append(kept, np.array(added, int))[rows]
