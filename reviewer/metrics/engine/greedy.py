"""Greedy one-to-one matching of a whole dataset at once."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reviewer.core.arrays import Ints, run_starts, stable_order
from reviewer.metrics.overlaps.search import Pairs

# For each pair, a bit for each of several independent matchings.
Bits = NDArray[np.unsignedinteger[Any]]

_LEAST_MEAN_ROUND = 64  # a round takes as long as a Python loop over about this many pairs
_FREE_ROUNDS = 256  # allowed however small, since later ones may be larger
_LOOP_STEP = 100_000  # pairs that are Python objects at one time


class Greedy:
    """Goes down a list of pairs, and keeps each one whose prediction and object are both still free.

    A pair's fate depends only on the earlier pairs that share its prediction or its object. So the list is
    sorted, once, into *rounds*: a pair belongs to the first round after all of those. No two pairs of a
    round share a box, so a few array operations decide it.

    Where each box of a long row overlaps the next, there is a round for every pair or two, and a plain loop
    is many times quicker. It takes over when the rounds have become that small.
    """

    def __init__(self, pred: Ints, obj: Ints) -> None:
        """`pred` rises, and each prediction's objects come in its order of preference."""
        count, by_object = len(pred), stable_order(obj)
        chains = [_links(np.arange(count), pred), _links(by_object, obj[by_object])]
        waiting = np.zeros(count, np.int8)  # for how many pairs, of the two just before it
        for before, _ in chains:
            waiting += before < count

        rounds: list[Ints] = []
        ready, bounds = np.flatnonzero(waiting == 0), [0]
        while len(ready) and len(rounds) < _FREE_ROUNDS + bounds[-1] // _LEAST_MEAN_ROUND:
            rounds.append(ready)
            bounds.append(bounds[-1] + len(ready))
            waiting[ready], freed = -1, []
            for _, after in chains:
                later = after[ready]
                later = later[later < count]
                waiting[later] = left = waiting[later] - 1
                freed.append(later[left == 0])
            ready = np.concatenate(freed)

        rest = np.flatnonzero(waiting >= 0)
        self._order, self._place = np.concatenate([*rounds, rest]), np.full(count + 1, count)
        self._place[self._order] = np.arange(count)
        same_pred, same_obj = (self._place[before[self._order]] for before, _ in chains)
        self._rounds = [(slice(a, b), same_pred[a:b], same_obj[a:b]) for a, b in pairwise(bounds)]
        self._rest = slice(bounds[-1], count)
        self._rest_boxes = _boxes(pred[rest], same_pred[self._rest]), _boxes(obj[rest], same_obj[self._rest])

    def __call__(self, offers: Bits) -> Bits:
        """`offers` has the matchings that may keep each pair, and the result has those that do."""
        kept: Bits = offers[self._order]
        # Where each pair's boxes are taken, once it is decided. The last entry, always 0, is for "no pair".
        pred_taken, obj_taken = np.zeros((2, len(kept) + 1), kept.dtype)
        for pairs, same_pred, same_obj in self._rounds:
            one, other, won = pred_taken.take(same_pred), obj_taken.take(same_obj), kept[pairs]
            won &= ~(one | other)
            pred_taken[pairs], obj_taken[pairs] = one | won, other | won
        self._finish_in_a_loop(kept[self._rest], pred_taken, obj_taken)
        return kept.take(self._place[:-1])

    def _finish_in_a_loop(self, kept: Bits, pred_taken: Bits, obj_taken: Bits) -> None:
        """Decides, in place, the pairs that are in no round."""
        (pred, last_of_pred), (obj, last_of_obj) = self._rest_boxes
        one, other = pred_taken[last_of_pred].tolist(), obj_taken[last_of_obj].tolist()
        for start in range(0, len(kept), _LOOP_STEP):
            offered, bits = start + np.flatnonzero(kept[start : start + _LOOP_STEP]), []
            for a, b, offer in zip(*(each[offered].tolist() for each in (pred, obj, kept)), strict=True):
                bits.append(won := offer & ~(one[a] | other[b]))
                if won:
                    one[a] |= won
                    other[b] |= won
            kept[offered] = np.array(bits, kept.dtype)


def _boxes(rows: Ints, before: Ints) -> tuple[Ints, Ints]:
    """One side's rows numbered from 0, and for each number the pair that comes `before` its first."""
    _, first, numbers = np.unique(rows, return_index=True, return_inverse=True)
    return numbers, before[first]


def _links(order: Ints, keys: Ints) -> tuple[Ints, Ints]:
    """For each pair, the one before and the one after it with the same key; `len(order)` for none."""
    joined = np.flatnonzero(~run_starts(keys))
    earlier, later = order[joined - 1], order[joined]
    before, after = np.full((2, len(order)), len(order))
    before[later], after[earlier] = earlier, later
    return before, after


def one_to_one(pairs: Pairs, last_wins_ties: bool = False) -> Pairs:
    """The pairs that are kept when each `pred`, from the lowest, takes the closest `obj` that is free."""
    pairs = pairs.closest_first(last_wins_ties)
    return pairs[Greedy(pairs.pred, pairs.obj)(np.ones(len(pairs), np.uint8)) != 0]
