"""Tables as CSV files that a spreadsheet opens safely."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from reviewer.core.arrays import Ints
from reviewer.core.files import replacing
from reviewer.core.source import Progress, no_progress
from reviewer.core.spreadsheet import guarded
from reviewer.metrics.evaluation import Evaluation
from reviewer.metrics.point import OperatingPoint
from reviewer.metrics.selections import image_counts
from reviewer.metrics.slices import Slicing
from reviewer.reports import tables
from reviewer.reports.columns import Table, Text, cell
from reviewer.reports.summary import Summary, flattened, settings
from reviewer.review.overlay import Review
from reviewer.review.reading import BOX_COLUMNS, FIXED_BOX_COLUMNS, entry_for_row
from reviewer.review.verdicts import Entry, Place, Side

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


def _said(entries: Sequence[Entry], which: Ints) -> Table:
    """The columns that hold what was said. `which` gives each row's position in `entries`."""
    fixed = np.array([entry.fixed_box or [np.nan] * 4 for entry in entries]).reshape(-1, 4)[which]
    return {
        "verdict": Text([entry.verdict for entry in entries], which),
        "fixed_class": Text([entry.fixed_class for entry in entries], which),
        **dict(zip(FIXED_BOX_COLUMNS, fixed.T, strict=True)),
        "note": Text([entry.note for entry in entries], which),
    }


def verdict_table(review: Review) -> Table:
    """Every entry, those that no longer fit too. It reads back the same with any model and thresholds."""
    fits = review.fits
    places = [fit.entry.place for fit in fits]
    boxes = np.array([[np.nan] * 4 if p.side == "image" else p.xywh for p in places]).reshape(-1, 4)
    return {
        "image": Text.of([place.image for place in places]),
        "class": Text.of([place.label for place in places]),
        "side": Text.of([place.side for place in places]),
        **dict(zip(BOX_COLUMNS, boxes.T, strict=True)),
        "copy": Text.of([place.copy for place in places]),
        **_said([fit.entry for fit in fits], np.arange(len(fits))),
        "problem": Text.of([fit.problem for fit in fits]),
    }


def _with_verdicts(boxes: Table, review: Review | None) -> Table:
    """Without a review, an empty `verdict` column is there to be filled in."""
    images = boxes["image"]
    assert isinstance(images, Text)
    entries, which = [Entry(Place("", "image"))], np.zeros(len(images), int)
    if review is None or not review.entries:
        return boxes | {"verdict": _said(entries, which)["verdict"]}
    for row in np.flatnonzero(np.isin(images.codes, [fit.image for fit in review.fits])).tolist():
        label, outcome, iou, *xywh = (
            cell(boxes[key], row) for key in ("class", "outcome", "iou", *BOX_COLUMNS)
        )
        side: Side = "object" if outcome == "FN" else "prediction"
        place = review.places.of_image(images.codes[row])._replace(side=side, label=label, xywh=tuple(xywh))
        if entry := entry_for_row(review, place, outcome, iou or 0):
            which[row] = len(entries)
            entries.append(entry)
    return boxes | _said(entries, which)


def report_tables(
    evaluation: Evaluation,
    point: OperatingPoint,
    figures: Summary,
    cuts: Mapping[str, Callable[[], Slicing]],
    review: Review | None = None,
) -> dict[str, Table]:
    """The CSV report, by file name. `figures` is the `summary`."""
    contents = (
        key_value_table(figures | {"input": settings(point.data)}),
        tables.class_table(evaluation, point),
        tables.image_table(point.data, image_counts(point)),
        _with_verdicts(tables.box_table(point), review),
        tables.curve_table(point),
        tables.confusion_table(point),
        tables.slice_table(point, cuts),
    )
    return dict(zip(REPORT_FILES, contents, strict=True))


def write_tables(
    folder: Path, files: Mapping[str, Table], inputs: Sequence[Path] = (), progress: Progress = no_progress
) -> None:
    """Writes all the files or none."""
    import duckdb

    config: dict[str, Any] = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    with replacing([folder / name for name in files], inputs) as drafts, duckdb.connect(config=config) as db:
        db.execute("SET enable_progress_bar = false")
        for done, (draft, (name, table)) in enumerate(zip(drafts, files.items(), strict=True)):
            progress(f"Writing {name}", done, len(files))
            try:
                _write(db, draft.absolute(), table)
            except duckdb.IOException as error:
                raise OSError(str(error).rpartition(": ")[2]) from error


def _write(db: Any, path: Path, table: Table) -> None:
    arrays, fields = {}, []
    for i, (name, column) in enumerate(table.items()):
        value = f"c{i}"
        if isinstance(column, Text):
            arrays[value] = column.codes.astype(np.int64) + 1
            # One string, split in the database: a list of thousands of parameters is slow to bind.
            joined = "\0".join(guarded(text.replace("\0", "")) for text in column.names)
            db.execute(f"SET VARIABLE names{i} = string_split(?, chr(0))", [joined])
            value = f"nullif(getvariable('names{i}')[{value}], '')"
        else:
            arrays[value] = np.ascontiguousarray(column)
        # The byte order mark tells Excel that the file is UTF-8.
        fields.append(f'{value} AS "{"" if i else chr(0xFEFF)}{name}"')
    db.register("source", arrays)
    db.sql(f"SELECT {', '.join(fields)} FROM source").write_csv(str(path), header=True, compression="none")
