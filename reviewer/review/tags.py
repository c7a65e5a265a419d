"""Tags: the user's own causes, such as "glare", on boxes and on images.

A match is one thing, so its tags are kept on its object. They then hold for every model.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from reviewer.core.arrays import Bools, Ints
from reviewer.core.notes import InputError
from reviewer.formats.labels import clean_name
from reviewer.metrics.box_refs import BoxRef
from reviewer.metrics.outcomes import Outcome, Selection
from reviewer.metrics.point import OperatingPoint
from reviewer.metrics.slices import Slicing
from reviewer.review.judging.review import AnyBox, Review
from reviewer.review.verdicts import BoxKey, Entry

MOST_CHARACTERS = 60


@dataclass(frozen=True)
class Tagged:
    """The rows that carry one tag."""

    name: str
    objects: tuple[int, ...] = ()
    predictions: tuple[int, ...] = ()
    images: tuple[int, ...] = ()  # tagged as a whole
    holders: tuple[int, ...] = ()  # those, and the images of the tagged boxes, drawn ones among them

    def slicing(self, point: OperatingPoint) -> Slicing:
        """Slice 0 is the tagged boxes, with all the boxes of the tagged images."""
        data, sides = point.data, []
        whole = np.isin(np.arange(len(data.images)), self.images)
        for boxes, rows in (data.objects, self.objects), (data.predictions, self.predictions):
            sides.append(whole[boxes.image])
            sides[-1][list(rows)] = True
        found = point.matching.partners(np.array(self.predictions, int))[0]
        sides[0][found[found >= 0]] = True
        return Slicing([self.name, f"not {self.name}"], *((~side).astype(np.intp) for side in sides))

    def boxes(self, point: OperatingPoint) -> Selection:
        """Those that are in use, with a match as its prediction."""
        slicing = self.slicing(point)
        counted = slicing.boxes(point, 0)
        rows, objects = np.array(self.predictions, int), np.array(self.objects, int)
        return Selection(
            np.append(counted.predictions, rows[point.prediction_outcome[rows] == Outcome.IGNORED]),
            np.append(counted.objects, objects[point.object_outcome[objects] == Outcome.IGNORED]),
        )


def tagged(review: Review) -> dict[str, Tagged]:
    """Every tag that is in use, in the order of their names."""
    rows: dict[str, tuple[set[int], ...]] = defaultdict(lambda: (set(), set(), set(), set()))
    for effect in review.effects_with(lambda each: each.entry.tags and not each.problem):
        entry = effect.entry
        side = entry.key.side
        for name in entry.tags:
            objects, predictions, images, holders = rows[name]
            holders.add(effect.image)
            if side == "image":
                images.add(effect.image)
            if effect.obj >= 0:
                objects.add(effect.obj)
            if side == "prediction" and effect.row >= 0:
                predictions.add(effect.row)
    names = sorted(rows, key=str.casefold)
    return {name: Tagged(name, *(tuple(sorted(each)) for each in rows[name])) for name in names}


def slicing_title(tag: str) -> str:
    return f"tag {tag}"


def tag_slicings(tags: Mapping[str, Tagged], point: OperatingPoint) -> dict[str, Callable[[], Slicing]]:
    """One for each tag, since a box may have several."""
    return {slicing_title(name): partial(tag.slicing, point) for name, tag in tags.items()}


def tag_name(review: Review, given: object) -> str:
    """As the review spells it, unless it is new."""
    name = " ".join(clean_name(given).split()) if isinstance(given, str) else ""
    if not name or "," in name or len(name) > MOST_CHARACTERS:
        cause = "a tag is up to {most} characters with no comma, not {given!r}"
        raise InputError("bad-tag", cause, most=MOST_CHARACTERS, given=given)
    known = (tag for entry in review.entries.values() for tag in entry.tags)
    return next((tag for tag in known if tag.casefold() == name.casefold()), name)


def _both_halves(point: OperatingPoint, box: BoxRef) -> list[BoxRef]:
    """The box where tags are kept, then the other half of a match."""
    if box.is_object:
        is_found = point.object_outcome[box.row] == Outcome.TP
        finder = BoxRef(False, point.matching.found_by(np.array([box.row])).item())
        return [box, finder] if is_found else [box]
    is_right = point.prediction_outcome[box.row] == Outcome.TP
    return [BoxRef(True, int(point.matched_object[box.row])), box] if is_right else [box]


def _entries_on(review: Review, halves: Sequence[BoxRef]) -> list[Entry]:
    return [entry for half in halves for entry in review.entries_on(*half)]


def tags_on(review: Review, point: OperatingPoint, box: AnyBox) -> tuple[str, ...]:
    if isinstance(box, BoxKey):
        return review.entry_at(box).tags
    if not review.effects_in(int(review.lookup.side(box.is_object).image[box.row])):
        return ()
    entries = _entries_on(review, _both_halves(point, box))
    return tuple(dict.fromkeys(tag for entry in entries for tag in entry.tags))


def with_tag(entry: Entry, name: str, on: bool) -> Entry:
    others = tuple(tag for tag in entry.tags if tag != name)
    return entry if on == (name in entry.tags) else replace(entry, tags=(*others, name) if on else others)


def tag_boxes(
    review: Review, point: OperatingPoint, boxes: Iterable[AnyBox], name: str, on: bool
) -> list[Entry]:
    """The entries that change."""
    changed: dict[BoxKey, Entry] = {}
    for box in boxes:
        if isinstance(box, BoxKey):
            changed[box] = with_tag(review.entry_at(box), name, on)
            continue
        halves = _both_halves(point, box)
        holders = [entry for entry in _entries_on(review, halves) if name in entry.tags]
        if on:
            holders = [] if holders else [review.entry_at(review.lookup.box_key(*halves[0]))]
        changed |= {entry.key: with_tag(entry, name, on) for entry in holders}
    return list(changed.values())


def images_mentioning(review: Review, text: str) -> Bools:
    """Those with a tag or a note that holds the text, whatever its case."""
    wanted, found = text.casefold(), np.zeros(len(review.data.images), bool)
    for effect in review.original.effects:
        entry = effect.entry
        if effect.image >= 0 and any(wanted in each.casefold() for each in (entry.note, *entry.tags)):
            found[effect.image] = True
    return found


def tag_texts(review: Review, point: OperatingPoint, boxes: Selection) -> tuple[list[str], Ints]:
    """The distinct lists of tags that these boxes have, and which each has. The first is empty."""
    data, texts, which = point.data, {"": 0}, np.zeros(len(boxes), int)
    holders = [image for tag in tagged(review).values() for image in tag.holders]
    rows, first = np.append(boxes.predictions, boxes.objects), len(boxes.predictions)
    near = np.isin(boxes.column(data.objects.image, data.predictions.image), holders)
    for i in np.flatnonzero(near).tolist():
        text = ", ".join(tags_on(review, point, BoxRef(i >= first, int(rows[i]))))
        which[i] = texts.setdefault(text, len(texts))
    return list(texts), which
