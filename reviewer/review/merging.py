"""Bringing a colleague's entries into a review."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reviewer.core.source import Progress, no_progress
from reviewer.review.overlay import Review
from reviewer.review.steps import reported
from reviewer.review.verdicts import Entry, Place


@dataclass(frozen=True)
class Conflict:
    ours: Entry
    theirs: Entry

    @property
    def sides(self) -> tuple[str, str]:
        """What each says."""
        ours, theirs = self.ours.summary, self.theirs.summary
        return ours, f"{theirs}, with another box" if ours == theirs else theirs

    def __str__(self) -> str:
        return f"{self.ours.place}: {', or '.join(self.sides)}"

    def taking_theirs(self) -> list[Entry]:
        if self.ours.place == self.theirs.place:
            return [replace(self.theirs, note=_both_notes(self.ours, self.theirs))]
        return [self.ours.withdrawn(), self.theirs]


def _both_notes(ours: Entry, theirs: Entry) -> str:
    if ours.note in theirs.note or theirs.note in ours.note:
        return max(ours.note, theirs.note, key=len)
    return f"{ours.note} | {theirs.note}"


def _agree(a: Entry, b: Entry, tolerance: float) -> bool:
    return (a.verdict, a.label) == (b.verdict, b.label) and np.allclose(a.xywh, b.xywh, 0, tolerance)


def merged(
    review: Review, incoming: Sequence[Entry], progress: Progress = no_progress
) -> tuple[list[Entry], list[Conflict]]:
    """The entries to write, and the conflicts, which those leave as the review has them."""
    changes: dict[Place, Entry] = {}
    conflicts = []
    for theirs in reported(incoming, "Comparing the verdicts", progress):
        ours = review.entry_at(theirs.place)
        ours, theirs = changes.get(ours.place, ours), replace(theirs, place=ours.place)
        tolerance = review.places.tolerance(review.places.image(ours.place.image))
        if ours.verdict and theirs.verdict and not _agree(ours, theirs, tolerance):
            conflicts.append(Conflict(ours, theirs))
        elif (both := replace(ours if ours.verdict else theirs, note=_both_notes(ours, theirs))) != ours:
            changes[ours.place] = both

    # One may have blamed a prediction, and the other corrected the label so that it is right.
    trial = review.updated(changes.values(), progress)
    for theirs in list(changes.values()):
        if not theirs.verdict or review.entries.get(theirs.place, Entry(theirs.place)).verdict:
            continue
        pred = trial.fit_of(theirs).pred
        rival = review.on_box(False, pred) if pred >= 0 else None
        if rival and rival.verdict and rival.corrects != theirs.corrects:
            conflicts.append(Conflict(rival, changes.pop(theirs.place)))
    return list(changes.values()), conflicts


def undisputed(review: Review, files: Sequence[Sequence[Entry]]) -> tuple[Review, list[Conflict]]:
    """With nobody to ask, a box that the files disagree about is left as the truth has it."""
    conflicts: list[Conflict] = []
    for entries in files:
        changes, more = merged(review, entries)
        review, conflicts = review.updated(changes), conflicts + more
    return review.updated(conflict.ours.withdrawn() for conflict in conflicts), conflicts
