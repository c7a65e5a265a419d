"""Columns of Python values packed into bytes, which are compact and pass quickly between processes.

Helper processes import this module, so it does without NumPy. `coding` and `np.frombuffer` unpack the bytes.
"""

import math
import struct
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import count
from typing import Any, NamedTuple


class Keys(NamedTuple):
    """A column of ids or names."""

    numbers: bytes  # an int32 for each row: the key itself, or else an index into `distinct`
    distinct: list[Any] | None = None


def new_codes() -> dict[Any, int]:
    """A mapping that gives each new key the next index."""
    return defaultdict(count().__next__)


def packed_keys(values: Sequence[Hashable]) -> Keys:
    pack, codes = struct.Struct(f"{len(values)}i").pack, new_codes()
    try:
        return Keys(pack(*values))
    except struct.error:
        return Keys(pack(*map(codes.__getitem__, values)), list(codes))


def packed_numbers(values: Sequence[float | None]) -> bytes:
    """A float64 for each value, and NaN for None."""
    pack = struct.Struct(f"{len(values)}d").pack
    try:
        return pack(*values)
    except struct.error:
        return pack(*[math.nan if value is None else value for value in values])


def packed_boxes(boxes: Iterable[tuple[float, ...]]) -> bytes:
    """Four float64 for each box."""
    numbers: list[float] = []
    for box in boxes:  # quicker than `itertools.chain`
        numbers += box
    return packed_numbers(numbers)
