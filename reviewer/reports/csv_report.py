"""The files of the CSV report."""

from collections.abc import Callable, Mapping

from reviewer.core.progress import Progress, no_progress
from reviewer.metrics.errors.slices import Slicing
from reviewer.metrics.evaluation import Evaluation
from reviewer.metrics.point import OperatingPoint
from reviewer.reports import tables
from reviewer.reports.columns import Table, Text
from reviewer.reports.summary import Summary, flattened, settings
from reviewer.reports.verdicts import with_verdicts
from reviewer.review.judging.review import Review

REPORT_FILES = tuple(
    f"{name}.csv" for name in ("summary", "classes", "images", "boxes", "pr_curves", "confusion", "slices")
)


def key_value_table(figures: Summary) -> Table:
    rows = [
        *flattened(figures),
        *((f"note.{note['code']}", note["message"]) for note in figures.get("notes", ())),
    ]
    values = ["" if value is None else str(value) for _, value in rows]
    return {"metric": Text.of([name for name, _ in rows]), "value": Text.of(values)}


def report_tables(
    evaluation: Evaluation,
    point: OperatingPoint,
    figures: Summary,
    cuts: Mapping[str, Callable[[], Slicing]],
    review: Review | None = None,
    progress: Progress = no_progress,
) -> dict[str, Table]:
    """The CSV report, by file name. `figures` is the `summary`."""
    contents = (
        key_value_table(figures | {"input": settings(point.data)}),
        tables.class_table(evaluation, point),
        tables.image_table(point.data, point.images),
        with_verdicts(tables.box_table(point), review, progress),
        tables.curve_table(point),
        tables.confusion_table(point),
        tables.slice_table(point, cuts),
    )
    return dict(zip(REPORT_FILES, contents, strict=True))
