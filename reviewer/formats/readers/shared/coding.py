"""Columns of names or ids as their distinct values and an index per row."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from reviewer.core.arrays import Ints, run_starts
from reviewer.formats.readers.shared.packing import Keys, new_codes


class Text(NamedTuple):
    values: list[str]  # the distinct ones
    rows: Ints  # for each row, an index into `values`


def coded(values: Sequence[Hashable], codes: dict[Any, int]) -> Ints:
    return np.fromiter(map(codes.__getitem__, values), np.intp, len(values))


def cell_text(value: object) -> str:
    """One spelling for `7`, `7.0` and `"7"`, and for the ways to be empty."""
    if isinstance(value, int):
        return str(value)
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


def key_column(pieces: Sequence[Keys]) -> tuple[list[Any], Ints]:
    """The distinct keys of all the pieces, and each row's index among them."""
    if all(piece.distinct is None for piece in pieces):
        return _distinct_numbers(np.frombuffer(b"".join(piece.numbers for piece in pieces), np.int32))
    codes, parts = new_codes(), []
    for piece in pieces:
        numbers = np.frombuffer(piece.numbers, np.int32)
        distinct, index = _distinct_numbers(numbers) if piece.distinct is None else (piece.distinct, numbers)
        parts.append(coded(distinct, codes)[index])
    return list(codes), np.concatenate(parts)


def _distinct_numbers(numbers: Ints) -> tuple[list[int], Ints]:
    if numbers.min(initial=0) >= 0 and numbers.max(initial=0) < 2**16:
        numbers = numbers.astype(np.intp)
        present = np.bincount(numbers) > 0
        index = (np.cumsum(present) - 1).take(numbers, out=numbers, mode="clip")  # in place, to save memory
        return np.flatnonzero(present).tolist(), index
    # An image's rows usually follow one another, which leaves little to sort.
    starts = np.flatnonzero(run_starts(numbers))
    distinct, index = np.unique(numbers[starts], return_inverse=True)
    return distinct.tolist(), np.repeat(index, np.diff(starts, append=len(numbers)))
