"""How much each image moves a figure. On a large set, that stands in for scoring every resample afresh."""

import numpy as np

from reviewer.core.arrays import Floats
from reviewer.metrics.engine.average_precision import falling_envelope
from reviewer.metrics.engine.matching import Matching
from reviewer.metrics.engine.scope import Scope
from reviewer.metrics.point import OperatingPoint

_LEAST_IMAGES = 1000
_LEAST_OF_A_CLASS, _USUAL_OF_A_CLASS = 5, 30  # images: for every class, and their harmonic mean


def is_smooth(scope: Scope) -> bool:
    """Whether the mAP of a resample follows its slopes. It does not where a draw can lose a rare class."""
    objects, images = scope.data.objects, len(scope.data.images)
    if images < _LEAST_IMAGES or not scope.objects.any():
        return False
    pairs = np.unique((objects.label.astype(np.int64) * images + objects.image)[~scope.ignored])
    held_by = np.unique(pairs // images, return_counts=True)[1]
    return bool(held_by.min() >= _LEAST_OF_A_CLASS and 1 / np.mean(1 / held_by) >= _USUAL_OF_A_CLASS)


def map_influence(matching: Matching) -> Floats:
    """For each image, the slope of the mAP against its weight. The slopes add up to 0.

    AP is taken as the area under the interpolated curve, which every protocol's sum approaches.
    Each true positive earns 1 / objects times the precision at its *peak*: the best point at or after it.
    """
    scope, ranking, images = matching.scope, matching.scope.ranking, len(matching.scope.data.images)
    ranks, hits = matching.hit_ranks, np.diff(matching.hit_bounds)
    label = np.repeat(np.arange(len(hits)), hits)
    tp = np.arange(1, len(ranks) + 1) - matching.hit_bounds[label]
    seen = tp + matching.false_before_hits() - matching.false_before(ranking.bounds)[label]
    precision = tp / seen
    best = falling_envelope(label, precision)
    share = 1 / np.maximum(scope.objects, 1)

    # A prediction changes the precision at every later peak of its class.
    peaks = np.flatnonzero(precision == best)
    stake = np.diff(peaks, prepend=-1) * share[label[peaks]] / seen[peaks]
    ends = np.searchsorted(ranks[peaks], ranking.bounds[1:])

    def over_later_peaks(values: Floats) -> Floats:
        """For each rank, their sum."""
        totals = np.append(0, np.cumsum(values))
        before = np.repeat(totals, np.diff(ranks[peaks] + 1, prepend=0, append=len(ranking)))
        later: Floats = np.repeat(totals[ends], np.diff(ranking.bounds)) - before
        return later

    slope = -over_later_peaks(stake * precision[peaks])
    slope[matching.absorbed.pred] = 0
    if scope.ignored_if_unmatched is not None:
        slope[scope.ignored_if_unmatched] = 0
    slope[ranks] = over_later_peaks(stake * (1 - precision[peaks]))[ranks] + best * share[label]

    objects = scope.data.objects
    per_object = np.bincount(label, best, len(hits)) * share**2  # each makes recall harder to gain
    of_objects = np.bincount(objects.image, per_object[objects.label] * ~scope.ignored, images)
    slopes = np.bincount(ranking.image, slope, images) - of_objects
    return slopes / max(int(np.count_nonzero(scope.objects)), 1)


def leads_by_chance(rate: str, leader: OperatingPoint, rival: OperatingPoint) -> bool:
    """Whether a lead in precision, recall or F1 is within 1.96 standard errors, at these two confidences."""

    def slopes(point: OperatingPoint) -> Floats:
        each = point.images
        predicted = each.tp + each.fp
        whole = {"precision": predicted, "recall": each.objects, "f1": (predicted + each.objects) / 2}[rate]
        moves: Floats = (each.tp - (getattr(point, rate) or 0) * whole) / max(whole.sum(), 1)
        return moves

    lead = (getattr(leader, rate) or 0) - (getattr(rival, rate) or 0)
    return bool(lead <= 1.96 * np.sqrt(np.square(slopes(leader) - slopes(rival)).sum()))
