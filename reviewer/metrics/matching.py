"""Which prediction takes which object, at one IoU.

Predictions choose in score order, so a confidence only cuts off the end of a matching. It never rematches.
"""

from dataclasses import dataclass

import numpy as np

from reviewer.core.arrays import Floats, Ints, best_first, run_starts, stable_order
from reviewer.core.cached import cached_property
from reviewer.metrics.greedy import greedy
from reviewer.metrics.overlaps import Pairs, find_overlaps
from reviewer.metrics.scope import Scope


def preferences(scope: Scope, floor: float) -> Pairs:
    """The pairs that the protocol allows, by prediction rank and then in the order that it tries them."""
    data, ranking, protocol = scope.data, scope.ranking, scope.protocol
    overlaps = find_overlaps(data, floor, protocol.plus_one, scope.present)
    pairs = Pairs(ranking.rank_of[overlaps.pred].astype(np.intp), overlaps.obj, overlaps.iou)
    if len(ranking) < len(data.predictions):
        pairs = pairs[pairs.pred >= 0]
    order = stable_order(pairs.obj)[:: -1 if protocol.last_wins_ties else 1]
    pairs = pairs[order[best_first(pairs.pred[order], pairs.iou[order])]]
    if protocol.second_choice:
        return pairs
    # A crowd scores 1 for anything inside it, so it stays a last resort rather than the one choice.
    allowed = data.objects.crowd[pairs.obj]
    ordinary = np.flatnonzero(~allowed)
    allowed[ordinary[run_starts(pairs.pred[ordinary])]] = True
    return pairs[allowed]


@dataclass(frozen=True, eq=False)
class Matching:
    """In both lists `pred` is a rank, and rises."""

    scope: Scope
    iou: float
    hits: Pairs  # true positives
    absorbed: Pairs  # predictions on an ignored object

    @cached_property
    def not_false(self) -> Ints:
        """The rising ranks that escaped being false positives by matching something."""
        return self.scope.liable(np.sort(np.concatenate([self.hits.pred, self.absorbed.pred])))

    @cached_property
    def finder(self) -> Ints:
        """For each object, the row of the prediction that finds it at a low enough confidence, or -1."""
        rows = np.full(len(self.scope.data.objects), -1, np.int32)
        rows[self.hits.obj] = self.scope.ranking.rows[self.hits.pred]
        return rows

    @cached_property
    def hit_bounds(self) -> Ints:
        """The hits of class c are `hit_bounds[c]` up to `hit_bounds[c + 1]`."""
        return np.searchsorted(self.hits.pred, self.scope.ranking.bounds)

    def false_before(self, ranks: Ints) -> Ints:
        """How many false positives, of any class, rank before each of `ranks`."""
        return self.scope.liable_before(ranks) - np.searchsorted(self.not_false, ranks)

    def counts(self, labels: Ints | slice, cuts: Ints) -> tuple[Ints, Ints]:
        """TP and FP of each class in `labels` among its ranks before the cut."""
        starts = self.scope.ranking.bounds[:-1][labels]
        tp = np.searchsorted(self.hits.pred, cuts) - self.hit_bounds[:-1][labels]
        return tp, self.false_before(cuts) - self.false_before(starts)

    @cached_property
    def ap(self) -> Floats:
        """The AP of each class: NaN where it has no objects, or when there are no scores to rank by."""
        scope = self.scope
        if not scope.data.predictions.scored:
            return np.full(len(scope.objects), np.nan)
        false = self.false_before(self.hits.pred), self.false_before(scope.ranking.bounds)
        return scope.average_precision(np.diff(self.hit_bounds), *false)


class Matcher:
    """Matches at any IoU from the floor of `pairs` up. They come from `preferences`."""

    def __init__(self, pairs: Pairs, scope: Scope) -> None:
        self._scope = scope
        objects = scope.data.objects
        on_ignored = scope.ignored[pairs.obj]
        self._regular, self._fallback = pairs[~on_ignored], pairs[on_ignored]
        endless = objects.crowd | objects.difficult if scope.protocol.difficult_absorbs_all else objects.crowd
        # An object that absorbs any number of predictions offers each of its pairs a seat of its own.
        own_seats = len(objects) + np.arange(len(self._fallback))
        self._seats = np.where(endless[self._fallback.obj], own_seats, self._fallback.obj)

    def match(self, iou: float) -> Matching:
        regular, fallback = self._regular, self._fallback
        close = np.flatnonzero(regular.iou >= iou)
        hits = regular[close[greedy(regular.pred[close], regular.obj[close])]]

        is_hit = np.zeros(len(self._scope.ranking), bool)
        is_hit[hits.pred] = True
        close = np.flatnonzero((fallback.iou >= iou) & ~is_hit[fallback.pred])
        absorbed = fallback[close[greedy(fallback.pred[close], self._seats[close])]]
        return Matching(self._scope, iou, hits, absorbed)
