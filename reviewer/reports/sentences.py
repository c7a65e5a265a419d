"""A plain sentence on why a box has its outcome."""

import numpy as np

from reviewer.metrics.outcomes import Outcome, Reason
from reviewer.reports.tables import BoxRows

REASON_MEANINGS = {
    (Outcome.FP, Reason.LOCALIZATION): "right class, but the box is too loose",
    (Outcome.FP, Reason.CLASS): "a good box with the wrong class",
    (Outcome.FP, Reason.BOTH): "wrong class and a loose box",
    (Outcome.FP, Reason.DUPLICATE): "its object was already found",
    (Outcome.FP, Reason.BACKGROUND): "no labelled object is there",
    (Outcome.FN, Reason.LOW_CONFIDENCE): "found, but under the confidence",
    (Outcome.FN, Reason.LOCALIZATION): "predicted, but too loosely",
    (Outcome.FN, Reason.CLASS): "predicted as another class",
    (Outcome.FN, Reason.TAKEN): "its prediction matched a neighbour",
    (Outcome.FN, Reason.MISSED): "nothing fits it",
}


def _apart(value: float, limit: float) -> tuple[str, str]:
    """Both numbers, with enough digits that the first looks like neither the second nor 0."""
    digits = next((n for n in range(2, 17) if round(value, n) not in (round(limit, n), 0)), 2)
    return f"{value:.{digits}f}", np.format_float_positional(round(limit, digits + 2), min_digits=2)


def heading(rows: BoxRows, i: int) -> str:
    """`dog 0.87`, or `dog` for an object."""
    name = rows.point.data.classes[rows.label[i]]
    return name if np.isnan(rows.score[i]) else f"{name} {rows.score[i]:.2f}"


def sentence(rows: BoxRows, i: int) -> str:
    point, data = rows.point, rows.point.data
    outcome, reason, partner, iou = rows.outcome[i], rows.reason[i], int(rows.partner[i]), float(rows.iou[i])
    is_object = bool(rows.is_object[i])
    conf = float(np.broadcast_to(point.conf, len(data.classes))[rows.label[i]])
    overlap, needs = _apart(iou, point.iou)
    other = (
        "" if partner < 0 else data.classes[(data.predictions if is_object else data.objects).label[partner]]
    )

    if outcome == Outcome.TP:
        return f"{'found' if is_object else 'matches its object'}, overlap {iou:.2f}"
    if outcome == Outcome.IGNORED:
        return _ignored(rows, i)
    if suppression := point.scope.ranking.suppression:
        from reviewer.reports.suppressed import lost_to_nms, suppressed_by

        if outcome == Outcome.SUPPRESSED:
            return suppressed_by(suppression, int(rows.row[i]))
        if outcome == Outcome.FN and (lost := lost_to_nms(point, suppression, int(rows.row[i]))):
            return lost
    if outcome == Outcome.UNUSED:
        return "scored {}; the threshold is {}".format(*_apart(rows.score[i], conf))
    if reason == Reason.LOW_CONFIDENCE:
        return "found, but scored {}; the threshold is {}".format(
            *_apart(data.predictions.score[partner], conf)
        )
    if reason == Reason.LOCALIZATION:
        if iou >= point.iou:
            return f"overlap {overlap} is only just enough, and that object was already found"
        return f"overlap {overlap}; needs {needs}"
    if reason == Reason.CLASS:
        return f"{'predicted as' if is_object else 'the object is labelled'} {other}, overlap {iou:.2f}"
    if reason == Reason.BOTH:
        return f"near {other}, overlap {overlap}; needs {needs}"
    if reason == Reason.DUPLICATE:
        return f"overlap {iou:.2f}, but that object was already found"
    if reason == Reason.TAKEN:
        return f"a prediction overlaps it by {iou:.2f}, but went to a neighbour"
    return "no prediction fits it" if is_object else "no object is labelled here" + _but_ignored(rows, i)


def _but_ignored(rows: BoxRows, i: int) -> str:
    ignored = rows.point.scope.ignored[rows.point.data.objects_by_image.rows(rows.image[i])]
    return ", ignored ones aside" if ignored.any() else ""


def _ignored(rows: BoxRows, i: int) -> str:
    scope, objects = rows.point.scope, rows.point.data.objects
    row = rows.row[i] if rows.is_object[i] else rows.partner[i]
    if row < 0 or not scope.present[row]:
        return f"not counted under the {scope.protocol.title} protocol"
    what = "a crowd region" if objects.crowd[row] else "a difficult object"
    return (
        f"{what}, which is never counted as missed"
        if rows.is_object[i]
        else f"on {what}, so neither right nor wrong"
    )
