"""Corrected truth as a Pascal VOC XML file for each image."""

import re
from collections import defaultdict
from copy import deepcopy
from functools import cache, partial
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, TreeBuilder, indent, tostring

from defusedxml.ElementTree import XMLParser

from reviewer.core.dataset import Dataset
from reviewer.formats.io.files import read_bytes, suffix_of, walk
from reviewer.imaging.frames import in_whole_pixels, rounded
from reviewer.review.export.common import Written, digits, file_stems, need_pixels, remark, size_of
from reviewer.review.export.origin import Edit, Origin
from reviewer.review.judging.corrected import Corrected
from reviewer.review.recognition.lookup import as_tuple

_FOLDER = "Annotations"
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff]")


def _remarks(data: Dataset) -> list[str]:
    counts_difficult = bool(data.source and data.source.count_difficult)
    return [
        *remark(
            "VOC has no crowds. Marked difficult, which excuses fewer predictions", data.objects.crowd.sum()
        ),
        *remark(
            "To be ignored, and marked difficult, which --count-difficult counts",
            data.objects.difficult.sum() * counts_difficult,
        ),
    ]


def _children(parent: Element, tag: str) -> list[Element]:
    """Whatever their case or namespace, as the reader finds them."""
    return [each for each in parent if str(each.tag).rpartition("}")[2].lower() == tag]


def _child(parent: Element, tag: str) -> Element:
    found = _children(parent, tag)
    return found[0] if found else SubElement(parent, tag)


def _set(parent: Element, **texts: str) -> None:
    for tag, text in texts.items():
        _child(parent, tag).text = _NOT_XML.sub("?", text)


def _apply(edit: Edit, item: Element, name: str) -> None:
    if edit.label is not None:
        _set(item, name=name)
    if edit.ignored:
        _set(item, difficult="1")
    if edit.xywh is not None:
        x, y, width, height = edit.xywh
        _set(
            _child(item, "bndbox"),
            xmin=digits(x),
            ymin=digits(y),
            xmax=digits(x + width),
            ymax=digits(y + height),
        )
        for rotation in item.iterfind("attributes/attribute[name='rotation']/value"):
            rotation.text = "0"
        for shape in _children(item, "polygon") + _children(item, "robndbox"):
            item.remove(shape)


def _add(root: Element, edit: Edit, name: str) -> None:
    item = SubElement(root, "object")
    _set(item, name=name, pose="Unspecified", truncated="0", difficult="0")
    _apply(edit, item, name)


def _blank(data: Dataset, image: int) -> Element:
    root = Element("annotation")
    _set(root, filename=data.images.names[image])
    if size := size_of(data, image):
        _set(_child(root, "size"), width=digits(size[0]), height=digits(size[1]))
    return root


def _as_bytes(root: Element) -> bytes:
    indent(root, "\t")
    content: bytes = tostring(root, "utf-8")
    return content + b"\n"


def afresh(fixed: Corrected) -> Written:
    """An image whose labels were in whole pixels keeps them so, since many loaders take no others."""
    data, objects, files, fractional = fixed.data, fixed.data.objects, {}, 0
    need_pixels(data, "VOC")
    for image, stem in file_stems(data).items():
        root, rows = _blank(data, image), data.objects_by_image.rows(image)
        whole = in_whole_pixels(fixed.original, image)
        fractional += bool(len(rows)) and not whole
        for row, box in zip(rows, rounded(objects.xywh[rows]) if whole else objects.xywh[rows], strict=True):
            edit = Edit(image, xywh=as_tuple(box), ignored=objects.crowd[row] or objects.difficult[row])
            _add(root, edit, data.classes[objects.label[row]])
        files[f"{_FOLDER}/{stem}.xml"] = _as_bytes(root)
    text = (
        "Some VOC loaders take only whole pixels. Written with fractions of a pixel, as the source has them"
    )
    return Written(files, _remarks(data) + remark(text, fractional, "file"))


def _parse(content: bytes) -> Element:
    parser = XMLParser(target=TreeBuilder(insert_comments=True))
    parser.feed(content.lstrip())
    root: Element = parser.close()
    return root


def _one_box_each(item: Element) -> list[Element]:
    """An object with several boxes is read as several objects, so it must be split to correct one."""
    boxes = _children(item, "bndbox")
    if len(boxes) < 2:
        return [item]
    parts = [deepcopy(item) for _ in boxes]
    for nth, part in enumerate(parts):
        others = _children(part, "bndbox")
        part[:] = [each for each in part if each is others[nth] or each not in others]
    return parts


def edited(origin: Origin) -> Written:
    """A file without corrections is copied byte for byte."""
    data, labels = origin.data, origin.labels
    there = {name.rpartition(".")[0]: name for name in walk(origin.folder) if suffix_of(name) == ".xml"}
    files = {there[stem]: read_bytes(origin.folder / there[stem]) for stem in labels.images}
    roots: dict[str, Element] = {}
    stems = cache(partial(file_stems, data))

    def root_of(image: int) -> Element:
        index = origin.source_image(image)
        name = f"{stems()[image]}.xml" if index is None else there[labels.images[index]]
        if name not in roots:
            roots[name] = _parse(files[name]) if name in files else _blank(data, image)
        return roots[name]

    def name_of(edit: Edit) -> str:
        return "" if edit.label is None else origin.written(edit.label) or data.classes[edit.label]

    # By record, and then by which of that record's boxes.
    by_record: dict[tuple[Path | None, int], dict[int, Edit]] = defaultdict(dict)
    for row, edit in origin.edits().items():
        first = row
        while first and labels.provenance.record(first - 1) == labels.provenance.record(row):
            first -= 1
        by_record[labels.provenance.record(row)][row - first] = edit
    # From the last, so that the numbers of the others still hold.
    for (_, position), edits in sorted(by_record.items(), reverse=True):
        root = root_of(next(iter(edits.values())).image)
        item = _children(root, "object")[position]
        parts, at = _one_box_each(item), list(root).index(item)
        for nth, edit in edits.items():
            _apply(edit, parts[nth], name_of(edit))
        root[at : at + 1] = [
            part for nth, part in enumerate(parts) if not (nth in edits and edits[nth].removed)
        ]
    for edit in origin.additions():
        _add(root_of(edit.image), edit, name_of(edit))
    files |= {name: _as_bytes(root) for name, root in roots.items()}
    return Written({f"{_FOLDER}/{name}": content for name, content in files.items()}, _remarks(data))
