"""The shapes that tools add to VOC: Roboflow's polygon, roLabelImg's robndbox and CVAT's rotation."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement

from reviewer.core.shapes.measuring import Where
from reviewer.core.shapes.quads import is_rectangle
from reviewer.core.shapes.shape import Shape
from reviewer.formats.writers.common import digits
from reviewer.formats.writers.shapes import kinds
from reviewer.formats.writers.shapes.polygons import one_polygon
from reviewer.formats.writers.shapes.rotation import AngleHabit, corners_of
from reviewer.formats.writers.voc_elements import child, children, set_box, set_texts

_ROTATION = "attributes/attribute[name='rotation']/value"
# roLabelImg says in `type` which box an object has, and LabelMe's polygons have a `pt` for each point.
_TELLING_TAGS = re.compile(rb"(?i)[<:](bndbox|robndbox|type|pt)>")
_DECIMALS = 6


def _text(value: float) -> str:
    return digits(round(value, _DECIMALS))


def _number(element: Element | None) -> float:
    try:
        return float(element.text or 0) if element is not None else 0
    except ValueError:
        return 0


class VocShapes:
    """Writes a shape in the way that the source's `files` have."""

    def __init__(self, files: Iterable[bytes]) -> None:
        self._tags = {tag.lower().decode() for content in files for tag in _TELLING_TAGS.findall(content)}
        self.counts: Counter[str] = Counter()  # by the template of a note

    def place(self, item: Element, xywh: list[float], shape: Shape, where: Where, as_box: bool) -> None:
        """With `as_box`, a robndbox gives way to a bndbox."""
        turned = children(item, "robndbox")
        is_new = not any(children(item, tag) for tag in ("bndbox", "robndbox", "polygon"))
        if as_box:
            item[:], turned = [each for each in item if each not in turned], []
        in_robndbox = bool(turned or (shape.corners and "robndbox" in self._tags))
        if children(item, "bndbox") or not in_robndbox or (not turned and "bndbox" in self._tags):
            set_box(item, xywh)
        if item.findtext("type") in ("bndbox", "robndbox") or (is_new and {"robndbox", "type"} <= self._tags):
            set_texts(item, type="robndbox" if in_robndbox else "bndbox")
        corners, attribute = corners_of(shape, xywh), item.find(_ROTATION)
        self.counts[kinds.ENCLOSED] += bool(shape.corners) and not is_rectangle(corners)
        if in_robndbox:  # radians clockwise, up to half a turn
            box = child(item, "robndbox")
            numbers = AngleHabit(0, math.pi).box(corners, _number(box.find("angle")))
            set_texts(box, **dict(zip(("cx", "cy", "w", "h"), map(_text, numbers), strict=False)))
            set_texts(box, angle=digits(numbers[4]))
        if shape.corners and not in_robndbox:
            x, y, width, height, angle = AngleHabit().box(corners, math.radians(_number(attribute) % 360))
            set_box(item, [round(each, _DECIMALS) for each in (x - width / 2, y - height / 2, width, height)])
            if attribute is None:
                entry = SubElement(child(item, "attributes"), "attribute")
                set_texts(entry, name="rotation")
                attribute = child(entry, "value")
            attribute.text = digits(round(math.degrees(angle), 9) % 360)
        elif attribute is not None:
            attribute.text = "0"
        self._outline(item, shape, where)

    def _outline(self, item: Element, shape: Shape, where: Where) -> None:
        points = one_polygon(shape, where) if shape.has_mask else None
        if points is None:
            item[:] = [each for each in item if each not in children(item, "polygon")]
            return
        polygon = child(item, "polygon")
        polygon.clear()
        for nth, (x, y) in enumerate(points.tolist(), 1):
            parent, number = (SubElement(polygon, "pt"), "") if "pt" in self._tags else (polygon, nth)
            SubElement(parent, f"x{number}").text = _text(x)
            SubElement(parent, f"y{number}").text = _text(y)
