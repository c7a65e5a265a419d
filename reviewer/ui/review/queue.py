"""The queue of suspects and the boxes being judged, as they follow from the state. It uses no Qt."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reviewer.core.arrays import Floats
from reviewer.core.progress import Progress
from reviewer.metrics.box_refs import BoxRef, Listed, as_selection, box_at, position_of
from reviewer.metrics.outcomes import Outcome, Reason, Selection
from reviewer.reports.tables import BoxRows
from reviewer.review.judging.rules import PairedBox
from reviewer.review.recognition.lookup import as_tuple, overlaps
from reviewer.review.steps import reported
from reviewer.review.suspects import SuspectKind
from reviewer.review.verdicts import VERDICTS, Entry, Verdict
from reviewer.ui.state.snapshot import Focus, State

SUSPECTS = Focus("suspect labels", lambda state: state.suspects.boxes)
FINDING = "Finding the boxes"

# For each doubt, the verdict that confirms it and what that does.
_REMEDIES: dict[SuspectKind, tuple[Verdict, str]] = {
    SuspectKind.MISSING_LABEL: ("missing_label", "adds it"),
    SuspectKind.WRONG_CLASS: ("wrong_class", "takes the predicted class"),
    SuspectKind.BAD_BOX: ("bad_box", "takes the white box"),
    SuspectKind.DUPLICATE: ("not_an_object", "removes this one"),
    SuspectKind.UNSEEN: ("not_an_object", "removes it"),
}


def key_of(verdict: Verdict) -> str:
    return str(VERDICTS.index(verdict) + 1)


def remark(entry: Entry) -> str:
    """`✓ wrong class: dog`, and any note."""
    return "  ".join([f"✓ {entry.summary}"] * bool(entry.verdict) + [f"“{entry.note}”"] * bool(entry.note))


@dataclass(frozen=True, eq=False)
class Suspect:
    """Why a box is a suspect."""

    kind: SuspectKind
    label: str
    why: str
    partner: int
    partner_xywh: Floats | None

    @property
    def title(self) -> str:
        return f"{self.kind.title}?  {self.label}"

    @property
    def prompt(self) -> str:
        verdict, effect = _REMEDIES[self.kind]
        keys = f"{key_of(verdict)} {effect}, {key_of('model_error')} keeps the labels as they are"
        return f"{self.kind.title}? {self.label}: {self.why}.\n{keys}."

    def with_partner(self, xywh: Floats) -> Floats:
        """The box around both."""
        boxes = np.array([xywh, xywh if self.partner_xywh is None else self.partner_xywh])
        low = boxes[:, :2].min(axis=0)
        return np.concatenate([low, (boxes[:, :2] + boxes[:, 2:]).max(axis=0) - low])

    def scene(self, xywh: Floats, frame: tuple[float, float]) -> Floats:
        """The part of the picture to judge it by: both boxes, and enough around a small one."""
        corner, size = self.with_partner(xywh).reshape(2, 2)
        wider = np.maximum(size, np.minimum(3 * size.max(), np.array(frame) / 6))
        return np.concatenate([corner - (wider - size) / 2, wider])


def suspect_at(state: State, position: int) -> Suspect:
    suspects, data = state.suspects, state.data
    kind, row, partner = (
        SuspectKind(suspects.kind[position]),
        suspects.row[position],
        int(suspects.partner[position]),
    )
    found, objects = data.predictions, data.objects

    def scored(prediction: int) -> str:
        return f" with score {found.score[prediction]:.2f}" if found.scored else ""

    if kind == SuspectKind.MISSING_LABEL:
        return Suspect(
            kind, data.classes[found.label[row]], f"predicted{scored(row)}, but not labelled", -1, None
        )
    label = data.classes[objects.label[row]]
    if kind == SuspectKind.UNSEEN:
        return Suspect(kind, label, "no model predicts it at any score", -1, None)
    xywh = (objects if kind == SuspectKind.DUPLICATE else found).xywh[partner]
    overlap = f"{overlaps(as_tuple(xywh), objects.xywh[row, None])[0]:.2f}"
    if kind == SuspectKind.DUPLICATE:
        return Suspect(kind, label, f"another label overlaps it by {overlap}", -1, xywh)
    if kind == SuspectKind.WRONG_CLASS:
        return Suspect(
            kind, label, f"predicted as {data.classes[found.label[partner]]}{scored(partner)}", partner, xywh
        )
    return Suspect(kind, label, f"predicted{scored(partner)}, but overlap {overlap}", partner, xywh)


def queued_suspect(state: State, box: BoxRef | None) -> Suspect | None:
    """Only while the queue is being worked through."""
    position = position_of(state.suspects, box) if state.focus is SUSPECTS else None
    return None if position is None else suspect_at(state, position)


def suspicion_of(state: State, boxes: Selection) -> Floats:
    """Of the predictions, then the objects; NaN for a box that is no suspect."""
    suspects, parts = state.suspects, []
    for is_object, rows, side in (
        (False, boxes.predictions, state.data.predictions),
        (True, boxes.objects, state.data.objects),
    ):
        own, values = suspects[suspects.is_object == is_object], np.full(len(side), np.nan)
        values[own.row] = own.suspicion
        parts.append(values[rows])
    return np.concatenate(parts)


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


def previous(state: State) -> BoxRef | None:
    """Whether or not it has a verdict, so that one can be looked at again."""
    here = position_of(state.suspects, state.box)
    return box_at(state.suspects, here - 1) if here else None


@dataclass(frozen=True)
class Accused:
    box: BoxRef
    subject: PairedBox
    is_unlabelled: bool  # a prediction that is on no label, so that a class or a box for it adds one


def _places_in_queue(state: State, boxes: Listed) -> dict[BoxRef, int]:
    """For these boxes, if they are suspects, and perhaps for a few others."""
    likely = np.flatnonzero(np.isin(state.suspects.row, boxes.row))
    return {box_at(state.suspects, position): position for position in likely.tolist()}


def accused(state: State, boxes: tuple[BoxRef, ...], progress: Progress) -> list[Accused]:
    """Each box with the partner that it is shown with."""
    rows, result = BoxRows(state.point, as_selection(boxes)), []
    queued = _places_in_queue(state, rows) if state.focus is SUSPECTS else {}
    for i in reported(range(len(rows)), FINDING, progress):
        box, partner, matched = box_at(rows, i), int(rows.partner[i]), bool(rows.outcome[i] == Outcome.TP)
        alone = not box.is_object and not matched and (partner < 0 or rows.reason[i] == Reason.BOTH)
        if not box.is_object and partner >= 0 and state.data.objects.crowd[partner]:
            partner, alone = -1, True
        if box in queued:
            suspect = suspect_at(state, queued[box])
            partner, alone = suspect.partner, suspect.kind == SuspectKind.MISSING_LABEL
        if entry := state.review.on_box(*box):
            alone = entry.adds or (alone and not entry.corrects)
        result.append(Accused(box, PairedBox(state.review.lookup.box_key(*box), partner, matched), alone))
    return result
