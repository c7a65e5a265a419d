"""What small tables of arrays have in common: they can be indexed and joined."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class ParallelArrays:
    """The base of a dataclass whose fields are `Ints` or `Floats` of one length."""

    def __len__(self) -> int:
        return len(next(iter(vars(self).values())))

    def __getitem__(self, which: Ints | Bools) -> Self:
        # One search and a gather for each column are quicker than masked copies.
        rows = np.flatnonzero(which) if which.dtype == bool else which
        return type(self)(*(column.take(rows) for column in vars(self).values()))

    @classmethod
    def concat(cls, parts: Sequence[Self]) -> Self:
        empty = [np.zeros(0, float if field.type is Floats else np.intp) for field in fields(cls)]
        return cls(*map(np.concatenate, zip(empty, *(vars(part).values() for part in parts), strict=True)))
