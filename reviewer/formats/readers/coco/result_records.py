"""The records of COCO results, packed into columns. Helper processes import this, so it has no NumPy."""

import re
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple, cast

import msgspec

from reviewer.formats.readers.coco.shape_records import PackedShapes, Shaped, pack_shapes
from reviewer.formats.readers.shared.json_pieces import Id
from reviewer.formats.readers.shared.packing import Keys, packed_keys, packed_numbers

NAME_KEYS = ("category_name", "class_name", "label_name")  # these can only hold the class's name
_VAGUE_NAME_KEYS = ("category", "class", "label", "name")
_LONG_BOX = re.compile(r'"bbox"\s*:\s*\[([^,\]]*,){4}')


class Record(Shaped, gc=False):
    image_id: Id
    category_id: Id
    bbox: tuple[float, float, float, float] | None = None
    score: float | None = None
    file_name: str | None = None
    category_name: object = None


class Packed(NamedTuple):
    image: Keys  # ids, or pairs of an id and a file's name
    label: Keys  # ids, or pairs of an id and a class's name
    boxes: bytes
    scores: bytes
    scored: bool  # any record has a score
    shapes: PackedShapes


def name_key(head: str) -> str:
    """The key that holds the class's name in a file that starts with `head`."""
    with_text = (key for key in NAME_KEYS + _VAGUE_NAME_KEYS if re.search(rf'"{key}"\s*:\s*"', head))
    return next(with_text, NAME_KEYS[0])


def record_type(head: str, any_box: bool = False) -> type[Record]:
    """The `Record` of a file that starts with `head`. With `any_box`, a bbox may have any length."""
    fields: list[Any] = [("category_name", object, msgspec.field(default=None, name=name_key(head)))]
    if any_box or _LONG_BOX.search(head):  # a fixed length is quicker to decode
        fields.append(("bbox", tuple[float, ...] | None, None))
    return cast("type[Record]", msgspec.defstruct("Record", fields, bases=(Record,)))


def pack(rows: Sequence[Record]) -> Packed:
    boxes, shapes = pack_shapes(rows, [row.bbox for row in rows])
    scores = [row.score for row in rows]
    images: list[Hashable] = [row.image_id for row in rows]
    labels: list[Hashable] = [row.category_id for row in rows]
    if named := [row for row in rows if row.file_name or row.category_name]:
        if any(row.file_name for row in named):
            images = list(zip(images, [row.file_name for row in rows], strict=True))
        if [row for row in named if row.category_name]:
            names = [row.category_name if isinstance(row.category_name, str) else None for row in rows]
            labels = list(zip(labels, names, strict=True))
    scored = any(score is not None for score in scores)
    return Packed(packed_keys(images), packed_keys(labels), boxes, packed_numbers(scores), scored, shapes)
