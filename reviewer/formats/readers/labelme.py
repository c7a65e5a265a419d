"""LabelMe JSON: a file per image."""

import math
from collections import defaultdict

import msgspec

from reviewer.core.dataset import Shape
from reviewer.formats.io.documents import read_json
from reviewer.formats.labels import Labels, Request
from reviewer.formats.readers.shared.collector import Collector, Corners, Point, extent

_PLACE = "at shapes[{position}]"


class _Shape(msgspec.Struct):
    label: str | int | None
    points: list[Point]
    shape_type: str | None = None
    group_id: int | str | None = None
    score: float | None = None
    difficult: bool | None = None


class _File(msgspec.Struct, rename="camel"):
    shapes: list[_Shape]
    image_path: str | None = None
    image_width: float | None = None
    image_height: float | None = None


def read(request: Request) -> Labels:
    out = Collector(request)
    for stem, out.file in request.each():
        document = read_json(out.file, _File, "LabelMe JSON")
        image = out.image(stem, document.image_width, document.image_height, alias=document.image_path or "")
        # The parts of one object, such as a car behind a pole, are polygons with one label and group.
        objects: dict[object, list[tuple[int, Corners]]] = defaultdict(list)
        for index, shape in enumerate(document.shapes):
            out.at(_PLACE, index)
            if box := _box(shape, out):
                grouped = shape.group_id is not None and shape.shape_type != "rectangle"
                objects[(shape.label, shape.group_id) if grouped else index].append((index, box))
        for parts in objects.values():
            index = parts[0][0]
            shape = document.shapes[index]
            out.at(_PLACE, index)
            whole = extent([corner for _, box in parts for corner in (box[:2], box[2:])])
            kind = Shape.BOX if shape.shape_type == "rectangle" else Shape.OUTLINE
            name = None if shape.label is None else str(shape.label)
            out.box(image, name, whole, kind, shape.score, bool(shape.difficult))
    return out.finish()


def _box(shape: _Shape, out: Collector) -> Corners | None:
    kind, points = shape.shape_type or "polygon", shape.points
    if kind in ("point", "points", "line", "linestrip"):
        out.skipped[f"shapes of type {kind}"] += 1
        return None
    if len(points) < 2:
        raise out.error("too-few-points", "a {kind} needs at least 2 points", kind=kind)
    if kind == "rectangle":
        return extent(points)
    if kind == "circle":  # the centre, and a point on the rim
        (x, y), radius = points[0], math.dist(points[0], points[1])
        points = [(x - radius, y - radius), (x + radius, y + radius)]
    return out.enclose(points)[0]
