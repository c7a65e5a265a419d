"""Precision-recall curves. Every point is a real operating point, so equal scores share one."""

from dataclasses import dataclass

import numpy as np

from reviewer.core.arrays import Floats, Ints, expand_ranges, run_starts
from reviewer.metrics.counts import Counts
from reviewer.metrics.engine.average_precision import falling_envelope
from reviewer.metrics.engine.matching import Matching
from reviewer.metrics.engine.scope import Scope


@dataclass(frozen=True, eq=False)
class Curve:
    """Points by falling confidence, for one or more curves laid end to end."""

    label: Ints  # each point's class; 0 throughout for a pooled curve
    confidence: Floats
    counts: Counts

    @property
    def interpolated_precision(self) -> Floats:
        """The best precision at this recall or any higher one."""
        best = falling_envelope(self.label, np.nan_to_num(self.counts.precision))
        new_recall = run_starts(self.label) | run_starts(self.counts.tp)
        envelope: Floats = best[np.flatnonzero(new_recall)][np.cumsum(new_recall) - 1]
        return envelope


def class_curves(matching: Matching) -> Curve:
    """Each class's whole curve: a point for every score at which its counts change."""
    scope, ranking = matching.scope, matching.scope.ranking
    label = np.repeat(np.arange(len(scope.objects)), np.diff(ranking.bounds))
    last_of_score = np.flatnonzero(np.roll(run_starts(label) | run_starts(ranking.score), -1))
    label = label[last_of_score]
    tp, fp = matching.counts(label, last_of_score + 1)
    moves = np.flatnonzero((run_starts(label) | run_starts(tp + fp)) & (tp + fp > 0))
    label, tp, fp = label[moves], tp[moves], fp[moves]
    return Curve(label, ranking.score[last_of_score[moves]], Counts(tp, fp, scope.objects[label] - tp))


class PooledCurve:
    """The curve of several classes counted together. Sorting happens once; each matching is then quick."""

    def __init__(self, scope: Scope, labels: Ints | None = None) -> None:
        self._scope, self._labels = scope, labels
        self._scores = self._sorted_scores(scope.counted(np.arange(len(scope.ranking))))
        self._objects = int(scope.objects[slice(None) if labels is None else labels].sum())

    def _chosen(self, ranks: Ints) -> Ints:
        """Those of the rising `ranks` that are in the chosen classes."""
        if self._labels is None:
            return ranks
        bounds = np.searchsorted(ranks, self._scope.ranking.bounds)
        return ranks[expand_ranges(bounds[self._labels], np.diff(bounds)[self._labels])]

    def _sorted_scores(self, ranks: Ints) -> Floats:
        return np.sort(self._scope.ranking.score.take(self._chosen(ranks)))

    def __call__(self, matching: Matching, corners: int | None = None) -> Curve:
        """The points where the curve turns: at each true positive, just before it, and the ends.

        With `corners`, at most that many true positives are used, evenly spaced in recall.
        """
        turns, matched = found = self._matched_scores(matching)
        # The best scores may all be ignored, so enough are taken to include the first that counts.
        top = self._scores[-1 - min(max(len(matched) - len(turns), 0), corners or len(matched)) :]
        if corners is not None and len(turns) > corners:
            turns = turns[np.linspace(0, len(turns) - 1, corners).astype(int)]
        next_higher = np.searchsorted(self._scores, turns, "right")
        before = self._scores[next_higher[next_higher < len(self._scores)]]
        return self._points(*found, np.unique(np.concatenate([turns, before, self._scores[:1], top])))

    def evenly(self, matching: Matching, points: int = 200) -> Curve:
        """At evenly spaced confidences, for drawing the rates against the confidence."""
        confidence = self._scores
        if len(confidence):
            confidence = np.linspace(confidence[0], confidence[-1], points)
        return self._points(*self._matched_scores(matching), confidence)

    def _matched_scores(self, matching: Matching) -> tuple[Floats, Floats]:
        """The rising scores of the true positives, and of the matching's `counted_matches`."""
        found = self._sorted_scores(matching.hit_ranks)
        same = matching.counted_matches is matching.hit_ranks
        return found, found if same else self._sorted_scores(matching.counted_matches)

    def _points(self, found: Floats, matched: Floats, confidence: Floats) -> Curve:
        def reaching(scores: Floats) -> Ints:
            return (len(scores) - np.searchsorted(scores, confidence))[::-1]

        tp, fp = reaching(found), reaching(self._scores) - reaching(matched)
        real = tp + fp > 0
        tp, fp = tp[real], fp[real]
        return Curve(np.zeros(len(tp), int), confidence[::-1][real], Counts(tp, fp, self._objects - tp))
