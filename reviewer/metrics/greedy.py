"""Greedy one-to-one matching of a whole dataset at once."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reviewer.core.arrays import Ints, offsets, run_starts, stable_order

# For each pair, a bit for each of several independent matchings.
Bits = NDArray[np.unsignedinteger[Any]]


class Greedy:
    """Walks down a list of pairs, keeping each one on offer unless an earlier one used either of its ends.

    Pairs are sorted by `chooser`, and each chooser's in its order of preference. A pair waits only for the
    pair before it with the same chooser, and the one before it with the same choice. That sorts the list,
    once, into waves that are each settled in one step. Every pair is visited once, however long the chains.
    """

    def __init__(self, chooser: Ints, choice: Ints) -> None:
        count = len(chooser)
        by_choice = stable_order(choice)
        chains = [_links(np.arange(count), chooser), _links(by_choice, choice[by_choice])]
        waiting = np.zeros(count, np.int8)
        for before, _ in chains:
            waiting += before < count

        waves = [np.flatnonzero(waiting == 0)]
        while len(waves[-1]):
            ready = []
            for _, after in chains:
                later = after[waves[-1]]
                later = later[later < count]
                waiting[later] = left = waiting[later] - 1
                ready.append(later[left == 0])
            waves.append(np.concatenate(ready))

        self._order = np.concatenate(waves)
        self._place = np.full(count + 1, count)
        self._place[self._order] = np.arange(count)
        same_chooser, same_choice = (self._place[before[self._order]] for before, _ in chains)
        bounds = offsets(np.array([len(wave) for wave in waves[:-1]], int)).tolist()
        self._waves = [(slice(a, b), same_chooser[a:b], same_choice[a:b]) for a, b in pairwise(bounds)]

    def __call__(self, offers: Bits) -> Bits:
        """Of the bits on offer, those that are kept."""
        kept = offers[self._order]
        # The bits used so far at each end of a pair. The last entry, always 0, stands before every chain.
        chooser_used, choice_used = np.zeros((2, len(kept) + 1), kept.dtype)
        for wave, same_chooser, same_choice in self._waves:
            one, other, won = chooser_used.take(same_chooser), choice_used.take(same_choice), kept[wave]
            won &= ~(one | other)
            chooser_used[wave], choice_used[wave] = one | won, other | won
        return kept.take(self._place[:-1])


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
