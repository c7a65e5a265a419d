"""How much mAP would rise if one type of error were fixed, by TIDE's rules.

Like mAP, the costs count every prediction, whatever the confidence. Each starts from the same state, so
they do not add up to 1 - mAP.
"""

import numpy as np

from reviewer.core.arrays import Ints, best_first, count_below, run_starts
from reviewer.core.parallel import parallel_map
from reviewer.metrics.counts import defined_mean
from reviewer.metrics.engine.average_precision import average_precision
from reviewer.metrics.engine.matching import Matching
from reviewer.metrics.engine.neighbours import Neighbours
from reviewer.metrics.outcomes import FP_REASONS, Reason

COSTED = (*FP_REASONS, Reason.MISSED)


def map_cost(matching: Matching, near: Neighbours) -> dict[Reason, float | None]:
    scope = matching.scope
    if not scope.data.predictions.scored or not scope.objects.any():
        return dict.fromkeys(COSTED)
    oracle = _Oracle(matching, near)
    before, *after = parallel_map(oracle.map_without, [Reason.NONE, *COSTED], len(scope.ranking))
    return {reason: max(value - before, 0.0) for reason, value in zip(COSTED, after, strict=True)}


class _Oracle:
    """TIDE's oracle: it turns errors of one type into true positives where it can, and removes the rest."""

    def __init__(self, matching: Matching, near: Neighbours) -> None:
        self.matching, self.scope = matching, matching.scope
        ranking, objects = self.scope.ranking, self.scope.data.objects
        method = self.scope.protocol.ap_method
        self.ap_method = "101 exact levels" if method == "101 levels" else method  # TIDE's own levels
        self.reason = near.reasons(slice(None), matching.iou)[ranking.rows]
        self.reason[matching.hits.pred] = Reason.NONE

        # Of the localization and class errors that point at an object nobody found, the best would find it.
        ranks = np.flatnonzero((self.reason == Reason.LOCALIZATION) | (self.reason == Reason.CLASS))
        rows, kind = ranking.rows[ranks], self.reason[ranks]
        target = np.where(kind == Reason.CLASS, near.other_class.obj[rows], near.same_class.obj[rows])
        free = np.flatnonzero(matching.found_by(target) < 0)
        order = free[best_first(target[free], ranking.score[ranks[free]])]
        best = order[run_starts(target[order])]
        self.fixed_rank, self.fixed_kind = ranks[best], kind[best]
        self.fixed_label = objects.label[target[best]]

        # From here on, only the predictions that count as false have a reason.
        self.reason[matching.absorbed.pred] = Reason.NONE
        if self.scope.ignored_if_unmatched is not None:
            self.reason[self.scope.ignored_if_unmatched] = Reason.NONE
        self.hit_label = objects.label[matching.hits.obj]
        self.false_before_hit = matching.false_before_hits()

    def map_without(self, fixed: Reason) -> float:
        matching, ranking = self.matching, self.scope.ranking
        mine = self.fixed_kind == fixed
        label, place = self.fixed_label[mine], self.fixed_rank[mine]
        if fixed == Reason.CLASS:
            place = ranking.cuts(ranking.score[place], label)
        removed = np.flatnonzero(self.reason == fixed) if fixed in FP_REASONS else place

        def false_before(ranks: Ints) -> Ints:
            return matching.false_before(ranks) - np.searchsorted(removed, ranks)

        false = self.false_before_hit - count_below(removed, matching.hit_ranks)
        false, label = np.concatenate([false, false_before(place)]), np.concatenate([self.hit_label, label])
        at_bounds = false_before(ranking.bounds)
        hits = np.bincount(label, minlength=len(self.scope.objects))
        # The count of false positives only rises with class and rank, so sorting it orders the hits.
        false = np.sort(false, kind="stable")  # which is quick, as most are in order
        if fixed != Reason.MISSED:
            return (
                defined_mean(average_precision(self.ap_method, self.scope.objects, hits, false, at_bounds))
                or 0.0
            )

        reachable = hits + np.bincount(self.fixed_label, minlength=len(hits))
        ap = average_precision(self.ap_method, reachable, hits, false, at_bounds)
        # A class that loses all its objects leaves the mean, unless its false positives keep it there at 0.
        ap[(reachable == 0) & (self.scope.objects > 0) & (np.diff(at_bounds) > 0)] = 0
        mean = defined_mean(ap)
        return 1.0 if mean is None else mean
