"""Narrowing and counting sets of boxes."""

import numpy as np

from reviewer.core.arrays import Ints
from reviewer.core.dataset import Dataset
from reviewer.metrics.counts import Counts
from reviewer.metrics.errors.causes import Cause, causes
from reviewer.metrics.errors.reasons import explain
from reviewer.metrics.outcomes import Outcome, Reason, Selection
from reviewer.metrics.point import OperatingPoint


def of_classes(data: Dataset, boxes: Selection, labels: Ints) -> Selection:
    chosen = np.zeros(len(data.classes), bool)
    chosen[labels] = True
    return boxes.where(chosen[boxes.column(data.objects.label, data.predictions.label)])


def of_outcome(point: OperatingPoint, boxes: Selection, *outcomes: Outcome) -> Selection:
    wanted = np.isin(np.arange(len(Outcome)), outcomes)
    return boxes.where(wanted[boxes.column(point.object_outcome, point.prediction_outcome)])


def with_reason(point: OperatingPoint, outcome: Outcome, reason: Reason) -> Selection:
    if outcome == Outcome.FP:
        return Selection(predictions=point.false_positives[point.fp_reasons == reason])
    return Selection(objects=point.false_negatives[point.fn_reasons == reason])


def with_cause(point: OperatingPoint, outcome: Outcome, cause: Cause) -> Selection:
    errors = point.boxes(outcome)
    return errors.where(causes(point, errors).cause == cause)


def image_counts(point: OperatingPoint, boxes: Selection) -> Counts:
    """Each image's TP, FP and FN, among these boxes."""
    data, outcome = point.data, boxes.column(point.object_outcome, point.prediction_outcome)
    cells = boxes.column(data.objects.image, data.predictions.image) * len(Outcome) + outcome
    tally = np.bincount(cells, minlength=len(data.images) * len(Outcome)).reshape(-1, len(Outcome))
    return Counts(tally[:, Outcome.TP], tally[:, Outcome.FP], tally[:, Outcome.FN])


def by_reason(point: OperatingPoint, boxes: Selection) -> dict[Reason, Selection]:
    """These errors, split by reason."""
    reasons = explain(point, boxes).reason
    return {Reason(code): boxes.where(reasons == code) for code in np.unique(reasons).tolist()}
