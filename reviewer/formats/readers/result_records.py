"""The records of COCO results, packed into columns. Helper processes import this, so it has no NumPy."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from reviewer.formats.readers.json_pieces import Id
from reviewer.formats.readers.packing import Keys, packed_boxes, packed_keys, packed_numbers


class Record(msgspec.Struct, gc=False):
    image_id: Id
    category_id: Id
    bbox: tuple[float, float, float, float] | None = None
    score: float | None = None
    file_name: str | None = None
    poly: tuple[float, ...] | None = None  # the corners of Ultralytics' rotated boxes


class Packed(NamedTuple):
    image: Keys  # ids, or pairs of an id and a file's name
    label: Keys
    boxes: bytes
    scores: bytes
    scored: bool  # any record has a score
    boxless: dict[int, tuple[float, ...] | None]  # the `poly` of each row that has no bbox


def pack(rows: Sequence[Record]) -> Packed:
    boxes, scores = [row.bbox or () for row in rows], [row.score for row in rows]
    boxless = {} if all(boxes) else {index: row.poly for index, row in enumerate(rows) if not row.bbox}
    for index in boxless:
        boxes[index] = (0, 0, 0, 0)
    named = [row for row in rows if row.file_name]
    images = [(row.image_id, row.file_name) for row in rows] if named else [row.image_id for row in rows]
    labels, scored = [row.category_id for row in rows], any(score is not None for score in scores)
    return Packed(
        packed_keys(images), packed_keys(labels), packed_boxes(boxes), packed_numbers(scores), scored, boxless
    )
