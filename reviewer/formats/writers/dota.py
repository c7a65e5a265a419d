"""Labels as a DOTA text file for each image: four corners, a class, and whether the object is difficult."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from reviewer.core.arrays import Bools, Floats
from reviewer.core.dataset import Dataset, Objects
from reviewer.core.notes import InputError, Note
from reviewer.core.shapes import quads
from reviewer.core.shapes.enclosing import is_quad, smallest_rectangles
from reviewer.core.shapes.shape import Shape
from reviewer.formats.io.files import read_text
from reviewer.formats.writers.common import (
    USE_COCO,
    Written,
    by_image,
    counted,
    difficult_notes,
    end_last_line,
    file_stems,
    need_pixels,
    note_any,
    spaced,
    spaced_rows,
)
from reviewer.formats.writers.revision import Edit, Revision
from reviewer.formats.writers.shapes import kinds
from reviewer.formats.writers.shapes.rotation import corners_of
from reviewer.formats.writers.source import FilePerImage, SourceLabels

_FOLDER = "labelTxt"
_MOST_DECIMALS = 6
_UNNOTICED = 0.005  # pixels, by which rounding may move a corner
_FLAG = re.compile(r"[012](\.0*)?")
_HYPHENS = (
    "A DOTA class is one word. Written with hyphens for {count:its spaces: # class|their spaces: # classes}."
)


class _Style(NamedTuple):
    """How a file writes its rows."""

    decimals: int | None = None  # None for as many as a number needs
    has_flags: bool = True
    line_end: str = "\n"

    @classmethod
    def of(cls, rows: Sequence[str]) -> "_Style":
        cells = [row.split() for row in rows]
        numbers = [number.lower() for row in cells for number in row[:8]]
        decimals = max((len(each.partition(".")[2]) for each in numbers), default=None)
        is_free = any("e" in each for each in numbers) or (decimals or 0) > _MOST_DECIMALS
        line_end = "\r\n" if any(row.endswith("\r\n") for row in rows) else "\n"
        return cls(None if is_free else decimals, not cells or any(map(_flag_of, cells)), line_end)

    def numbers(self, corners: Floats) -> list[str]:
        """With the file's decimals, unless a corner needs more."""
        corners = _clockwise(corners[None])[0]
        if self.decimals is not None and np.allclose(corners.round(self.decimals), corners, 0, _UNNOTICED):
            return [f"{each:.{self.decimals}f}" for each in (corners.round(self.decimals) + 0.0).tolist()]
        return spaced(corners.tolist()).split()


def _clockwise(corners: Floats) -> Floats:
    """(n, 8) from (n, 4, 2): clockwise on screen, as DOTA has them."""
    (x, y), (across, down) = (corners[:, 2] - corners[:, 0]).T, (corners[:, 3] - corners[:, 1]).T
    turned = np.where((x * down < y * across)[:, None, None], corners[:, [0, 3, 2, 1]], corners)
    return turned.reshape(-1, 8).round(_MOST_DECIMALS)


def _flag_of(cells: Sequence[str]) -> list[str]:
    """A row's last cell, if that says whether it is difficult."""
    return [cells[-1]] if len(cells) > 9 and _FLAG.fullmatch(cells[-1]) else []


def _as_words(names: Iterable[str], others: Iterable[str] = ()) -> dict[str, str]:
    """Each name as one word, which neither another's nor any of `others` may be."""
    by_word = {name: name for name in others}
    words = {name: "-".join(name.split()) for name in names}
    for name, word in words.items():
        if (first := by_word.setdefault(word, name)) != name:
            template = "the classes '{first}' and '{name}' would be the same word in DOTA"
            raise InputError("shared-class-name", template, remedy=USE_COCO, first=first, name=name)
    return words


def _notes(data: Dataset, words: dict[str, str]) -> list[Note]:
    return difficult_notes(data, "DOTA") + note_any(
        _HYPHENS, sum(name != word for name, word in words.items())
    )


def _count(shape: Shape, among_outlines: bool, counts: Counter[str]) -> None:
    if shape.has_mask:
        counts[kinds.NO_MASK] += kinds.has_both(shape)
        counts[kinds.ENCLOSED] += not is_quad(shape)
    elif not shape.corners:
        counts[kinds.RECTANGLES] += among_outlines


def _folder(texts: dict[str, str]) -> dict[str, bytes]:
    return {f"{_FOLDER}/{name}": text.encode(errors="replace") for name, text in texts.items()}


def _corners(objects: Objects, ignored: Bools, counts: Counter[str]) -> Floats:
    """`corners_of` each object. Plain boxes and polygons of over four points are done all at once."""
    (points, _), has_outlines = kinds.polygon_points(objects), bool(kinds.outlined(objects).any())
    is_plain, is_enclosed = ~(kinds.masked(objects) | kinds.rotated(objects)), points.lengths > 4
    corners = np.where(is_plain[:, None, None], quads.from_upright(objects.xywh), smallest_rectangles(points))
    counts[kinds.ENCLOSED] += int(is_enclosed.sum())
    counts[kinds.RECTANGLES] += has_outlines * int((is_plain & ~ignored).sum())
    rest = np.flatnonzero(~(is_plain | is_enclosed))
    for row, shape in zip(rest.tolist(), kinds.shapes_of(objects, rest), strict=True):
        _count(shape, has_outlines and not ignored[row], counts)
        corners[row] = corners_of(shape, objects.xywh[row])
    return corners


def convert(revision: Revision) -> Written:
    stems = file_stems(revision.data)
    texts, notes = label_texts(revision.data, stems)
    return Written(
        _folder({f"{stem}.txt": text for stem, text in zip(stems.values(), texts, strict=True)}), notes
    )


def label_texts(data: Dataset, images: Iterable[int]) -> tuple[list[str], list[Note]]:
    """The label file of each of the images."""
    objects, counts = data.objects, Counter[str]()
    need_pixels(data, "DOTA")
    kinds.check_readable(data, objects)
    words = _as_words(data.classes[label] for label in np.unique(objects.label).tolist())
    ignored = objects.crowd | objects.difficult
    numbers = spaced_rows(_clockwise(_corners(objects, ignored, counts)))
    rows = zip(numbers, objects.label.tolist(), ignored.tolist(), strict=True)
    lines = [f"{corners} {words[data.classes[label]]} {flag:d}\n" for corners, label, flag in rows]
    return by_image(data, lines, images), _notes(data, words) + counted(counts) + kinds.without_keypoints(
        objects
    )


def edit(revision: Revision, source: SourceLabels) -> Written:
    texts, notes = edited(revision, source)
    return Written(_folder(texts), notes)


def edited(revision: Revision, source: SourceLabels) -> tuple[dict[str, str], list[Note]]:
    """Each file by its name. Headers and rows without changes stay as they are."""
    names, written = FilePerImage(revision, source.labels, ".txt"), source.classes.written
    old = {name: read_text(names.folder / name).splitlines(keepends=True) for name in names.existing.values()}
    files = {name: list(lines) for name, lines in old.items()}
    edits, additions, counts = revision.edits(), revision.additions(), Counter[str]()
    new_names = [
        each.name for each in (*edits.values(), *additions) if each.name and each.name not in written
    ]
    words = _as_words(new_names, written.values())
    among_outlines = not revision.drops_shapes and bool(kinds.outlined(revision.original.objects).any())
    styles: dict[int, _Style] = {}

    def style_of(image: int) -> _Style:
        """An image without labels follows the first that has some."""
        if image not in styles:
            objects, rows = revision.original.objects, revision.original.objects_by_image.rows(image)
            if not len(rows) and len(objects):
                return style_of(int(objects.image[0]))
            lines = old.get(names.of_image(image), [])
            styles[image] = _Style.of([lines[source.records.record(row)[1]] for row in rows.tolist()])
        return styles[image]

    def new_line(edit: Edit, cells: list[str]) -> str:
        style, flag = (
            style_of(edit.image),
            _flag_of(cells) if cells else ["0"] * style_of(edit.image).has_flags,
        )
        numbers, name = cells[:8], cells[8 : len(cells) - len(flag)]
        if edit.xywh is not None:
            _count(shape := edit.shape or Shape(), among_outlines and not edit.ignored, counts)
            numbers = style.numbers(corners_of(shape, edit.xywh))
        if edit.name is not None:
            name = [written.get(edit.name) or words[edit.name]]
        return " ".join([*numbers, *name, *(["1"] if edit.ignored else flag)]) + style.line_end

    for row, each in edits.items():
        lines, at = files[names.of_image(each.image)], source.records.record(row)[1]
        lines[at] = "" if each.removed else new_line(each, lines[at].split())
    for each in additions:
        lines = files.setdefault(names.of_image(each.image), [])
        end_last_line(lines, style_of(each.image).line_end)
        lines.append(new_line(each, []))
    texts = {name: "".join(lines) for name, lines in files.items()}
    return texts, _notes(revision.data, words) + counted(counts)
