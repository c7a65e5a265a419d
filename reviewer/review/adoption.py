"""Verdicts that come without evidence: those of a version 1 review file, or of a table filled in by hand.

The boxes that they are about speak for the whole file. If it holds, each gets the evidence of this data.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

from msgspec import structs

from reviewer.review.evidence import UNKNOWN
from reviewer.review.overlay import Review
from reviewer.review.places import Places
from reviewer.review.recognition import enough
from reviewer.review.verdicts import Entry, Place

_SAME_OBJECT = 0.7  # the IoU from which another model has found the same thing


def lacks_evidence(entry: Entry) -> bool:
    return bool(entry) and entry.evidence is None


def boxes_found(boxes: Collection[Place], review: Review) -> bool | None:
    """Whether enough of the labels, or of the predictions, are in the data. None if there are neither."""
    objects, predictions = (
        [_is_found(place, review.places) for place in boxes if place.side == side]
        for side in ("object", "prediction")
    )
    return enough(objects) or enough(predictions) if objects or predictions else None


def speaks_for(entries: Collection[Entry], review: Review) -> bool | None:
    """`boxes_found`, for the entries that lack evidence."""
    return boxes_found([entry.place for entry in entries if lacks_evidence(entry)], review)


def _is_found(place: Place, places: Places) -> bool:
    if place.side == "object" or (image := places.image(place.image)) < 0:
        return bool(places.alike(place))
    return bool(len(places.overlapping(False, image, place.label, place.xywh, _SAME_OBJECT)))


def adopted(entries: Sequence[Entry], review: Review, trusted: bool) -> list[Entry]:
    """Each with evidence: its own, or this data's if the file is `trusted`, or else `UNKNOWN`."""
    labelled, predicted = (
        {entry.place.label for entry in entries if entry.place.side == side}
        for side in ("object", "prediction")
    )

    def adopt(entry: Entry) -> Entry:
        name = entry.new_class
        # A model had the class then, and nothing has it now, so it may have been renamed.
        is_gone = name in predicted and review.places.label(name) < 0
        if not trusted or (is_gone and entry.adds):
            return replace(entry, evidence=UNKNOWN)
        (entry,) = review.recogniser.stamped([entry])
        if entry.evidence and (is_gone or name in labelled):
            return replace(entry, evidence=structs.replace(entry.evidence, truth_class=name))
        return entry

    return [adopt(entry) if lacks_evidence(entry) else entry for entry in entries]
