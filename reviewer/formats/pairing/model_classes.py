"""Unlabelled pictures have no classes of their own, so they take the model's, under the model's numbers."""

from dataclasses import replace

import numpy as np

from reviewer.core.source import Source
from reviewer.formats.labels import Category, Labels
from reviewer.formats.pairing.numbering import Table, named_tables, settle_numbering
from reviewer.formats.side_files.classes import by_number, read_names

_MOST_GAPS = 2000  # numbers that skip more than this are ids, and no places in a list
# By how a format counts, how its numbers refer to a list of names. COCO's results count from 0 or from 1.
_USUAL = {"classes-from-0": "class-ids", "classes-from-1": "classes-from-1"}


def with_model_classes(truth: Labels, pred: Labels, source: Source) -> tuple[Labels, Labels]:
    """The truth lists the classes in the model's order, from 0, and each prediction names one of them."""
    given = source.pred_names or source.names
    names = read_names(given) if given else pred.names or {}
    listed, classes = by_number(names), pred.classes
    if source.pred_names and pred.numbering:  # it overrules the names in results, but not a dataset's own
        classes = [each if each.number is None else each._replace(name=None) for each in classes]
    used = [classes[each] for each in np.flatnonzero(np.bincount(pred.label)).tolist()]
    bare = sorted({each.number for each in used if each.name is None and each.number is not None})
    table = _numbering(pred, bare, listed, is_own=not given) if bare and listed else {}
    # Ultralytics writes its class 0 as 1.
    shift = (pred.spec.get("numbering") or pred.numbering) == "classes-from-1" and 0 not in bare

    def name_of(each: Category) -> str:
        if each.number is None:
            return names.get(each.text, each.name or each.text)
        return each.name or table.get(each.number) or str(each.number - shift)

    numbered = listed or {each.number: name_of(each) for each in classes if each.number is not None}
    places = _in_places(numbered, int(shift and min(numbered, default=0) > 0))
    known = dict.fromkeys([*places, *sorted(map(name_of, used))])
    return (
        replace(truth, classes=[Category(str(place), place, name) for place, name in enumerate(known)]),
        replace(pred, classes=[each._replace(name=name_of(each)) for each in classes], numbering=None),
    )


def _numbering(pred: Labels, used: list[int], listed: Table, is_own: bool) -> Table:
    """No label shows how the numbers count, so the format must, or else the user."""
    usual = "class-ids" if is_own else _USUAL.get(pred.numbering or "")
    return settle_numbering(pred, used, named_tables(listed), usual, True, lambda _: np.zeros(0, bool)).table


def _in_places(numbered: Table, first: int) -> list[str]:
    """A class that was never predicted keeps its place, so that those after it keep their numbers."""
    last = max(numbered, default=-1)
    if last - len(numbered) > _MOST_GAPS or min(numbered, default=0) < 0:
        return [numbered[number] for number in sorted(numbered)]
    is_bare = all(name.isdecimal() for name in numbered.values())
    return [
        numbered.get(number) or (str(number - first) if is_bare else f"unused-{number - first}")
        for number in range(first, last + 1)
    ]
