"""Pascal VOC XML: a file per image. Corners are kept as written, with no shift by one pixel."""

import math
from dataclasses import replace
from xml.etree.ElementTree import Element

from reviewer.core.dataset import Shape
from reviewer.core.notes import InputError, Note
from reviewer.formats.discovery.voc_lists import devkit_lists, listed_name, other_lists
from reviewer.formats.image_names import match_names
from reviewer.formats.io.documents import read_xml
from reviewer.formats.io.files import read_lines
from reviewer.formats.labels import Labels, Request
from reviewer.formats.readers.shared.collector import Collector, Envelope, rotated, to_number

_CORNERS = ("xmin", "ymin", "xmax", "ymax")


def read(request: Request) -> Labels:
    split, complete = None, False
    if request.spec.truth and request.path == request.folder:
        request, split, complete = _one_split(request)
    out = Collector(request, units=None)
    for stem, out.file in request.each():
        out.at("")
        root = read_xml(out.file)
        if root.tag != "annotation":
            template = "this is neither Pascal VOC nor CVAT XML: its root is <{tag}>"
            raise out.error("wrong-root", template, tag=root.tag)
        width, height = (_lenient(root.findtext(f"size/{side}")) for side in ("width", "height"))
        image = out.image(stem, width, height, alias=(root.findtext("filename") or "").strip())
        # Only direct children count: a `part`, such as a hand, has a name and a box of its own.
        for position, item in enumerate(root.findall("object")):
            out.at("object {number}", position)
            if not (item.findtext("name") or "").strip():
                raise out.error("no-class", "the object has no name")
            score = out.optional(item.findtext("confidence") or item.findtext("score"), "the score")
            difficult = (item.findtext("difficult") or "").strip().lower() in ("1", "1.0", "true", "yes")
            for box, shape in _envelopes(item, out):
                out.box(image, item.findtext("name"), box, shape, score, difficult)
    labels = replace(out.finish(complete=complete), family="voc")
    if split:
        template = "The split {split} is evaluated: {count:# image|# images}."
        return labels.noting(Note("split", template, split=split, count=len(labels.images)))
    return labels


def _lenient(text: str | None) -> float | None:
    try:
        return to_number(text)
    except ValueError:
        return None


def _envelopes(item: Element, out: Collector) -> list[Envelope]:
    boxes: list[Envelope] = []
    polygon = item.find("polygon")  # Roboflow writes one beside the box
    angle = _lenient(item.findtext("attributes/attribute[name='rotation']/value"))  # as CVAT exports it
    shape = Shape.BOX if polygon is None else Shape.OUTLINE
    for box in item.findall("bndbox"):
        left, top, right, bottom = (out.number(box.findtext(tag), tag) for tag in _CORNERS)
        corners = (left, top, right, bottom)
        boxes.append(out.enclose(rotated(corners, angle), Shape.ROTATED) if angle else (corners, shape))
    if boxes:
        return boxes
    if (turned := item.find("robndbox")) is not None:
        x, y, w, h, radians = (
            out.number(turned.findtext(tag), tag) for tag in ("cx", "cy", "w", "h", "angle")
        )
        corners = (x - w / 2, y - h / 2, x + w / 2, y + h / 2)
        return [out.enclose(rotated(corners, math.degrees(radians)), Shape.ROTATED)]
    if polygon is not None:
        xs, ys = (
            [out.number(each.text, each.tag) for each in polygon.iter() if each.tag[0] == axis]
            for axis in "xy"
        )
        return [out.enclose(list(zip(xs, ys, strict=False)))]
    raise out.error("no-box", "the object has no bndbox")


def _one_split(request: Request) -> tuple[Request, str | None, bool]:
    """Keeps the files that a list names, where the folder has lists near it.

    Also gives the list's name, and whether each of its images has a file.
    """
    stems, choice = [name.rpartition(".")[0] for name in request.files], request.split
    lists = devkit = devkit_lists(request.folder, choice.wanted)
    if not devkit and not choice.chosen:  # or the folder is a split already
        lists = other_lists(request.folder, stems, choice.wanted)
    if not lists:
        return request, None, False
    folder = next(iter(lists.values())).parent
    split = (choice.choose if devkit else choice.choose_list)(list(lists), folder)
    if split not in lists:
        return request, None, False
    known = {stem.rpartition("/")[2] for stem in stems}
    wanted = list(dict.fromkeys(listed_name(line, known) for line in read_lines(lists[split])))
    found = match_names(wanted, stems).found
    if -1 in found and devkit:
        template = "there is no annotation file for '{name}'"
        raise InputError("listed-but-missing", template, lists[split], name=wanted[found.index(-1)])
    files = [request.files[index] for index in sorted(found) if index >= 0]
    return replace(request, files=files), split, -1 not in found
