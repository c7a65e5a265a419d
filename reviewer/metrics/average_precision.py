"""The AP of every class at once, from the true positives alone."""

from collections.abc import Callable

import numpy as np

from reviewer.core.arrays import Floats, Ints, expand_ranges, offsets


class AveragePrecision:
    """Every protocol's AP is a weighted sum of the interpolated precision at each true positive.

    The weight of a class's k-th true positive depends only on its number of objects, so it is found once.
    """

    def __init__(self, earned_at: Callable[[Floats], Floats], objects: Ints) -> None:
        self._objects = objects
        self._starts = offsets(objects)[:-1]
        found = expand_ranges(np.ones_like(objects), objects)
        earned = earned_at(found / np.repeat(objects, objects))
        self._weights = np.where(found == 1, earned, np.diff(earned, prepend=0))

    def __call__(self, hits: Ints, false_before: Ints) -> Floats:
        """`hits` counts each class's true positives; `false_before` has the class's FP count at each one."""
        found = expand_ranges(np.ones_like(hits), hits)
        label = np.repeat(np.arange(len(hits)), hits)
        envelope = falling_envelope(label, found / (found + false_before))
        earned = envelope * self._weights[self._starts[label] + found - 1]
        return np.where(self._objects > 0, np.bincount(label, earned, len(hits)), np.nan)


def falling_envelope(groups: Ints, values: Floats) -> Floats:
    """The largest value from each position to the end of its group. Groups must rise."""
    # Complex numbers compare by real part first, which restarts the running maximum at each group.
    keyed = np.empty(len(values), complex)
    keyed.real, keyed.imag = -groups[::-1], values[::-1]
    envelope: Floats = np.maximum.accumulate(keyed).imag[::-1]
    return envelope


def defined_mean(values: Floats) -> float | None:
    """The mean of the values that are not NaN, or None if there are none."""
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if len(defined) else None
