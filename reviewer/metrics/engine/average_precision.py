"""The AP of every class at once, from the true positives alone."""

from collections.abc import Callable

import numpy as np

from reviewer.core.arrays import Floats, Ints, expand_ranges, offsets, ratio
from reviewer.metrics.protocols import ApMethod

_LEVELS = np.linspace(0, 1, 101)
_TRAPEZOID_WEIGHTS = np.r_[0.005, np.full(99, 0.01), 0.005]


# For each method, the share of AP that a perfect precision has earned on reaching a recall above 0.
_EARNED: dict[ApMethod, Callable[[Floats], Floats]] = {
    # linspace, as in pycocotools: ten of its levels are one float step above their hundredth.
    "101 levels": lambda recall: np.searchsorted(_LEVELS, recall, "right") / 101,
    "101 exact levels": lambda recall: np.searchsorted(np.arange(101) / 100, recall, "right") / 101,
    "11 levels": lambda recall: np.searchsorted(np.arange(11) / 10, recall, "right") / 11,
    "exact area": lambda recall: recall,
    # Interpolating at a recall that is reached exactly gives the value after it, so levels must be passed.
    "trapezoid": lambda recall: (np.searchsorted(_LEVELS, recall) - 0.5) / 100,
}


class AveragePrecision:
    """Every protocol's AP is a weighted sum of the interpolated precision at each true positive.

    The weight of a class's k-th true positive depends only on its number of objects, so it is found once.
    Only the *steps*, where the weight is not 0, need their interpolated precision.
    """

    def __init__(self, method: ApMethod, objects: Ints, times: int = 1) -> None:
        """`objects` counts each class's. With `times`, the classes are repeated, for several matchings."""
        self._objects, self._ramp = np.tile(objects, times), method == "trapezoid with ramp"
        found = expand_ranges(np.ones_like(objects), objects)
        earned = _EARNED["trapezoid" if self._ramp else method](found / np.repeat(objects, objects))
        weights = np.where(found == 1, earned, np.diff(earned, prepend=0))
        steps = np.flatnonzero(weights != 0)
        self._weight, self._found = np.tile(weights[steps], times), np.tile(found[steps], times)
        label = np.searchsorted(offsets(objects), steps, "right") - 1
        self._label = (label + len(objects) * np.arange(times)[:, None]).ravel()

    def __call__(
        self, hits: Ints, false_at_hits: Ints, false_at_bounds: Ints, copies: Ints | None = None
    ) -> Floats:
        """Each class's AP. `hits` counts its true positives, and `copies` weights each one, for resampling.

        The other two are a running count of false positives that goes on through all the classes: its
        value at each true positive, and at the start of each class and the end of the last.
        """
        running = np.arange(len(false_at_hits) + 1) if copies is None else offsets(copies)
        before = running[offsets(hits)]
        found = running[1:] - np.repeat(before[:-1], hits)
        seen = running[1:] + false_at_hits - np.repeat(before[:-1] + false_at_bounds[:-1], hits)
        precision = found / (seen if copies is None else np.maximum(seen, 1))

        total = np.diff(before)
        reached = np.flatnonzero(self._found <= total[self._label])
        label = self._label[reached]
        places = before[label] + self._found[reached]
        best = np.maximum.reduceat(
            precision, (places if copies is None else np.searchsorted(running, places)) - 1
        )
        earned = falling_envelope(label, best) * self._weight[reached]
        ap = np.where(self._objects > 0, np.bincount(label, earned, len(hits)), np.nan)
        return ap + self._under_ramp(total, np.diff(false_at_bounds)) if self._ramp else ap

    def _under_ramp(self, hits: Ints, false: Ints) -> Floats:
        area = np.zeros(len(hits))
        short = np.flatnonzero((hits > 0) & (hits < self._objects))
        recall = (hits[short] / self._objects[short])[:, None]
        heights = (1 - _LEVELS) / (1 - recall) * (recall <= _LEVELS)
        area[short] = ratio(hits, hits + false)[short] * (heights @ _TRAPEZOID_WEIGHTS)
        return area


def falling_envelope(groups: Ints, values: Floats) -> Floats:
    """The largest value from each position to the end of its group. Groups must rise."""
    # Complex numbers compare by real part first, which restarts the running maximum at each group.
    keyed = np.empty(len(values), complex)
    keyed.real, keyed.imag = -groups[::-1], values[::-1]
    envelope: Floats = np.maximum.accumulate(keyed).imag[::-1]
    return envelope
