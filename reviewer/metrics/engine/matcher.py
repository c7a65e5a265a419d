"""Decides which prediction takes which object, at several IoUs and for several scopes at once."""

from collections.abc import Sequence

import numpy as np

from reviewer.core.arrays import run_starts
from reviewer.core.parallel import parallel_map, together
from reviewer.metrics.engine.greedy import Bits, Greedy
from reviewer.metrics.engine.matching import KeptPairs, Matching, MatchingBatch
from reviewer.metrics.engine.scope import Scope
from reviewer.metrics.overlaps.search import Pairs


def preferences(scope: Scope, overlaps: Pairs) -> Pairs:
    """The pairs that the protocol allows, by prediction and then in the order that it tries them.

    `pred` is a row in `overlaps`, and a rank in the result.
    """
    data, ranking, protocol = scope.data, scope.ranking, scope.protocol
    pairs = Pairs(ranking.rank_of[overlaps.pred].astype(np.intp), overlaps.obj, overlaps.iou)
    if len(ranking) < len(data.predictions):
        pairs = pairs[pairs.pred >= 0]
    pairs = pairs.closest_first(protocol.last_wins_ties)
    if protocol.second_choice:
        return pairs
    # A crowd scores 1 for anything inside it, so it stays a last resort rather than the one choice.
    allowed = data.objects.crowd[pairs.obj]
    ordinary = np.flatnonzero(~allowed)
    allowed[ordinary[run_starts(pairs.pred[ordinary])]] = True
    return pairs[allowed]


class Matcher:
    """Matches `pairs`, which come from `preferences`, at any IoU from their least up.

    Predictions first take objects that count, and those left over then try the ignored ones.
    """

    def __init__(self, pairs: Pairs, scopes: Sequence[Scope]) -> None:
        self._scopes = scopes
        ignored = np.array([scope.ignored for scope in scopes])
        first, second = (np.flatnonzero(np.any(mask, axis=0)[pairs.obj]) for mask in (~ignored, ignored))
        self._regular, self._fallback = regular, fallback = pairs[first], pairs[second]
        objects = scopes[0].data.objects
        absorbs_all = objects.crowd | (objects.difficult & scopes[0].protocol.difficult_absorbs_all)
        # An object that absorbs any number of predictions is never taken: each pair gets its own copy.
        copies = np.where(absorbs_all[fallback.obj], len(objects) + np.arange(len(fallback)), fallback.obj)
        self._take_regular, self._take_fallback = together(
            lambda: Greedy(regular.pred, regular.obj), lambda: Greedy(fallback.pred, copies), len(fallback)
        )
        # For each fallback pair, where its prediction's regular pairs start and stop.
        prediction = np.cumsum(run_starts(pairs.pred))
        ends = np.cumsum(np.bincount(prediction[first], minlength=len(pairs) + 1))
        self._tried = ends[prediction[second] - 1], ends[prediction[second]]

    def match(self, ious: Sequence[float]) -> list[list[Matching]]:
        """For each scope, its matching at each IoU. Each is one bit: 64 at most, and 16 for one scope."""
        scopes, width = self._scopes, len(ious)
        kind = np.min_scalar_type(2 ** (len(scopes) * width) - 1).type

        def offers(pairs: Pairs, ignored: bool) -> Bits:
            close = sum((pairs.iou >= iou) * np.uint16(1 << bit) for bit, iou in enumerate(ious))
            if len(scopes) == 1:
                return np.asarray(close, kind)
            wanted = sum((s.ignored == ignored) * kind(1 << i * width) for i, s in enumerate(scopes))
            return np.asarray(close * np.asarray(wanted)[pairs.obj], kind)

        hits = self._take_regular(offers(self._regular, False))
        # A prediction keeps at most one pair in each matching, so a running XOR tells where it has one.
        running = np.zeros(len(hits) + 1, kind)
        if len(self._fallback):
            np.bitwise_xor.accumulate(hits, out=running[1:])
        has_hit = running[self._tried[0]] ^ running[self._tried[1]]
        absorbed = self._take_fallback(offers(self._fallback, True) & ~has_hit)

        def matchings(nth: int) -> list[Matching]:
            kept = (
                KeptPairs(pairs, (bits >> nth * width).astype(np.uint16) & np.uint16(2**width - 1), width)
                for pairs, bits in ((self._regular, hits), (self._fallback, absorbed))
            )
            batch = MatchingBatch(scopes[nth], *kept)
            return [Matching(batch, bit, iou) for bit, iou in enumerate(ious)]

        return parallel_map(matchings, range(len(scopes)), len(hits))
