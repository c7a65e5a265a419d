"""Labels as a Pascal VOC XML file for each image."""

from collections import defaultdict
from collections.abc import Collection
from copy import deepcopy
from functools import lru_cache
from xml.etree.ElementTree import Element, SubElement, TreeBuilder, indent, tostring

import numpy as np
from defusedxml.ElementTree import XMLParser

from reviewer.core.dataset import Dataset
from reviewer.core.geometry import to_corners
from reviewer.core.notes import Note
from reviewer.core.shapes.shape import Shape
from reviewer.formats.io.documents import xml_as_utf8
from reviewer.formats.writers.common import (
    Written,
    by_image,
    counted,
    difficult_notes,
    digits,
    file_stems,
    need_pixels,
    new_label_in,
    note_any,
    size_of,
    sizes_of,
    spaced_rows,
)
from reviewer.formats.writers.revision import Edit, Revision
from reviewer.formats.writers.shapes import kinds
from reviewer.formats.writers.source import FilePerImage, SourceLabels
from reviewer.formats.writers.voc_elements import children, escaped, set_texts
from reviewer.formats.writers.voc_shapes import VocShapes
from reviewer.imaging.frames import rounded, whole_pixel_images

_FOLDER = "Annotations"
_FRACTIONAL = (
    "Some VOC loaders take only whole pixels. Written with fractions of a pixel, as the source has them: "
    "{count:# file|# files}."
)
# New files are made as text, which is many times quicker than a tree.
_FILE = "<annotation>\n\t<filename>{}</filename>\n{}{}</annotation>\n"
_SIZE = "\t<size>\n\t\t<width>{}</width>\n\t\t<height>{}</height>\n\t</size>\n"
_OBJECT = """\
\t<object>
\t\t<name>%s</name>
\t\t<pose>Unspecified</pose>
\t\t<truncated>0</truncated>
\t\t<difficult>%d</difficult>
\t\t<bndbox>
\t\t\t<xmin>%s</xmin>
\t\t\t<ymin>%s</ymin>
\t\t\t<xmax>%s</xmax>
\t\t\t<ymax>%s</ymax>
\t\t</bndbox>
\t</object>
"""


def _new_item(root: Element) -> Element:
    item = SubElement(root, "object")
    set_texts(item, name="", pose="Unspecified", truncated="0", difficult="0")
    return item


def _text(name: str, size: tuple[float, float] | None, objects: str = "") -> str:
    return _FILE.format(escaped(name), _size_text(size) if size else "", objects)


@lru_cache
def _size_text(size: tuple[float, float]) -> str:
    return _SIZE.format(*map(digits, size))


def blank(data: Dataset, image: int) -> Element:
    return parse(_text(data.images.names[image], size_of(data, image)).encode())


def as_bytes(root: Element) -> bytes:
    indent(root, "\t")
    content: bytes = tostring(root, "utf-8")
    return content + b"\n"


def convert(revision: Revision) -> Written:
    stems = file_stems(revision.data)
    contents, notes = documents(revision, stems)
    return Written(
        {f"{_FOLDER}/{stem}.xml": each for stem, each in zip(stems.values(), contents, strict=True)}, notes
    )


def documents(revision: Revision, images: Collection[int]) -> tuple[list[bytes], list[Note]]:
    """The file of each image. One whose labels were in whole pixels keeps them so, as many loaders need."""
    data, objects = revision.data, revision.data.objects
    need_pixels(data, "VOC")
    whole = whole_pixel_images(revision.original)[objects.image]
    corners = spaced_rows(to_corners(np.where(whole[:, None], rounded(objects.xywh), objects.xywh)))
    names = list(map(escaped, data.classes))
    rows = zip(objects.label.tolist(), (objects.crowd | objects.difficult).tolist(), corners, strict=True)
    items = [_OBJECT % (names[label], ignored, *box.split()) for label, ignored, box in rows]
    file_names = [data.images.names[image] for image in images]
    contents = [
        each.encode()
        for each in map(_text, file_names, sizes_of(data, images), by_image(data, items, images))
    ]
    notes = difficult_notes(data, "VOC") + note_any(_FRACTIONAL, len(set(objects.image[~whole].tolist())))
    return contents, notes + kinds.without_outlines(objects) + kinds.without_keypoints(objects)


def parse(content: bytes) -> Element:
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
    files, notes = edited(revision, source)
    return Written({f"{_FOLDER}/{name}": content for name, content in files.items()}, notes)


def edited(revision: Revision, source: SourceLabels) -> tuple[dict[str, bytes], list[Note]]:
    """Each file by its name. One without changes is copied byte for byte, unless it is not in UTF-8."""
    names = FilePerImage(revision, source.labels, ".xml")
    files = {name: xml_as_utf8(names.folder / name) for name in names.existing.values()}
    roots: dict[str, Element] = {}
    shapes = VocShapes(files.values() if revision.original.objects.shapes else ())

    def root_of(image: int) -> Element:
        if (name := names.of_image(image)) not in roots:
            roots[name] = parse(files[name]) if name in files else blank(revision.data, image)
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
    files |= {name: as_bytes(root) for name, root in roots.items()}
    return files, difficult_notes(revision.data, "VOC") + counted(shapes.counts)
