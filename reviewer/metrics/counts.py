"""TP, FP and FN, and the rates that follow from them."""

import math
from dataclasses import dataclass

import numpy as np

from reviewer.core.arrays import Floats, Ints, ratio


@dataclass(frozen=True, eq=False)
class Counts:
    """Counts for each of several things, such as classes or images. An undefined rate is NaN."""

    tp: Ints
    fp: Ints
    fn: Ints

    @property
    def objects(self) -> Ints:
        return self.tp + self.fn

    @property
    def precision(self) -> Floats:
        return ratio(self.tp, self.tp + self.fp)

    @property
    def recall(self) -> Floats:
        return ratio(self.tp, self.objects)

    @property
    def f1(self) -> Floats:
        return ratio(2 * self.tp, 2 * self.tp + self.fp + self.fn)

    def pooled(self, which: Ints | None = None) -> "Totals":
        """The sum over all entries, or over the chosen ones."""
        chosen = slice(None) if which is None else which
        return Totals(*(int(part[chosen].sum()) for part in (self.tp, self.fp, self.fn)))


class Totals:
    """One set of counts as plain numbers. An undefined rate is None."""

    def __init__(self, tp: int, fp: int, fn: int) -> None:
        self.tp, self.fp, self.fn = tp, fp, fn
        one = Counts(*np.array([[tp], [fp], [fn]]))
        self.precision, self.recall, self.f1 = (defined(r[0]) for r in (one.precision, one.recall, one.f1))
        self.miss_rate = None if self.recall is None else 1 - self.recall
        self.false_alarm_rate = None if self.precision is None else 1 - self.precision


def defined(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


def defined_mean(values: Floats) -> float | None:
    """The mean of the values that are not NaN, or None if there are none."""
    numbers = values[~np.isnan(values)]
    return float(numbers.mean()) if len(numbers) else None
