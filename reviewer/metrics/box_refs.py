"""Single boxes, by their side and row."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from reviewer.core.arrays import Bools, Ints
from reviewer.metrics.outcomes import Selection


class BoxRef(NamedTuple):
    is_object: bool
    row: int  # in the dataset's objects or predictions


def as_selection(boxes: Sequence[BoxRef]) -> Selection:
    return Selection(
        *(np.array([box.row for box in boxes if box.is_object == side], int) for side in (False, True))
    )


class Listed(Protocol):
    """Boxes in some order."""

    @property
    def is_object(self) -> Bools: ...

    @property
    def row(self) -> Ints: ...


def box_at(boxes: Listed, i: int) -> BoxRef:
    return BoxRef(bool(boxes.is_object[i]), int(boxes.row[i]))


def position_of(boxes: Listed, box: BoxRef | None) -> int | None:
    if box is None:
        return None
    found = np.flatnonzero((boxes.row == box.row) & (boxes.is_object == box.is_object))
    return int(found[0]) if len(found) else None
