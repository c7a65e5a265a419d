"""The AP of every class at once, from the true positives alone."""

from collections.abc import Callable

import numpy as np

from reviewer.core.arrays import Floats, Ints, offsets, ratio, run_starts
from reviewer.metrics.protocols import ApMethod

_LEVELS = np.linspace(0, 1, 101)
_TRAPEZOID_WEIGHTS = np.r_[0.005, np.full(99, 0.01), 0.005]


def _reached(levels: Floats, recall: Floats, reaches: np.ufunc = np.greater_equal) -> Ints:
    """How many of the evenly spaced levels each recall reaches. Only the nearest is in doubt."""
    nearest = (recall * (len(levels) - 1) + 0.5).astype(np.intp)
    count: Ints = nearest + reaches(recall, levels.take(nearest))
    return count


# For each method, the share of AP that a perfect precision has earned on reaching a recall above 0.
_EARNED: dict[ApMethod, Callable[[Floats], Floats]] = {
    # linspace, as in pycocotools: ten of its levels are one float step above their hundredth.
    "101 levels": lambda recall: _reached(_LEVELS, recall) / 101,
    "101 exact levels": lambda recall: _reached(np.arange(101) / 100, recall) / 101,
    "11 levels": lambda recall: _reached(np.arange(11) / 10, recall) / 11,
    "exact area": lambda recall: recall,
    # Interpolating at a recall that is reached exactly gives the value after it, so levels must be passed.
    "trapezoid": lambda recall: (_reached(_LEVELS, recall, np.greater) - 0.5) / 100,
}


def average_precision(
    method: ApMethod, objects: Ints, hits: Ints, false_at_hits: Ints, false_at_bounds: Ints
) -> Floats:
    """Each class's AP. `objects` and `hits` count its objects and its true positives.

    The other two are a running count of false positives that goes on through all the classes: its
    value at each true positive, and at the start of each class and the end of the last.
    """
    bounds = offsets(hits)
    ends = streak_ends(false_at_hits, bounds)
    label = np.repeat(np.arange(len(hits)), np.diff(np.searchsorted(ends, bounds)))
    found = ends + 1 - bounds.take(label)
    seen = found + false_at_hits.take(ends) - false_at_bounds.take(label)
    return area_under(method, objects, label, found, seen, (hits, hits + np.diff(false_at_bounds)))


def streak_ends(false_at_hits: Ints, bounds: Ints) -> Ints:
    """The true positives that a false one follows, or the end of their class. Precision peaks only there."""
    is_last = np.ones(len(false_at_hits) + 1, bool)
    np.not_equal(false_at_hits[1:], false_at_hits[:-1], out=is_last[1:-1])
    is_last[bounds] = True
    return np.flatnonzero(is_last[1:])


def area_under(
    method: ApMethod, objects: Ints, label: Ints, found: Ints, seen: Ints, totals: tuple[Ints, Ints]
) -> Floats:
    """Each class's AP, from points of its curve: so many objects `found` among so many predictions `seen`.

    The points are in order, and `totals` has the two counts at the end of each class. A *peak* is a point
    that no later one of its class beats. Its precision holds for all the recall since the peak before.
    """
    precision = found / np.maximum(seen, 1)
    height, highest_later = precision - label, np.empty(len(label))  # each class is above all later ones
    np.fmax.accumulate(height[::-1], out=highest_later[::-1])
    peaks = np.flatnonzero(height == highest_later)
    label, found, has_ramp = label.take(peaks), found.take(peaks), method == "trapezoid with ramp"
    recall = found / np.maximum(objects, 1).take(label)
    earned = _EARNED["trapezoid" if has_ramp else method](recall) * (found > 0)
    share, firsts = np.diff(earned, prepend=0), np.flatnonzero(run_starts(label))
    share[firsts] = earned[firsts]
    ap = np.where(objects > 0, 0, np.nan)
    ap[label[firsts]] += np.add.reduceat(share * precision.take(peaks), firsts)
    return ap + _under_ramp(objects, *totals) if has_ramp else ap


def _under_ramp(objects: Ints, found: Ints, seen: Ints) -> Floats:
    area = np.zeros(len(found))
    short = np.flatnonzero((found > 0) & (found < objects))
    recall = (found[short] / objects[short])[:, None]
    heights = (1 - _LEVELS) / (1 - recall) * (recall <= _LEVELS)
    area[short] = ratio(found, seen)[short] * (heights @ _TRAPEZOID_WEIGHTS)
    return area


def falling_envelope(groups: Ints, values: Floats) -> Floats:
    """The largest value from each position to the end of its group. Groups must rise."""
    # Complex numbers compare by real part first, which restarts the running maximum at each group.
    keyed = np.empty(len(values), complex)
    keyed.real, keyed.imag = -groups[::-1], values[::-1]
    envelope: Floats = np.maximum.accumulate(keyed).imag[::-1]
    return envelope
