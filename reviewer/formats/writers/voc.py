"""Labels as a Pascal VOC XML file for each image."""

import re
from collections import defaultdict
from copy import deepcopy
from xml.etree.ElementTree import Element, SubElement, TreeBuilder, indent, tostring

from defusedxml.ElementTree import XMLParser

from reviewer.core.dataset import Dataset
from reviewer.core.notes import Note
from reviewer.formats.io.documents import xml_as_utf8
from reviewer.formats.writers.common import Written, digits, file_stems, need_pixels, note_any, size_of
from reviewer.formats.writers.revision import Edit, Revision
from reviewer.formats.writers.source import FilePerImage, SourceLabels
from reviewer.imaging.frames import in_whole_pixels, rounded

_FOLDER = "Annotations"
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff]")
_CROWDS = "VOC has no crowds. Marked difficult, which excuses fewer predictions: {count:# object|# objects}."
_COUNTED = "To be ignored, and marked difficult, which {@count_difficult} counts: {count:# object|# objects}."
_FRACTIONAL = (
    "Some VOC loaders take only whole pixels. Written with fractions of a pixel, as the source has them: "
    "{count:# file|# files}."
)


def _notes(data: Dataset) -> list[Note]:
    counted = data.objects.difficult.sum() if data.source and data.source.count_difficult else 0
    return note_any(_CROWDS, data.objects.crowd.sum()) + note_any(_COUNTED, counted)


def _children(parent: Element, tag: str) -> list[Element]:
    """Whatever their case or namespace, as the reader finds them."""
    return [each for each in parent if str(each.tag).rpartition("}")[2].lower() == tag]


def _child(parent: Element, tag: str) -> Element:
    found = _children(parent, tag)
    return found[0] if found else SubElement(parent, tag)


def _set(parent: Element, **texts: str) -> None:
    for tag, text in texts.items():
        _child(parent, tag).text = _NOT_XML.sub("?", text)


def _apply(edit: Edit, item: Element) -> None:
    if edit.name is not None:
        _set(item, name=edit.name)
    if edit.ignored:
        _set(item, difficult="1")
    if edit.xywh is not None:
        x, y, width, height = edit.xywh
        left, top, right, bottom = map(digits, (x, y, x + width, y + height))
        _set(_child(item, "bndbox"), xmin=left, ymin=top, xmax=right, ymax=bottom)
        for rotation in item.iterfind("attributes/attribute[name='rotation']/value"):
            rotation.text = "0"
        for shape in _children(item, "polygon") + _children(item, "robndbox"):
            item.remove(shape)


def _add(root: Element, edit: Edit) -> None:
    item = SubElement(root, "object")
    _set(item, name="", pose="Unspecified", truncated="0", difficult="0")
    _apply(edit, item)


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


def convert(revision: Revision) -> Written:
    """An image whose labels were in whole pixels keeps them so, since many loaders take no others."""
    data, objects, files, fractional = revision.data, revision.data.objects, {}, 0
    need_pixels(data, "VOC")
    for image, stem in file_stems(data).items():
        root, rows = _blank(data, image), data.objects_by_image.rows(image)
        whole = in_whole_pixels(revision.original, image)
        fractional += bool(len(rows)) and not whole
        for row, box in zip(rows, rounded(objects.xywh[rows]) if whole else objects.xywh[rows], strict=True):
            ignored = objects.crowd[row] or objects.difficult[row]
            _add(root, Edit(image, data.classes[objects.label[row]], box.tolist(), ignored=ignored))
        files[f"{_FOLDER}/{stem}.xml"] = _as_bytes(root)
    return Written(files, _notes(data) + note_any(_FRACTIONAL, fractional))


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


def edit(revision: Revision, source: SourceLabels) -> Written:
    """A file without changes is copied byte for byte, unless it has to be turned into UTF-8."""
    names = FilePerImage(revision, source.labels, ".xml")
    files = {name: xml_as_utf8(names.folder / name) for name in names.existing.values()}
    roots: dict[str, Element] = {}

    def root_of(image: int) -> Element:
        if (name := names.of_image(image)) not in roots:
            roots[name] = _parse(files[name]) if name in files else _blank(revision.data, image)
        return roots[name]

    def as_written(edit: Edit) -> Edit:
        return edit._replace(name=edit.name and source.classes.written.get(edit.name, edit.name))

    # By image and <object>, and then by which of that object's boxes.
    by_record: dict[tuple[int, int], dict[int, Edit]] = defaultdict(dict)
    for row, each in revision.edits().items():
        first, record = row, source.records.record(row)
        while first and source.records.record(first - 1) == record:
            first -= 1
        by_record[each.image, record[1]][row - first] = as_written(each)
    # From the last, so that the positions of the others still hold.
    for (image, position), edits in sorted(by_record.items(), reverse=True):
        root = root_of(image)
        item = _children(root, "object")[position]
        parts, at = _one_box_each(item), list(root).index(item)
        for nth, each in edits.items():
            _apply(each, parts[nth])
        root[at : at + 1] = [
            part for nth, part in enumerate(parts) if not (nth in edits and edits[nth].removed)
        ]
    for each in revision.additions():
        _add(root_of(each.image), as_written(each))
    files |= {name: _as_bytes(root) for name, root in roots.items()}
    return Written({f"{_FOLDER}/{name}": content for name, content in files.items()}, _notes(revision.data))
