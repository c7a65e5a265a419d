"""The shapes that tools add to a Pascal VOC object."""

import math
from xml.etree.ElementTree import Element

from reviewer.formats.readers.shared import outlines
from reviewer.formats.readers.shared.collector import Collector, Drawn


def drawn(shape: Element, out: Collector) -> Drawn | None:
    """From a `robndbox` or a `polygon`. None if it is in no known form."""
    if shape.find("cx") is not None:  # roLabelImg's angle is in radians, clockwise about the centre
        x, y, w, h, angle = (out.number(shape.findtext(tag), tag) for tag in ("cx", "cy", "w", "h", "angle"))
        return outlines.rotated_box((x - w / 2, y - h / 2, x + w / 2, y + h / 2), math.degrees(angle))
    # Points are `x1` and `y1`, DIOR's `x_left_top` and `y_left_top`, or the `x` and `y` of a `pt`.
    xs, ys = ([each.text for each in shape.iter() if each.tag[0] == axis] for axis in "xy")
    if len(xs) != len(ys):
        raise out.error("bad-point", "each point needs an x and a y")
    if not xs:
        return None
    points = out.points(list(zip(xs, ys, strict=True)))
    is_rotated = shape.tag == "robndbox" and len(points) == 4
    return outlines.quadrilateral(points) if is_rotated else outlines.polygon(points)
