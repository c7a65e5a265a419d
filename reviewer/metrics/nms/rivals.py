"""Predictions that overlap one another, and which of them greedy NMS suppresses."""

from dataclasses import dataclass

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints
from reviewer.metrics.geometries.base import Geometry
from reviewer.metrics.overlaps.search import find_overlaps

_MOST_ROUNDS = 32  # about as long as a plain loop takes
_LOOP_STEP = 100_000  # pairs that are Python objects at one time


@dataclass(frozen=True, eq=False)
class Rivals:
    """The overlapping pairs among some prediction `rows`, by rising IoU.

    `better` and `worse` are positions in `rows`, which hold each image's predictions best first.
    """

    rows: Ints
    better: Ints
    worse: Ints
    iou: Floats

    @classmethod
    def among(cls, rows: Ints, geometry: Geometry, least_iou: float, any_class: bool) -> "Rivals":
        """OKS is not symmetric: the better prediction stands for the object, and its size sets the scale.

        The caller keeps `rows` so few that all their pairs can be listed.
        """
        boxes = geometry.data.predictions.take(rows)
        pairs = find_overlaps(boxes, boxes, geometry, least_iou, any_class=any_class, limited=False)
        once = np.flatnonzero(pairs.obj < pairs.pred)
        pairs = pairs[once[np.argsort(pairs.iou.take(once))]]
        return cls(rows, pairs.obj.astype(np.int32), pairs.pred.astype(np.int32), pairs.iou)

    def suppressed(self, iou: float) -> Ints:
        """The rows that a kept prediction overlaps by more than `iou`.

        In each round, the predictions that nothing threatens are kept, and suppress their rivals. Those
        then threaten nothing. Only a long chain of boxes outlasts a few rounds, and a loop finishes it.
        """
        first = np.searchsorted(self.iou, iou, "right")
        better, worse = self.better[first:].astype(np.intp), self.worse[first:].astype(np.intp)
        gone = np.zeros(len(self.rows), bool)
        for _ in range(_MOST_ROUNDS):
            if not len(better):
                return self.rows[gone]
            safe = np.ones(len(gone), bool)
            safe[worse] = False
            gone[worse.take(np.flatnonzero(safe.take(better)))] = True
            undecided = np.flatnonzero(~(gone.take(better) | gone.take(worse)))
            better, worse = better.take(undecided), worse.take(undecided)
        return self.rows[_finish_in_a_loop(gone, better, worse)]


def _finish_in_a_loop(gone: Bools, better: Ints, worse: Ints) -> Bools:
    order, marks = np.argsort(better), gone.tolist()
    for start in range(0, len(order), _LOOP_STEP):
        part = order[start : start + _LOOP_STEP]
        for one, other in zip(better[part].tolist(), worse[part].tolist(), strict=True):
            if not marks[one]:
                marks[other] = True
    return np.array(marks, bool)
