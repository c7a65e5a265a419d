"""Checks on the boxes of any format: what is refused, and what is worth a note."""

from collections.abc import Iterator, Sequence

import numpy as np

from reviewer.core.arrays import Bools, Floats, repeated_rows
from reviewer.core.dataset import Boxes, Dataset, Predictions
from reviewer.core.geometry import MAX_COORDINATE
from reviewer.core.notes import InputError, Note
from reviewer.formats.labels import Labels

MAX_BOXES_PER_IMAGE = 100_000
_TOO_FAR = "a coordinate is beyond {limit:,.0f}"

CUT_CONFIDENCE = 0.1
_ROWS_TO_SAMPLE = 20_000
_ON_BOXES = {
    "repeated-objects": "The ground truth repeats {count:# object, on|# objects, the first on} {image}. "
    "Each copy counts.",
    "repeated-predictions": "The predictions repeat {count:# row, on|# rows, the first on} {image}. "
    "Each copy counts. A second run into the same folder does this.",
    "empty-boxes": "The ground truth has no width or no height for "
    "{count:# object, on|# objects, the first on} {image}.",
    "outside-picture": "The picture's edge cuts {count:# object, on|# objects, the first on} {image}. "
    "Boxes are not clipped.",
}


def check_numbers(side: Labels) -> None:
    """Refuses numbers that no figure could be computed from."""
    if not len(side):
        return
    for columns in side.choices:
        numbers = columns.numbers
        if not -MAX_COORDINATE <= numbers.min() <= numbers.max() <= MAX_COORDINATE:
            missing, beyond = ~np.isfinite(numbers), np.abs(numbers) > MAX_COORDINATE
            side.refuse(missing.any(axis=1), "not-finite", "a coordinate is missing, or not a finite number")
            side.refuse(beyond.any(axis=1), "too-far", _TOO_FAR, limit=MAX_COORDINATE)
        for points in (columns.shapes.corners, columns.shapes.keypoints) if columns.shapes else ():
            if (
                points is not None
                and max(np.fmax.reduce(points, None), -np.fmin.reduce(points, None)) > MAX_COORDINATE
            ):
                side.refuse(
                    (np.abs(points) > MAX_COORDINATE).any(axis=(1, 2)),
                    "too-far",
                    _TOO_FAR,
                    limit=MAX_COORDINATE,
                )
        if columns.score is not None:
            missing = ~(np.abs(columns.score) <= MAX_COORDINATE)
            side.refuse(missing, "not-finite", "the score is missing, or not a finite number")
    counts = np.bincount(side.image)
    if (most := int(counts.max())) > MAX_BOXES_PER_IMAGE:
        template = "there are {count:,} boxes on one image; the limit is {limit:,}"
        place = f"image {side.images[int(counts.argmax())]}"
        raise InputError("too-many-boxes", template, side.path, place, count=most, limit=MAX_BOXES_PER_IMAGE)


def dataset_notes(data: Dataset, unused_columns: Sequence[str] = ()) -> Iterator[Note]:
    objects, predictions, images = data.objects, data.predictions, data.images
    yield from _score_notes(predictions, unused_columns)

    def note_any(rows: Bools, boxes: Boxes, code: str) -> Iterator[Note]:
        if rows.any():
            yield Note(
                code, _ON_BOXES[code], count=int(rows.sum()), image=images.names[boxes.image[rows.argmax()]]
            )

    yield from note_any(repeated_boxes(objects), objects, "repeated-objects")
    # Predictions are many. A rerun doubles whole files, so the first rows are enough to show it.
    if len(predictions) and repeated_boxes(predictions, _ROWS_TO_SAMPLE).mean(dtype=float) > 0.2:
        yield from note_any(repeated_boxes(predictions), predictions, "repeated-predictions")
    yield from note_any(empty_boxes(objects), objects, "empty-boxes")
    outside = outside_boxes(objects.xywh, images.sizes.take(objects.image, axis=0))
    yield from note_any(outside, objects, "outside-picture")
    if images.relative.any():
        template = (
            "The size of {count:# image|# images} is unknown, so boxes there stay fractions. IoU is "
            "unaffected, but figures by object size need the pictures: give them with {@images}."
        )
        yield Note("unknown-sizes", template, count=int(images.relative.sum()))


def _score_notes(predictions: Predictions, unused_columns: Sequence[str]) -> Iterator[Note]:
    if not predictions.scored:
        template = "The predictions have no scores, so AP is withheld and the confidence has no effect."
        remedy = (
            "Save them with scores: save_conf=True in Ultralytics, --save-conf in YOLOv5, or a score column."
        )
        if unused_columns:
            remedy = "If an unused column of numbers ({columns:8}) holds them, call it score."
        yield Note("no-scores", template, remedy=remedy, columns=list(unused_columns))
    elif len(predictions) >= 5 and CUT_CONFIDENCE <= (lowest := predictions.score.min()) <= 1:
        template = (
            "No score is below {lowest:g}, so the predictions seem cut at a confidence and AP is understated."
        )
        remedy = "Save them with a confidence of 0.001 for the full curve."
        yield Note("cut-scores", template, remedy=remedy, lowest=float(np.floor(lowest * 100) / 100))


def empty_boxes(boxes: Boxes) -> Bools:
    empty: Bools = (boxes.xywh[:, 2] == 0) | (boxes.xywh[:, 3] == 0)
    return empty


def outside_boxes(xywh: Floats, frames: Floats) -> Bools:
    """Those that reach more than a pixel beyond their own frame, where its size is known."""
    (left, top, width, height), (right, bottom) = xywh.T, frames.T
    outside: Bools = (left < -1) | (top < -1) | (left + width > right + 1) | (top + height > bottom + 1)
    outside &= right > 0
    return outside


def repeated_boxes(boxes: Boxes, limit: int | None = None) -> Bools:
    """The boxes that equal an earlier one in image, class and position."""
    columns = [boxes.image[:limit], boxes.label[:limit], *boxes.xywh[:limit].T]
    if boxes.shapes and boxes.shapes.corners is not None:  # two that cross have one upright box
        columns += [*np.nan_to_num(boxes.shapes.corners[:limit, 0].T)]
    return repeated_rows(*columns)
