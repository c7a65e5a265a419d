"""LabelMe JSON: a file per image."""

import math
from collections import defaultdict

import msgspec

from reviewer.formats.io.documents import read_json
from reviewer.formats.labels import Labels, Request
from reviewer.formats.readers.shared.collector import Collector, Drawn, Point, extent
from reviewer.formats.readers.shared.each_file import collect_each


class _Shape(msgspec.Struct):
    label: str | int | None
    points: list[Point]
    shape_type: str | None = None
    group_id: int | str | None = None
    mask: str | None = None
    score: float | None = None
    difficult: bool | None = None


class _File(msgspec.Struct, rename="camel"):
    shapes: list[_Shape]
    image_path: str | None = None
    image_width: float | None = None
    image_height: float | None = None


def read(request: Request) -> Labels:
    return collect_each(request, _read_file).finish()


def _read_file(stem: str, out: Collector) -> None:
    document = read_json(out.file, _File, "LabelMe JSON")
    image = out.image(stem, document.image_width, document.image_height, alias=document.image_path or "")
    _read_shapes(document.shapes, image, out)


def _read_shapes(shapes: list[_Shape], image: int, out: Collector) -> None:
    # The parts of one object, such as a car behind a pole, are polygons with one label and group.
    objects: dict[object, list[tuple[int, Drawn]]] = defaultdict(list)
    keypoints: dict[object, list[tuple[str, tuple[float, float, float]]]] = defaultdict(list)  # by group
    out.at("at shapes[{position}]")
    for index, shape in enumerate(shapes):
        out.position = index
        if shape.shape_type == "point" and shape.group_id is not None:
            (x, y), *_ = out.points(shape.points)
            third = (1.0 if shape.difficult else 2.0) if out.request.spec.truth else shape.score or 1.0
            keypoints[shape.group_id].append((str(shape.label), (x, y, third)))
        elif drawn := _drawn(shape, image, out):
            grouped = shape.group_id is not None and shape.shape_type != "rectangle"
            objects[(shape.label, shape.group_id) if grouped else index].append((index, drawn))
    rows: dict[object, int | None] = {}  # by group; None where it has several objects
    for parts in objects.values():
        out.position, drawn = parts[0]
        if len(parts) > 1:
            from reviewer.formats.readers.shared.outlines import united

            drawn = united([part for _, part in parts])
        shape = shapes[out.position]
        name = None if shape.label is None else str(shape.label)
        row = out.add(image, name, drawn, shape.score, bool(shape.difficult))
        rows[shape.group_id] = None if shape.group_id in rows else row
    for group, points in keypoints.items():
        out.pose(rows.get(group), points)


def _drawn(shape: _Shape, image: int, out: Collector) -> Drawn | None:
    kind, points = shape.shape_type or "polygon", shape.points
    if kind in ("point", "points", "line", "linestrip"):
        out.skipped[f"shapes of type {kind}"] += 1
        return None
    if len(points) < 2:
        raise out.error("too-few-points", "a {kind} needs at least 2 points", kind=kind)
    if kind == "rectangle":
        return Drawn(extent(points))
    from reviewer.formats.readers.shared import outlines

    points = out.points(points)
    if kind == "circle":  # the centre, and a point on the rim
        radius = math.dist(points[0], points[1])
        return outlines.ellipse(*points[0], radius, radius, 0)
    if kind in ("oriented_rectangle", "rotation"):  # the second is X-AnyLabeling's
        if len(points) != 4:
            raise out.error("too-few-points", "a rotated box needs 4 points, not {count}", count=len(points))
        return outlines.quadrilateral(points)
    if kind == "mask" and shape.mask:
        from reviewer.formats.readers.labelme_masks import painted

        box = extent(points)
        return Drawn(box, painted(shape.mask, *box[:2], image, out), own_box=False)
    return Drawn(extent(points)) if kind == "cuboid" else outlines.polygon(points)
