"""Greedy one-to-one matching of a whole dataset at once."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reviewer.core.arrays import Ints, offsets, run_starts, stable_order

# For each pair, a bit for each of several independent matchings.
Bits = NDArray[np.unsignedinteger[Any]]

# A wave takes as long as walking about this many pairs.
_LEAST_MEAN_WAVE = 64
_FREE_WAVES = 256  # on trial, since waves may widen
_WALK_STEP = 100_000  # pairs that are Python objects at one time


class Greedy:
    """Walks down a list of pairs, keeping each one on offer unless an earlier one used either of its ends.

    Pairs are sorted by `chooser`, and each chooser's in its order of preference. A pair waits only for the
    pair before it with the same chooser, and the one before it with the same choice. That sorts the list,
    once, into waves that are each settled in one step. Every pair is visited once, however long the chains.

    A long chain leaves few pairs in each wave. Once that is so, the rest of the list is walked pair by pair.
    """

    def __init__(self, chooser: Ints, choice: Ints) -> None:
        count = len(chooser)
        by_choice = stable_order(choice)
        chains = [_links(np.arange(count), chooser), _links(by_choice, choice[by_choice])]
        waiting = np.zeros(count, np.int8)
        for before, _ in chains:
            waiting += before < count

        waves: list[Ints] = []
        wave, settled = np.flatnonzero(waiting == 0), 0
        while len(wave) and len(waves) < _FREE_WAVES + settled // _LEAST_MEAN_WAVE:
            waves.append(wave)
            waiting[wave], settled, ready = -1, settled + len(wave), []
            for _, after in chains:
                later = after[wave]
                later = later[later < count]
                waiting[later] = left = waiting[later] - 1
                ready.append(later[left == 0])
            wave = np.concatenate(ready)

        rest = np.flatnonzero(waiting >= 0)
        self._order = np.concatenate([*waves, rest])
        self._place = np.full(count + 1, count)
        self._place[self._order] = np.arange(count)
        same_chooser, same_choice = (self._place[before[self._order]] for before, _ in chains)
        bounds = offsets(np.array([len(wave) for wave in waves], int)).tolist()
        self._waves = [(slice(a, b), same_chooser[a:b], same_choice[a:b]) for a, b in pairwise(bounds)]
        self._rest = slice(settled, count)
        self._rest_ends = (
            _ends(chooser[rest], same_chooser[settled:]),
            _ends(choice[rest], same_choice[settled:]),
        )

    def __call__(self, offers: Bits) -> Bits:
        """Of the bits on offer, those that are kept."""
        kept: Bits = offers[self._order]
        # The bits used so far at each end of a pair. The last entry, always 0, stands before every chain.
        chooser_used, choice_used = np.zeros((2, len(kept) + 1), kept.dtype)
        for wave, same_chooser, same_choice in self._waves:
            one, other, won = chooser_used.take(same_chooser), choice_used.take(same_choice), kept[wave]
            won &= ~(one | other)
            chooser_used[wave], choice_used[wave] = one | won, other | won
        self._walk(kept[self._rest], chooser_used, choice_used)
        return kept.take(self._place[:-1])

    def _walk(self, kept: Bits, chooser_used: Bits, choice_used: Bits) -> None:
        """Settles in place the pairs that are in no wave, from the bits that the waves have used."""
        (chooser, last_of_chooser), (choice, last_of_choice) = self._rest_ends
        one, other = chooser_used[last_of_chooser].tolist(), choice_used[last_of_choice].tolist()
        for start in range(0, len(kept), _WALK_STEP):
            offered = start + np.flatnonzero(kept[start : start + _WALK_STEP])
            bits = []
            for a, b, offer in zip(
                *(each[offered].tolist() for each in (chooser, choice, kept)), strict=True
            ):
                bits.append(won := offer & ~(one[a] | other[b]))
                if won:
                    one[a] |= won
                    other[b] |= won
            kept[offered] = np.array(bits, kept.dtype)


def _ends(keys: Ints, before: Ints) -> tuple[Ints, Ints]:
    """The keys numbered from 0, and for each number what comes `before` its first pair."""
    _, first, numbers = np.unique(keys, return_index=True, return_inverse=True)
    return numbers, before[first]


def _links(order: Ints, keys: Ints) -> tuple[Ints, Ints]:
    """For each pair, the one before and the one after it with the same key; `len(order)` for none."""
    joined = np.flatnonzero(~run_starts(keys))
    earlier, later = order[joined - 1], order[joined]
    before, after = np.full((2, len(order)), len(order))
    before[later], after[earlier] = earlier, later
    return before, after


def greedy(chooser: Ints, choice: Ints) -> Ints:
    """The positions of the pairs that are kept when all are on offer."""
    return np.flatnonzero(Greedy(chooser, choice)(np.ones(len(chooser), np.uint8)))
