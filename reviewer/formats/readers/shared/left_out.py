"""Rows that are not objects: those without a box, and regions in which predictions are ignored."""

from collections import Counter
from dataclasses import replace

import numpy as np

from reviewer.core.arrays import Bools
from reviewer.core.notes import Note
from reviewer.core.wording import Sentence
from reviewer.formats.labels import Labels
from reviewer.formats.spec import Spec


def without_rows(labels: Labels, dropped: Bools) -> Labels:
    """Leaves out some rows, and the classes that no other row has. Their images stay."""
    if not dropped.any():
        return labels
    kept = labels.take(np.flatnonzero(~dropped))
    stays = np.ones(len(labels.classes), bool)
    stays[labels.label[dropped]] = False
    stays[kept.label] = True
    classes = [each for each, keep in zip(labels.classes, stays, strict=True) if keep]
    return replace(kept, classes=classes, label=(np.cumsum(stays) - 1)[kept.label])


def left_out_notes(spec: Spec, skipped: Counter[str]) -> list[Note]:
    """`skipped` counts each kind of shape that is no object."""
    kinds = [Sentence("{kind} ({count:,})", kind=kind, count=count) for kind, count in skipped.items()]
    note = Note("shapes-left-out", "Left out of {side}: {kinds}.", side=spec.side, kinds=kinds)
    return [note] if kinds else []


def boxless_note(spec: Spec, count: int) -> Note:
    template = "In {side}, {count:# row has no box and is|# rows have no box and are} left out."
    return Note("rows-without-box", template, side=spec.side, count=count)


def without_boxless(labels: Labels, boxless: Bools) -> Labels:
    """A row such as "No finding" says that its image exists. One without a class is not worth a note."""
    if not boxless.any():
        return labels
    has_class = np.array([bool(each.text) for each in labels.classes], bool)
    count = int(has_class[labels.label[boxless]].sum())
    labels = without_rows(labels, boxless)
    return labels.noting(boxless_note(labels.spec, count)) if count else labels


def with_ignored_regions(labels: Labels, is_region: Bools, kind: str = "ignored") -> Labels:
    """Makes each region a crowd of every class, so that no prediction inside it counts.

    Among predictions, regions are left out. `kind` is the format's own word for them.
    """
    if not is_region.any():
        return labels
    others = without_rows(labels, is_region)
    classes = len(others.classes) if labels.spec.truth else 0
    source = np.repeat(np.arange(len(labels)), np.where(is_region, classes, 1))
    crowd = is_region[source]
    label = np.empty(len(source), np.intp)
    label[~crowd], label[crowd] = others.label, np.arange(crowd.sum()) % max(classes, 1)
    template = "There {count:is # {kind} region|are # {kind} regions} in {side}. Each is left out."
    if classes:
        template = (
            "There {count:is # {kind} region|are # {kind} regions} in {side}. "
            "Each is a crowd of every class: predictions inside are ignored."
        )
    note = Note("dont-care", template, count=int(is_region.sum()), kind=kind, side=labels.spec.side)
    return replace(labels.take(source), classes=others.classes, label=label, crowd=crowd).noting(note)
