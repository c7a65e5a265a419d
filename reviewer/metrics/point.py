"""Everything that is true at one IoU and one confidence."""

from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from reviewer.core.arrays import Floats, Ints, expand_ranges
from reviewer.metrics.average_precision import defined_mean
from reviewer.metrics.counts import Counts, Totals
from reviewer.metrics.matching import Matching
from reviewer.metrics.overlaps import Pairs

Codes = NDArray[np.int8]


class Outcome(IntEnum):
    TP = 0  # a right prediction, or the object that it found
    FP = 1
    FN = 2
    IGNORED = 3
    UNUSED = 4  # a prediction under the confidence, or beyond `max_dets`


class OperatingPoint(Totals):
    """The pooled figures are attributes. Arrays follow the dataset's rows and are built when first used."""

    def __init__(self, matching: Matching, iou: float, conf: float | Floats) -> None:
        self.matching, self.iou, self.conf = matching, iou, conf
        self.scope = scope = matching.scope
        self.data = scope.data
        self._cuts = scope.ranking.cuts(conf)
        tp, fp = matching.counts(slice(None), self._cuts)
        self.classes = Counts(tp, fp, scope.objects - tp)
        vars(self).update(vars(self.classes.pooled()))

    def __repr__(self) -> str:
        return f"OperatingPoint(iou={self.iou}, conf={self.conf}, tp={self.tp}, fp={self.fp}, fn={self.fn})"

    @property
    def ap(self) -> Floats:
        """Each class's AP at this IoU, NaN where undefined. It does not depend on the confidence."""
        return self.matching.ap

    @property
    def map(self) -> float | None:
        return defined_mean(self.ap)

    def _passing(self, pairs: Pairs) -> Pairs:
        """Those of the ranked pairs that reach the confidence, with rows in place of ranks."""
        ranking = self.scope.ranking
        starts = np.searchsorted(pairs.pred, ranking.bounds[:-1])
        kept = pairs[expand_ranges(starts, np.searchsorted(pairs.pred, self._cuts) - starts)]
        return Pairs(ranking.rows[kept.pred], kept.obj, kept.iou)

    @cached_property
    def hits(self) -> Pairs:
        """Each true positive's row, its object's row and their IoU."""
        return self._passing(self.matching.hits)

    @cached_property
    def absorbed(self) -> Pairs:
        """The same for predictions on an ignored object."""
        return self._passing(self.matching.absorbed)

    @cached_property
    def _used_ranks(self) -> Ints:
        starts = self.scope.ranking.bounds[:-1]
        return expand_ranges(starts, self._cuts - starts)

    @cached_property
    def used(self) -> Ints:
        """The rows of the predictions that reach the confidence."""
        return self.scope.ranking.rows[self._used_ranks]

    @cached_property
    def prediction_outcome(self) -> Codes:
        outcome = np.full(len(self.data.predictions), Outcome.UNUSED, np.int8)
        outcome[self.used] = Outcome.FP
        if self.scope.excused is not None:
            outcome[self.used[self.scope.excused[self._used_ranks]]] = Outcome.IGNORED
        outcome[self.absorbed.pred] = Outcome.IGNORED
        outcome[self.hits.pred] = Outcome.TP
        return outcome

    @cached_property
    def object_outcome(self) -> Codes:
        outcome = np.where(self.scope.ignored, np.int8(Outcome.IGNORED), np.int8(Outcome.FN))
        outcome[self.hits.obj] = Outcome.TP
        return outcome

    @cached_property
    def false_positives(self) -> Ints:
        """Prediction rows."""
        return self.used[np.flatnonzero(self.prediction_outcome[self.used] == Outcome.FP)]

    @cached_property
    def false_negatives(self) -> Ints:
        """Object rows."""
        return np.flatnonzero(self.object_outcome == Outcome.FN)

    @cached_property
    def matched_object(self) -> Ints:
        """For each prediction, the row of the object that it found or was ignored for, or -1."""
        partner = np.full(len(self.data.predictions), -1, np.int32)
        for pairs in (self.hits, self.absorbed):
            partner[pairs.pred] = pairs.obj
        return partner

    @cached_property
    def matched_prediction(self) -> Ints:
        """For each object, the row of the prediction that found it, or -1."""
        partner = np.full(len(self.data.objects), -1, np.int32)
        partner[self.hits.obj] = self.hits.pred
        return partner

    def images(self, labels: Ints | None = None) -> Counts:
        """The counts of each image, over all classes or the chosen ones."""
        data = self.data
        tallies = []
        for boxes, rows in (
            (data.objects, self.hits.obj),
            (data.predictions, self.false_positives),
            (data.objects, self.false_negatives),
        ):
            chosen = rows if labels is None else rows[np.isin(boxes.label[rows], labels, kind="table")]
            tallies.append(np.bincount(boxes.image[chosen], minlength=len(data.images)))
        return Counts(*tallies)
