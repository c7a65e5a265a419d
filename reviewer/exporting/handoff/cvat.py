"""CVAT for images 1.1, and the list of labels that a CVAT task must have before it takes that file."""

import json
import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from reviewer.core.progress import Progress, reported
from reviewer.core.shapes.skeleton import Skeleton
from reviewer.exporting.handoff.names import renamed_notes, tool_names, unused, xml_text
from reviewer.exporting.handoff.regions import Item, Region, pixel_runs, rotated_rectangle
from reviewer.formats.writers.common import Written, counted, digits

_LONGEST_NAME = 64  # CVAT cuts a longer one short, and then does not know it in the file
_START = b'<?xml version="1.0" encoding="utf-8"?>\n<annotations>\n  <version>1.1</version>\n'
_ATTRIBUTES = (  # name, type and values, of which the first is the default
    ("origin", "select", ("label", "prediction")),
    ("confidence", "text", ("",)),
    ("difficult", "checkbox", ("false",)),
)
_IGNORED = "CVAT cannot ignore an object. Given the attribute “difficult”: {count:# object|# objects}."
_INSTRUCTIONS = """\
To import this into CVAT

1. Create a task. Under Labels choose Raw, and paste the text of labels.json.
2. Give the task every file in the folder "images", and submit it.
3. In the task's Actions choose Upload annotations, then the format "CVAT 1.1", then annotations.xml.

The labels are there, and so are the predictions that match no label. Those have the attribute
origin = prediction, by which you can filter. Delete the wrong ones: all that stay become labels.

To bring the work back, export the task as "CVAT for images 1.1" and open its annotations.xml as the truth.
"""

Json = dict[str, Any]


def cvat_files(items: Sequence[Item], classes: Sequence[str], progress: Progress) -> Written:
    names = tool_names(classes, str, _LONGEST_NAME)
    taken, remarks = set(names.values()), Counter[str]()
    labels = [_label(name, "any") | {"attributes": _attributes()} for name in names.values()]
    # A skeleton is a label of its own, so each is grouped with the shape of its object.
    poses: dict[tuple[str, Skeleton], Json] = {}
    images = []
    # A name that CVAT does not find gives way to `id`, which must then be its place in CVAT's own order.
    for number, item in enumerate(reported(sorted(items, key=lambda i: i.file), "Writing labels", progress)):
        image = Element("image", id=str(number), name=xml_text(item.file))
        if item.size:
            image.attrib.update(width=str(round(item.size[0])), height=str(round(item.size[1])))
        for place, region in enumerate(item.regions, 1):
            shape = _shape(image, region, names[region.name], is_label=place <= len(item.labels))
            remarks[_IGNORED] += region.ignored
            if region.skeleton:
                if (key := (region.name, region.skeleton)) not in poses:
                    name = unused(f"{names[region.name][:54]} keypoints", taken, _LONGEST_NAME)
                    poses[key] = _skeleton_label(name, region.skeleton)
                shape.set("group_id", str(place))
                _skeleton(image, region, poses[key], shape)
        images.append(_text(image))
    labels += poses.values()
    _describe(SubElement(meta := Element("meta"), "task"), labels, len(items))
    files = {
        "annotations.xml": b"".join([_START, _text(meta), *images, b"</annotations>\n"]),
        "labels.json": json.dumps(labels, indent=1, ensure_ascii=False).encode(),
        "README.txt": _INSTRUCTIONS.encode(),
    }
    return Written(files, [*counted(remarks), *renamed_notes(names, "CVAT")])


def _text(element: Element) -> bytes:
    indent(element, level=1)
    return f"  {tostring(element, 'unicode')}\n".encode()


def _number(value: float) -> str:
    return digits(round(value, 4))


def _numbers(**values: float) -> dict[str, str]:
    return {name: _number(value) for name, value in values.items()}


def _shape(image: Element, region: Region, label: str, is_label: bool) -> Element:
    shape = region.shape
    if shape.rle:
        left, top, width, height = (int(each) for each in shape.rle.runs().extents[0])
        counts = ", ".join(map(str, pixel_runs(shape.rle, (left, top, width, height)).tolist()))
        tag, place = "mask", {"rle": counts, **_numbers(left=left, top=top, width=width, height=height)}
    elif shape.polygons:
        tag, place = (
            "polygon",
            {"points": ";".join(f"{_number(x)},{_number(y)}" for x, y in shape.polygons[0])},
        )
    else:
        x, y, across, down = region.xywh.tolist()
        degrees = 0.0
        if shape.corners:
            x, y, across, down, degrees = rotated_rectangle(region)
            x, y = x - across / 2, y - down / 2
        tag, place = "box", _numbers(xtl=x, ytl=y, xbr=x + across, ybr=y + down)
        place |= _numbers(rotation=degrees) if degrees else {}
    common = {"label": label, "source": "manual" if is_label else "auto", "occluded": "0"}
    element = SubElement(image, tag, common | place | {"z_order": "0"})
    confidence = "" if region.score is None else f"{region.score:.5g}"
    values = ("label" if is_label else "prediction", confidence, str(region.ignored).lower())
    for (name, *_), value in zip(_ATTRIBUTES, values, strict=True):
        SubElement(element, "attribute", name=name).text = value
    return element


def _skeleton(image: Element, region: Region, label: Json, owner: Element) -> None:
    """Every point must be there. One that is not labelled is `outside`, at the middle of the box."""
    shared = {key: owner.attrib[key] for key in ("source", "z_order", "group_id")}
    skeleton = SubElement(image, "skeleton", {"label": label["name"]} | shared)
    middle = (region.xywh[:2] + region.xywh[2:] / 2).tolist()
    for part, (*place, visibility) in zip(label["sublabels"], region.shape.keypoints, strict=True):
        points = ",".join(map(_number, place if visibility > 0 else middle))
        flags = {"outside": str(int(visibility <= 0)), "occluded": str(int(visibility == 1))}
        SubElement(
            skeleton, "points", {"label": part["name"], "source": shared["source"]} | flags, points=points
        )


def _label(name: str, kind: str) -> Json:
    return {"name": name, "type": kind, "attributes": []}


def _attributes() -> list[Json]:
    return [
        {"name": name, "input_type": kind, "mutable": False, "values": values, "default_value": values[0]}
        for name, kind, values in _ATTRIBUTES
    ]


def _skeleton_label(name: str, skeleton: Skeleton) -> Json:
    """Its drawing has the points in a ring. CVAT finds their names in that text without unescaping it."""
    taken: set[str] = set()
    fitted = (re.sub(r'["&<>]', "_", xml_text(each)).strip() or "_" for each in skeleton.names)
    parts = [unused(each, taken, _LONGEST_NAME) for each in fitted]
    angles = [math.tau * nth / len(parts) for nth in range(len(parts))]
    places = [(f"{50 + 40 * math.sin(angle):.2f}", f"{50 - 40 * math.cos(angle):.2f}") for angle in angles]
    lines = [
        f'<line x1="{places[a][0]}" y1="{places[a][1]}" x2="{places[b][0]}" y2="{places[b][1]}" '
        f'data-type="edge" data-node-from="{a + 1}" data-node-to="{b + 1}"></line>'
        for a, b in skeleton.bones
    ]
    circles = [
        f'<circle r="0.75" cx="{x}" cy="{y}" data-type="element node" data-element-id="{node}" '
        f'data-node-id="{node}" data-label-name="{part}"></circle>'
        for node, (part, (x, y)) in enumerate(zip(parts, places, strict=True), 1)
    ]
    sublabels = [_label(part, "points") for part in parts]
    return _label(name, "skeleton") | {"sublabels": sublabels, "svg": "\n".join(lines + circles)}


def _describe(task: Element, labels: Sequence[Json], size: int) -> None:
    """The labels again, as CVAT's own files state them. Other readers take the classes from here."""

    def fill(parent: Element, /, **texts: str | None) -> Element:
        for tag, text in texts.items():
            if text is not None:
                SubElement(parent, tag).text = text
        return parent

    listed = SubElement(fill(task, size=str(size), mode="annotation"), "labels")
    for label in labels:
        element = fill(
            SubElement(listed, "label"), name=label["name"], type=label["type"], svg=label.get("svg")
        )
        attributes = SubElement(element, "attributes")
        for each in label["attributes"]:
            texts = each | {"mutable": "False", "values": "\n".join(each["values"])}
            fill(SubElement(attributes, "attribute"), **texts)
        for part in label.get("sublabels", ()):
            fill(SubElement(listed, "label"), name=part["name"], type=part["type"], parent=label["name"])
