"""CVAT's shapes other than the upright box. A rotation is in degrees, clockwise about the shape's centre."""

import html
import re
from xml.etree.ElementTree import Element

import numpy as np

from reviewer.core.arrays import Bools
from reviewer.core.shapes.shape import Keypoint
from reviewer.core.shapes.skeleton import Skeleton
from reviewer.formats.labels import clean_name
from reviewer.formats.readers.shared import outlines
from reviewer.formats.readers.shared.collector import Collector, Drawn, Point

_YES = ("1", "true")


def drawn(shape: Element, image: int, out: Collector) -> Drawn | None:
    """None for what is no object, such as a line."""

    def numbers(*keys: str) -> list[float]:
        return [out.number(shape.get(key), key) for key in keys]

    angle = out.optional(shape.get("rotation"), "rotation") or 0
    if shape.tag == "box":
        left, top, right, bottom = numbers("xtl", "ytl", "xbr", "ybr")
        return outlines.rotated_box((left, top, right, bottom), angle)
    if shape.tag == "polygon":
        return outlines.polygon(_points(shape, out))
    if shape.tag == "ellipse":
        x, y, across, down = numbers("cx", "cy", "rx", "ry")
        return outlines.ellipse(x, y, across, down, angle)
    if shape.tag == "mask":
        left, top, width, height = numbers("left", "top", "width", "height")
        box, mask = (left, top, left + width, top + height), None
        if rle := shape.get("rle"):
            mask = outlines.patch_mask(_pixels(rle, width, height, out), left, top, out.size(image))
        return Drawn(box, mask, own_box=False)
    return None


def _points(shape: Element, out: Collector) -> list[Point]:
    pairs = [pair.partition(",") for pair in shape.get("points", "").split(";") if pair.strip()]
    return out.points([(x, y) for x, _, y in pairs])


def _pixels(rle: str, width: float, height: float, out: Collector) -> Bools:
    """The counts run along the rows of the mask's own box, and start with unset pixels."""
    outlines.check_patch(width, height, out)
    cells = rle.replace(",", " ").split()
    counts = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 12]
    if len(counts) < len(cells) or sum(counts) != width * height:
        template = "the RLE is broken: its counts are not those of a mask of {width:g}×{height:g} pixels"
        raise out.error("bad-mask", template, width=width, height=height)
    return np.repeat(np.arange(len(counts)) % 2 == 1, counts).reshape(int(height), int(width))


def keypoints(skeleton: Element, out: Collector) -> dict[str, Keypoint]:
    """The points that are not marked as outside, by their names."""
    found = {}
    for point in skeleton.iterfind("points"):
        if point.get("outside") not in _YES:
            (x, y), *_ = _points(point, out)
            found[clean_name(point.get("label", ""))] = (x, y, 1.0 if point.get("occluded") in _YES else 2.0)
    return found


def declared_skeleton(label: Element, labels: list[Element]) -> Skeleton:
    """Its points are the labels whose parent it is, and its bones are the lines of its drawing."""
    parts = [each for each in labels if each.findtext("parent") == label.findtext("name")]
    names = tuple(dict.fromkeys(clean_name(each.findtext("name") or "") for each in parts))
    tags = re.findall(r"<(?:circle|line)\b([^<>]*)>", label.findtext("svg") or "")
    fields = [dict(re.findall(r'data-([\w-]{1,20})="([^"]*)"', tag)) for tag in tags]
    named = {each.get("node-id"): clean_name(html.unescape(each.get("label-name", ""))) for each in fields}
    places = {node: names.index(name) for node, name in named.items() if node and name in names}
    ends = [(each.get("node-from", ""), each.get("node-to", "")) for each in fields]
    return Skeleton(names, tuple((places[a], places[b]) for a, b in ends if a in places and b in places))
