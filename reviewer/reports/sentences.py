"""A plain sentence on why a box has its outcome."""

from weakref import WeakKeyDictionary

import numpy as np

from reviewer.core.wording import counted
from reviewer.metrics.errors.causes import Cause
from reviewer.metrics.outcomes import Outcome, Reason
from reviewer.reports.figures import apart
from reviewer.reports.tables import BoxRows

_NOUNS = {
    "box": ("box", "boxes"),
    "rotated": ("box", "boxes"),
    "mask": ("mask", "masks"),
    "keypoints": ("pose", "poses"),
}
# For each kind of error, what it means in full and in brief.
_MEANINGS = {
    (Outcome.FP, Reason.LOCALIZATION): ("right class, but the {} is too loose", "{} too loose"),
    (Outcome.FP, Reason.CLASS): ("a good {} with the wrong class", "wrong class"),
    (Outcome.FP, Reason.BOTH): ("wrong class and a loose {}", "class and {}"),
    (Outcome.FP, Reason.DUPLICATE): ("its object was already found", "already found"),
    (Outcome.FP, Reason.BACKGROUND): ("no labelled object is there", "no label there"),
    (Outcome.FN, Reason.LOW_CONFIDENCE): ("found, but under the confidence", "score too low"),
    (Outcome.FN, Reason.LOCALIZATION): ("predicted, but too loosely", "{} too loose"),
    (Outcome.FN, Reason.CLASS): ("predicted as another class", "wrong class"),
    (Outcome.FN, Reason.TAKEN): ("its prediction matched a neighbour", "by a neighbour"),
    (Outcome.FN, Reason.MISSED): ("nothing fits it", "nothing fits it"),
}
_CAUSES = {
    (Outcome.FP, Cause.MERGED): ("one {} over several objects", "over several"),
    (Outcome.FP, Cause.SPLIT): ("a {} on only a part of an object", "on a part"),
    (Outcome.FN, Cause.MERGED): ("under one {} with its neighbour", "with another"),
    (Outcome.FN, Cause.SPLIT): ("found in several parts", "in parts"),
    (Outcome.FN, Cause.NEAR_MISS): ("a lower confidence would do", "within reach"),
    (Outcome.FN, Cause.NOISE): ("only noise at the score floor fits", "at the floor"),
}
ERROR_KINDS = list(_MEANINGS)  # in the order of `reason_table`
_REMARKS: WeakKeyDictionary[BoxRows, tuple[dict[int, str], dict[int, str]]] = WeakKeyDictionary()


def reason_meaning(outcome: Outcome, reason: Reason, geometry: str, brief: bool = False) -> str:
    return _MEANINGS[outcome, reason][brief].format(_NOUNS[geometry][0])


def cause_meaning(outcome: Outcome, cause: Cause, geometry: str, brief: bool = False) -> str:
    return _CAUSES[outcome, cause][brief].format(_NOUNS[geometry][0])


def heading(rows: BoxRows, i: int) -> str:
    """`dog 0.87`, or `dog` for an object."""
    name = rows.point.data.classes[rows.label[i]]
    return name if np.isnan(rows.score[i]) else f"{name} {rows.score[i]:.2f}"


def sentence(rows: BoxRows, i: int) -> str:
    if rows.point.data.mode != "scored" and rows.outcome[i] != Outcome.SUPPRESSED:
        from reviewer.reports.without_outcomes import box_text

        return box_text(rows, i)
    if (errors := rows.point.shape_errors) is None:
        return _by_outcome(rows, i)
    if rows not in _REMARKS:  # shapes are measured for all the rows at once
        from reviewer.reports.shape_remarks import ShapeRemarks

        remarks = ShapeRemarks(rows, errors)
        _REMARKS[rows] = remarks.instead, remarks.besides
    instead, besides = _REMARKS[rows]
    text = instead.get(i) or _by_outcome(rows, i)
    return f"{text}; {besides[i]}" if i in besides else text


def _by_outcome(rows: BoxRows, i: int) -> str:
    point, data = rows.point, rows.point.data
    outcome, reason, partner, iou = rows.outcome[i], rows.reason[i], int(rows.partner[i]), float(rows.iou[i])
    is_object = bool(rows.is_object[i])
    conf = float(np.broadcast_to(point.conf, len(data.classes))[rows.label[i]])
    overlap, needs = apart(iou, point.iou)
    similarity = point.scope.geometry.similarity
    measure = "overlap" if similarity == "IoU" else similarity
    other = (
        "" if partner < 0 else data.classes[(data.predictions if is_object else data.objects).label[partner]]
    )

    if outcome == Outcome.TP:
        return f"{'found' if is_object else 'matches its object'}, {measure} {iou:.2f}"
    if outcome == Outcome.IGNORED:
        return _ignored(rows, i)
    if suppression := point.scope.ranking.suppression:
        from reviewer.reports.suppressed import lost_to_nms, suppressed_by

        if outcome == Outcome.SUPPRESSED:
            return suppressed_by(suppression, int(rows.row[i]))
        if outcome == Outcome.FN and (lost := lost_to_nms(point, suppression, int(rows.row[i]))):
            return lost
    if outcome == Outcome.UNUSED:
        return "scored {}; the threshold is {}".format(*apart(rows.score[i], conf))
    if spanned := _merged_or_split(rows, i):
        return spanned
    if reason == Reason.LOW_CONFIDENCE:
        score, threshold = apart(data.predictions.score[partner], conf)
        if rows.causes.cause[i] == Cause.NOISE:
            added = counted(int(rows.causes.number[i]), "false positive")
            return f"only noise fits it: scored {score}, and a threshold that low adds {added}"
        return f"found, but scored {score}; the threshold is {threshold}"
    if reason == Reason.LOCALIZATION:
        if iou >= point.iou:
            return f"{measure} {overlap} is only just enough, and that object was already found"
        return f"{measure} {overlap}; needs {needs}"
    if reason == Reason.CLASS:
        return f"{'predicted as' if is_object else 'the object is labelled'} {other}, {measure} {iou:.2f}"
    if reason == Reason.BOTH:
        return f"near {other}, {measure} {overlap}; needs {needs}"
    if reason == Reason.DUPLICATE:
        return f"{measure} {iou:.2f}, but that object was already found"
    if reason == Reason.TAKEN:
        fits = "overlaps it by" if similarity == "IoU" else f"fits it with {similarity}"
        return f"a prediction {fits} {iou:.2f}, but went to a neighbour"
    return "no prediction fits it" if is_object else "no object is labelled here" + _but_ignored(rows, i)


def _merged_or_split(rows: BoxRows, i: int) -> str:
    cause, number = rows.causes.cause[i], int(rows.causes.number[i])
    noun, nouns = _NOUNS[rows.point.scope.geometry.name]
    if cause == Cause.MERGED:
        return f"merged: one {noun} covers {number} objects" + ", this among them" * bool(rows.is_object[i])
    if cause == Cause.SPLIT:
        return f"split: {number} {nouns} each cover a part of {'it' if rows.is_object[i] else 'one object'}"
    return ""


def _but_ignored(rows: BoxRows, i: int) -> str:
    ignored = rows.point.scope.ignored[rows.point.data.objects_by_image.rows(rows.image[i])]
    return ", ignored ones aside" if ignored.any() else ""


def _ignored(rows: BoxRows, i: int) -> str:
    scope, objects = rows.point.scope, rows.point.data.objects
    row = rows.row[i] if rows.is_object[i] else rows.partner[i]
    if row < 0 and not scope.protocol.federated and scope.geometry.name == "keypoints":
        return "its class has no keypoints, so it is not counted"
    if row < 0 or not scope.present[row]:
        return f"not counted under the {scope.protocol.title} protocol"
    what = "a difficult object" if objects.difficult[row] else "an object without labelled keypoints"
    what = "a crowd region" if objects.crowd[row] else what
    return (
        f"{what}, which is never counted as missed"
        if rows.is_object[i]
        else f"on {what}, so neither right nor wrong"
    )
