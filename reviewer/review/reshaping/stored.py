"""An entry's `fixed_shape`: the parts of a shape that it gives, as JSON."""

from functools import lru_cache
from typing import Annotated

import msgspec
import numpy as np

from reviewer.core.geometry import MAX_COORDINATE
from reviewer.core.notes import InputError
from reviewer.core.shapes.masks import is_too_large
from reviewer.core.shapes.quads import untangled
from reviewer.core.shapes.rle import Rle
from reviewer.core.shapes.shape import Shape, as_points

_DIGITS = 6
_Number = Annotated[float, msgspec.Meta(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
_Side = Annotated[int, msgspec.Meta(ge=1, le=int(MAX_COORDINATE))]
_Point = tuple[_Number, _Number]


class _Rle(msgspec.Struct, forbid_unknown_fields=True):
    size: tuple[_Side, _Side]  # height and width, as in COCO
    counts: str


class _Stored(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    corners: tuple[_Point, ...] = ()
    polygons: tuple[Annotated[tuple[_Point, ...], msgspec.Meta(min_length=3)], ...] = ()
    rle: _Rle | None = None
    keypoints: tuple[tuple[_Number, _Number, _Number], ...] = ()


def to_json(shape: Shape | None) -> str:
    """Empty for a plain box."""
    if not shape:
        return ""
    stored = _Stored(
        as_points(np.round(shape.corners, _DIGITS)),
        tuple(as_points(np.round(polygon, _DIGITS)) for polygon in shape.polygons),
        shape.rle and _Rle((shape.rle.height, shape.rle.width), shape.rle.counts),
        as_points(np.round(shape.keypoints, _DIGITS)),
    )
    return msgspec.json.encode(stored).decode()


@lru_cache(maxsize=16)
def from_json(text: str) -> Shape:
    """Raises `InputError`."""
    try:
        stored = msgspec.json.decode(text or "{}", type=_Stored)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InputError("bad-shape", "the shape cannot be read: {why}", why=str(error)) from error
    rle = Rle(*stored.rle.size, stored.rle.counts) if stored.rle else None
    if len(stored.corners) not in (0, 4):
        raise InputError("bad-shape", "a rotated box has 4 corners, not {count}", count=len(stored.corners))
    if rle and stored.polygons:
        raise InputError("bad-shape", "a mask is either polygons or an RLE, not both")
    if rle and (is_too_large(np.array([[rle.width, rle.height]]))[0] or not rle.runs().areas[0]):
        raise InputError("bad-shape", "the shape's RLE is broken, empty or too large")
    if any(point[2] not in (0, 1, 2) for point in stored.keypoints):
        raise InputError("bad-shape", "a keypoint's visibility must be 0, 1 or 2")
    corners = stored.corners and as_points(untangled(np.array([stored.corners]))[0][0])
    return Shape(corners, stored.polygons, rle, stored.keypoints)


def from_values(given: object) -> Shape:
    """From a `Shape`, its JSON, or a dict of the same keys, which may hold arrays. Raises `InputError`."""

    def plain(value: object) -> object:
        if isinstance(value, np.ndarray | np.generic):
            return value.tolist()
        raise TypeError(f"{type(value).__name__} is no part of a shape")

    try:
        if isinstance(given, Shape):
            given = to_json(given)
        return from_json(
            given if isinstance(given, str) else msgspec.json.encode(given, enc_hook=plain).decode()
        )
    except (TypeError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError("bad-shape", "the shape cannot be read: {why}", why=str(error)) from error
