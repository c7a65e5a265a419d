"""A review's entries, laid over one model's dataset."""

from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Sequence
from copy import copy
from itertools import count
from typing import TYPE_CHECKING

import numpy as np

from reviewer.core.arrays import Bools, Ints
from reviewer.core.dataset import Dataset
from reviewer.core.progress import Progress, no_progress, reported
from reviewer.formats.pairing.predicted_images import whole_truth
from reviewer.metrics.box_refs import BoxRef
from reviewer.metrics.outcomes import Selection
from reviewer.review.judging.effects import LEFT_OUT, Effect, effect_alone
from reviewer.review.judging.image_effects import ImageEffects
from reviewer.review.recognition.lookup import BoxLookup
from reviewer.review.recognition.recogniser import Recogniser
from reviewer.review.verdicts import BoxKey, Entry

if TYPE_CHECKING:
    from reviewer.review.reshaping.truth import TruthShapes

_NOTHING = ImageEffects({}, {})
# A row of the data, or the key of an added label, which has no row among the original objects.
AnyBox = BoxRef | BoxKey


class Review:
    """It never changes: `updated` gives another, and works only on the entries that are given."""

    def __init__(self, data: Dataset, recogniser: Recogniser | None = None) -> None:
        """An empty one. Datasets that share their truth can share a `recogniser`."""
        self.data, self.lookup = data, BoxLookup(data)
        self.recogniser = recogniser or Recogniser(
            self.lookup if data.whole is None else BoxLookup(whole_truth(data))
        )
        self.truth_shapes = _truth_shapes(data if data.load_info.unlabelled else self.recogniser.lookup.data)
        self.entries: dict[BoxKey, Entry] = {}
        self._images: dict[int, ImageEffects] = {}
        self.checked = np.zeros(len(data.images), bool)
        self._judged = {True: np.zeros(len(data.objects), bool), False: np.zeros(len(data.predictions), bool)}

    @property
    def original(self) -> "Review":
        """The same entries, laid over the labels as they were read."""
        return self

    def updated(self, entries: Iterable[Entry], progress: Progress = no_progress) -> "Review":
        if not (entries := list(entries)):
            return self
        other = copy(self)
        other.entries, other._images = dict(self.entries), dict(self._images)
        other.checked = self.checked.copy()
        other._judged = {side: judged.copy() for side, judged in self._judged.items()}
        news: dict[int, list[Effect]] = defaultdict(list)
        for entry in reported(entries, "Applying the verdicts", progress):
            other.entries.pop(entry.key, None)
            if entry:
                other.entries[entry.key] = entry
            effect = self.effect_alone(entry)
            news[effect.image].append(effect)
        for image, effects in reported(news.items(), "Applying the verdicts", progress):
            other._mark(image, False)
            other._images[image] = self._in(image).updated(effects, self.lookup)
            other._mark(image, True)
        return other

    def effect_alone(self, entry: Entry) -> Effect:
        """What any entry would do here, if there were no others."""
        return effect_alone(entry, self.lookup, self.recogniser, self.truth_shapes)

    def of_whole_truth(self) -> "Review":
        """Where only the predicted images are evaluated, the same entries on all of the truth's."""
        if self.data.whole is None:
            return self
        return Review(self.recogniser.lookup.data, self.recogniser).updated(self.entries.values())

    def _in(self, image: int) -> ImageEffects:
        return self._images.get(image, _NOTHING)

    def _mark(self, image: int, on: bool) -> None:
        effects = [effect for effect in self.effects_in(image) if effect.entry.verdict and not effect.problem]
        if any(effect.entry.key.side == "image" for effect in effects):
            self.checked[image] = on
        self._judged[True][[effect.obj for effect in effects if effect.obj >= 0]] = on
        self._judged[False][[effect.pred for effect in effects if effect.pred >= 0]] = on

    def effects_in(self, image: int) -> Collection[Effect]:
        """Oldest first."""
        return self._in(image).effects.values()

    @property
    def effects(self) -> list[Effect]:
        """By image."""
        return [effect for image in sorted(self._images) for effect in self.effects_in(image)]

    def effects_with(self, test: Callable[[Effect], object]) -> list[Effect]:
        return list(filter(test, self.effects))

    @property
    def corrections(self) -> list[Effect]:
        """The `effects` that change the truth."""
        return self.effects_with(lambda effect: effect.corrects)

    @property
    def classes(self) -> list[str]:
        """The data's, then those that verdicts have brought in."""
        added = (entry.label for entry in self.entries.values() if entry.corrects)
        return list(dict.fromkeys([*self.data.classes, *added]))

    @property
    def unfit(self) -> list[Effect]:
        """The `effects` that no longer fit the data, and so change nothing."""
        return self.effects_with(lambda effect: effect.problem and effect.problem is not LEFT_OUT)

    def effect_of(self, entry: Entry) -> Effect:
        """Of one of `entries`."""
        return self._in(self.lookup.image(entry.key.image)).effects[entry.key]

    def sets_aside(self, entry: Entry) -> bool:
        """Whether an entry was given on another picture than its image now has, or in another frame."""
        return self.lookup.image(entry.key.image) >= 0 and bool(self.recogniser.why_set_aside(entry))

    def entries_on(self, is_object: bool, row: int) -> Sequence[Entry]:
        """Those that have effect on a box."""
        return self._in(int(self.lookup.side(is_object).image[row])).on_boxes.get((is_object, row), ())

    def on_box(self, is_object: bool, row: int) -> Entry | None:
        """A prediction with no verdict of its own has that of the corrected label that it agrees with."""
        entries = self.entries_on(is_object, row)
        return max(entries, key=lambda e: (bool(e.verdict), e.key.side == "prediction"), default=None)

    def entry_on(self, is_object: bool, row: int) -> Entry:
        """As `on_box`, or else an empty entry for the box."""
        return self.on_box(is_object, row) or self.entry_at(self.lookup.box_key(is_object, row))

    def entry_of(self, box: AnyBox) -> Entry:
        return self.entry_at(box) if isinstance(box, BoxKey) else self.entry_on(*box)

    def box_of(self, key: BoxKey) -> BoxRef | None:
        """None for an image, a drawn object, or a box that the data does not have."""
        return BoxRef(key.side == "object", row) if (row := self.lookup.row(key)) >= 0 else None

    def is_added(self, key: BoxKey) -> bool:
        """Whether it is the key of a label that was drawn or accepted, and still counts."""
        entry = self.entries.get(key)
        return entry is not None and entry.adds and not self.effect_of(entry).problem

    def entry_at(self, key: BoxKey) -> Entry:
        """The entry of this very box, however its key was rounded at the time; or else an empty one.

        An entry that is set aside is not of this box.
        """
        row, image = self.lookup.row(key), self.lookup.image(key.image)
        if image < 0:
            return self.entries.get(key, Entry(key))
        if entry := self._in(image).entry_at(key, row, self.lookup.tolerance(image)):
            return entry
        own = key if row < 0 else self.lookup.box_key(key.side == "object", row)
        return Entry(unused_key(own, self.entries))

    def _done(self, is_object: bool, rows: Ints) -> Bools:
        result: Bools = self._judged[is_object][rows] | self.checked[self.lookup.side(is_object).image[rows]]
        return result

    def reviewed(self, is_object: Bools, rows: Ints) -> Bools:
        """Which of these boxes have a verdict, or are in an image that has been checked."""
        done = np.empty(len(rows), bool)
        for side in (True, False):
            which = np.flatnonzero(is_object == side)
            done[which] = self._done(side, rows[which])
        return done

    def has_verdict(self, is_object: Bools, rows: Ints) -> Bools:
        """Which of these boxes have one of their own, whether or not their image is checked."""
        done = np.empty(len(rows), bool)
        for side in (True, False):
            done[is_object == side] = self._judged[side][rows[is_object == side]]
        return done

    def unreviewed(self, boxes: Selection) -> Selection:
        rows, objects = boxes.predictions, boxes.objects
        return Selection(rows[~self._done(False, rows)], objects[~self._done(True, objects)])


def _truth_shapes(data: Dataset) -> "TruthShapes | None":
    examples = data.predictions if data.load_info.unlabelled else data.objects
    if examples.shapes is None:
        return None
    from reviewer.review.reshaping.truth import TruthShapes

    return TruthShapes(data, examples)


def unused_key(key: BoxKey, taken: Container[BoxKey]) -> BoxKey:
    """The first generation of a key that is not taken."""
    return next(each for nth in count() if (each := key._replace(generation=nth)) not in taken)
