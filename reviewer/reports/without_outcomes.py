"""Words and tables for labels alone and for unlabelled pictures, where no box is right or wrong."""

import numpy as np

from reviewer.core.arrays import Bools
from reviewer.core.dataset import Dataset, Mode
from reviewer.core.wording import counted
from reviewer.health.worth import REASONS, Worth
from reviewer.metrics.outcomes import Selection
from reviewer.reports.columns import ResultTable, Table, Text, public, sorted_rows, take
from reviewer.reports.tables import BoxRows
from reviewer.review.verdicts import Entry


def verdict_text(entry: Entry, mode: Mode, geometry: str = "box") -> str:
    """As `Entry.summary`, in the words of the job in hand."""
    if mode == "scored" or entry.verdict not in ("model_error", "missing_label"):
        return entry.summary_in(geometry)
    if entry.verdict == "model_error":
        return "label is right" if entry.key.side == "object" else "rejected"
    if entry.key.side == "drawn":
        return f"drawn: {entry.label}"
    return f"accepted as {entry.label}"


def box_text(rows: BoxRows, i: int) -> str:
    """`120 × 80 pixels`, and whether it is ignored."""
    data, (width, height) = rows.point.data, rows.xywh[i, 2:].tolist()
    size = f"{width:,.0f} × {height:,.0f} pixels"
    if data.images.relative[rows.image[i]]:
        size = f"{width:.0%} × {height:.0%} of the picture"
    if rows.is_object[i] and data.objects.crowd[rows.row[i]]:
        return f"a crowd region, {size}"
    return f"difficult, {size}" if rows.is_object[i] and data.objects.difficult[rows.row[i]] else size


def contents_text(data: Dataset) -> str:
    images = counted(len(data.images), "unlabelled image" if data.mode == "unlabelled" else "image")
    if data.mode == "unlabelled":
        return f"{images}, {counted(len(data.predictions), 'prediction')}"
    classes = counted(len(np.flatnonzero(np.bincount(data.objects.label))), "class", "classes")
    return f"{images}, {counted(len(data.objects), 'object')} of {classes}"


def class_contents(data: Dataset, boxes: Selection) -> Table:
    """For each class, how many of the boxes it has, and in how many images."""
    label = boxes.column(data.objects.label, data.predictions.label).astype(np.int64)
    cells = np.unique(label * len(data.images) + boxes.column(data.objects.image, data.predictions.image))
    return {
        "name": Text.of(data.classes),
        "boxes": np.bincount(label, minlength=len(data.classes)),
        "images": np.bincount(cells // len(data.images), minlength=len(data.classes)),
    }


def worth_columns(worth: Worth) -> Table:
    return {"worth": worth.value, "why": Text(REASONS, worth.reason)}


def worth_table(worth: Worth, checked: Bools) -> ResultTable:
    """The images that are left to label, the most worth it first, with the reasons in words."""
    order = sorted_rows(worth.value, np.flatnonzero(~checked & (worth.duplicate_of < 0)), True)
    table = take({"image": Text.of(worth.data.images.names), "worth": worth.value}, order)
    return public(table | {"why": Text.of([worth.why(image) for image in order.tolist()])})
