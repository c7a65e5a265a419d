"""An evaluation's tables that have a row for each box."""

from typing import TYPE_CHECKING

from reviewer.core.progress import Progress
from reviewer.metrics.errors.causes import Cause
from reviewer.metrics.outcomes import Selection
from reviewer.metrics.point import OperatingPoint
from reviewer.reports import sentences, tables
from reviewer.reports.columns import Table, Text, take

if TYPE_CHECKING:
    from reviewer.review.judging.review import Review


def box_table(point: OperatingPoint, review: "Review | None", progress: Progress) -> Table:
    from reviewer.reports.verdicts import with_verdicts

    rows, order = tables.reported_boxes(point)
    judged = with_verdicts(take(rows.table(), order), review=review, progress=progress)
    return judged | take(_shape_columns(rows) | _cause_column(rows) | _tag_column(rows, review), order)


def explained_table(point: OperatingPoint, boxes: Selection) -> Table:
    rows = tables.BoxRows(point, boxes)
    why = Text.of([sentences.sentence(rows, i) for i in range(len(rows))])
    return rows.table() | {"why": why} | _shape_columns(rows) | _cause_column(rows)


def _cause_column(rows: tables.BoxRows) -> Table:
    return {"cause": Text([cause.key for cause in Cause], rows.causes.cause)}


def _tag_column(rows: tables.BoxRows, review: "Review | None") -> Table:
    from reviewer.review.tags import tag_texts

    texts = Text(*tag_texts(review, rows.point, rows.boxes)) if review else None
    return {"tags": texts} if texts and len(texts.names) > 1 else {}


def _shape_columns(rows: tables.BoxRows) -> Table:
    data = rows.point.data
    if data.objects.shapes is None and data.predictions.shapes is None:
        return {}
    from reviewer.reports.shape_columns import shape_columns

    return shape_columns(rows)
