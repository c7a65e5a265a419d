"""What another confidence or another NMS would gain, with no training."""

import math
from dataclasses import replace

import numpy as np

from reviewer.core.arrays import Ints
from reviewer.core.notes import InputError
from reviewer.core.progress import Progress
from reviewer.core.setup import NMS_OFF
from reviewer.core.wording import Sentence
from reviewer.health.findings.errors import Errors, Fault, examples, f1
from reviewer.health.findings.finding import Finding
from reviewer.metrics.decisions.thresholds import Goal, solve
from reviewer.metrics.evaluation import Evaluation
from reviewer.metrics.outcomes import Outcome, Selection
from reviewer.metrics.point import OperatingPoint

_LEAST_GAIN = 0.01
_LEAST_Z = 2.5  # more than for one test, since the best of many settings is taken
_NMS_SETTINGS = (0.7, 0.5, 0.3)


def _gain(before: OperatingPoint, after: OperatingPoint) -> float:
    return f1(after.tp, after.fp, after.fn) - f1(before.tp, before.fp, before.fn)


def _is_clear(before: OperatingPoint, after: OperatingPoint) -> bool:
    """Whether F1 rises by more than other images of the same kind would undo, by the delta method."""
    pulls = [
        (2 * each.tp - f1(point.tp, point.fp, point.fn) * (2 * each.tp + each.fp + each.fn))
        / max(2 * point.tp + point.fp + point.fn, 1)
        for point, each in ((before, before.images), (after, after.images))
    ]
    error = math.sqrt(((pulls[1] - pulls[0]) ** 2).sum())
    return _gain(before, after) >= max(_LEAST_GAIN, _LEAST_Z * error)


def better_confidence(errors: Errors, model: Evaluation) -> Finding | None:
    point, data = errors.point, errors.data
    if not data.predictions.scored:
        return None
    best = float(solve(model.curve(point.iou), 1, Goal(), len(data.images)).conf[0])
    if math.isnan(best):
        return None
    # As few digits as keep nearly all of the gain, so that it can be typed.
    peak = model.at(point.iou, best)
    rounded = (model.at(point.iou, float(f"{best:.{digits}g}")) for digits in (1, 2, 3, 4))
    after = next((each for each in rounded if _gain(point, each) >= 0.95 * _gain(point, peak)), peak)
    if not _is_clear(point, after):
        return None
    conf = float(after.conf)
    typed = np.format_float_positional(conf, trim="-")
    which = errors.boxes.column(
        after.object_outcome == Outcome.TP, after.prediction_outcome == Outcome.UNUSED
    )
    template = (
        "The confidence threshold is too high: {conf} would find {tp:# more object|# more objects} for "
        "{fp:# more false alarm|# more false alarms}"
        if after.tp > point.tp
        else "The confidence threshold is too low: {conf} would drop {fp:# false alarm|# false alarms}"
        + " and lose {tp:# object|# objects}" * (after.tp < point.tp)
    )
    if np.ndim(point.conf):
        template = "One confidence of {conf} would do better than those of the classes"
    sentence = Sentence(
        template + ", taking F1 from {before:.0%} to {after:.0%}.",
        conf=typed,
        tp=abs(after.tp - point.tp),
        fp=abs(after.fp - point.fp),
        before=errors.f1,
        after=after.f1,
    )
    remedy = Sentence("Set the confidence to {conf}, and confirm it on other images.", conf=typed)
    more = {"title": f"Mended by confidence {typed}", "conf": conf}
    return errors.finding("threshold", which, sentence, remedy, _gain(point, after), **more)


def better_nms(errors: Errors, model: Evaluation, progress: Progress) -> Finding | None:
    """Only a better prediction suppresses another, so those under the confidence need not be tried."""
    point, data = errors.point, errors.data
    settings = [(NMS_OFF, False)] * (model.nms is not None)
    if errors.gain_of(~errors.is_miss & (errors.fault != Fault.BACKGROUND)) >= _LEAST_GAIN or settings:
        across = (False, True) if len(data.classes) > 1 else (False,)
        settings += [(iou, any_class) for any_class in across for iou in reversed(_NMS_SETTINGS)]
    if not settings:
        return None
    rows = np.flatnonzero(data.predictions.score >= np.min(point.conf))
    plain = model.without_nms.but(data=replace(data, predictions=data.predictions.take(rows)))
    tried = {}
    try:
        plain.at(point.iou, explain=True)
        for done, setting in enumerate(settings):
            progress("Trying NMS", done, len(settings))
            tried[setting] = plain.with_nms(*setting).at(point.iou, point.conf)
    except InputError:  # too many predictions to suppress, or to match without NMS
        return None
    most = max(_gain(point, each) for each in tried.values())
    good = [key for key, each in tried.items() if most - _gain(point, each) < _LEAST_GAIN / 10]
    setting = max(good, key=lambda key: (not key[1], key[0]))  # the mildest
    return _nms_finding(errors, tried[setting], rows, *setting) if _is_clear(point, tried[setting]) else None


def _nms_finding(errors: Errors, after: OperatingPoint, rows: Ints, iou: float, any_class: bool) -> Finding:
    """The predictions of `after` are the `rows` of the whole."""
    point = errors.point
    regained = point.false_negatives[after.object_outcome[point.false_negatives] == Outcome.TP]
    boxes = Selection(np.intersect1d(point.false_positives, rows[after.suppressed()]), regained)
    name = "No NMS" if iou == NMS_OFF else "NMS across classes at {iou}" if any_class else "NMS at {iou}"
    change = (
        "find {tp:# more object|# more objects}"
        if after.fp >= point.fp
        else "remove {fp:# false alarm|# false alarms}"
        + " and lose {tp:# object|# objects}" * (after.tp < point.tp)
    )
    sentence = Sentence(
        name + " would " + change + ", taking F1 from {before:.0%} to {after:.0%}.",
        iou=iou,
        tp=abs(after.tp - point.tp),
        fp=point.fp - after.fp,
        before=errors.f1,
        after=after.f1,
    )
    remedy = Sentence("Use this setting where the model runs, and confirm it on other images.")
    images = np.unique(boxes.column(errors.data.objects.image, errors.data.predictions.image))
    shown, gain = examples(point, boxes), _gain(point, after)
    return Finding(
        "nms", sentence, len(boxes), remedy, gain, boxes, images, shown, "Mended by NMS", nms=(iou, any_class)
    )
