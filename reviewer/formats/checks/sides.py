"""The checks that every reader's result goes through."""

from dataclasses import replace

import numpy as np

from reviewer.formats.checks.boxes import check_numbers
from reviewer.formats.image_names import tidy
from reviewer.formats.labels import Labels


def checked(side: Labels) -> Labels:
    """Checks a reader's result, and merges images whose names differ only in how their path is written."""
    check_numbers(side)
    if nameless := [index for index, each in enumerate(side.classes) if not each.text]:
        side.refuse(np.isin(side.label, nameless), "no-class", "the box has no class")
    names = [tidy(name) for name in side.images]
    if side.ids is not None or len(set(names)) == len(names):
        return replace(side, images=names)
    first: dict[str, int] = {}
    for index, name in enumerate(names):
        first.setdefault(name, index)
    kept = list(first.values())
    place = np.searchsorted(kept, [first[name] for name in names])
    sizes = None if side.sizes is None else side.sizes[kept]
    return replace(side, images=list(first), image=place[side.image], sizes=sizes, aliases=None)
