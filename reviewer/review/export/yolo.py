"""Corrected truth as a YOLO text file for each image, and the list of classes."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache

import numpy as np

from reviewer.core.arrays import Floats
from reviewer.core.dataset import Dataset
from reviewer.core.notes import InputError
from reviewer.formats.files import read_text, suffix_of, walk
from reviewer.review.corrected import Corrected
from reviewer.review.export.common import digits, file_stems, no_size, size_of
from reviewer.review.export.origin import MAX_LISTED_CLASSES, Edit, Origin

_UNIT_SQUARE = ("0", "0", "1", "0", "1", "1", "0", "1")


def losses(fixed: Corrected) -> Iterator[tuple[int, str]]:
    objects = fixed.data.objects
    yield (
        (objects.crowd | objects.difficult).sum(),
        "YOLO cannot mark what to ignore, so {} are left out, and predictions on them will be false.",
    )


def _fractions(data: Dataset, image: int, xywh: Floats) -> Floats:
    size = (1, 1) if data.images.relative[image] or not len(xywh) else size_of(data, image)
    if size is None:
        raise no_size(data, image, "YOLO")
    result: Floats = xywh / np.tile(size, 2)
    return result


def _centred(box: Floats) -> list[float]:
    x, y, width, height = box.tolist()
    return [x + width / 2, y + height / 2, width, height]


def _row(label: object, numbers: Iterable[float]) -> str:
    return " ".join([str(label), *map(digits, numbers)])


def _folder(files: Mapping[str, str], names: Mapping[int, str]) -> dict[str, bytes]:
    """A class's number is its line in the list, so gaps are filled."""
    texts = {f"labels/{name}": text for name, text in files.items()}
    if max(names, default=0) > MAX_LISTED_CLASSES:
        raise InputError(f"class number {max(names)} is too large for a list of classes. Write COCO instead")
    if names:
        lines = (
            " ".join(names.get(number, f"unused-{number}").splitlines()) for number in range(max(names) + 1)
        )
        texts["classes.txt"] = "".join(f"{line}\n" for line in lines)
    return {name: text.encode(errors="replace") for name, text in texts.items()}


def afresh(data: Dataset) -> dict[str, bytes]:
    objects, files = data.objects, {}
    for image, stem in enumerate(file_stems(data)):
        rows = data.objects_by_image.rows(image)
        rows = rows[~(objects.crowd[rows] | objects.difficult[rows])]
        boxes = zip(objects.label[rows], _fractions(data, image, objects.xywh[rows]), strict=True)
        files[f"{stem}.txt"] = "".join(f"{_row(label, _centred(box))}\n" for label, box in boxes)
    return _folder(files, dict(enumerate(data.classes)))


def _moved(numbers: Floats, box: Floats, polygon: bool) -> list[float]:
    """A polygon's box is its extent, so it is stretched. Keypoints stay where they are."""
    if not polygon:
        return [*_centred(box), *numbers[4:]]
    points = numbers.reshape(-1, 2)
    share = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-12)
    return list((box[:2] + share * box[2:]).ravel())


def edited(origin: Origin) -> dict[str, bytes]:
    """A line without corrections stays as it is."""
    data, labels, names = origin.data, origin.labels, dict(origin.classes.declared)
    there = {name.rpartition(".")[0]: name for name in walk(origin.folder) if suffix_of(name) == ".txt"}
    stems = file_stems(data)
    lines: dict[str, list[str]] = {f"{stem}.txt": [] for stem in stems if stem not in there} | {
        there[stem]: read_text(origin.folder / there[stem]).splitlines(keepends=True)
        for stem in labels.images
        if stem in there
    }
    polygons = "polygons" in labels.columns.words
    numbers_in_row = max(
        (len(line.split()) - 1 for file in lines.values() for line in file if "#" not in line), default=4
    )

    def lines_of(image: int) -> list[str]:
        index = origin.source_image(image)
        stem = stems[image] if index is None else labels.images[index]
        return lines.setdefault(there.get(stem, f"{stem}.txt"), [])

    @cache
    def number_of(label: int) -> str:
        if (text := origin.written(label)) is not None:
            return text
        name = data.classes[label]
        if origin.classes.bare and name.isdecimal():
            names[int(name)] = name
            return str(int(name))
        return str(origin.declare(label, names))

    def rewritten(edit: Edit, cells: list[str]) -> str:
        if edit.removed or edit.ignored:
            return ""
        label = cells[0] if edit.label is None else number_of(edit.label)
        if edit.xywh is None:
            return " ".join([label, *cells[1:]]) + "\n"
        box = _fractions(data, edit.image, np.array(edit.xywh))
        return _row(label, _moved(np.array(cells[1:], float), box, polygons and len(cells) > 5)) + "\n"

    for row, edit in origin.edits().items():
        file, at = lines_of(edit.image), origin.where(row)[1] - 1
        file[at] = rewritten(edit, _cells(file[at]))
    # A new row has the shape of the others: a polygon of four corners, or a box with unlabelled keypoints.
    blank = ["0", *_UNIT_SQUARE] if polygons else ["0"] * (max(numbers_in_row, 4) + 1)
    for edit in origin.additions():
        file = lines_of(edit.image)
        if "".join(file)[-1:] not in ("", "\n"):
            file.append("\n")
        file.append(rewritten(edit, blank))
    unnamed = all(name == str(number) for number, name in names.items())
    return _folder({name: "".join(file) for name, file in lines.items()}, {} if unnamed else names)


def _cells(line: str) -> list[str]:
    """Commas part the cells, unless spaces do; then they are decimal commas."""
    cells = re.split(r"[;\s]+|,\s+", line.strip())
    return (
        [cell.replace(",", ".") for cell in cells] if len(cells) > 4 else re.split(r"[,;\s]+", line.strip())
    )
