"""Counting verdicts that were set aside, once the user says that they still hold."""

import math
from collections.abc import Iterable
from dataclasses import replace

from reviewer.imaging.frames import FRACTIONS, rescaled
from reviewer.review.fitting import Fit
from reviewer.review.overlay import Review
from reviewer.review.recognition import SAME_BOX
from reviewer.review.verdicts import Entry


def counted_again(review: Review, fits: Iterable[Fit]) -> list[Entry]:
    """The changes to make. A box that has had a verdict since keeps that one."""
    changes = []
    for fit in fits:
        entry = _in_present_frame(fit, review) if fit.set_aside else None
        if entry and not (now := review.entry_at(entry.place)).verdict:
            changes += [Entry(fit.entry.place), replace(entry, place=now.place, evidence=None).after(now)]
    return changes


def _in_present_frame(fit: Fit, review: Review) -> Entry | None:
    """With its boxes scaled, if the picture was resized. None if it was cropped or turned."""
    entry, places, then = fit.entry, review.places, fit.entry.evidence
    frame = places.frame(fit.image)
    if not (then and then.frame and frame) or then.frame == frame:
        return entry
    same_shape = math.isclose(frame[0] / frame[1], then.frame[0] / then.frame[1], rel_tol=0.01)
    is_resized = review.recogniser.is_resized(fit.image, then) if then.in_image else same_shape
    if not is_resized and FRACTIONS not in (frame, then.frame):
        return None
    place = entry.place._replace(xywh=rescaled(entry.place.xywh, then.frame, frame))
    if place.side == "object" and places.row(place) < 0:  # the resized label may have been rounded
        rows = places.overlapping(True, fit.image, place.label, place.xywh, SAME_BOX)
        place = places.of_box(True, int(rows[0])) if len(rows) == 1 else place
    return replace(
        entry, place=place, fixed_box=entry.fixed_box and rescaled(entry.fixed_box, then.frame, frame)
    )
