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
    filled, bounds = np.flatnonzero(numbers.lengths), numbers.bounds // 2
    pairs, firsts, pads = numbers.values.reshape(-1, 2), bounds[filled], bounds[1:][padded] - 1
    # Unset runs are one chain of differences, and set runs another. The first count is in neither.
    leading = pairs[firsts, 0]
    pairs[firsts, 0] = 0
    for chain in pairs.T:
        _accumulate(chain, firsts)
    pairs[firsts, 0], pairs[pads, 1] = leading, 0
    broken |= _has_negative(numbers)
    kept = pairs[:, 1] != 0
    broken[filled] |= _accumulate(numbers.values, firsts * 2) != sizes[filled].prod(axis=1)
    broken |= _has_negative(numbers)  # a sum has overflowed

    if broken.any():
        kept &= ~np.repeat(broken, np.diff(bounds))
    runs = pairs.view(np.int64).ravel()[kept].view(np.int32).reshape(-1, 2)
    return Runs(Ragged(runs, bounds - np.searchsorted(np.flatnonzero(~kept), bounds)), sizes[:, 1]), broken


def _has_negative(numbers: Ragged) -> Bools | bool:
    return bool(numbers.values.min(initial=0) < 0) and numbers.reduce(np.minimum, numbers.values) < 0


def _accumulate(values: Ints, firsts: Ints) -> Ints:
    """Makes `values` running totals that start again at each of `firsts`, and returns each last total."""
    totals: Ints = np.add.reduceat(values, firsts, dtype=values.dtype)
    values[firsts[1:]] -= totals[:-1]
    values[:] = np.cumsum(values, dtype=values.dtype)  # with `out`, it would hold the GIL
    return totals


def _numbers(text: Ragged) -> tuple[Ragged, Bools, Bools]:
    """Each row's int32 numbers, the rows that were padded with a 0 to an even count, and the broken rows."""
    codes, broken = text.values - np.uint8(_ZERO), np.zeros(len(text), bool)
    filled = np.flatnonzero(text.lengths)
    lasts = text.bounds[filled + 1] - 1
    broken[filled] = codes[lasts] >= _GOES_ON
    codes[lasts] &= _GOES_ON - 1
    ends_number = codes < _GOES_ON
    inner = np.flatnonzero(~ends_number)  # few, since most numbers take one character
    low_bits, inner_bounds = codes[inner], np.searchsorted(inner, text.bounds)

    def mark_broken(places: Ints) -> None:
        broken[np.searchsorted(inner_bounds, places, "right") - 1] = True

    mark_broken(np.flatnonzero(low_bits >= 2 * _GOES_ON))
    bounds = text.bounds - inner_bounds
    padded = np.diff(bounds) % 2 == 1
    pads = offsets(padded)
    highest = np.insert(codes[ends_number], bounds[1:][padded], 0).view(np.int8)
    highest ^= 16
    numbers = np.subtract(highest, 16, dtype=np.int32)
    owner = inner - np.arange(len(inner)) + np.repeat(pads[:-1], np.diff(inner_bounds))
    places = np.flatnonzero(np.diff(owner, append=-1))
    for _ in range(_MOST_CHARACTERS - 1):  # from each number's highest bits down
        whose = owner[places]
        numbers[whose] = numbers[whose] << _BITS | low_bits[places] & 31
        places = places[(owner[places - 1] == whose) & (places > 0)] - 1
    mark_broken(places)
    return Ragged(numbers, bounds + pads), padded, broken
