"""Labels as a Pascal VOC XML file for each image."""

from collections import defaultdict
from copy import deepcopy
from xml.etree.ElementTree import Element, SubElement, TreeBuilder, indent, tostring

from defusedxml.ElementTree import XMLParser

from reviewer.core.dataset import Dataset
from reviewer.core.shapes.shape import Shape
from reviewer.formats.io.documents import xml_as_utf8
from reviewer.formats.writers.common import (
    Written,
    counted,
    difficult_notes,
    digits,
    file_stems,
    need_pixels,
    new_label_in,
    note_any,
    size_of,
)
from reviewer.formats.writers.revision import Edit, Revision
from reviewer.formats.writers.shapes import kinds
from reviewer.formats.writers.source import FilePerImage, SourceLabels
from reviewer.formats.writers.voc_elements import child, children, set_box, set_texts
from reviewer.formats.writers.voc_shapes import VocShapes
from reviewer.imaging.frames import in_whole_pixels, rounded

_FOLDER = "Annotations"
_FRACTIONAL = (
    "Some VOC loaders take only whole pixels. Written with fractions of a pixel, as the source has them: "
    "{count:# file|# files}."
)


def _new_item(root: Element, name: str = "", difficult: bool = False) -> Element:
    item = SubElement(root, "object")
    set_texts(item, name=name, pose="Unspecified", truncated="0", difficult=str(int(difficult)))
    return item


def _blank(data: Dataset, image: int) -> Element:
    root = Element("annotation")
    set_texts(root, filename=data.images.names[image])
    if size := size_of(data, image):
        set_texts(child(root, "size"), width=digits(size[0]), height=digits(size[1]))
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
            set_box(_new_item(root, data.classes[objects.label[row]], ignored), box.tolist())
        files[f"{_FOLDER}/{stem}.xml"] = _as_bytes(root)
    notes = difficult_notes(data, "VOC") + note_any(_FRACTIONAL, fractional)
    return Written(files, notes + kinds.without_outlines(objects) + kinds.without_keypoints(objects))


def _parse(content: bytes) -> Element:
    parser = XMLParser(target=TreeBuilder(insert_comments=True))
    parser.feed(content.lstrip())
    root: Element = parser.close()
    return root


def _one_box_each(item: Element) -> list[Element]:
    """An object with several boxes is read as several objects, so it must be split to correct one."""
    boxes = children(item, "bndbox")
    if len(boxes) < 2:
        return [item]
    parts = [deepcopy(item) for _ in boxes]
    for nth, part in enumerate(parts):
        others = children(part, "bndbox")
        part[:] = [each for each in part if each is others[nth] or each not in others]
    return parts


def edit(revision: Revision, source: SourceLabels) -> Written:
    """A file without changes is copied byte for byte, unless it has to be turned into UTF-8."""
    names = FilePerImage(revision, source.labels, ".xml")
    files = {name: xml_as_utf8(names.folder / name) for name in names.existing.values()}
    roots: dict[str, Element] = {}
    shapes = VocShapes(files.values() if revision.original.objects.shapes else ())

    def root_of(image: int) -> Element:
        if (name := names.of_image(image)) not in roots:
            roots[name] = _parse(files[name]) if name in files else _blank(revision.data, image)
        return roots[name]

    def apply(edit: Edit, item: Element) -> None:
        if edit.name is not None:
            set_texts(item, name=source.classes.written.get(edit.name, edit.name))
        if edit.ignored:
            set_texts(item, difficult="1")
        if edit.xywh is not None:
            where = new_label_in(revision.data, edit.image)
            shapes.place(item, edit.xywh, edit.shape or Shape(), where, revision.drops_shapes)

    # By image and <object>, and then by which of that object's boxes.
    by_record: dict[tuple[int, int], dict[int, Edit]] = defaultdict(dict)
    for row, each in revision.edits().items():
        first, record = row, source.records.record(row)
        while first and source.records.record(first - 1) == record:
            first -= 1
        by_record[each.image, record[1]][row - first] = each
    # From the last, so that the positions of the others still hold.
    for (image, position), edits in sorted(by_record.items(), reverse=True):
        root = root_of(image)
        item = children(root, "object")[position]
        parts, at = _one_box_each(item), list(root).index(item)
        for nth, each in edits.items():
            apply(each, parts[nth])
        root[at : at + 1] = [
            part for nth, part in enumerate(parts) if not (nth in edits and edits[nth].removed)
        ]
    for each in revision.additions():
        apply(each, _new_item(root_of(each.image)))
    files |= {name: _as_bytes(root) for name, root in roots.items()}
    notes = difficult_notes(revision.data, "VOC") + counted(shapes.counts)
    return Written({f"{_FOLDER}/{name}": content for name, content in files.items()}, notes)
