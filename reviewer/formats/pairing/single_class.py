"""The class of a side whose rows hold none, and of one whose classes the user has merged."""

from dataclasses import replace

import numpy as np

from reviewer.core.notes import Note
from reviewer.formats.labels import Category, Labels
from reviewer.formats.spec import ONLY_CLASS


def share_single_class(truth: Labels, pred: Labels) -> tuple[Labels, Labels]:
    """A side without classes takes the other side's, if that has one. Raises `InputError` if it has more."""
    truth, pred = _merged(truth), _merged(pred)
    if not _is_classless(truth) and not _is_classless(pred):
        return truth, pred
    if _is_classless(truth) and _is_classless(pred):
        return _noted(truth, ONLY_CLASS), _noted(pred, ONLY_CLASS)
    classless, other = (truth, pred) if _is_classless(truth) else (pred, truth)
    used = [other.classes[each] for each in np.flatnonzero(np.bincount(other.label)).tolist()]
    names = [each.name or (other.names or {}).get(each.text, each.text) for each in used]
    if len(set(names)) > 1 and len(classless):
        template = (
            "there are several classes here ({names:3}), but no column for the class in {side}, "
            "unless you name one with {option}"
        )
        side, option = classless.spec.side, classless.spec.columns_option
        raise other.doubt(
            "no-class-column", template, [("one-class",)], names=names, side=side, option=option
        )
    if not used or not len(classless):
        return truth, pred
    if classless is pred:
        # The truth's own id, or its name where it has no ids, needs no numbering to be worked out.
        pred = replace(_noted(pred, names[0]), classes=[used[0]], numbering="class-ids")
        return truth, pred if used[0].name else pred.stating("class-ids")
    if names[0] == used[0].text and used[0].name is None:  # a bare number, which a list of names may explain
        return replace(_noted(truth, names[0]), classes=[used[0]]), pred.stating("class-ids")
    return _as_class(_noted(truth, names[0]), names[0]), _as_class(pred, names[0])


def _is_classless(side: Labels) -> bool:
    return side.spec.get("classes") is not None or (
        side.spec.get("class column") == "no-class" and [each.text for each in side.classes] == [ONLY_CLASS]
    )


def _merged(side: Labels) -> Labels:
    return _as_class(side, ONLY_CLASS) if side.spec.get("classes") else side


def _as_class(side: Labels, name: str) -> Labels:
    return replace(
        side, classes=[Category(name, None, name)], label=np.zeros_like(side.label), federated=None
    )


def _noted(side: Labels, name: str) -> Labels:
    if side.spec.get("classes") or not len(side):
        return side
    template = "In {side}, no column holds the class, so every box is of the class {name}."
    return side.noting(Note("single-class", template, side=side.spec.side, name=name))
