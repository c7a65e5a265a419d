"""Decides which prediction takes which object, at several IoUs and for several scopes at once."""

from collections.abc import Sequence

import numpy as np

from reviewer.core.arrays import run_starts
from reviewer.core.parallel import together
from reviewer.metrics.engine.greedy import Bits, Greedy
from reviewer.metrics.engine.matching import Kept, Lanes, Matching
from reviewer.metrics.engine.scope import Scope
from reviewer.metrics.overlaps.search import Pairs


def preferences(scope: Scope, overlaps: Pairs) -> Pairs:
    """The pairs that the protocol allows, by prediction rank and then in the order that it tries them."""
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
    """Matches at any IoU from the floor of `pairs` up. They come from `preferences`.

    Predictions first take objects that count, and those left over then try the ignored ones.
    """

    def __init__(self, pairs: Pairs, scopes: Sequence[Scope]) -> None:
        self._scopes = scopes
        ignored = np.array([scope.ignored for scope in scopes])
        counted, spared = (np.flatnonzero(np.any(mask, axis=0)[pairs.obj]) for mask in (~ignored, ignored))
        regular, fallback = pairs[counted], pairs[spared]
        objects = scopes[0].data.objects
        endless = objects.crowd | (objects.difficult & scopes[0].protocol.difficult_absorbs_all)
        # An object that absorbs any number of predictions offers each of its pairs a seat of its own.
        seats = np.where(endless[fallback.obj], len(objects) + np.arange(len(fallback)), fallback.obj)
        self._regular, self._fallback = regular, fallback
        self._take_regular, self._take_fallback = together(
            lambda: Greedy(regular.pred, regular.obj), lambda: Greedy(fallback.pred, seats), len(fallback)
        )
        # The regular pairs of each fallback pair's prediction.
        chooser = np.cumsum(run_starts(pairs.pred))
        ends = np.cumsum(np.bincount(chooser[counted], minlength=len(pairs) + 1))
        self._tried = ends[chooser[spared] - 1], ends[chooser[spared]]

    def match(self, ious: Sequence[float]) -> list[list[Matching]]:
        """For each scope, its matching at each IoU. All are found together, so there can be 64 at most,
        and 16 for one scope.
        """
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
        matchings = []
        for i, scope in enumerate(scopes):
            kept = (
                Kept(self._regular, hits, i * lanes, lanes),
                Kept(self._fallback, absorbed, i * lanes, lanes),
            )
            shared = Lanes(scope, *kept)
            matchings.append([Matching(shared, lane, iou) for lane, iou in enumerate(ious)])
        return matchings
