"""Numbers as people and tools write them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from reviewer.core.arrays import Floats
from reviewer.core.notes import InputError


def to_number(value: object) -> float:
    """A number as people write it, with a decimal point or comma. Raises `ValueError`."""
    if isinstance(value, float) or (type(value) is int and value.bit_length() < 64):
        return float(value)
    return float(str(value).replace(",", ".").replace("−", "-"))


def not_a_number(field: str, value: object, file: Path | None, place: str) -> InputError:
    template = "{field} is '{value}', which is not a number"
    return InputError("not-a-number", template, file, place, field=field, value=str(value)[:40])


def stated_sizes(sizes: Sequence[Sequence[float | None]] | Floats) -> Floats:
    """Widths and heights, with NaN in place of the 0, -1 and null that tools write when they do not know."""
    result = np.array(sizes, float).reshape(-1, 2)
    result[~((result > 0) & (result < 1e9)).all(axis=1)] = np.nan
    return result
