"""The queue of suspects as the window goes through it. It uses no Qt."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reviewer.api.review.queue import Suspect, suspect_at
from reviewer.core.dataset import Mode
from reviewer.metrics.box_refs import BoxRef, Listed, as_selection, box_at, position_of
from reviewer.metrics.point import OperatingPoint
from reviewer.reports.without_outcomes import verdict_text
from reviewer.review.judging.review import Review
from reviewer.review.tags import tags_on
from reviewer.review.verdicts import VERDICTS, BoxKey, Entry, Verdict
from reviewer.ui.state.snapshot import Focus, State

SUSPECTS = Focus("suspect labels", lambda state: state.suspects.boxes, follows_labels=True)


def key_of(verdict: Verdict) -> str:
    return str(VERDICTS.index(verdict) + 1)


def remark(entry: Entry, mode: Mode = "scored", geometry: str = "box") -> str:
    """`✓ wrong class: dog`, and any tags and note."""
    verdict = f"✓ {verdict_text(entry, mode, geometry)}" * bool(entry.verdict)
    return "  ".join(filter(None, [verdict, entry.comment]))


def box_remark(review: Review, point: OperatingPoint, box: BoxRef) -> str:
    """The `remark` on a box, with the tags of its match too. It is empty if nothing has been said."""
    entry = review.on_box(*box) or Entry(BoxKey("", "image"))
    return remark(
        replace(entry, tags=tags_on(review, point, box)), review.data.mode, point.scope.geometry.name
    )


def queued_suspect(state: State, box: BoxRef | None) -> Suspect | None:
    """Only while the queue is being worked through."""
    position = position_of(state.suspects, box) if state.focus is SUSPECTS else None
    return None if position is None else suspect_at(state.suspects, position, state.point.scope.geometry)


def upcoming(state: State, most: int = 1) -> list[BoxRef]:
    """The next suspects that await a verdict, from the selected one on and round again."""
    waiting, here = np.flatnonzero(~state.suspects_done), position_of(state.suspects, state.box)
    if here is not None:
        waiting = np.concatenate([waiting[waiting > here], waiting[waiting < here]])
    return [box_at(state.suspects, position) for position in waiting[:most]]


def next_waiting(state: State, among: Listed, after: Sequence[BoxRef]) -> BoxRef | None:
    """The first of some boxes that has no verdict, from the last of `after` on."""
    done = as_selection(after)
    is_done = np.where(
        among.is_object, np.isin(among.row, done.objects), np.isin(among.row, done.predictions)
    )
    start = int(np.flatnonzero(is_done).max(initial=0)) + 1
    waiting = np.flatnonzero(~state.review.reviewed(among.is_object[start:], among.row[start:]))
    return box_at(among, start + waiting[0]) if len(waiting) else None
