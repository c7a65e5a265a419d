"""Measurements that are made once, however often the thresholds move."""

from collections.abc import Callable

import numpy as np

from reviewer.core.arrays import Floats, Ints


class Memo:
    """`measure` gives a value, or a row of values, for each key. It is asked only about new keys."""

    def __init__(self, measure: Callable[[Ints], Floats]) -> None:
        self._measure = measure
        self._known: tuple[Ints, Floats] | None = None  # by rising key. Threads replace it whole

    def __call__(self, keys: Ints) -> Floats:
        known, values = self._known or (keys[:0], self._measure(keys[:0]))
        places = np.searchsorted(known, keys)
        new = keys[known.take(places, mode="clip") != keys] if len(known) else keys
        if len(new):
            at = np.searchsorted(known, new := np.unique(new))
            known, values = np.insert(known, at, new), np.insert(values, at, self._measure(new), axis=0)
            self._known, places = (known, values), np.searchsorted(known, keys)
        return values.take(places, axis=0)


def pair_memo(measure: Callable[[Ints, Ints], Floats]) -> Callable[[Ints, Ints], Floats]:
    """The same, for pairs of a prediction's row and an object's."""
    memo = Memo(lambda keys: measure(keys >> 32, keys & 0xFFFFFFFF))
    return lambda pred, obj: memo(pred.astype(np.int64) << 32 | obj)
