"""The slices in which the model does worse than their classes, other slices and chance explain."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from reviewer.core.arrays import Bools
from reviewer.core.progress import Progress
from reviewer.health.findings.chance import LEAST_IMAGES, excess_per_image, tail
from reviewer.health.findings.groups import Side
from reviewer.metrics.slices import Slicing

# The chance of blaming any slice for its recall, or for its precision, when none is weak.
_RISK = {True: 0.02, False: 0.005}
_MOST = 3  # on each side
_MOST_TRIED = 5  # of one slicing, in each round


@dataclass(frozen=True, eq=False)
class Blamed:
    title: str
    slicing: Slicing
    slice: int

    def holds(self, side: Side) -> Bools:
        """For each of its trials."""
        result: Bools = side.column(self.slicing.objects, self.slicing.predictions) == self.slice
        return result


def holding_equal(side: Side, blamed: Iterable[Blamed]) -> Side:
    for each in blamed:
        side = side.split_by(each.holds(side))
    return side


def blamed_slices(side: Side, slicings: Mapping[str, Slicing], progress: Progress) -> list[Blamed]:
    """The clearest first. Each is then held equal, so that no other is blamed for the same boxes."""
    side, blamed = side.within_classes(), list[Blamed]()
    tests = [test for title, slicing in slicings.items() if (test := _Test(side, title, slicing)).slices > 1]
    while len(blamed) < _MOST:
        passed: list[tuple[float, Blamed]] = []
        for test in tests:
            progress("Testing the slices", 0, 0)
            passed += test.passing(side, _RISK[side.is_recall] / len(tests) / test.slices)
        if not passed:
            break
        blamed.append(max(passed, key=lambda found: found[0])[1])
        side = holding_equal(side, blamed[-1:])
    return blamed


class _Test:
    """Of one slicing, on one side."""

    def __init__(self, side: Side, title: str, slicing: Slicing) -> None:
        self._title, self._slicing = title, slicing
        self._group = side.column(slicing.objects, slicing.predictions)
        self.slices = int(np.count_nonzero(np.bincount(self._group) >= LEAST_IMAGES))
        self._most_z = np.full(len(slicing.names), np.inf)
        if side.is_recall:
            return
        # Precision also falls where objects are few. So the false alarms must be more for each image too,
        # which means nothing for a slicing of boxes. Nor is either a fair test of how many objects there are.
        if (images := slicing.images) is None or title == "objects per image":
            self.slices = 0
        else:
            false = np.bincount(side.errors.image[side.failures], minlength=len(images))
            self._most_z = excess_per_image(false, images, len(slicing.names))

    def passing(self, side: Side, risk: float) -> Iterator[tuple[float, Blamed]]:
        """The slices whose excess has at most this chance, each with its z."""
        alone = side.excess(self._group, len(self._slicing.names)).z
        upper = np.minimum(alone, self._most_z)
        for each in np.argsort(-upper, kind="stable")[:_MOST_TRIED].tolist():
            if tail(upper[each]) <= risk:
                z = min(side.trials.clustered(self._group == each, alone[each]), upper[each])
                if tail(z) <= risk:
                    yield z, Blamed(self._title, self._slicing, each)
