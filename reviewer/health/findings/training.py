"""How many training objects each class has, which tells "collect more" from "relabel"."""

from collections.abc import Callable

import numpy as np

from reviewer.core.arrays import Ints
from reviewer.core.cached import cached_property
from reviewer.core.dataset import Dataset
from reviewer.core.splits import Splits

_FEW = 100
_PLENTY = 1000


class Training:
    """The other splits are read only when a finding needs them."""

    def __init__(self, data: Dataset, splits: Callable[[], Splits | None]) -> None:
        self._data, self._splits = data, splits

    @cached_property
    def counts(self) -> Ints | None:
        """For each of the evaluated classes. None where no training split is known."""
        trained = [split.data for split in self._splits() or () if split.role == "train"]
        counts = np.zeros(len(self._data.classes), int)
        for data in trained:
            own = np.bincount(data.objects.label[~data.objects.crowd], minlength=len(data.classes))
            by_name = dict(zip(data.classes, own.tolist(), strict=True))
            counts += [by_name.get(name, 0) for name in self._data.classes]
        return counts if counts.any() else None

    def count(self, label: int) -> int | None:
        return None if self.counts is None else int(self.counts[label])

    def is_scarce(self, label: int) -> bool:
        """Few by any standard, or under half as many as the typical class has."""
        if self.counts is None:
            return False
        return bool(self.counts[label] < np.clip(np.median(self.counts[self.counts > 0]) / 2, _FEW, _PLENTY))
