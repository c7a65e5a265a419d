"""A verdict on a label as it now stands: one that was added, or any of the corrected labels.

The verdict builds on what the label's entry says already, and the key stays. So no correction is lost,
and none is made twice.
"""

from dataclasses import replace

from reviewer.core.notes import InputError
from reviewer.review.judging.review import Review
from reviewer.review.judging.rules import GIVE_CLASS, NeedsFix, labelled_already
from reviewer.review.verdicts import Entry, Verdict, Xywh


def amended(
    review: Review,
    earlier: Entry,
    verdict: Verdict,
    label: str = "",
    xywh: Xywh | None = None,
    shape: str = "",
) -> Entry:
    """`review` is of the original labels, and `earlier` the label's entry there. Raises `InputError`."""
    if earlier.removes or not (earlier.adds or earlier.key.side == "object"):
        raise InputError("label-removed", "that label has been removed")
    if verdict == "model_error":
        return earlier if earlier.corrects else replace(earlier, verdict=verdict, evidence=None)
    if verdict == "not_an_object":
        is_drawn = earlier.key.side == "drawn"
        return Entry(earlier.key) if is_drawn else Entry(earlier.key, verdict).after(earlier)
    if verdict == "ignore":
        return replace(earlier, verdict=verdict, evidence=None)
    if label or xywh or shape:
        return _fixed(review, earlier, label, xywh, shape)
    if verdict == "missing_label" and earlier.adds and earlier.verdict == "ignore":
        return replace(earlier, verdict=verdict, evidence=None)
    if verdict == "missing_label":
        raise labelled_already()
    if verdict == "wrong_class":
        raise NeedsFix("needs-class", "no other class is offered for this label", remedy=GIVE_CLASS)
    raise NeedsFix("needs-box", "no other box is offered for this label", remedy="Give {@fixed_box}")


def _fixed(review: Review, earlier: Entry, label: str, xywh: Xywh | None, shape: str) -> Entry:
    if label == earlier.label and not (xywh or shape):
        raise NeedsFix("same-class", "the class is {name} already", remedy=GIVE_CLASS, name=label)
    name = label or earlier.label
    entry = replace(earlier, fixed_class=name * (name != earlier.key.label), evidence=None)
    if xywh or shape:
        entry = replace(entry, fixed_box=xywh or earlier.xywh, fixed_shape=shape * bool(review.truth_shapes))
    if not earlier.adds and earlier.verdict != "ignore":
        is_reclassed = entry.fixed_class and (label or not entry.fixed_box)
        verdict: Verdict = "wrong_class" if is_reclassed else "bad_box" if entry.fixed_box else "model_error"
        entry = replace(entry, verdict=verdict)
    if (xywh or shape) and review.truth_shapes:
        from reviewer.review.reshaping.corrections import with_shape

        return with_shape(review.lookup, review.truth_shapes, entry, earlier, -1, False)
    return entry
