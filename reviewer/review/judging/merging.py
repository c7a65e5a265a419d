"""Bringing a colleague's entries into a review."""

from collections import ChainMap
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reviewer.core.arrays import Floats
from reviewer.core.progress import Progress, no_progress, reported
from reviewer.review.judging.effects import Effect
from reviewer.review.judging.review import Review, unused_key
from reviewer.review.verdicts import BoxKey, Entry


@dataclass(frozen=True)
class Conflict:
    ours: Entry
    theirs: Entry

    @property
    def sides(self) -> tuple[str, str]:
        """What each says."""
        ours, theirs = self.ours.summary, self.theirs.summary
        other = "shape" if self.ours.fixed_shape or self.theirs.fixed_shape else "box"
        return ours, f"{theirs}, with another {other}" if ours == theirs else theirs

    def __str__(self) -> str:
        return f"{self.ours.key}: {', or '.join(self.sides)}"

    def taking_theirs(self) -> list[Entry]:
        if self.ours.key == self.theirs.key:
            return [_joined(self.theirs, self.ours, self.theirs)]
        return [self.ours.withdrawn(), self.theirs]


def _joined(entry: Entry, ours: Entry, theirs: Entry) -> Entry:
    """`entry`, with the notes and the tags of both."""
    nested = ours.note in theirs.note or theirs.note in ours.note
    note = max(ours.note, theirs.note, key=len) if nested else f"{ours.note} | {theirs.note}"
    return replace(entry, note=note, tags=tuple(dict.fromkeys(ours.tags + theirs.tags)))


def _content(entry: Entry) -> tuple[object, ...]:
    return replace(entry, key=entry.key._replace(generation=0)), entry.evidence


def _agree(review: Review, a: Entry, b: Entry) -> bool:
    tolerance = review.lookup.tolerance(review.lookup.image(a.key.image))
    if (a.verdict, a.label) != (b.verdict, b.label):
        return False
    if a.fixed_shape == b.fixed_shape:
        return np.allclose(a.xywh, b.xywh, 0, tolerance)
    one, other = (_numbers(review.effect_alone(entry)) for entry in (a, b))
    return len(one) == len(other) > 0 and np.allclose(one, other, 0, tolerance)


def _numbers(effect: Effect) -> Floats:
    """All that says where a corrected label is."""
    shape = effect.shape
    parts = [*shape.outlines(), np.array(shape.keypoints)] if shape else []
    return np.concatenate([effect.box or (), *(part.ravel() for part in parts)])


def merged(
    review: Review, incoming: Sequence[Entry], progress: Progress = no_progress
) -> tuple[list[Entry], list[Conflict]]:
    """The entries to write, and the conflicts, which those leave as the review has them."""
    changes: dict[BoxKey, Entry] = {}
    conflicts = []
    set_aside = []
    for theirs in reported(incoming, "Comparing the verdicts", progress):
        if review.sets_aside(theirs):
            set_aside.append(theirs)
            continue
        ours = review.entry_at(theirs.key)
        ours, theirs = changes.get(ours.key, ours), replace(theirs, key=ours.key)
        if ours.verdict and theirs.verdict and not _agree(review, ours, theirs):
            conflicts.append(Conflict(ours, theirs))
        elif (both := _joined(ours if ours.verdict else theirs, ours, theirs)) != ours:
            changes[ours.key] = both

    # One may have blamed a prediction, and the other corrected the label so that it is right.
    trial = review.updated(changes.values(), progress)
    for theirs in list(changes.values()):
        if not theirs.verdict or review.entries.get(theirs.key, Entry(theirs.key)).verdict:
            continue
        pred = trial.effect_of(theirs).pred
        rival = review.on_box(False, pred) if pred >= 0 else None
        if rival and rival.verdict and rival.corrects != theirs.corrects:
            conflicts.append(Conflict(rival, changes.pop(theirs.key)))

    # What was said about another picture is kept beside what is said about this one.
    known = set(map(_content, review.entries.values())) if set_aside else set()
    for theirs in set_aside:
        if _content(theirs) not in known:
            key = unused_key(theirs.key, ChainMap(changes, review.entries))
            changes[key] = replace(theirs, key=key)
    return list(changes.values()), conflicts
