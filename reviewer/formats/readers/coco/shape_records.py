"""The shapes in COCO's records, packed into columns. Helper processes import this, so it has no NumPy."""

import math
import struct
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec

from reviewer.formats.readers.shared.packing import packed_boxes, packed_numbers

_NO_BOX = (0.0, 0.0, 0.0, 0.0)


class Shaped(msgspec.Struct, gc=False, kw_only=True):
    """What an annotation or a result may have besides its bbox."""

    segmentation: msgspec.Raw = msgspec.Raw()  # parsed only when a mask is wanted
    keypoints: object = None
    # Rotated boxes: four corners, or centre x, centre y, width, height and angle.
    poly: object = None
    obb: object = None
    rbox: object = None


class PackedRows(NamedTuple):
    values: bytes  # of all the rows in turn
    lengths: bytes  # an int32 for each row: how many values it has, or -1 if they are not numbers


class PackedShapes(NamedTuple):
    masks: PackedRows | None = None  # the JSON text of each segmentation
    keypoints: PackedRows | None = None  # float64, as are the next two
    rotated: PackedRows | None = None
    long_boxes: PackedRows | None = None  # each bbox that does not have four numbers
    boxless: Sequence[int] = ()  # the rows without a bbox of four numbers


def pack_shapes(rows: Sequence[Shaped], boxes: list[Any]) -> tuple[bytes, PackedShapes]:
    """The packed `boxes`, with zeros where a record has no upright one, and all its other shapes."""
    shapes = PackedShapes()
    if not all(boxes) or set(map(len, boxes)) - {4}:
        upright = [len(box or ()) == 4 for box in boxes]
        others = [None if is_upright else box for box, is_upright in zip(boxes, upright, strict=True)]
        boxless = [row for row, is_upright in enumerate(upright) if not is_upright]
        shapes = PackedShapes(long_boxes=_numbers(others), boxless=boxless)
        boxes = [box if is_upright else _NO_BOX for box, is_upright in zip(boxes, upright, strict=True)]
    if any(texts := [row.segmentation for row in rows]):
        shapes = shapes._replace(masks=PackedRows(b"".join(texts), _int32([*map(len, texts)])))
    if [row for row in rows if row.keypoints or row.obb or row.poly or row.rbox]:
        keypoints, rotated = (
            [row.keypoints for row in rows],
            [row.poly or row.obb or row.rbox for row in rows],
        )
        shapes = shapes._replace(keypoints=_numbers(keypoints), rotated=_numbers(rotated))
    return packed_boxes(boxes), shapes


def _int32(values: Sequence[int]) -> bytes:
    return struct.pack(f"{len(values)}i", *values)


def _numbers(rows: Sequence[Any]) -> PackedRows | None:
    if not any(rows):
        return None
    rows = [row or () for row in rows]
    try:
        return PackedRows(packed_boxes(rows), _int32([*map(len, rows)]))
    except (TypeError, struct.error):  # some are nested, as [[x, y], ...], or are not numbers
        flat = [_flattened(row) for row in rows]
        values = packed_numbers([value for row in flat for value in row or ()])
        return PackedRows(values, _int32([-1 if row is None else len(row) for row in flat]))


def _flattened(row: object) -> list[float | None] | None:
    if isinstance(row, float) and math.isnan(row):  # a table's empty cell
        return []
    try:
        parts = msgspec.convert(row, list[float | list[float | None] | None], strict=False)
    except msgspec.ValidationError:
        return None
    return [value for part in parts for value in (part if isinstance(part, list) else [part])]
