"""Which prediction takes which object, at one IoU.

Predictions choose in score order, so a confidence only cuts off the end of a matching. It never rematches.
"""

import numpy as np

from reviewer.core.arrays import Floats, Ints, count_below, offsets, stable_order
from reviewer.core.cached import cached_property
from reviewer.metrics.engine.average_precision import average_precision
from reviewer.metrics.engine.greedy import Bits
from reviewer.metrics.engine.scope import Scope
from reviewer.metrics.engine.tally import ImageTally
from reviewer.metrics.outcomes import Codes, Outcome
from reviewer.metrics.overlaps.search import Pairs


class KeptPairs:
    """The pairs that are kept at any of `ious` IoUs. Bit i of `bits` is set where the i-th keeps a pair."""

    def __init__(self, pairs: Pairs, bits: Bits, ious: int) -> None:
        self._pairs, self._places, self._ious = pairs, np.flatnonzero(bits != 0), ious
        self.bits, self.ranks = bits.take(self._places), pairs.pred.take(self._places)

    def at(self, bit: int) -> Ints | slice:
        """Where one IoU's pairs are among `ranks`."""
        return slice(None) if self._ious == 1 else np.flatnonzero(self.bits & 1 << bit != 0)

    def pairs(self, bit: int, some: Ints | slice = slice(None)) -> Pairs:
        """One IoU's pairs, or those of them at `some` places."""
        return self._pairs[self._places[self.at(bit)][some]]

    def objects(self, bit: int) -> Ints:
        return self._pairs.obj.take(self._places[self.at(bit)])


class MatchingBatch:
    """What the matchings of one scope at several IoUs share.

    The false positives before a rank are the counted ranks before it, less the hits, but for a few
    *exceptions*: a hit that was not a counted rank adds one, and a counted rank that was absorbed takes one.
    """

    def __init__(self, scope: Scope, hits: KeptPairs, absorbed: KeptPairs) -> None:
        self.scope, self.hits, self.absorbed = scope, hits, absorbed
        ranks, bits, added = absorbed.ranks, absorbed.bits, np.full(len(absorbed.ranks), -1)
        if (ignored := scope.ignored_if_unmatched) is not None:
            more, fewer = np.flatnonzero(ignored.take(hits.ranks)), np.flatnonzero(~ignored.take(ranks))
            order = stable_order(ranks := np.concatenate([hits.ranks[more], ranks[fewer]]))
            ranks, bits = ranks[order], np.concatenate([hits.bits[more], bits[fewer]])[order]
            added = np.where(order < len(more), 1, -1)
        self.exception_ranks, self.exception_bits, self.exception_adds = ranks, bits, added

    @cached_property
    def counted_before_hits(self) -> Ints:
        return self.scope.counted_before(self.hits.ranks)

    @cached_property
    def exceptions_before_hits(self) -> Ints:
        return count_below(self.exception_ranks, self.hits.ranks)


class Matching:
    """One scope at one IoU. In `hits` and `absorbed`, `pred` is a rank and rises, and `obj` is a row."""

    def __init__(self, batch: MatchingBatch, bit: int, iou: float) -> None:
        self.scope, self.iou, self._batch, self._bit = batch.scope, iou, batch, bit

    @cached_property
    def _places(self) -> Ints | slice:
        return self._batch.hits.at(self._bit)

    @cached_property
    def hit_ranks(self) -> Ints:
        return self._batch.hits.ranks[self._places]

    @cached_property
    def hits(self) -> Pairs:
        """The true positives."""
        return self._batch.hits.pairs(self._bit)

    @cached_property
    def absorbed(self) -> Pairs:
        """The predictions on an ignored object."""
        return self._batch.absorbed.pairs(self._bit)

    @cached_property
    def _corrections(self) -> Ints:
        """What the exceptions have added to the false positives before each of them, and in all."""
        return offsets(self._batch.exception_adds * (self._batch.exception_bits >> self._bit & 1))

    @property
    def exceptions(self) -> tuple[Ints, Ints]:
        """The ranks that add one to the predictions that count, or take one, and which each does."""
        batch = self._batch
        own = np.flatnonzero(batch.exception_bits >> self._bit & 1)
        return batch.exception_ranks[own], batch.exception_adds[own]

    @cached_property
    def counted_matches(self) -> Ints:
        """The counted ranks that matched something, rising. All other counted ranks are false positives."""
        if not len(self._batch.exception_ranks):
            return self.hit_ranks
        runs = [self.scope.counted(ranks) for ranks in (self.hit_ranks, self.absorbed.pred)]
        return np.sort(np.concatenate(runs), kind="stable")  # which merges them

    @cached_property
    def found_at(self) -> Ints:
        """For each object, the rank that finds it at a low enough confidence, or else the number of ranks."""
        ranks = np.full(len(self.scope.data.objects), len(self.scope.ranking))
        ranks[self._batch.hits.objects(self._bit)] = self.hit_ranks
        return ranks

    def found_by(self, objects: Ints | slice = slice(None)) -> Ints:
        """For these objects, the row of the prediction that finds each at a low enough confidence, or -1."""
        ranks, ranking = self.found_at[objects], self.scope.ranking
        rows, found = np.full(len(ranks), -1, np.int32), np.flatnonzero(ranks < len(ranking))
        rows[found] = ranking.rows[ranks[found]]
        return rows

    @cached_property
    def outcome(self) -> Codes:
        """For each prediction row, its `Outcome` if it reaches the confidence."""
        outcome, rows = self.scope.unmatched_outcome.copy(), self.scope.ranking.rows
        outcome[rows.take(self.absorbed.pred)] = Outcome.IGNORED
        outcome[rows.take(self.hit_ranks)] = Outcome.TP
        return outcome

    def partners(self, rows: Ints) -> tuple[Ints, Floats]:
        """For these prediction rows, the object that each finds or is absorbed by and their IoU.

        Those are -1 and NaN where there is none, and for the row -1.
        """
        ranks = np.full(len(rows), -1)
        ranks[rows >= 0] = self.scope.ranking.rank_of[rows[rows >= 0]]
        partner, iou = np.full(len(rows), -1, np.int32), np.full(len(rows), np.nan)
        for kept, own in (self._batch.hits, self.hit_ranks), (self._batch.absorbed, self.absorbed.pred):
            if len(own):
                place = np.minimum(np.searchsorted(own, ranks), len(own) - 1)
                found = np.flatnonzero(own[place] == ranks)
                pairs = kept.pairs(self._bit, place[found])
                partner[found], iou[found] = pairs.obj, pairs.iou
        return partner, iou

    @cached_property
    def per_image(self) -> tuple[ImageTally, ImageTally]:
        """Of the hits, and of the `counted_matches`."""
        ranking, images = self.scope.ranking, len(self.scope.data.images)
        hits = ImageTally(ranking, images, self.hit_ranks)
        same = self.counted_matches is self.hit_ranks
        return hits, hits if same else ImageTally(ranking, images, self.counted_matches)

    @cached_property
    def hit_bounds(self) -> Ints:
        """The hits of class c are `hit_bounds[c]` up to `hit_bounds[c + 1]`."""
        return np.searchsorted(self.hit_ranks, self.scope.ranking.bounds)

    def false_before(self, ranks: Ints) -> Ints:
        """How many false positives, of any class, rank before each of `ranks`."""
        corrections = self._corrections[np.searchsorted(self._batch.exception_ranks, ranks)]
        return self.scope.counted_before(ranks) - np.searchsorted(self.hit_ranks, ranks) + corrections

    def false_before_hits(self) -> Ints:
        """`false_before(hit_ranks)`, by counting rather than searching."""
        batch, places = self._batch, self._places
        false = batch.counted_before_hits[places] - np.arange(len(self.hit_ranks))
        if len(self._corrections) > 1:
            false += self._corrections[batch.exceptions_before_hits[places]]
        return false

    def counts(self, labels: Ints | slice, cuts: Ints) -> tuple[Ints, Ints]:
        """TP and FP of each class in `labels` among its ranks before the cut."""
        tp = np.searchsorted(self.hit_ranks, cuts) - self.hit_bounds[:-1][labels]
        return tp, self.false_before(cuts) - self.false_before(self.scope.ranking.bounds[:-1])[labels]

    @cached_property
    def ap(self) -> Floats:
        """The AP of each class: NaN where it has no objects, or when there are no scores to rank by."""
        scope = self.scope
        if not scope.data.predictions.scored:
            return np.full(len(scope.objects), np.nan)
        false = self.false_before_hits(), self.false_before(scope.ranking.bounds)
        return average_precision(scope.protocol.ap_method, scope.objects, np.diff(self.hit_bounds), *false)
