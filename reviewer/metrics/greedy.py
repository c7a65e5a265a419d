"""Greedy one-to-one matching of a whole dataset at once."""

import numpy as np

from reviewer.core.arrays import Ints

# A round that settles under a tenth of the pairs has met a long chain, and more rounds would be quadratic.
_STALLED = 0.9
_FEW = 100


def greedy(chooser: Ints, choice: Ints) -> Ints:
    """The positions that a walk down the list keeps, if it skips each pair with an end already used.

    Pairs are sorted by `chooser`, and each chooser's in its order of preference. A pair that is the first
    one left for both of its ends is certain to be kept, so each round takes all such pairs together.
    """
    if not len(chooser):
        return np.zeros(0, np.intp)
    kept = np.zeros(len(chooser), bool)
    satisfied = np.zeros(int(chooser[-1]) + 1, bool)
    taken = np.zeros(int(choice.max()) + 1, bool)
    positions = np.arange(len(chooser))
    while (count := len(positions)) > _FEW:
        first_for_choice = np.full(len(taken), count, np.int32)
        np.minimum.at(first_for_choice, choice, np.arange(count, dtype=np.int32))
        firsts = first_for_choice[np.flatnonzero(first_for_choice < count)].astype(np.intp)
        wins = firsts[(chooser[firsts - 1] != chooser[firsts]) | (firsts == 0)]
        kept[positions[wins]] = satisfied[chooser[wins]] = taken[choice[wins]] = True
        left = np.flatnonzero(~(taken[choice] | satisfied[chooser]))
        positions, chooser, choice = positions[left], chooser[left], choice[left]
        if len(left) > count * _STALLED:
            break

    used: set[int] = set()
    last = -1
    for position, who, what in zip(positions.tolist(), chooser.tolist(), choice.tolist(), strict=True):
        if who != last and what not in used:
            kept[position], last = True, who
            used.add(what)
    return np.flatnonzero(kept)
