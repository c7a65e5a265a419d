"""Which prediction takes which object, at one IoU.

Predictions choose in score order, so a confidence only cuts off the end of a matching. It never rematches.
"""

import numpy as np

from reviewer.core.arrays import Floats, Ints, count_below, offsets, stable_order
from reviewer.core.cached import cached_property
from reviewer.metrics.engine.greedy import Bits
from reviewer.metrics.engine.scope import Scope
from reviewer.metrics.engine.tally import ImageTally
from reviewer.metrics.outcomes import Codes, Outcome
from reviewer.metrics.overlaps.search import Pairs


class Kept:
    """The pairs that some matchings kept. Each matching is a *lane*: one of `count` bits from the `first`."""

    def __init__(self, pairs: Pairs, bits: Bits, first: int, count: int) -> None:
        self._pairs, self._bits, self._first, self._count = pairs, bits, first, count

    @cached_property
    def _any(self) -> tuple[Ints, Bits]:
        """Where the pairs are that any lane kept, and their lanes."""
        own = (self._bits >> self._first).astype(np.uint16) & np.uint16((1 << self._count) - 1)
        places = np.flatnonzero(own != 0)
        return places, own.take(places)

    @cached_property
    def ranks(self) -> Ints:
        """The prediction of each pair that any lane kept. They rise."""
        return self._pairs.pred.take(self._any[0])

    @property
    def lanes(self) -> Bits:
        return self._any[1]

    def of(self, lane: int) -> Ints | slice:
        """Where one lane's pairs are among `ranks`."""
        return slice(None) if self._count == 1 else np.flatnonzero(self.lanes & 1 << lane != 0)

    def pairs(self, lane: int) -> Pairs:
        return self._pairs[self._any[0][self.of(lane)]]


class Lanes:
    """What the matchings of one scope share.

    The false positives before a rank are the liable ranks before it, less the hits. The few *exceptions*
    are hits that were not liable, and liable predictions that were absorbed.
    """

    def __init__(self, scope: Scope, hits: Kept, absorbed: Kept) -> None:
        self.scope, self.hits, self.absorbed = scope, hits, absorbed

    @cached_property
    def exceptions(self) -> tuple[Ints, Bits, Ints]:
        """Their rising ranks, their lanes, and what each adds to the false positives."""
        hits, absorbed, excused = self.hits, self.absorbed, self.scope.excused
        if excused is None:
            return absorbed.ranks, absorbed.lanes, np.full(len(absorbed.ranks), -1)
        more, fewer = np.flatnonzero(excused.take(hits.ranks)), np.flatnonzero(~excused.take(absorbed.ranks))
        ranks = np.concatenate([hits.ranks[more], absorbed.ranks[fewer]])
        lanes = np.concatenate([hits.lanes[more], absorbed.lanes[fewer]])
        order = stable_order(ranks)
        return ranks[order], lanes[order], np.where(order < len(more), 1, -1)

    @cached_property
    def liable_before_hits(self) -> Ints:
        return self.scope.liable_before(self.hits.ranks)

    @cached_property
    def exceptions_before_hits(self) -> Ints:
        return count_below(self.exceptions[0], self.hits.ranks)


class Matching:
    """One scope at one IoU. In `hits` and `absorbed`, `pred` is a rank and rises."""

    def __init__(self, shared: Lanes, lane: int, iou: float) -> None:
        self.scope, self.iou, self._shared, self._lane = shared.scope, iou, shared, lane

    @cached_property
    def _places(self) -> Ints | slice:
        return self._shared.hits.of(self._lane)

    @cached_property
    def hit_ranks(self) -> Ints:
        return self._shared.hits.ranks[self._places]

    @cached_property
    def hits(self) -> Pairs:
        """The true positives."""
        return self._shared.hits.pairs(self._lane)

    @cached_property
    def absorbed(self) -> Pairs:
        """The predictions on an ignored object."""
        return self._shared.absorbed.pairs(self._lane)

    @cached_property
    def _corrections(self) -> Ints:
        """What the exceptions have added to the false positives before each of them, and in all."""
        _, lanes, added = self._shared.exceptions
        return offsets(added * (lanes >> self._lane & 1))

    @cached_property
    def not_false(self) -> Ints:
        """The rising ranks that escaped being false positives by matching something."""
        spared = [self.scope.liable(ranks) for ranks in (self.hit_ranks, self.absorbed.pred)]
        return np.sort(np.concatenate(spared), kind="stable")  # which merges the two runs

    @cached_property
    def finder(self) -> Ints:
        """For each object, the row of the prediction that finds it at a low enough confidence, or -1."""
        rows = np.full(len(self.scope.data.objects), -1, np.int32)
        rows[self.hits.obj] = self.scope.ranking.rows[self.hits.pred]
        return rows

    @cached_property
    def finder_score(self) -> Floats:
        """For each object, the highest confidence at which it is found. NaN if it is never found."""
        scores = np.full(len(self.scope.data.objects), np.nan)
        scores[self.hits.obj] = self.scope.ranking.score.take(self.hits.pred)
        return scores

    @cached_property
    def outcome(self) -> Codes:
        """For each prediction row, its `Outcome` if it reaches the confidence."""
        outcome, rows = self.scope.unmatched_outcome.copy(), self.scope.ranking.rows
        outcome[rows.take(self.absorbed.pred)] = Outcome.IGNORED
        outcome[rows.take(self.hit_ranks)] = Outcome.TP
        return outcome

    def partners(self, rows: Ints) -> Ints:
        """For these prediction rows, the object that each finds or is ignored for, or -1."""
        ranks, partner = self.scope.ranking.rank_of[rows].astype(np.intp), np.full(len(rows), -1, np.int32)
        for pairs in filter(len, (self.hits, self.absorbed)):
            place = np.minimum(np.searchsorted(pairs.pred, ranks), len(pairs) - 1)
            np.copyto(partner, pairs.obj[place], where=pairs.pred[place] == ranks)
        return partner

    @cached_property
    def per_image(self) -> tuple[ImageTally, ImageTally]:
        """Of the hits, and of the `not_false`."""
        ranking, images = self.scope.ranking, len(self.scope.data.images)
        return ImageTally(ranking, images, self.hit_ranks), ImageTally(ranking, images, self.not_false)

    @cached_property
    def hit_bounds(self) -> Ints:
        """The hits of class c are `hit_bounds[c]` up to `hit_bounds[c + 1]`."""
        return np.searchsorted(self.hit_ranks, self.scope.ranking.bounds)

    def false_before(self, ranks: Ints) -> Ints:
        """How many false positives, of any class, rank before each of `ranks`."""
        corrections = self._corrections[np.searchsorted(self._shared.exceptions[0], ranks)]
        return self.scope.liable_before(ranks) - np.searchsorted(self.hit_ranks, ranks) + corrections

    def false_before_hits(self) -> Ints:
        """`false_before(hit_ranks)`, by counting rather than searching."""
        shared, places = self._shared, self._places
        false = shared.liable_before_hits[places] - np.arange(len(self.hit_ranks))
        if len(self._corrections) > 1:
            false += self._corrections[shared.exceptions_before_hits[places]]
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
        return scope.average_precision(np.diff(self.hit_bounds), *false)
