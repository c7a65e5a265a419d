"""Corrected truth as a YOLO text file for each image, and the list of classes."""

from collections.abc import Iterable, Mapping
from functools import cache

import numpy as np

from reviewer.core.arrays import Floats
from reviewer.core.dataset import Dataset
from reviewer.core.notes import InputError
from reviewer.formats.io.files import read_text, suffix_of, walk
from reviewer.formats.pairing.frames import upright
from reviewer.imaging.frames import FRACTIONS, clipped, frame_of, unapplied_rotation
from reviewer.review.export.common import (
    Written,
    classes_to_write,
    file_stems,
    no_size,
    rectangle,
    remark,
)
from reviewer.review.export.origin import MAX_LISTED_CLASSES, Edit, Origin
from reviewer.review.export.yolo_rows import beyond, cells_of, centred, is_mixed, mended, row_text, widths_of
from reviewer.review.judging.corrected import Corrected

# Without a flag for visibility, a negative number marks a keypoint as not labelled.
_UNLABELLED: dict[int, list[float]] = {2: [-0.005, -0.005], 3: [0, 0, 0]}
_SKIPPED = (
    "Ultralytics skips an image whose labels mix boxes and polygons, or have a number beyond 0 to 1. "
    "Copied with such a fault, as they have no corrections"
)


def _ignored(data: Dataset) -> list[str]:
    text = "YOLO cannot mark what to ignore, so predictions on it will be false. Left out"
    return remark(text, (data.objects.crowd | data.objects.difficult).sum())


def _fractions(data: Dataset, image: int, xywh: Floats) -> Floats:
    if (frame := frame_of(data, image) if len(xywh) else FRACTIONS) is None:
        raise no_size(data, image, "YOLO")
    result: Floats = xywh / np.tile(frame, 2)
    return result


def _folder(files: Mapping[str, str], names: Mapping[int, str]) -> dict[str, bytes]:
    """A class's number is its line in the list, so gaps are filled."""
    texts = {f"labels/{name}": text for name, text in files.items()}
    if max(names, default=0) > MAX_LISTED_CLASSES:
        raise InputError(
            "uncoded",
            "{text}",
            text=f"class number {max(names)} is too large for a list of classes. Write COCO instead",
        )
    if names:
        lines = (
            " ".join(names.get(number, f"unused-{number}").splitlines()) for number in range(max(names) + 1)
        )
        texts["classes.txt"] = "".join(f"{line}\n" for line in lines)
    return {name: text.encode(errors="replace") for name, text in texts.items()}


def afresh(fixed: Corrected) -> Written:
    data, objects, files, cut, outside = fixed.data, fixed.data.objects, {}, 0, 0
    numbers = {label: number for number, label in enumerate(classes_to_write(data))}
    for image, stem in file_stems(data).items():
        rows = data.objects_by_image.rows(image)
        rows = rows[~(objects.crowd[rows] | objects.difficult[rows])]
        boxes = _fractions(data, image, objects.xywh[rows])
        if len(rows) and (orientation := unapplied_rotation(data, image)) != 1:  # trainers apply it
            boxes = upright(boxes, np.full(len(rows), orientation), np.ones_like(boxes))
        over = beyond(centred(boxes), 1e-9)
        boxes[over] = clipped(boxes[over], FRACTIONS)
        gone = over & (boxes[:, 2:] == 0).any(axis=1)
        cut, outside = cut + (over & ~gone).sum(), outside + gone.sum()
        labels = (numbers[label] for label in objects.label[rows[~gone]].tolist())
        files[f"{stem}.txt"] = "".join(map(row_text, labels, centred(boxes[~gone]).tolist()))
    remarks = [
        *_ignored(data),
        *remark("Cut to the picture's edge, since YOLO's numbers run from 0 to 1", cut),
        *remark("Left out for lying outside the picture", outside),
    ]
    return Written(
        _folder(files, {number: data.classes[label] for label, number in numbers.items()}), remarks
    )


def _source_lines(origin: Origin) -> dict[str, tuple[str, list[str]]]:
    """By stem, each label file's name and lines."""
    there = {name.rpartition(".")[0]: name for name in walk(origin.folder) if suffix_of(name) == ".txt"}
    return {
        stem: (there[stem], read_text(origin.folder / there[stem]).splitlines(keepends=True))
        for stem in origin.labels.images
        if stem in there
    }


def outlines(origin: Origin) -> list[list[float]]:
    """For each of the corrected objects, its polygon in pixels; empty if it has none."""
    data, files, labels = origin.data, _source_lines(origin), origin.labels
    polygons: list[list[float]] = [[] for _ in range(len(data.objects))]
    for obj in np.flatnonzero(data.shapes).tolist():
        row = origin.source_row(obj)
        line = files[labels.images[labels.image[row]]][1][labels.provenance.record(row)[1]]
        points = np.array(cells_of(line)[1:], float).reshape(-1, 2)
        polygons[obj] = (points * data.images.sizes[data.objects.image[obj]]).round(6).ravel().tolist()
    return polygons


def edited(origin: Origin) -> Written:
    """A line without corrections stays as it is, unless Ultralytics would skip a corrected file for it."""
    data, labels, names = origin.data, origin.labels, dict(origin.classes.declared)
    stems, touched = file_stems(data), set()
    files = {stem: (f"{stem}.txt", list[str]()) for stem in stems.values()} | _source_lines(origin)
    polygons = "polygons" in labels.columns.words

    def lines_of(image: int) -> list[str]:
        index = origin.source_image(image)
        touched.add(stem := stems[image] if index is None else labels.images[index])
        return files.setdefault(stem, (f"{stem}.txt", []))[1]

    @cache
    def number_of(label: int) -> str:
        if (text := origin.written(label)) is not None:
            return text
        name = data.classes[label]
        if origin.classes.bare and name.isdecimal():
            names[int(name)] = name
            return str(int(name))
        return str(origin.declare(label, names))

    def rewritten(edit: Edit, label: str, rest: Iterable[float], as_polygon: bool) -> str:
        """`rest` follows the box: keypoints, which stay where they are, or a track's id."""
        box = _fractions(data, edit.image, np.array(edit.xywh))
        return row_text(label, rectangle(box) if as_polygon else [*centred(box), *rest])

    for row, edit in origin.edits().items():
        file, at = lines_of(edit.image), labels.provenance.record(row)[1]
        label, *rest = cells_of(file[at])
        label = label if edit.label is None else number_of(edit.label)
        if edit.removed or edit.ignored:
            file[at] = ""
        elif edit.xywh is None:
            file[at] = " ".join([label, *rest]) + "\n"
        else:
            as_polygon = polygons and len(rest) > 4 and not origin.drops_shapes
            file[at] = rewritten(edit, label, [] if polygons else map(float, rest[4:]), as_polygon)

    additions = [edit for edit in origin.additions() if not edit.ignored]
    widths = set().union(*(widths_of(lines) for _, lines in files.values())) if additions else set()
    rest_of_new = [] if polygons else _unlabelled(origin, files, max(widths, default=4) - 4)
    for edit in additions:
        assert edit.label is not None
        file = lines_of(edit.image)
        if next(filter(None, reversed(file)), "\n")[-1] not in "\r\n":
            file.append("\n")
        file.append(
            rewritten(edit, number_of(edit.label), rest_of_new, polygons and min(widths, default=4) > 4)
        )

    faulty = {labels.images[image] for image in labels.image[beyond(labels.columns.numbers)].tolist()}
    faulty |= {stem for stem, (_, lines) in files.items() if polygons and is_mixed(lines)}
    for stem in faulty & touched:
        files[stem][1][:] = mended(files[stem][1], polygons)
    unnamed = all(name == str(number) for number, name in names.items())
    new_classes = 0 if unnamed else len(names) - len(origin.classes.declared)
    remarks = [
        *_ignored(data),
        *remark(_SKIPPED, len(faulty - touched), "file"),
        *remark("New in classes.txt, and to be added to your data.yaml", new_classes, "class", "classes"),
    ]
    return Written(
        _folder({name: "".join(lines) for name, lines in files.values()}, {} if unnamed else names), remarks
    )


def _unlabelled(origin: Origin, files: Mapping[str, tuple[str, list[str]]], count: int) -> list[float]:
    """The `count` numbers that follow a new box."""
    if "pose" not in origin.labels.columns.words:
        return [0] * count
    size = origin.labels.keypoint_size
    if size not in (2, 3):  # with no data.yaml, every third number shows whether it is a flag
        flags = (cell for _, lines in files.values() for line in lines for cell in cells_of(line)[7::3])
        size = 3 if count % 2 or (count % 3 == 0 and all(float(cell) in (0, 1, 2) for cell in flags)) else 2
    return _UNLABELLED[size] * (count // size)
