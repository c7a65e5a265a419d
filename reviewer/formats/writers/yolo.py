"""Labels as a YOLO text file for each image, and the list of classes."""

from collections.abc import Iterable, Mapping
from functools import cache

import numpy as np

from reviewer.core.arrays import Floats
from reviewer.core.dataset import Dataset
from reviewer.core.notes import InputError, Note
from reviewer.formats.io.files import read_text
from reviewer.formats.labels import Labels
from reviewer.formats.pairing.frames import upright
from reviewer.formats.writers.common import (
    USE_COCO,
    Written,
    classes_to_write,
    file_stems,
    no_size,
    note_any,
    rectangle,
)
from reviewer.formats.writers.revision import Edit, Revision
from reviewer.formats.writers.source import FilePerImage, SourceLabels
from reviewer.formats.writers.source_classes import MAX_LISTED_CLASSES
from reviewer.formats.writers.yolo_rows import (
    beyond,
    cells_of,
    centred,
    has_empty_row,
    is_mixed,
    repaired,
    row_text,
    widths_of,
)
from reviewer.imaging.frames import FRACTIONS, clipped, frame_and_rotation

# Without a flag for visibility, a negative number marks a keypoint as not labelled.
_UNLABELLED: dict[int, list[float]] = {2: [-0.005, -0.005], 3: [0, 0, 0]}
_IGNORED = (
    "YOLO cannot mark what to ignore, so predictions on it will be false. Left out: "
    "{count:# object|# objects}."
)
_CUT = "Cut to the picture's edge, since YOLO's numbers run from 0 to 1: {count:# object|# objects}."
_OUTSIDE = "Left out for lying outside the picture: {count:# object|# objects}."
_NEW_CLASSES = "New in classes.txt, and to be added to your data.yaml: {count:# class|# classes}."
_SKIPPED = (
    "Ultralytics skips an image whose labels mix boxes and polygons, or have a number beyond 0 to 1 or a "
    "class alone. Copied with such a fault, as "
    "{count:it has no corrections: # file|they have no corrections: # files}."
)


def _ignored(data: Dataset) -> list[Note]:
    return note_any(_IGNORED, (data.objects.crowd | data.objects.difficult).sum())


def _fractions(data: Dataset, image: int, xywh: Floats) -> tuple[Floats, int]:
    """An image's boxes as fractions of it, and the EXIF orientation that they have yet to be turned by."""
    frame, orientation = frame_and_rotation(data, image) if len(xywh) else (FRACTIONS, 1)
    if frame is None:
        raise no_size(data, image, "YOLO")
    return xywh / np.tile(frame, 2), orientation


def _folder(files: Mapping[str, str], names: Mapping[int, str]) -> dict[str, bytes]:
    """A class's number is its line in the list, so gaps are filled."""
    texts = {f"labels/{name}": text for name, text in files.items()}
    if (last := max(names, default=0)) > MAX_LISTED_CLASSES:
        template = "class number {number} is too large for a list of classes"
        raise InputError("class-number-too-large", template, remedy=USE_COCO, number=last)
    if names:
        lines = (" ".join(names.get(number, f"unused-{number}").splitlines()) for number in range(last + 1))
        texts["classes.txt"] = "".join(f"{line}\n" for line in lines)
    return {name: text.encode(errors="replace") for name, text in texts.items()}


def convert(revision: Revision) -> Written:
    data, objects, files, cut, outside = revision.data, revision.data.objects, {}, 0, 0
    numbers = {label: number for number, label in enumerate(classes_to_write(data))}
    for image, stem in file_stems(data).items():
        rows = data.objects_by_image.rows(image)
        rows = rows[~(objects.crowd[rows] | objects.difficult[rows])]
        boxes, orientation = _fractions(data, image, objects.xywh[rows])
        if orientation != 1:  # trainers apply it
            boxes = upright(boxes, np.full(len(rows), orientation), np.ones_like(boxes))
        over = beyond(centred(boxes), 1e-9)
        boxes[over] = clipped(boxes[over], FRACTIONS)
        gone = over & (boxes[:, 2:] == 0).any(axis=1)
        cut, outside = cut + (over & ~gone).sum(), outside + gone.sum()
        labels = (numbers[label] for label in objects.label[rows[~gone]].tolist())
        files[f"{stem}.txt"] = "".join(map(row_text, labels, centred(boxes[~gone]).tolist()))
    notes = _ignored(data) + note_any(_CUT, cut) + note_any(_OUTSIDE, outside)
    return Written(_folder(files, {number: data.classes[label] for label, number in numbers.items()}), notes)


def outlines(revision: Revision, source: SourceLabels) -> list[list[float]]:
    """For each object, the polygon that its source has, in pixels: x, y, x, y... Empty if it has none."""
    data, lines_of = revision.data, cache(lambda path: read_text(path).splitlines())
    polygons: list[list[float]] = [[] for _ in range(len(data.objects))]
    for row in np.flatnonzero(data.shapes).tolist():
        path, line = source.records.record(revision.origin[row])
        points = np.array(cells_of(lines_of(path)[line])[1:], float).reshape(-1, 2)
        polygons[row] = (points * data.images.sizes[data.objects.image[row]]).round(6).ravel().tolist()
    return polygons


def edit(revision: Revision, source: SourceLabels) -> Written:
    """A line without changes stays as it is, unless Ultralytics would skip a changed file for it."""
    data, labels, truth = revision.data, source.labels, source.classes.truth
    polygons, names, touched = "polygons" in labels.columns.words, dict(truth.declared), set()
    file_names = FilePerImage(revision, labels, ".txt")
    files: dict[str, list[str]] = {file_names.of_stem(stem): [] for stem in file_names.new_stems.values()}
    for name in file_names.existing.values():
        files[name] = read_text(file_names.folder / name).splitlines(keepends=True)

    def lines_of(image: int) -> list[str]:
        touched.add(name := file_names.of_image(image))
        return files.setdefault(name, [])

    @cache
    def number_of(name: str) -> str:
        if name in source.classes.written:
            return source.classes.written[name]
        if truth.bare and name.isdecimal():
            names[int(name)] = name
            return str(int(name))
        return str(source.classes.declare(name, names))

    def new_row(edit: Edit, label: str, rest: Iterable[float], as_polygon: bool) -> str:
        """`rest` follows the box: keypoints, which stay where they are, or a track's id."""
        box, _ = _fractions(data, edit.image, np.array(edit.xywh))
        return row_text(label, rectangle(box) if as_polygon else [*centred(box), *rest])

    for row, each in revision.edits().items():
        lines, at = lines_of(each.image), source.records.record(row)[1]
        label, *rest = cells_of(lines[at])
        label = label if each.name is None else number_of(each.name)
        if each.removed or each.ignored:
            lines[at] = ""
        elif each.xywh is None:
            lines[at] = " ".join([label, *rest]) + "\n"
        else:
            as_polygon = polygons and len(rest) > 4 and not revision.drops_shapes
            lines[at] = new_row(each, label, [] if polygons else map(float, rest[4:]), as_polygon)

    additions = [each for each in revision.additions() if not each.ignored]
    all_lines = [line for lines in files.values() for line in lines] if additions else []
    widths = widths_of(all_lines) or {4}
    rest_of_new = [] if polygons else _unlabelled(labels, all_lines, max(widths) - 4)
    for each in additions:
        lines = lines_of(each.image)
        if next(filter(None, reversed(lines)), "\n")[-1] not in "\r\n":
            lines.append("\n")
        lines.append(new_row(each, number_of(each.name), rest_of_new, polygons and min(widths) > 4))

    overhanging = labels.image[beyond(labels.columns.numbers)].tolist()
    faulty = {file_names.of_stem(labels.images[image]) for image in overhanging}
    faulty |= {
        name for name, lines in files.items() if has_empty_row(lines) or (polygons and is_mixed(lines))
    }
    for name in faulty & touched:
        files[name] = repaired(files[name], polygons)
    unnamed = all(name == str(number) for number, name in names.items())
    notes = _ignored(data) + note_any(_SKIPPED, len(faulty - touched))
    notes += note_any(_NEW_CLASSES, 0 if unnamed else len(names) - len(truth.declared))
    texts = {name: "".join(lines) for name, lines in files.items()}
    return Written(_folder(texts, {} if unnamed else names), notes)


def _unlabelled(labels: Labels, lines: Iterable[str], count: int) -> list[float]:
    """The `count` numbers that follow a new box, among the source's `lines`."""
    if "pose" not in labels.columns.words:
        return [0] * count
    size = labels.keypoint_size
    if size not in (2, 3):  # with no data.yaml, every third number shows whether it is a flag
        flags = (cell for line in lines for cell in cells_of(line)[7::3])
        size = 3 if count % 2 or (count % 3 == 0 and all(float(cell) in (0, 1, 2) for cell in flags)) else 2
    return _UNLABELLED[size] * (count // size)
