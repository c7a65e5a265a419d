"""Columns of names or ids as their distinct values and an index per row."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from reviewer.core.arrays import Floats, Ints, run_starts


class Text(NamedTuple):
    values: list[str]  # the distinct ones
    rows: Ints  # for each row, an index into `values`


def new_codes() -> dict[Any, int]:
    """A mapping that gives each new key the next index."""
    return defaultdict(count().__next__)


def coded(values: Sequence[Hashable], codes: dict[Any, int]) -> Ints:
    return np.fromiter(map(codes.__getitem__, values), np.intp, len(values))


def cell_text(value: object) -> str:
    """One spelling for `7`, `7.0` and `"7"`, and for the ways to be empty."""
    if isinstance(value, float) and (value.is_integer() or value != value):
        return str(int(value)) if value == value else ""
    return "" if value is None else str(value).strip()


def as_text(values: Sequence[object], index: Ints) -> Text:
    """A column from its distinct values, of which several may be one text."""
    texts = new_codes()
    merged = coded([cell_text(value) for value in values], texts)
    return Text(list(texts), index if len(texts) == len(values) else merged[index])


def text_column(cells: Sequence[Any]) -> Text:
    codes = new_codes()
    try:
        index = coded(cells, codes)
    except TypeError:  # a list or an object where a name should be
        return text_column([cell_text(cell) for cell in cells])
    return as_text(list(codes), index)


def whole_number_column(values: Floats) -> Text | None:
    """A quicker `text_column`. None unless all are whole numbers that a float holds exactly."""
    if not len(values) or not 0 <= values.min() <= values.max() < 2**53:
        return None
    whole = values.astype(np.intp)
    if (whole != values).any():
        return None
    if whole.max() < 2**16:
        present = np.bincount(whole) > 0
        return Text(list(map(str, np.flatnonzero(present).tolist())), (np.cumsum(present) - 1)[whole])
    # An image's rows usually follow one another, which leaves little to sort.
    starts = np.flatnonzero(run_starts(whole))
    distinct, index = np.unique(whole[starts], return_inverse=True)
    return Text(list(map(str, distinct.tolist())), np.repeat(index, np.diff(starts, append=len(whole))))
