"""Finding and setting the elements of a VOC file."""

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement

from reviewer.formats.writers.common import digits

_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def children(parent: Element, tag: str) -> list[Element]:
    """Whatever their case or namespace, as the reader finds them."""
    return [each for each in parent if str(each.tag).rpartition("}")[2].lower() == tag]


def child(parent: Element, tag: str) -> Element:
    """It is added if there is none."""
    found = children(parent, tag)
    return found[0] if found else SubElement(parent, tag)


def set_texts(parent: Element, **texts: str) -> None:
    for tag, text in texts.items():
        child(parent, tag).text = _NOT_XML.sub("?", text)


def escaped(text: str) -> str:
    """As the text of an element."""
    return _NOT_XML.sub("?", text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def set_box(item: Element, xywh: Sequence[float]) -> None:
    x, y, width, height = xywh
    left, top, right, bottom = map(digits, (x, y, x + width, y + height))
    set_texts(child(item, "bndbox"), xmin=left, ymin=top, xmax=right, ymax=bottom)
