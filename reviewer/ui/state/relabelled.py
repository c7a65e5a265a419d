"""Keeps the user's place when the objects change: to the corrected labels, to newer ones, or back."""

from dataclasses import replace
from typing import Any

import numpy as np

from reviewer.core.arrays import Ints
from reviewer.metrics.box_refs import BoxRef
from reviewer.metrics.outcomes import Selection
from reviewer.review.judging.corrected_labels import moved_rows
from reviewer.review.judging.review import AnyBox
from reviewer.review.verdicts import BoxKey
from reviewer.ui.state.snapshot import Focus, State


def at_same_place(old: State, new: State) -> State:
    """`new` has the other project, and still the rows and the class numbers of `old`."""
    if old.project.corrections is new.project.corrections:
        return new
    numbers = {name: label for label, name in enumerate(new.data.classes)}
    names = [old.data.classes[label] for label in new.labels]
    focus = new.focus
    if focus and not (focus.lasting or focus.follows_labels):
        focus = _pinned(focus, old)
    new = replace(new, focus=focus, labels=tuple(numbers[name] for name in names if name in numbers))
    found = [box for each in new.selected if (box := _same_box(each, old, new))]
    rows = [box for box in found if isinstance(box, BoxRef)]
    if new.page == "gallery" and len(rows) > 1:  # a box that is no longer there must get no verdict unseen
        shown = {False: set(new.selection.predictions.tolist()), True: set(new.selection.objects.tolist())}
        rows = [box for box in rows if box.row in shown[box.is_object]]
    drawn = tuple(box for box in found if isinstance(box, BoxKey))
    return replace(new, box=rows[-1] if rows else None, also=tuple(rows[:-1]), drawn=drawn)


def _same_box(box: AnyBox, old: State, new: State) -> AnyBox | None:
    if isinstance(box, BoxRef) and not box.is_object:
        return box
    key = box if isinstance(box, BoxKey) else old.review.lookup.box_key(*box)
    return key if any(effect.entry.key == key for effect in new.added) else new.review.box_of(key)


def _pinned(focus: Focus, old: State) -> Focus:
    """It holds rows of the old labels, so it goes on picking among those."""
    memo: dict[Any, Any] = {}

    def pick(state: State) -> Selection:
        names = ("iou", "conf", "class_confs", "model", "pair", "equal_in")
        boxes = focus.pick(replace(old, memo=memo, **{name: getattr(state, name) for name in names}))
        rows: Ints = moved_rows(boxes.objects, old.project.corrections, state.project.corrections)
        return Selection(boxes.predictions, np.asarray(rows[rows >= 0]))

    return replace(focus, pick=pick, follows_labels=True, of_geometry=True)
