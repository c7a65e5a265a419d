"""The records of COCO results, packed into columns. Helper processes import this, so it has no NumPy."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from reviewer.formats.readers.json_pieces import Id, Keys, packed_boxes, packed_keys, packed_numbers


class Record(msgspec.Struct, gc=False):
    image_id: Id
    category_id: Id
    bbox: tuple[float, float, float, float] | None = None
    score: float | None = None
    file_name: str | None = None
    poly: tuple[float, ...] | None = None  # the corners of Ultralytics' rotated boxes


class Packed(NamedTuple):
    rows: int
    image: Keys  # ids, or pairs of an id and a file's name
    label: Keys
    boxes: bytes
    scores: bytes | None  # None if no record has one
    boxless: dict[int, tuple[float, ...] | None]  # the `poly` of each row that has no bbox


def pack(rows: Sequence[Record]) -> Packed:
    boxes = [row.bbox or () for row in rows]
    boxless = {} if all(boxes) else {index: row.poly for index, row in enumerate(rows) if not row.bbox}
    for index in boxless:
        boxes[index] = (0.0, 0.0, 0.0, 0.0)
    named = any([row.file_name for row in rows])  # noqa: C419 (a list is quicker)
    scores = [row.score for row in rows]
    return Packed(
        len(rows),
        packed_keys(
            [(row.image_id, row.file_name) for row in rows] if named else [row.image_id for row in rows]
        ),
        packed_keys([row.category_id for row in rows]),
        packed_boxes(boxes),
        packed_numbers(scores) if any(score is not None for score in scores) else None,
        boxless,
    )
