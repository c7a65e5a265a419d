"""Measurements that are made once, however often the thresholds move."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from reviewer.core.arrays import Floats, Ints


class _Known(NamedTuple):
    keys: Ints  # rising. The prediction's row is in the high half, and the object's in the low
    values: Floats
    place: Ints  # for each prediction, that of one of its pairs. Few have a second, so few are searched for

    def places(self, pred: Ints, keys: Ints) -> Ints:
        """Where each key is, or else would be."""
        places = self.place.take(pred, mode="clip")
        others = np.flatnonzero(self.keys.take(places) != keys)
        places[others] = np.searchsorted(self.keys, keys[others])
        return places


class PairMemo:
    """`measure` takes rows of predictions and of objects, and gives a value or an array for each pair."""

    def __init__(self, measure: Callable[[Ints, Ints], Floats]) -> None:
        self._measure = measure
        self._known: _Known | None = None  # threads replace it whole

    def __call__(self, pred: Ints, obj: Ints) -> Floats:
        if not len(pred):
            return self._known.values[:0] if self._known else self._measure(pred, obj)
        keys = pred.astype(np.int64) << 32 | obj
        known = self._known or self._learn(None, keys)
        places = known.places(pred, keys)
        if (is_new := known.keys.take(places, mode="clip") != keys).any():
            known = self._learn(known, keys[is_new])
            places = known.places(pred, keys)
        return known.values.take(places, axis=0)

    def _learn(self, known: _Known | None, keys: Ints) -> _Known:
        keys = np.unique(keys)
        values = self._measure(keys >> 32, keys & 0xFFFFFFFF)
        if known:
            at = np.searchsorted(known.keys, keys)
            keys, values = np.insert(known.keys, at, keys), np.insert(known.values, at, values, axis=0)
        place = np.zeros((keys[-1] >> 32) + 1, np.int32)
        place[keys >> 32] = np.arange(len(keys))
        self._known = known = _Known(keys, values, place)
        return known
