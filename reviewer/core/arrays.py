"""Array types, and the index arithmetic that replaces loops over boxes."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]

_FOLD_STEP = 100_000


def ratio(top: Ints | Floats, bottom: Ints | Floats) -> Floats:
    """`top / bottom`, with NaN (undefined) where `bottom` is 0."""
    result: Floats = np.divide(top, bottom, out=np.full(np.shape(top), np.nan), where=bottom != 0)
    return result


def offsets(counts: Ints | Bools) -> Ints:
    """Where each of several runs starts when they are laid end to end, followed by their total.

    Runs of lengths `[2, 0, 3]` give `[0, 2, 2, 5]`.
    """
    result = np.empty(len(counts) + 1, np.intp)
    result[0] = 0
    if counts.dtype != result.dtype:  # `cumsum` would make a converted copy, and hold the GIL meanwhile
        result[1:] = counts
        counts = result[1:]
    np.cumsum(counts, out=result[1:])
    return result


def owners(bounds: Ints) -> Ints:
    """For each position in runs laid end to end, its run. The `offsets` `[0, 2, 2, 3]` give `[0, 0, 2]`.

    It is `np.repeat`, which takes four times as long when runs are short.
    """
    result = np.bincount(bounds[1:], minlength=1)[:-1]
    return np.cumsum(result, out=result)


def expand_ranges(starts: Ints, counts: Ints) -> Ints:
    """The ranges `start .. start + count`, laid end to end: `[7, 1], [2, 3]` gives `[7, 8, 1, 2, 3]`."""
    bounds = offsets(counts)
    shift = starts - bounds[:-1]
    result: Ints = np.repeat(shift, counts) if bounds[-1] > 20 * len(counts) else shift.take(owners(bounds))
    result += np.arange(bounds[-1])
    return result


def chunks(bounds: Ints, size: int) -> list[tuple[int, int]]:
    """Cuts runs, given as their `offsets`, into (first, stop) ranges of runs that each hold about `size`."""
    cuts: list[int] = np.searchsorted(bounds, np.arange(size, bounds[-1], size)).tolist()
    return list(pairwise(sorted({0, *cuts, len(bounds) - 1})))


def count_below(values: Ints, limits: Ints) -> Ints:
    """How many of `values` are under each limit. Both rise, and the search runs over the shorter."""
    if len(values) > len(limits):
        return np.searchsorted(values, limits)
    passed_at = np.searchsorted(limits, values, "right")
    return np.repeat(np.arange(len(values) + 1), np.diff(passed_at, prepend=0, append=len(limits)))


def fold_at(fold: np.ufunc, totals: NDArray[Any], places: Ints, values: NDArray[Any]) -> None:
    """`fold.at`, a part at a time: it holds the GIL, and would stall the window from another thread."""
    for start in range(0, len(places), _FOLD_STEP):
        fold.at(totals, places[start : start + _FOLD_STEP], values[start : start + _FOLD_STEP])


def run_starts(values: NDArray[Any]) -> Bools:
    """True where a value differs from the one before it."""
    first = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=first[1:])
    return first


def repeated_rows(*columns: NDArray[Any]) -> Bools:
    """True where a row equals an earlier one in every column."""
    # Equal rows have equal sums, and sorting sums is far quicker than sorting rows.
    sums = np.zeros(len(columns[0]))
    for nth, column in enumerate(columns, 1):
        sums += column * np.exp(nth / 2)
    ordered = np.sort(sums)
    repeats = np.zeros(len(sums), bool)
    if len(shared := ordered[1:][ordered[1:] == ordered[:-1]]):
        rows = np.flatnonzero(np.isin(sums, shared))
        table = np.column_stack([column[rows] for column in columns])
        repeats[np.delete(rows, np.unique(table, axis=0, return_index=True)[1])] = True
    return repeats


def stable_order(keys: Ints) -> Ints:
    """The stable argsort of non-negative integers.

    NumPy has a radix sort for keys of 16 bits. Into wider keys the position is packed, for its vectorised
    value sort, which is several times quicker than their argsort.
    """
    if (keys[1:] >= keys[:-1]).all():
        return np.arange(len(keys))
    if np.count_nonzero(first := run_starts(keys)) * 20 < len(keys):  # as when the rows come image by image
        starts = np.flatnonzero(first)
        order = stable_order(keys[starts])
        return expand_ranges(starts[order], np.diff(starts, append=len(keys))[order])
    key_bits, index_bits = int(keys.max()).bit_length(), len(keys).bit_length()
    if key_bits <= 16:
        return np.argsort(keys.astype(np.uint16), kind="stable")
    if key_bits + index_bits > 63:
        return np.argsort(keys, kind="stable")
    packed = np.left_shift(keys, index_bits, dtype=np.int64)
    packed |= np.arange(len(keys))
    packed.sort()
    packed &= (1 << index_bits) - 1
    return packed


def best_first(groups: Ints, values: Floats) -> Ints:
    """The stable order by rising group, then falling value.

    The sort key holds as many leading bits of each value as fit beside the group and the position.
    The rare runs that this leaves out of order are then sorted exactly.
    """
    if not len(values):
        return np.zeros(0, np.intp)
    # A non-negative float orders as its bits do. Adding 0.0 turns -0.0 into 0.0.
    bits = (values + (0.0 - min(values.min(), 0.0))).view(np.int64)
    np.subtract(bits.max(), bits, out=bits)
    room = max(63 - len(values).bit_length() - int(groups.max()).bit_length(), 0)
    bits >>= max(int(bits.max()).bit_length() - room, 0)
    bits |= np.left_shift(groups, room, dtype=np.int64)
    order = stable_order(bits)

    ordered = values.take(order)
    rises = np.flatnonzero(ordered[1:] > ordered[:-1])
    unsure = bits[order[rises]][bits[order[rises]] == bits[order[rises + 1]]]
    if len(unsure):
        unsure = unsure[run_starts(unsure)]
        keys = bits[order]
        starts = np.searchsorted(keys, unsure)
        places = expand_ranges(starts, np.searchsorted(keys, unsure, "right") - starts)
        order[places] = order[places][np.lexsort((-ordered[places], keys[places]))]
    return order


class Grouping:
    """Row numbers grouped by an integer key, in their original order within each group."""

    def __init__(self, keys: Ints, groups: int) -> None:
        self.order = stable_order(keys)
        self.counts = np.bincount(keys, minlength=groups)
        self.bounds = offsets(self.counts)

    def rows(self, first: int, stop: int | None = None) -> Ints:
        """The rows of one group, or of the groups from `first` up to `stop`."""
        return self.order[self.bounds[first] : self.bounds[first + 1 if stop is None else stop]]
