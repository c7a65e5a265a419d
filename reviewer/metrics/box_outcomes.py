"""What becomes of each box at one IoU and one confidence."""

from collections.abc import Callable

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints, expand_ranges
from reviewer.core.cached import cached_property
from reviewer.metrics.counts import Counts, Totals
from reviewer.metrics.engine.matching import Matching
from reviewer.metrics.engine.neighbours import Neighbours
from reviewer.metrics.outcomes import Codes, Outcome, Selection
from reviewer.metrics.overlaps.search import Pairs


class BoxOutcomes(Totals):
    """A matching, cut at a confidence. `errors/` explains it, and `OperatingPoint` joins the two."""

    def __init__(
        self, matching: Matching, conf: float | Floats, neighbours: Callable[[float], Neighbours]
    ) -> None:
        self._neighbours = neighbours
        self.matching, self.iou, self.conf = matching, matching.iou, conf
        self.scope = scope = matching.scope
        self.data = scope.data
        self._cuts = scope.ranking.cuts(conf)
        tp, fp = matching.counts(slice(None), self._cuts)
        self.classes = Counts(tp, fp, scope.objects - tp)
        super().__init__(int(tp.sum()), int(fp.sum()), int(self.classes.fn.sum()))

    def _reaches(self, scores: Floats, labels: Ints) -> Bools:
        return scores >= (np.take(self.conf, labels) if np.ndim(self.conf) else self.conf)

    @cached_property
    def hits(self) -> Pairs:
        """Each true positive's row, its object's row and their IoU."""
        hits, starts = self.matching.hits, self.matching.hit_bounds[:-1]
        kept = hits[expand_ranges(starts, self.classes.tp)]
        return Pairs(self.scope.ranking.rows.take(kept.pred), kept.obj, kept.iou)

    @cached_property
    def used(self) -> Ints:
        """The rows of the predictions that reach the confidence."""
        starts = self.scope.ranking.bounds[:-1]
        return self.scope.ranking.rows[expand_ranges(starts, self._cuts - starts)]

    def suppressed(self, rows: Ints | None = None) -> Ints:
        """Those of the prediction `rows`, or of all, that reach the confidence but that NMS suppresses."""
        found, suppression = self.data.predictions, self.scope.ranking.suppression
        if suppression is None:
            return np.zeros(0, np.intp)
        if rows is None:
            return np.flatnonzero(suppression.mask & self._reaches(found.score, found.label))
        return rows[suppression.mask[rows] & self._reaches(found.score[rows], found.label[rows])]

    @cached_property
    def prediction_outcome(self) -> Codes:
        """The `Outcome` of each row of `data.predictions`."""
        predictions = self.data.predictions
        under = (~self._reaches(predictions.score, predictions.label)).view(np.int8)
        under *= np.int8(Outcome.UNUSED)  # which is the highest that a matching has
        outcome: Codes = np.maximum(under, self.matching.outcome, out=under)
        return outcome

    @cached_property
    def object_outcome(self) -> Codes:
        """The `Outcome` of each row of `data.objects`."""
        found = self.matching.found_at < self._cuts.take(self.data.objects.label)
        unfound = np.int8(Outcome.FN) + self.scope.ignored * np.int8(Outcome.IGNORED - Outcome.FN)
        outcome: Codes = ~found * unfound  # several times quicker than `where`, and TP is 0
        return outcome

    @cached_property
    def false_positives(self) -> Ints:
        """Prediction rows, in order of rank."""
        return self.used[np.flatnonzero(self.prediction_outcome[self.used] == Outcome.FP)]

    @cached_property
    def false_negatives(self) -> Ints:
        """Object rows."""
        return np.flatnonzero(self.object_outcome == Outcome.FN)

    @cached_property
    def matched_object(self) -> Ints:
        """For each prediction, the row of the object that it found or was ignored for, or -1."""
        partner = np.full(len(self.data.predictions), -1, np.int32)
        partner[self.used] = self.matching.partners(self.used)[0]
        return partner

    @cached_property
    def images(self) -> Counts:
        """The counts of each image."""
        tallies = (*self.matching.per_image, self.scope.counted_per_image)
        tp, matched, counted = (tally(self._cuts) for tally in tallies)
        return Counts(tp, counted - matched, self.scope.objects_per_image - tp)

    def boxes(self, *outcomes: Outcome) -> Selection:
        """The boxes behind the counts TP, FP or FN."""
        rows = {Outcome.TP: self.hits.pred, Outcome.FP: self.false_positives}
        nothing = self.hits.pred[:0]
        predictions = np.concatenate([nothing, *(rows.get(outcome, nothing) for outcome in outcomes)])
        return Selection(predictions, self.false_negatives if Outcome.FN in outcomes else nothing)

    @property
    def neighbours(self) -> Neighbours:
        return self._neighbours(self.iou)
