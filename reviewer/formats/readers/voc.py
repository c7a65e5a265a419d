"""Pascal VOC XML: a file per image. Corners are kept as written, with no shift by one pixel."""

from dataclasses import replace
from xml.etree.ElementTree import Element

from reviewer.core.notes import InputError, Note
from reviewer.formats.discovery.voc_lists import devkit_lists, listed_name, other_lists
from reviewer.formats.image_names import match_names
from reviewer.formats.io.documents import read_xml
from reviewer.formats.io.files import read_lines
from reviewer.formats.labels import Labels, Request
from reviewer.formats.readers.shared.collector import Collector, Drawn
from reviewer.formats.readers.shared.each_file import collect_each
from reviewer.formats.readers.shared.numbers import to_number

_CORNERS = ("xmin", "ymin", "xmax", "ymax")
_ROTATION = "attributes/attribute[name='rotation']/value"


def read(request: Request) -> Labels:
    split, complete = None, False
    if request.spec.truth and request.path == request.folder:
        request, split, complete = _one_split(request)
    out = collect_each(request, _read_file, units=None)
    labels = replace(out.finish(complete=complete), family="voc")
    if split:
        template = "The split {split} is evaluated: {count:# image|# images}."
        return labels.noting(Note("split", template, split=split, count=len(labels.images)))
    return labels


def _read_file(stem: str, out: Collector) -> None:
    root = read_xml(out.file)
    if root.tag != "annotation":
        template = "this is neither Pascal VOC nor CVAT XML: its root is <{tag}>"
        raise out.error("wrong-root", template, tag=root.tag)
    size = root.find("size")
    width, height = (None if size is None else _lenient(size.findtext(side)) for side in ("width", "height"))
    image = out.image(stem, width, height, alias=(root.findtext("filename") or "").strip())
    # Only direct children count: a `part`, such as a hand, has a name and a box of its own.
    out.at("object {number}")
    for out.position, item in enumerate(root.findall("object")):
        if not (name := item.findtext("name", "").strip()):
            raise out.error("no-class", "the object has no name")
        score = out.optional(item.findtext("confidence") or item.findtext("score"), "the score")
        difficult = item.findtext("difficult", "").strip().lower() in ("1", "1.0", "true", "yes")
        for drawn in _drawn(item, out):
            out.add(image, name, drawn, score, difficult)


def _lenient(text: str | None) -> float | None:
    try:
        return to_number(text)
    except ValueError:
        return None


def _drawn(item: Element, out: Collector) -> list[Drawn]:
    """An object may have several boxes."""
    boxes = [Drawn(out.corners(box.findtext, _CORNERS)) for box in item.findall("bndbox")]
    # As CVAT exports it. A path is slow to follow, and few objects have attributes.
    angle = None if item.find("attributes") is None else _lenient(item.findtext(_ROTATION))
    if angle:
        from reviewer.formats.readers.shared.outlines import rotated_box

        boxes = [rotated_box(each.box, angle) for each in boxes]
    # Roboflow writes a polygon beside the box.
    shapes = [] if angle or len(boxes) > 1 else item.findall("robndbox") + item.findall("polygon")
    for shape in shapes:
        from reviewer.formats.readers import voc_shapes

        if drawn := voc_shapes.drawn(shape, out):
            return [Drawn(boxes[0].box, drawn.shape) if boxes else drawn]
    if not boxes:
        raise out.error("no-box", "the object has no bndbox")
    return boxes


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
        code = "no-labels" if max(found) < 0 else "listed-but-missing"  # a test set's may be withheld
        raise InputError(code, template, lists[split], name=wanted[found.index(-1)])
    files = [request.files[index] for index in sorted(found) if index >= 0]
    return replace(request, files=files), split, -1 not in found
