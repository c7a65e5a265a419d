"""COCO's run-length encoding, for many masks at once.

A mask's `counts` are the lengths of its runs, which take turns: unset pixels first, then set ones. In the
compressed text, each count from the fourth on is stored as its difference from the count two before. A
number takes a character for each five bits, the lowest first, and the highest bit is its sign. A character
is 48 plus its five bits, plus 32 if the number goes on.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reviewer.core.arrays import Bools, Ints, offsets
from reviewer.core.shapes.ragged import Ragged
from reviewer.core.shapes.runs import Runs

_ZERO, _GOES_ON, _BITS = 48, 32, 5
_MOST_CHARACTERS = 7  # of one number


class Rle(NamedTuple):
    """One mask, as COCO's `size` and compressed `counts` give it."""

    height: int
    width: int
    counts: str

    @classmethod
    def of(
        cls, pixels: NDArray[Any], left: int = 0, top: int = 0, size: tuple[int, int] | None = None
    ) -> "Rle":
        """From (height, width) pixels, which may be the part at `left` and `top` of a picture of `size`."""
        width, height = size or pixels.shape[::-1]
        changes = np.diff(pixels.T.astype(bool), axis=1, prepend=False, append=False)
        x, y = np.divmod(np.flatnonzero(changes), changes.shape[1])
        ends, times = np.unique((x + left) * height + y + top, return_counts=True)
        ends = ends[(times == 1) & (ends < height * width)]
        counts = np.diff(ends, prepend=0, append=height * width)
        return cls(height, width, compressed(Ragged.of(counts, [len(counts)])).values.tobytes().decode())

    def runs(self) -> Runs:
        """A broken mask is empty."""
        text = np.frombuffer(self.counts.encode(errors="replace"), np.uint8)
        return decoded(Ragged.of(text, [len(text)]), np.array([[self.width, self.height]]))[0]


def compressed(counts: Ragged) -> Ragged:
    """The text of each row of counts, as bytes. A count must fit in 32 bits."""
    numbers = counts.values.astype(np.int64)
    later = np.flatnonzero(np.arange(len(numbers)) - np.repeat(counts.bounds[:-1], counts.lengths) > 2)
    numbers[later] -= numbers[later - 2]
    shifts = np.arange(_MOST_CHARACTERS) * _BITS
    widths = 1 + np.searchsorted(1 << (shifts + _BITS - 1), np.maximum(numbers, ~numbers), "right")
    bounds = offsets(widths)
    place = np.arange(bounds[-1]) - np.repeat(bounds[:-1], widths)
    text = (np.repeat(numbers, widths) >> place * _BITS & 31) + _ZERO + _GOES_ON
    text[bounds[1:] - 1] -= _GOES_ON
    return Ragged(text.astype(np.uint8), bounds[counts.bounds])


def decoded(text: Ragged, sizes: Ints) -> tuple[Runs, Bools]:
    """The runs of each row of text, and which rows are broken. Those are empty, as are rows with no text.

    `sizes` is (n, 2), the width and height of each picture, which has at most `MOST_PIXELS`.
    """
    numbers, padded, broken = _numbers(text)
    filled = np.flatnonzero(numbers.lengths)
    pairs, firsts = numbers.values.reshape(-1, 2), numbers.bounds[filled] // 2
    lengths = numbers.lengths // 2
    # Unset runs are one chain of differences, and set runs another. The first count is in neither.
    leading = pairs[firsts, 0]
    pairs[firsts, 0] = 0
    for chain in pairs.T:
        _accumulate(chain, firsts)
    pairs[firsts, 0] = leading
    pairs[numbers.bounds[1:][padded] // 2 - 1, 1] = 0
    if numbers.values.min(initial=0) < 0:
        broken |= numbers.reduce(np.minimum, numbers.values) < 0
    empty = np.flatnonzero(pairs[:, 1] == 0)
    broken[filled] |= _accumulate(numbers.values, firsts * 2) != sizes[filled].prod(axis=1)

    bounds, kept = offsets(lengths), np.ones(len(pairs), bool)
    if broken.any():
        empty = np.union1d(empty, np.flatnonzero(np.repeat(broken, lengths)))
    kept[empty] = False
    runs = pairs.astype(np.int32).view(np.int64).ravel()[kept].view(np.int32).reshape(-1, 2)
    return Runs(Ragged(runs, bounds - np.searchsorted(empty, bounds)), sizes[:, 1]), broken


def _accumulate(values: Ints, firsts: Ints) -> Ints:
    """Makes `values` running totals that start again at each of `firsts`, and returns each last total."""
    totals: Ints = np.add.reduceat(values, firsts)
    values[firsts[1:]] -= totals[:-1]
    np.cumsum(values, out=values)
    return totals


def _numbers(text: Ragged) -> tuple[Ragged, Bools, Bools]:
    """Each row's numbers, the rows that were padded with a 0 to an even count, and those that are broken."""
    codes, broken = text.values - np.uint8(_ZERO), np.zeros(len(text), bool)

    def rows_at(places: Ints) -> Ints:
        return np.searchsorted(text.bounds, places, "right") - 1

    lasts = text.bounds[1:][text.lengths > 0] - 1
    broken[rows_at(lasts[codes[lasts] >= _GOES_ON])] = True
    codes[lasts] &= _GOES_ON - 1
    goes_on = codes >= _GOES_ON
    inner = np.flatnonzero(goes_on)
    low_bits = codes[inner]
    broken[rows_at(inner[low_bits >= 2 * _GOES_ON])] = True

    bounds = text.bounds - np.searchsorted(inner, text.bounds)
    padded = np.diff(bounds) % 2 == 1
    pads = offsets(padded)
    highest = np.insert(codes[~goes_on], bounds[1:][padded], 0).view(np.int8)
    numbers = ((highest ^ 16) - 16).astype(np.int64)
    row = rows_at(inner)
    owner = inner - np.arange(len(inner)) + pads[row]
    for _ in range(_MOST_CHARACTERS - 1):  # from the highest bits down
        is_last = np.diff(owner, append=-1) != 0
        last, rest = np.flatnonzero(is_last), np.flatnonzero(~is_last)
        numbers[owner[last]] = numbers[owner[last]] << _BITS | low_bits[last] & 31
        owner, low_bits, row = owner[rest], low_bits[rest], row[rest]
        if not len(rest):
            break
    broken[row] = True
    return Ragged(numbers, bounds + pads), padded, broken
