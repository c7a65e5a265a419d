"""Accepting or rejecting many predictions of unlabelled pictures at once. Nothing is saved here."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from reviewer.api.review import arguments
from reviewer.api.review.changes import Judgement, effective, verdict_entries
from reviewer.core.arrays import Ints
from reviewer.core.notes import InputError
from reviewer.core.progress import Progress
from reviewer.metrics.box_refs import BoxRef
from reviewer.metrics.point import OperatingPoint
from reviewer.review.judging.labelled import undecided
from reviewer.review.judging.review import Review
from reviewer.review.verdicts import Entry, Verdict


def waiting(review: Review, point: OperatingPoint, image: int | None, labels: Ints | None = None) -> Ints:
    """The predictions on show that have no verdict, best first: of one image, or of all unchecked ones."""
    found, rows = review.data.predictions, point.used
    rows = rows[~review.checked[found.image[rows]] if image is None else found.image[rows] == image]
    rows = undecided(review, rows if labels is None else rows[np.isin(found.label[rows], labels)])
    return rows[np.argsort(-found.score[rows], kind="stable")]


def rest_decided(
    review: Review,
    point: OperatingPoint,
    accept: bool,
    image: str | int | None,
    classes: Iterable[str] | None,
    check: bool,
    progress: Progress,
) -> list[Entry]:
    """The entries for `ReviewSession.decide_rest`."""
    if review.data.mode != "unlabelled":
        raise InputError("has-labels", "this data has labels, so judge its predictions against those")
    if check and (image is None or classes is not None):
        raise InputError("needs-option", "{@check} needs an {@image}, with all of its classes")
    key, labels = None if image is None else arguments.image_key(review, image), None
    if classes is not None:
        names = [classes] if isinstance(classes, str) else list(classes)
        labels = np.array([review.lookup.label(arguments.class_name(review, "classes", n)) for n in names])
        if (labels < 0).any():
            raise InputError("no-such-class", "there is no class {name}", name=names[int(labels.argmin())])
    rows = waiting(review, point, review.lookup.image(key.image) if key else None, labels)
    checked = [replace(review.entry_at(key), verdict="checked")] if key and check else []
    return _decisions(review, point, rows, accept, progress) + checked


def _decisions(
    review: Review, point: OperatingPoint, rows: Ints, accept: bool, progress: Progress
) -> list[Entry]:
    """One that cannot be accepted, as it repeats an accepted box or is off the picture, is rejected."""

    def entries(rows: Ints, verdict: Verdict) -> list[list[Entry]]:
        boxes = [BoxRef(False, row) for row in rows.tolist()]
        return verdict_entries(review, point, boxes, None, Judgement(verdict), progress)

    accepted: list[Entry] = []
    if accept:
        with suppress(InputError):
            accepted, after = effective(review, entries(rows, "missing_label"), progress)
            rows = undecided(after, rows)
    return accepted + [entry for box in entries(rows, "model_error") for entry in box]
