"""Why each box has its outcome, and the box on the other side that shows it."""

from typing import NamedTuple

import numpy as np

from reviewer.core.arrays import Floats, Ints, best_first, run_starts
from reviewer.metrics.box_outcomes import BoxOutcomes
from reviewer.metrics.outcomes import Codes, Outcome, Reason, Selection

# A false positive's partner is the nearest object of its own class, or of another.
_OWN_CLASS, _OTHER_CLASS = (Reason.LOCALIZATION, Reason.DUPLICATE), (Reason.CLASS, Reason.BOTH)


class Explanation(NamedTuple):
    """One entry for each box asked about."""

    reason: Codes  # `Reason.NONE` unless the box is an error
    partner: Ints  # its match, or an error's near miss: a row on the other side, or -1
    iou: Floats  # with its partner, or NaN


def explain(point: BoxOutcomes, boxes: Selection) -> Explanation:
    """Of the predictions, then the objects."""
    sides = explain_predictions(point, boxes.predictions), explain_objects(point, boxes.objects)
    return Explanation._make(np.concatenate([sides[0][nth], sides[1][nth]]) for nth in range(3))


def explain_predictions(point: BoxOutcomes, rows: Ints) -> Explanation:
    near = point.neighbours
    outcome = point.prediction_outcome[rows]
    reason = near.reasons(rows, point.iou) * (outcome == Outcome.FP)
    partner, iou = point.matching.partners(np.where(outcome == Outcome.UNUSED, -1, rows))
    for reasons, nearest in (_OWN_CLASS, near.same_class), (_OTHER_CLASS, near.other_class):
        which = np.flatnonzero(np.isin(reason, reasons))
        partner[which], iou[which] = nearest.obj[rows[which]], nearest.iou[rows[which]]
    return Explanation(reason, partner, iou)


def explain_objects(point: BoxOutcomes, rows: Ints) -> Explanation:
    """A missed object takes the first reason that fits, and among equals the closest prediction."""
    data, near = point.data, point.neighbours
    partner = point.matching.found_by(rows)
    iou = point.matching.partners(partner)[1]
    missed = point.object_outcome[rows] == Outcome.FN
    reason = (np.where(partner >= 0, Reason.LOW_CONFIDENCE, Reason.MISSED) * missed).astype(np.int8)

    unexplained = np.flatnonzero(reason == Reason.MISSED)
    pairs = near.around(rows[unexplained])
    pairs = pairs[point.prediction_outcome[pairs.pred] != Outcome.UNUSED]
    objects = rows[unexplained[pairs.obj]]
    false = point.prediction_outcome[pairs.pred] == Outcome.FP
    same = data.predictions.label[pairs.pred] == data.objects.label[objects]
    close = pairs.iou >= point.iou
    kind = np.select(
        [false & ~close & (near.same_class.obj[pairs.pred] == objects), false & close & ~same, close & same],
        [Reason.LOCALIZATION, Reason.CLASS, Reason.TAKEN],
    )
    pairs, kind = pairs[kind > 0], kind[kind > 0]
    order = best_first(pairs.obj * len(Reason) + kind, pairs.iou)
    best = order[run_starts(pairs.obj[order])]
    explained = unexplained[pairs.obj[best]]
    reason[explained], partner[explained] = kind[best], pairs.pred[best]
    iou[explained] = pairs.iou[best]
    return Explanation(reason, partner, iou)
