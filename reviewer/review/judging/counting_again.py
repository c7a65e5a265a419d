"""Counting verdicts that were set aside, once the user says that they still hold."""

import math
from collections.abc import Iterable
from dataclasses import replace

from reviewer.imaging.frames import FRACTIONS, rescaled
from reviewer.review.judging.effects import Effect
from reviewer.review.judging.review import Review
from reviewer.review.recognition.recogniser import SAME_BOX
from reviewer.review.verdicts import Entry


def counted_again(review: Review, effects: Iterable[Effect]) -> list[Entry]:
    """The changes to make. A box that has had a verdict since keeps that one."""
    changes = []
    for effect in effects:
        entry = _in_present_frame(effect, review) if effect.set_aside else None
        if entry and not (now := review.entry_at(entry.key)).verdict:
            changes += [Entry(effect.entry.key), replace(entry, key=now.key, evidence=None).after(now)]
    return changes


def _in_present_frame(effect: Effect, review: Review) -> Entry | None:
    """With its boxes scaled, if the picture was resized. None if it was cropped or turned."""
    entry, lookup, then = effect.entry, review.lookup, effect.entry.evidence
    frame = lookup.frame(effect.image)
    if not (then and then.frame and frame) or then.frame == frame:
        return entry
    same_shape = math.isclose(frame[0] / frame[1], then.frame[0] / then.frame[1], rel_tol=0.01)
    in_truth = review.recogniser.lookup.image(entry.key.image)
    is_resized = review.recogniser.is_resized(in_truth, then) if then.in_image else same_shape
    if not is_resized and FRACTIONS not in (frame, then.frame):
        return None
    key = entry.key._replace(xywh=rescaled(entry.key.xywh, then.frame, frame))
    if key.side == "object" and lookup.row(key) < 0:  # the resized label may have been rounded
        rows = lookup.overlapping(True, effect.image, key.label, key.xywh, SAME_BOX)
        if key.copy.startswith("shape") and len(rows):
            twin = lookup.box_key(True, int(rows[0]))._replace(copy=key.copy)
            key = twin if lookup.row(twin) >= 0 else key
        elif len(rows) == 1:
            key = lookup.box_key(True, int(rows[0]))
    if entry.fixed_shape:
        from reviewer.review.reshaping.corrections import after_resize

        entry = replace(entry, fixed_shape=after_resize(entry.fixed_shape, then.frame, frame))
    return replace(entry, key=key, fixed_box=entry.fixed_box and rescaled(entry.fixed_box, then.frame, frame))
