"""From a verdict on some boxes to the entries that record it. Nothing is saved here."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np

from reviewer.core.notes import InputError
from reviewer.core.progress import Progress, no_progress, reported
from reviewer.metrics.box_refs import BoxRef, as_selection, box_at
from reviewer.metrics.outcomes import Outcome, Reason
from reviewer.metrics.point import OperatingPoint
from reviewer.reports.tables import BoxRows
from reviewer.review.judging.amending import amended
from reviewer.review.judging.corrected_labels import ReviewOnCorrected
from reviewer.review.judging.review import AnyBox, Review
from reviewer.review.judging.rules import PairedBox, judged
from reviewer.review.suspects import SuspectKind, Suspects
from reviewer.review.verdicts import FIXES, BoxKey, Entry, Verdict, Xywh


class Judgement(NamedTuple):
    """A verdict, with as much of the fix as the reviewer has given."""

    verdict: Verdict
    label: str = ""
    xywh: Xywh | None = None
    shape: str = ""


def paired(
    review: Review, point: OperatingPoint, boxes: Sequence[BoxRef], queue: Suspects | None, progress: Progress
) -> dict[BoxRef, PairedBox]:
    """Each box with its match or near miss. One that is in `queue` has the partner that it is listed with."""
    rows, result = BoxRows(point, as_selection(boxes)), {}
    by_keypoints = point.scope.geometry.name == "keypoints"
    listed: dict[BoxRef, tuple[int, int]] = {}
    if queue is not None:
        queue = queue[np.isin(queue.row, rows.row)].at(point)
        listed = {box_at(queue, i): (queue.kind[i], int(queue.partner[i])) for i in range(len(queue))}
    for i in reported(range(len(rows)), "Finding the boxes", progress):
        box, partner, matched = box_at(rows, i), int(rows.partner[i]), bool(rows.outcome[i] == Outcome.TP)
        unlabelled = not box.is_object and not matched and (partner < 0 or rows.reason[i] == Reason.BOTH)
        if not box.is_object and partner >= 0 and point.data.objects.crowd[partner]:
            partner, unlabelled = -1, True
        if box in listed:
            kind, partner = listed[box]
            partner = -1 if kind == SuspectKind.DUPLICATE else partner  # its twin is no prediction
            unlabelled = kind == SuspectKind.MISSING_LABEL
        if entry := review.on_box(*box):
            unlabelled = entry.adds or (unlabelled and not entry.corrects)
        result[box] = PairedBox(review.lookup.box_key(*box), partner, matched, unlabelled, by_keypoints)
    return result


def standing_label(review: Review, box: AnyBox, is_fix: bool) -> BoxKey | None:
    """The key of the added label that a verdict on a box is really about, if there is one."""
    if isinstance(box, BoxKey):
        return box
    entry = None if box.is_object else review.on_box(*box)
    if entry is None or not entry.adds:
        return None
    is_label = is_fix if entry.key.side == "drawn" else isinstance(review, ReviewOnCorrected)
    return entry.key if is_label else None


def verdict_entries(
    review: Review,
    point: OperatingPoint,
    boxes: Sequence[AnyBox],
    queue: Suspects | None,
    given: Judgement,
    progress: Progress,
) -> list[list[Entry]]:
    """For each box, its entry. One before it withdraws an earlier verdict that was kept on another box.

    The rows of `review`, `point`, `boxes` and `queue` may be those of the corrected labels.
    """
    original = review.original
    as_seen = review.blank() if isinstance(review, ReviewOnCorrected) else review
    pairs = paired(as_seen, point, [box for box in boxes if isinstance(box, BoxRef)], queue, progress)

    def entries(box: AnyBox) -> list[Entry]:
        # A prediction that offers a fix is no stand-in for the label that it would correct.
        is_fix = given.verdict in FIXES and any(given[1:])
        if key := standing_label(review, box, is_fix):
            return [amended(original, original.entry_at(key), *given)]
        assert isinstance(box, BoxRef)
        entry = judged(as_seen, pairs[box], *given)
        if as_seen is not review and entry.key.side == "object":
            earlier = original.entry_at(review.lookup.box_key(True, as_seen.lookup.row(entry.key)))
            fix = entry.fixed_class, entry.fixed_box, entry.fixed_shape
            entry = amended(original, earlier, entry.verdict, *fix)
        else:
            earlier = original.entry_at(entry.key)
            entry = replace(entry, key=earlier.key).after(earlier)
        other = review.on_box(*box)
        if not (other and other.verdict and other.key != entry.key):
            return [entry]
        # A label that is on show in its own right changes only by a verdict on itself.
        stays = other.key.side == "drawn" or (as_seen is not review and other.corrects)
        return [entry] if stays else [other.withdrawn(), entry]

    by_box = []
    for box in reported(boxes, "Judging the boxes", progress):
        try:
            by_box.append(entries(box))
        except InputError as error:
            error.place = str(box if isinstance(box, BoxKey) else pairs[box].key) if len(boxes) > 1 else ""
            raise
    return by_box


def drawn_entry(review: Review, key: BoxKey, shape: str) -> Entry:
    """Another shape in the box of an object that was drawn before is another object.

    So is any, once that object has been adjusted or given another class.
    """
    shape = shape if review.truth_shapes else ""
    keys = (key._replace(copy=f"shape {nth}" * (nth > 1)) for nth in count(1))
    earlier = next(
        entry
        for entry in map(review.entry_at, keys)
        if not entry.verdict or (entry.fixed_shape == shape and not (entry.fixed_box or entry.fixed_class))
    )
    return Entry(earlier.key, "missing_label", fixed_shape=shape).after(earlier)


def effective(
    review: Review, by_box: list[list[Entry]], progress: Progress = no_progress
) -> tuple[list[Entry], Review]:
    """The entries of the boxes on which the verdict has an effect, and the review with those applied.

    Raises `InputError` if no verdict is left.
    """

    def entries_of(boxes: Iterable[list[Entry]]) -> list[Entry]:
        return review.recogniser.with_evidence({entry.key: entry for box in boxes for entry in box}.values())

    kept = entries_of(by_box)
    trial = review.updated(kept, progress)
    if useless := {e.key: why for e in kept if e.verdict and (why := trial.effect_of(e).problem)}:
        kept = entries_of(box for box in by_box if box[-1].key not in useless)
        trial = review.updated(kept, progress)
    if useless and not kept:
        problem = next(iter(useless.values()))
        raise InputError(problem.code, problem.template, **problem.values)
    return kept, trial
