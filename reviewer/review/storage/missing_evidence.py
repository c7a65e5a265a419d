"""Verdicts that come without evidence: those of a version 1 review file, or of a table filled in by hand.

If enough of the boxes that they are about are in the data, all of them get the evidence of this data.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from enum import Enum

from msgspec import structs

from reviewer.review.evidence import UNKNOWN
from reviewer.review.judging.review import Review
from reviewer.review.recognition.lookup import BoxLookup
from reviewer.review.recognition.recogniser import enough
from reviewer.review.verdicts import Entry

_SAME_OBJECT = 0.7  # the IoU from which another model has found the same thing


class Trust(Enum):
    NONE = "nothing shows that they were given on this data"
    SAME_DATA = "they were given on this data, whose classes may have been renamed since"
    SAME_LABELS = "they were given on exactly these labels"


def trust_in(entries: Collection[Entry], reviews: Sequence[Review]) -> Trust:
    """Whether a model's data has enough of the labels, or of the predictions, of those without evidence."""
    old = [entry for entry in entries if entry.lacks_evidence]
    are_found = any(
        enough([_is_found(entry, lookup) for entry in old if entry.key.side == side])
        for review in reviews
        for side, lookup in (("object", review.recogniser.lookup), ("prediction", review.lookup))
    )
    return Trust.SAME_DATA if are_found else Trust.NONE


def _is_found(entry: Entry, lookup: BoxLookup) -> bool:
    """A label may have been corrected since, as the entry says."""
    key = entry.key
    if key.side == "object" or (image := lookup.image(key.image)) < 0:
        return bool(lookup.alike(key) or lookup.alike(key._replace(label=entry.label, xywh=entry.xywh)))
    return bool(len(lookup.overlapping(False, image, key.label, key.xywh, _SAME_OBJECT)))


def with_inferred_evidence(
    entries: Collection[Entry], reviews: Sequence[Review], trust: Trust
) -> list[Entry]:
    """Each with evidence: its own, or this data's, or `UNKNOWN`."""
    known_then = {entry.key.label for entry in entries if entry.key.side in ("object", "prediction")}
    gone = {name for name in known_then if all(review.lookup.label(name) < 0 for review in reviews)}
    # These are taken to have been the truth's, so that a verdict does not bring back a renamed class.
    truths_then = gone | {entry.key.label for entry in entries if entry.key.side == "object"}

    def inferred(entry: Entry) -> Entry:
        if trust is Trust.NONE:
            return replace(entry, evidence=UNKNOWN)
        (entry,) = reviews[0].recogniser.with_evidence([entry])
        if entry.evidence and trust is Trust.SAME_DATA and entry.new_class in truths_then:
            return replace(entry, evidence=structs.replace(entry.evidence, truth_class=entry.new_class))
        return entry

    return [inferred(entry) if entry.lacks_evidence else entry for entry in entries]
