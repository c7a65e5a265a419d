"""Narrowing and counting sets of boxes."""

import numpy as np

from reviewer.core.arrays import Ints
from reviewer.core.dataset import Boxes, Dataset
from reviewer.metrics.counts import Counts
from reviewer.metrics.errors.reasons import explain_objects, explain_predictions
from reviewer.metrics.outcomes import Codes, Outcome, Reason, Selection
from reviewer.metrics.point import OperatingPoint


def of_classes(data: Dataset, boxes: Selection, labels: Ints) -> Selection:
    chosen = np.zeros(len(data.classes), bool)
    chosen[labels] = True
    return Selection(
        boxes.predictions[chosen[data.predictions.label[boxes.predictions]]],
        boxes.objects[chosen[data.objects.label[boxes.objects]]],
    )


def of_outcome(point: OperatingPoint, boxes: Selection, *outcomes: Outcome) -> Selection:
    wanted = np.isin(np.arange(len(Outcome)), outcomes)
    return Selection(
        boxes.predictions[wanted[point.prediction_outcome[boxes.predictions]]],
        boxes.objects[wanted[point.object_outcome[boxes.objects]]],
    )


def with_reason(point: OperatingPoint, outcome: Outcome, reason: Reason) -> Selection:
    if outcome == Outcome.FP:
        return Selection(predictions=point.false_positives[point.fp_reasons == reason])
    return Selection(objects=point.false_negatives[point.fn_reasons == reason])


def image_counts(point: OperatingPoint, boxes: Selection) -> Counts:
    """Each image's TP, FP and FN, among these boxes."""
    data = point.data

    def count(side: Boxes, rows: Ints, outcome: Codes) -> Ints:
        cells = side.image[rows] * len(Outcome) + outcome[rows]
        return np.bincount(cells, minlength=len(data.images) * len(Outcome)).reshape(-1, len(Outcome))

    tally = count(data.predictions, boxes.predictions, point.prediction_outcome)
    tally += count(data.objects, boxes.objects, point.object_outcome)
    return Counts(tally[:, Outcome.TP], tally[:, Outcome.FP], tally[:, Outcome.FN])


def by_reason(point: OperatingPoint, boxes: Selection) -> dict[Reason, Selection]:
    """These errors, split by reason."""
    fp = explain_predictions(point, boxes.predictions).reason
    fn = explain_objects(point, boxes.objects).reason
    return {
        Reason(code): Selection(boxes.predictions[fp == code], boxes.objects[fn == code])
        for code in np.union1d(fp, fn).tolist()
    }
