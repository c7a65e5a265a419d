"""Rows of different lengths, laid end to end in one array."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reviewer.core.arrays import Ints, offsets


@dataclass(frozen=True, eq=False)
class Ragged:
    """Row i is `values[bounds[i] : bounds[i + 1]]`. `values` is C-contiguous, and may have further axes."""

    values: NDArray[Any]
    bounds: Ints

    @classmethod
    def of(cls, values: NDArray[Any], lengths: Ints | Sequence[int]) -> "Ragged":
        return cls(np.ascontiguousarray(values), offsets(np.asarray(lengths, np.intp)))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, row: int) -> NDArray[Any]:
        return self.values[self.bounds[row] : self.bounds[row + 1]]

    @property
    def lengths(self) -> Ints:
        return np.diff(self.bounds)

    def between(self, first: int, stop: int) -> "Ragged":
        """The rows from `first` up to `stop`, with nothing copied."""
        bounds = self.bounds[first : stop + 1]
        return Ragged(self.values[bounds[0] : bounds[-1]], bounds - bounds[0])

    def take(self, rows: Ints) -> "Ragged":
        # Rows are long, so copying each is quicker than an index for every value.
        starts, stops, view = self.bounds[rows], self.bounds[rows + 1], self.values.data
        joined = bytearray().join([view[a:b] for a, b in zip(starts.tolist(), stops.tolist(), strict=True)])
        values = np.frombuffer(joined, self.values.dtype).reshape(-1, *self.values.shape[1:])
        return Ragged.of(values, stops - starts)

    @classmethod
    def concat(cls, parts: Sequence["Ragged"]) -> "Ragged":
        values, lengths = [part.values for part in parts], [part.lengths for part in parts]
        return cls.of(np.concatenate(values), np.concatenate(lengths))

    def reduce(self, fold: np.ufunc, values: NDArray[Any]) -> NDArray[Any]:
        """Each row folded into one entry, or 0 where it is empty. `values` stands in for the own ones."""
        filled = np.flatnonzero(self.lengths)
        result = np.zeros((len(self), *values.shape[1:]), np.result_type(values, np.int32))
        result[filled] = fold.reduceat(values, self.bounds[filled], dtype=result.dtype)
        return result
