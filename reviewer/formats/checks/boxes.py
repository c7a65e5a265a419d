"""Checks on the boxes of any format: what is refused, and what is worth a note."""

from collections.abc import Iterator, Sequence

import numpy as np

from reviewer.core.arrays import Bools, repeated_rows
from reviewer.core.dataset import Boxes, Dataset, Predictions
from reviewer.core.notes import InputError, Note
from reviewer.core.wording import counted, examples
from reviewer.formats.labels import Labels

MAX_BOXES_PER_IMAGE = 100_000
MAX_COORDINATE = 1e9

_CUT_CONFIDENCE = 0.1
_ROWS_TO_SAMPLE = 20_000


def check_numbers(side: Labels) -> None:
    """Refuses numbers that no figure could be computed from."""
    if not len(side):
        return
    for columns in side.choices:
        numbers = columns.numbers
        if not -MAX_COORDINATE <= numbers.min() <= numbers.max() <= MAX_COORDINATE:
            side.refuse(
                ~np.isfinite(numbers).all(axis=1),
                "not-finite",
                "a coordinate is missing, or not a finite number",
            )
            side.refuse(
                (np.abs(numbers) > MAX_COORDINATE).any(axis=1),
                "huge-coordinate",
                "a coordinate is beyond {limit:,.0f}",
                limit=MAX_COORDINATE,
            )
        if columns.score is not None:
            side.refuse(
                ~(np.abs(columns.score) <= MAX_COORDINATE),
                "not-finite",
                "the score is missing, or not a finite number",
            )
    counts = np.bincount(side.image)
    if counts.max() > MAX_BOXES_PER_IMAGE:
        raise InputError(
            "uncoded",
            "{text}",
            side.path,
            f"image {side.images[int(counts.argmax())]}",
            text=f"there are {counts.max():,} boxes on one image; the limit is {MAX_BOXES_PER_IMAGE:,}",
        )


def dataset_notes(data: Dataset, unused_columns: Sequence[str] = ()) -> Iterator[Note]:
    yield from _score_notes(data.predictions, unused_columns)
    objects, images = data.objects, data.images

    def on(rows: Bools, boxes: Boxes, noun: str) -> str:
        return f"{counted(int(rows.sum()), noun)}, the first on {images.names[boxes.image[rows.argmax()]]}"

    if (repeats := _repeats(objects)).any():
        yield Note(
            "repeated-objects",
            "{text}",
            text=f"The ground truth repeats {on(repeats, objects, 'object')}. Each copy counts.",
        )
    # Predictions are many, and repeats come from a rerun that doubles whole files, so their start tells.
    if (
        _repeats(data.predictions, _ROWS_TO_SAMPLE).mean(dtype=float) > 0.2
        if len(data.predictions)
        else False
    ):
        repeats = _repeats(data.predictions)
        yield Note(
            "repeated-predictions",
            "{text}",
            text=(
                f"The predictions repeat {on(repeats, data.predictions, 'row')}. Each copy counts. A second run "
                "into the same folder does this."
            ),
        )
    left, top, width, height = objects.xywh.T
    if (empty := (width == 0) | (height == 0)).any():
        yield Note(
            "empty-boxes",
            "{text}",
            text=f"The ground truth has no width or no height for {on(empty, objects, 'object')}.",
        )
    right, bottom = (images.sizes[:, axis][objects.image] for axis in (0, 1))
    outside = ((left < -1) | (top < -1) | (left + width > right + 1) | (top + height > bottom + 1)) & (
        right > 0
    )
    if outside.any():
        yield Note(
            "outside-picture",
            "{text}",
            text=f"The picture's edge cuts {on(outside, objects, 'object')}. Boxes are not clipped.",
        )
    if images.relative.any():
        yield Note(
            "unknown-sizes",
            "{text}",
            text=(
                f"The size of {counted(int(images.relative.sum()), 'image')} is unknown, so boxes there stay "
                "fractions. IoU is unaffected, but figures by object size need the pictures: give them with "
                "--images."
            ),
        )


def _score_notes(predictions: Predictions, unused_columns: Sequence[str]) -> Iterator[Note]:
    if not predictions.scored:
        advice = (
            "Save them with scores: save_conf=True in Ultralytics, --save-conf in YOLOv5, or a score column."
        )
        if unused_columns:
            advice = (
                f"If an unused column of numbers ({examples(unused_columns, 8)}) holds them, call it score."
            )
        yield Note(
            "no-scores",
            "{text}",
            text=f"The predictions have no scores, so AP is withheld and the confidence has no effect. {advice}",
        )
    elif len(predictions) >= 5 and _CUT_CONFIDENCE <= (lowest := predictions.score.min()) <= 1:
        yield Note(
            "cut-scores",
            "{text}",
            text=(
                f"No score is below {np.floor(lowest * 100) / 100:g}, so the predictions seem cut at a "
                "confidence and AP is understated. Save them with a confidence of 0.001 for the full curve."
            ),
        )


def _repeats(boxes: Boxes, limit: int | None = None) -> Bools:
    """The boxes that equal an earlier one in image, class and position."""
    return repeated_rows(boxes.image[:limit], boxes.label[:limit], *boxes.xywh[:limit].T)
