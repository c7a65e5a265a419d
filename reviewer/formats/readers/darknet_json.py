"""The JSON that darknet writes with `-out`: frames, each with its objects in fractions of the picture."""

import re
from dataclasses import replace

import msgspec

from reviewer.core.dataset import Shape
from reviewer.formats.io.documents import read_json
from reviewer.formats.io.files import read_bytes
from reviewer.formats.labels import Labels, Request
from reviewer.formats.readers.collector import Collector

_FILE_NAME = re.compile(rb'"filename"\s*:\s*"[^"]*"')


class _Coordinates(msgspec.Struct):
    center_x: float
    center_y: float
    width: float
    height: float


class _Object(msgspec.Struct):
    class_id: int
    name: str
    relative_coordinates: _Coordinates
    confidence: float | None = None


class _Frame(msgspec.Struct):
    frame_id: int
    objects: list[_Object]
    filename: str | None = None


def read(request: Request) -> Labels:
    out = Collector(request, "cxcywh", "fractions")
    data = _FILE_NAME.sub(_with_slashes, read_bytes(request.path))
    names = {}
    for index, frame in enumerate(read_json(request.path, list[_Frame], "darknet JSON", data)):
        image = out.image(frame.filename or str(frame.frame_id))
        for position, each in enumerate(frame.objects):
            out.at("at [{parent}].objects[{position}]", position, index)
            box = each.relative_coordinates
            names[str(each.class_id)] = each.name
            numbers = (box.center_x, box.center_y, box.width, box.height)
            out.box(image, each.name, numbers, Shape.BOX, each.confidence)
    return replace(out.finish(), names=names)


def _with_slashes(field: re.Match[bytes]) -> bytes:
    """darknet does not escape a Windows path. A file that was saved again has true escapes, which stay."""
    return re.sub(rb"\\\\|\\(?!u[0-9a-fA-F]{4}|/)", b"/", field[0])
