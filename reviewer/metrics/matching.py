"""Which prediction takes which object, at one IoU.

Predictions choose in score order, so a confidence only cuts off the end of a matching. It never rematches.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reviewer.core.arrays import Floats, Ints, best_first, count_below, offsets, run_starts, stable_order
from reviewer.core.cached import cached_property
from reviewer.metrics.greedy import Bits, Greedy
from reviewer.metrics.overlaps import Pairs
from reviewer.metrics.scope import Scope


def preferences(scope: Scope, overlaps: Pairs) -> Pairs:
    """The pairs that the protocol allows, by prediction rank and then in the order that it tries them."""
    data, ranking, protocol = scope.data, scope.ranking, scope.protocol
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


class Matching:
    """One scope at one IoU. In `hits` and `absorbed`, `pred` is a rank and rises."""

    def __init__(self, scope: Scope, iou: float, hits: "_Kept", absorbed: "_Kept") -> None:
        self.scope, self.iou, self._hits, self._absorbed = scope, iou, hits, absorbed

    @cached_property
    def hit_ranks(self) -> Ints:
        return self._hits.pairs.pred[self._hits.positions]

    @cached_property
    def hits(self) -> Pairs:
        """The true positives."""
        return self._hits.pairs[self._hits.positions]

    @cached_property
    def absorbed(self) -> Pairs:
        """The predictions on an ignored object."""
        return self._absorbed.pairs[self._absorbed.positions]

    @cached_property
    def _spared(self) -> tuple[Ints, Ints]:
        """The hits, and the absorbed ranks, that would otherwise have been false positives."""
        absorbed = self._absorbed.pairs.pred[self._absorbed.positions]
        return self.scope.liable(self.hit_ranks), self.scope.liable(absorbed)

    @cached_property
    def not_false(self) -> Ints:
        """The rising ranks that escaped being false positives by matching something."""
        return np.sort(np.concatenate(self._spared), kind="stable")  # which merges the two runs

    @cached_property
    def finder(self) -> Ints:
        """For each object, the row of the prediction that finds it at a low enough confidence, or -1."""
        rows = np.full(len(self.scope.data.objects), -1, np.int32)
        rows[self.hits.obj] = self.scope.ranking.rows[self.hits.pred]
        return rows

    @cached_property
    def hit_bounds(self) -> Ints:
        """The hits of class c are `hit_bounds[c]` up to `hit_bounds[c + 1]`."""
        return np.searchsorted(self.hit_ranks, self.scope.ranking.bounds)

    def false_before(self, ranks: Ints) -> Ints:
        """How many false positives, of any class, rank before each of `ranks`."""
        hits, absorbed = self._spared
        return (
            self.scope.liable_before(ranks) - np.searchsorted(hits, ranks) - np.searchsorted(absorbed, ranks)
        )

    def false_before_hits(self) -> Ints:
        """`false_before(hit_ranks)`, by counting rather than searching."""
        ranks, excused = self.hit_ranks, self.scope.excused
        hits = np.arange(len(ranks)) if excused is None else offsets(~excused[ranks])[:-1]
        return self.scope.liable_before(ranks) - hits - count_below(self._spared[1], ranks)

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


@dataclass(frozen=True, eq=False)
class _Kept:
    """The pairs that one of several matchings kept."""

    pairs: Pairs
    bits: Bits
    lane: int

    @cached_property
    def positions(self) -> Ints:
        return np.flatnonzero(self.bits & (1 << self.lane) != 0)


class Matcher:
    """Matches at any IoU from the floor of `pairs` up. They come from `preferences`.

    Predictions first take objects that count, and those left over then try the ignored ones.
    """

    def __init__(self, pairs: Pairs, scopes: Sequence[Scope]) -> None:
        self._scopes = scopes
        ignored = [scope.ignored for scope in scopes]
        regular = pairs[~np.all(ignored, axis=0)[pairs.obj]]
        fallback = pairs[np.any(ignored, axis=0)[pairs.obj]]
        objects = scopes[0].data.objects
        endless = objects.crowd | (objects.difficult & scopes[0].protocol.difficult_absorbs_all)
        # An object that absorbs any number of predictions offers each of its pairs a seat of its own.
        seats = np.where(endless[fallback.obj], len(objects) + np.arange(len(fallback)), fallback.obj)
        self._regular, self._take_regular = regular, Greedy(regular.pred, regular.obj)
        self._fallback, self._take_fallback = fallback, Greedy(fallback.pred, seats)
        # The regular pairs of each fallback pair's prediction.
        self._tried = count_below(regular.pred, fallback.pred), count_below(regular.pred, fallback.pred + 1)

    def match(self, ious: Sequence[float]) -> list[list[Matching]]:
        """For each scope, its matching at each IoU. All are found together, so there can be 64 at most."""
        scopes, lanes = self._scopes, len(ious)
        kind = np.min_scalar_type(2 ** (len(scopes) * lanes) - 1).type

        def offers(pairs: Pairs, ignored: bool) -> Bits:
            close = sum((pairs.iou >= iou) * np.uint16(1 << lane) for lane, iou in enumerate(ious))
            if len(scopes) == 1:
                return np.asarray(close, kind)
            wanted = sum((s.ignored == ignored) * kind(1 << i * lanes) for i, s in enumerate(scopes))
            return np.asarray(close * np.asarray(wanted)[pairs.obj], kind)

        hits = self._take_regular(offers(self._regular, False))
        # A prediction keeps at most one pair in each lane, so a running XOR tells which lanes it has used.
        running = np.zeros(len(hits) + 1, kind)
        if len(self._fallback):
            np.bitwise_xor.accumulate(hits, out=running[1:])
        satisfied = running[self._tried[0]] ^ running[self._tried[1]]
        absorbed = self._take_fallback(offers(self._fallback, True) & ~satisfied)
        return [
            [
                Matching(scope, iou, _Kept(self._regular, hits, lane), _Kept(self._fallback, absorbed, lane))
                for lane, iou in enumerate(ious, i * lanes)
            ]
            for i, scope in enumerate(scopes)
        ]
