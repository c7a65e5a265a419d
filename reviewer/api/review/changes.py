"""From a verdict on some boxes to the entries that record it. Nothing is saved here."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count

import numpy as np

from reviewer.core.notes import InputError
from reviewer.core.progress import Progress, no_progress, reported
from reviewer.metrics.box_refs import BoxRef, as_selection, box_at
from reviewer.metrics.outcomes import Outcome, Reason
from reviewer.metrics.point import OperatingPoint
from reviewer.reports.tables import BoxRows
from reviewer.review.judging.review import Review
from reviewer.review.judging.rules import PairedBox, judged
from reviewer.review.suspects import SuspectKind, Suspects
from reviewer.review.verdicts import BoxKey, Entry, Verdict, Xywh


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


def verdict_entries(
    review: Review,
    boxes: Mapping[BoxRef, PairedBox],
    verdict: Verdict,
    label: str,
    xywh: Xywh | None,
    shape: str,
    progress: Progress,
) -> list[list[Entry]]:
    """For each box, its entry. One before it withdraws an earlier verdict that was kept on another box."""
    by_box = []
    for ref, box in reported(boxes.items(), "Judging the boxes", progress):
        try:
            entry = judged(review, box, verdict, label, xywh, shape)
        except InputError as error:
            error.place = str(box.key) if len(boxes) > 1 else ""
            raise
        earlier = review.on_box(*ref)
        withdrawn = [earlier.withdrawn()] if earlier and earlier.verdict and earlier.key != entry.key else []
        by_box.append([*withdrawn, entry.after(review.entry_at(entry.key))])
    return by_box


def drawn_entry(review: Review, key: BoxKey, shape: str) -> Entry:
    """Another shape in the box of an object that was drawn before is another object."""
    shape = shape if review.truth_shapes else ""
    keys = (key._replace(copy=f"shape {nth}" * (nth > 1)) for nth in count(1))
    earlier = next(e for e in map(review.entry_at, keys) if not e.verdict or e.fixed_shape == shape)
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
