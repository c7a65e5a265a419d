"""Everything that is true at one IoU and one confidence."""

from collections.abc import Callable

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints, expand_ranges
from reviewer.core.cached import cached_property
from reviewer.metrics.counts import Counts, Totals, defined_mean
from reviewer.metrics.engine.matching import Matching
from reviewer.metrics.engine.neighbours import Neighbours
from reviewer.metrics.errors.confusion import Confusion
from reviewer.metrics.errors.error_cost import map_cost
from reviewer.metrics.errors.reasons import explain_objects
from reviewer.metrics.outcomes import FN_REASONS, FP_REASONS, Codes, Outcome, Reason, Selection
from reviewer.metrics.overlaps.search import Pairs


class OperatingPoint(Totals):
    """The pooled figures are attributes. Arrays follow the dataset's rows and are built when first used."""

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

    @cached_property
    def prediction_outcome(self) -> Codes:
        predictions = self.data.predictions
        under = (~self._reaches(predictions.score, predictions.label)).view(np.int8)
        under *= np.int8(Outcome.UNUSED)  # which is the highest
        outcome: Codes = np.maximum(under, self.matching.outcome, out=under)
        return outcome

    @cached_property
    def object_outcome(self) -> Codes:
        found = self._reaches(self.matching.finder_score, self.data.objects.label)
        # A sum of products is several times quicker than a choice, and TP is 0.
        outcome: Codes = ~found * (
            np.int8(Outcome.FN) + self.scope.ignored * np.int8(Outcome.IGNORED - Outcome.FN)
        )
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
        partner[self.used] = self.matching.partners(self.used)
        return partner

    @cached_property
    def images(self) -> Counts:
        """The counts of each image."""
        scope = self.scope
        tp, spared, liable = (
            tally(self._cuts) for tally in (*self.matching.per_image, scope.liable_per_image)
        )
        return Counts(tp, liable - spared, scope.objects_per_image - tp)

    def boxes(self, *outcomes: Outcome) -> Selection:
        """The boxes behind the counts TP, FP or FN."""
        rows = {Outcome.TP: self.hits.pred, Outcome.FP: self.false_positives}
        nothing = self.hits.pred[:0]
        predictions = np.concatenate([nothing, *(rows.get(outcome, nothing) for outcome in outcomes)])
        return Selection(predictions, self.false_negatives if Outcome.FN in outcomes else nothing)

    @property
    def neighbours(self) -> Neighbours:
        return self._neighbours(self.iou)

    @cached_property
    def fp_reasons(self) -> Codes:
        """The `Reason` of each of `false_positives`."""
        return self.neighbours.reasons(self.false_positives, self.iou)

    @cached_property
    def fn_reasons(self) -> Codes:
        """The `Reason` of each of `false_negatives`."""
        return explain_objects(self, self.false_negatives).reason

    @cached_property
    def confusion(self) -> Confusion:
        return Confusion(self)

    @cached_property
    def map_cost(self) -> dict[Reason, float | None]:
        return map_cost(self.matching, self.neighbours, self.iou)

    @property
    def errors(self) -> dict[str, dict[str, int] | dict[str, float | None]]:
        """`fp` and `fn` count the errors by reason. `map_cost` is the mAP that each of TIDE's types costs."""
        fp, fn = (np.bincount(codes, minlength=len(Reason)) for codes in (self.fp_reasons, self.fn_reasons))
        return {
            "fp": {reason.key: int(fp[reason]) for reason in FP_REASONS},
            "fn": {reason.key: int(fn[reason]) for reason in FN_REASONS},
            "map_cost": {reason.key: cost for reason, cost in self.map_cost.items()},
        }
