"""One model's tables at an operating point."""

from collections.abc import Callable, Mapping

import numpy as np

from reviewer.core.arrays import Floats, Ints, best_first
from reviewer.core.cached import cached_property
from reviewer.core.dataset import Dataset
from reviewer.metrics.box_refs import BoxRef
from reviewer.metrics.counts import Counts
from reviewer.metrics.curves import class_curves
from reviewer.metrics.errors.causes import Cause, Causes, causes
from reviewer.metrics.errors.reasons import explain
from reviewer.metrics.evaluation import Evaluation
from reviewer.metrics.outcomes import FN_REASONS, FP_REASONS, Outcome, Reason, Selection
from reviewer.metrics.point import OperatingPoint
from reviewer.metrics.slices import SliceMetrics, Slicing
from reviewer.reports.columns import Table, Text, from_records, records, take, xywh_columns

RATES = ("precision", "recall", "f1")
COUNT_COLUMNS = ("objects", "tp", "fp", "fn", *RATES)
OUTCOME_NAMES = ("TP", "FP", "FN", "ignored", "unused", "suppressed")


def count_columns(counts: Counts) -> Table:
    return {name: getattr(counts, name) for name in COUNT_COLUMNS}


def class_table(evaluation: Evaluation, point: OperatingPoint) -> Table:
    table: Table = {"name": Text.of(point.data.classes), **count_columns(point.classes), "ap": point.ap}
    table.update(evaluation.class_ap)
    return table | {"conf": point.conf} if isinstance(point.conf, np.ndarray) else table


def classes_in_use(evaluation: Evaluation) -> Ints:
    """Those with objects or predictions. A file may declare many more."""
    return np.flatnonzero(evaluation.scope.objects + np.diff(evaluation.ranking.bounds))


def image_table(data: Dataset, counts: Counts) -> Table:
    return {"image": Text.of(data.images.names), **count_columns(counts)}


def box_columns(data: Dataset, boxes: Selection) -> tuple[Ints, Ints, Floats, Floats]:
    """The image, label, score and (n, 4) box of the predictions, then the objects."""
    found, true = data.predictions, data.objects
    image, label = boxes.column(true.image, found.image), boxes.column(true.label, found.label)
    score = np.full(len(boxes), np.nan)
    if found.scored:
        score[: len(boxes.predictions)] = found.score[boxes.predictions]
    return image, label, score, boxes.column(true.xywh, found.xywh)


class BoxRows:
    """What is known of each selected box: the predictions, then the objects."""

    def __init__(self, point: OperatingPoint, boxes: Selection) -> None:
        self.point, self.boxes = point, boxes
        rows, objects = boxes.predictions, boxes.objects
        self.image, self.label, self.score, self.xywh = box_columns(point.data, boxes)
        self.is_object = np.arange(len(boxes)) >= len(rows)
        self.row = np.concatenate([rows, objects])
        self.outcome = boxes.column(point.object_outcome, point.prediction_outcome)
        if suppression := point.scope.ranking.suppression:
            self.outcome[np.flatnonzero(suppression.mask[rows])] = Outcome.SUPPRESSED
        self.reason, self.partner, self.iou = explain(point, boxes)

    def __len__(self) -> int:
        return len(self.row)

    @cached_property
    def causes(self) -> Causes:
        return causes(self.point, self.boxes)

    def partner_of(self, i: int) -> BoxRef | None:
        """For a suppressed prediction or a merged object, it is the prediction that is to blame."""
        if self.outcome[i] == Outcome.SUPPRESSED and (suppression := self.point.scope.ranking.suppression):
            return BoxRef(False, suppression.cause(int(self.row[i]))[0])
        if self.is_object[i] and self.outcome[i] == Outcome.FN and self.causes.cause[i] == Cause.MERGED:
            return BoxRef(False, int(self.causes.whole[i]))
        return None if self.partner[i] < 0 else BoxRef(not self.is_object[i], int(self.partner[i]))

    @property
    def pairs(self) -> tuple[Ints, Ints]:
        """The prediction and the object of each row and its partner. A missing partner is -1."""
        is_object, row, partner = self.is_object, self.row, self.partner
        return np.where(is_object, partner, row), np.where(is_object, row, partner)

    def table(self) -> Table:
        data = self.point.data
        return {
            "image": Text(data.images.names, self.image),
            "class": Text(data.classes, self.label),
            "outcome": Text(OUTCOME_NAMES, self.outcome),
            "score": self.score,
            "iou": self.iou,
            **xywh_columns(self.xywh),
            "reason": Text([reason.key for reason in Reason], self.reason),
        }


def reported_boxes(point: OperatingPoint) -> tuple[BoxRows, Ints]:
    """Each prediction that reaches the confidence and each miss, and their order by image and score."""
    rows = BoxRows(point, Selection(point.used, point.false_negatives))
    last = rows.score[~np.isnan(rows.score)].min(initial=0) - 1
    return rows, best_first(rows.image, np.nan_to_num(rows.score, nan=last))


def curve_table(point: OperatingPoint) -> Table:
    curve = class_curves(point.matching)
    return {
        "class": Text(point.data.classes, curve.label),
        "confidence": curve.confidence if point.data.predictions.scored else curve.confidence * np.nan,
        "precision": curve.counts.precision,
        "recall": curve.counts.recall,
        "interpolated_precision": curve.interpolated_precision,
    }


def reason_table(point: OperatingPoint, boxes: Selection | None = None) -> Table:
    """The errors by reason, among all boxes or the chosen errors."""
    fp, fn = point.fp_reasons, point.fn_reasons
    if boxes is not None:
        fp, fn = np.split(explain(point, boxes).reason, [len(boxes.predictions)])
    tallies = [
        np.bincount(codes, minlength=len(Reason))[list(kinds)]
        for codes, kinds in ((fp, FP_REASONS), (fn, FN_REASONS))
    ]
    return {
        "outcome": Text(
            OUTCOME_NAMES, np.repeat([Outcome.FP, Outcome.FN], [len(FP_REASONS), len(FN_REASONS)])
        ),
        "reason": Text([reason.key for reason in Reason], np.array([*FP_REASONS, *FN_REASONS])),
        "count": np.concatenate(tallies),
    }


def cause_counts(point: OperatingPoint, errors: Selection) -> dict[tuple[Outcome, Cause], int]:
    """Of the causes that occur. They lie within the reasons, and so add nothing to the sums."""
    outcome = errors.column(point.object_outcome, point.prediction_outcome)
    cells = np.bincount(outcome * len(Cause) + causes(point, errors).cause)
    kinds = {divmod(cell, len(Cause)): int(cells[cell]) for cell in np.flatnonzero(cells).tolist()}
    return {(Outcome(outcome), Cause(cause)): count for (outcome, cause), count in kinds.items() if cause}


def cost_column(costs: Mapping[Reason, float | None]) -> Floats:
    """To set beside `reason_table`. Of the reasons for a miss, TIDE gives a cost only to `missed`."""
    values = [costs.get(reason) for reason in FP_REASONS]
    return np.array(
        values + [costs.get(reason) if reason == Reason.MISSED else None for reason in FN_REASONS], float
    )


def confusion_table(point: OperatingPoint, background: str = "") -> Table:
    names, confusion = [*point.data.classes, background], point.confusion
    return {
        "true_class": Text(names, confusion.true % len(names)),
        "predicted_class": Text(names, confusion.predicted % len(names)),
        "count": confusion.count,
    }


def slice_rows(
    metrics: SliceMetrics, point: OperatingPoint, labels: Ints | None = None
) -> tuple[Table, Ints]:
    """Every slice, and the order of those that hold anything: the lowest F1 first."""
    counts = metrics.slicing.counts(point, labels)
    table: Table = {
        "slice": Text.of(metrics.slicing.names),
        **count_columns(counts),
        "map": metrics.map(point.matching, labels),
    }
    filled = np.flatnonzero(counts.objects + counts.fp)
    # F1 is 0 wherever there are no objects, which says little, so such slices go last.
    return table, filled[np.lexsort((counts.f1[filled], counts.objects[filled] == 0))]


def slice_table(point: OperatingPoint, slicings: Mapping[str, Callable[[], Slicing]]) -> Table:
    rows = [
        {"slicing": title} | row
        for title, cut in slicings.items()
        for row in records(take(*slice_rows(SliceMetrics(point.scope, cut()), point)))
    ]
    return from_records(rows, ("slicing", "slice", *COUNT_COLUMNS, "map"))
