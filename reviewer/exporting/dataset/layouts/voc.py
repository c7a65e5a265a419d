"""The VOC devkit's layout: `Annotations`, `JPEGImages`, and a list for each split in `ImageSets/Main`."""

from collections.abc import Iterator, Sequence
from html import escape
from xml.etree.ElementTree import Element

import numpy as np

from reviewer.core.notes import Note
from reviewer.exporting.dataset.layouts.layout import Layout
from reviewer.exporting.dataset.numbering import Numbers
from reviewer.exporting.dataset.parts import Part, joined, own_sources, renamed_classes
from reviewer.formats.labels import clean_name
from reviewer.formats.readers.shared.numbers import to_number
from reviewer.formats.writers import voc
from reviewer.formats.writers.common import Written, digits, note_any, size_of
from reviewer.formats.writers.source import FilePerImage, SourceLabels
from reviewer.formats.writers.voc_elements import child, children, set_texts

_NOT_JPG = (
    "Some VOC loaders open only files that end in .jpg. Left as they are: {count:# picture|# pictures}."
)


def _label_files(parts: Sequence[Part], numbers: Numbers) -> Written:
    sources, notes = own_sources(parts, "voc")
    if sources:
        contents = [each for pair in zip(parts, sources, strict=True) for each in _edited(*pair, notes)]
    else:
        revision = joined(parts, numbers)
        contents, more = voc.documents(revision, range(len(revision.data.images)))
        notes += more
    paths = (f"Annotations/{stem}.xml" for part in parts for stem in part.stems)
    files = dict(zip(paths, contents, strict=True))
    lists = {f"ImageSets/Main/{part.name}.txt": part.stems for part in parts}
    for path, lines in (lists | {"classes.txt": [" ".join(name.splitlines()) for name in numbers]}).items():
        files[path] = "".join(f"{line}\n" for line in lines).encode(errors="replace")
    others = sum(suffix != ".jpg" for part in parts if part.pictures for suffix in part.suffixes)
    return Written(files, notes + note_any(_NOT_JPG, others))


def _edited(part: Part, source: SourceLabels, notes: list[Note]) -> Iterator[bytes]:
    """The source's own files. One is parsed again only if it may have to change."""
    revision, renamed = part.revision, renamed_classes(source)
    data, names = revision.data, FilePerImage(revision, source.labels, ".xml")
    files, more = voc.edited(revision, source)
    notes += more
    corners = source.labels.columns.numbers
    has_backward_boxes = (corners[:, :2] > corners[:, 2:4]).any()
    same_size = np.isclose(data.images.sizes, revision.original.images.sizes, equal_nan=True)
    for image, name in zip(part.images.tolist(), part.file_names, strict=True):
        content = files.get(names.of_image(image)) or voc.as_bytes(voc.blank(data, image))
        is_named = f"<filename>{escape(name, False)}<".encode() in content
        if is_named and same_size[image].all() and not (renamed or has_backward_boxes):
            yield content
            continue
        root = voc.parse(content)
        set_texts(root, filename=name)
        if size := size_of(data, image):
            set_texts(child(root, "size"), width=digits(size[0]), height=digits(size[1]))
        for item in children(root, "object"):
            if (old := clean_name(child(item, "name").text)) in renamed:
                set_texts(item, name=renamed[old] or "")
                if renamed[old] is None:
                    root.remove(item)
            for box in children(item, "bndbox") if has_backward_boxes else ():
                _put_in_order(box)
            if image in part.moved:  # their boxes are still where they were
                item[:] = [each for each in item if each not in children(item, "part")]
        yield voc.as_bytes(root)


def _put_in_order(box: Element) -> None:
    """A box that was drawn from its far corner would have a negative size in a trainer."""
    for axis in "xy":
        low, high = child(box, f"{axis}min"), child(box, f"{axis}max")
        if to_number(low.text) > to_number(high.text):
            low.text, high.text = high.text, low.text


LAYOUT = Layout(_label_files, "JPEGImages", keeps_subfolders=False, first_number=0)
