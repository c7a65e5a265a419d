"""From a verdict on a box to the entry that records it.

Half of an error is often on the other side: `wrong_class` on a prediction corrects the object under it.
That is worked out once, here, so the entry holds whatever the thresholds or the model may later be.
"""

from dataclasses import dataclass, replace

import numpy as np

from reviewer.core.notes import InputError
from reviewer.metrics.outcomes import BACKGROUND_IOU
from reviewer.review.judging.overlapping import overlapping
from reviewer.review.judging.review import Review
from reviewer.review.recognition.lookup import BoxLookup, as_tuple
from reviewer.review.verdicts import FIXES, BoxKey, Entry, Verdict, Xywh

_COVERS = 0.5  # the IoU from which a box of another class is on the same thing
GIVE_CLASS = "Give the right one as {@fixed_class}"


class NeedsFix(InputError):
    """No prediction offers a class or a box, so the reviewer must give one."""


def labelled_already() -> InputError:
    return InputError("labelled-already", "this has a label already, so it is not a missing label")


@dataclass(frozen=True)
class PairedBox:
    """A box that is being judged, and how it stands with the other side."""

    key: BoxKey
    partner: int = -1  # the row on the other side that it is shown with, if that is known
    matched: bool = False  # it is a true positive
    is_unlabelled: bool = False  # it is a prediction on no label, so a class or a box for it adds one
    by_keypoints: bool = False  # those were what was matched


def judged(
    review: Review,
    box: PairedBox,
    verdict: Verdict,
    label: str = "",
    xywh: Xywh | None = None,
    shape: str = "",
) -> Entry:
    """`label`, `xywh` and `shape` are the fix; by default it is the prediction's. Raises `InputError`.

    `shape` is as in `Entry.fixed_shape`. One that has only keypoints needs no `xywh`.
    """
    lookup, key = review.lookup, box.key
    if verdict in FIXES and box.is_unlabelled and (label or xywh or shape):
        verdict = "missing_label"
    if verdict == "missing_label" and (key.side == "object" or box.matched):
        raise labelled_already()
    if verdict not in FIXES and verdict != "missing_label":
        label, xywh, shape = "", None, ""

    offered: tuple[str, Xywh] | None = None
    source = lookup.row(key) if key.side == "prediction" else -1  # the prediction that offers them
    if key.side == "object":
        if verdict in FIXES and (source := _partner_of(lookup, box, verdict)) >= 0:
            found = lookup.data.predictions
            offered = lookup.data.classes[found.label[source]], as_tuple(found.xywh[source])
    elif verdict in FIXES or (box.matched and verdict in ("not_an_object", "ignore")):
        if (row := _partner_of(lookup, box, verdict)) < 0:
            remedy = "If it is an object, it is a missing label"
            raise InputError("no-label-near", "no label is near this prediction", remedy=remedy)
        offered, key = (key.label, key.xywh), lookup.box_key(True, row)

    earlier = review.entry_at(key)
    if xywh or shape:
        source, xywh = -1, xywh or earlier.xywh
    if verdict == "wrong_class" and not (label := label or (offered[0] if offered else "")):
        raise NeedsFix("needs-class", "no prediction of another class is on this object", remedy=GIVE_CLASS)
    if verdict == "bad_box" and not (xywh := xywh or (offered[1] if offered else None)):
        raise NeedsFix("needs-box", "no prediction is near this object", remedy="Give {@fixed_box}")
    if verdict == "wrong_class" and label == key.label:
        raise NeedsFix("same-class", "the class is {name} already", remedy=GIVE_CLASS, name=label)
    entry = Entry(earlier.key, verdict, label, xywh, fixed_shape=shape)
    if not (entry.new_box and review.truth_shapes and lookup.image(key.image) >= 0):
        return replace(entry, fixed_shape="")
    from reviewer.review.reshaping.corrections import with_shape

    return with_shape(lookup, review.truth_shapes, entry, earlier, source, box.by_keypoints)


def _partner_of(lookup: BoxLookup, box: PairedBox, verdict: Verdict) -> int:
    """The row on the other side that a verdict is about, or -1."""
    key, data = box.key, lookup.data
    wants_object, image = key.side != "object", lookup.image(key.image)
    boxes, label = lookup.side(wants_object), lookup.label(key.label)
    # An object's own prediction has no other class to offer, though another prediction may.
    needs_other_class = verdict == "wrong_class" and not wants_object
    if box.partner >= 0 and not (needs_other_class and boxes.label[box.partner] == label):
        return box.partner
    if image < 0:
        return -1
    rows, overlap = overlapping(
        lookup, wants_object, image, lookup.to_compare(key, wants_object), BACKGROUND_IOU / 2
    )
    near = ~data.objects.crowd[rows] if wants_object else np.ones(len(rows), bool)
    same, covers = boxes.label[rows] == label, near & (overlap >= _COVERS)
    merit = overlap
    if not wants_object:
        score = data.predictions.score[rows]
        merit = overlap * (score - score.min(initial=0))  # scores may be logits
    if verdict != "wrong_class" or (wants_object and box.matched):
        choices = [near & same, near]
    else:
        choices = [covers & ~same, near if wants_object else near & ~same & (not box.matched)]
    best = next((np.flatnonzero(choice) for choice in choices if choice.any()), None)
    return -1 if best is None else int(rows[best[merit[best].argmax()]])
