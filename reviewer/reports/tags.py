"""The review's tags as a table."""

from collections.abc import Iterable

import numpy as np

from reviewer.metrics.outcomes import Outcome
from reviewer.metrics.point import OperatingPoint
from reviewer.reports.columns import Table, from_records
from reviewer.review.tags import Tagged


def tag_table(tags: Iterable[Tagged], point: OperatingPoint, scored: bool = True) -> Table:
    """Every box of a tagged image counts. Unless `scored`, there are no outcomes to count."""
    outcomes = [Outcome.TP, Outcome.FP, Outcome.FN] if scored else []
    rows = []
    for tag in tags:
        boxes = tag.boxes(point)
        tally = np.bincount(boxes.column(point.object_outcome, point.prediction_outcome), minlength=3)
        counts = {outcome.name.lower(): int(tally[outcome]) for outcome in outcomes}
        rows.append({"tag": tag.name, "images": len(tag.holders), "boxes": len(boxes), **counts})
    return from_records(rows, ("tag", "images", "boxes", *(outcome.name.lower() for outcome in outcomes)))
