"""A text file per image with a row per box: YOLO's boxes, polygons and poses, and plain named rows.

Nothing in such a file says what its numbers mean. This module lists the ways to take a box and a
score from the rows, and `pairing.layouts` chooses among them.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from reviewer.core.arrays import Bools, Floats, offsets
from reviewer.core.notes import InputError, Note
from reviewer.formats.io.files import read_text, suffix_of
from reviewer.formats.labels import Category, Columns, Labels, Request
from reviewer.formats.readers.shared.left_out import boxless_note
from reviewer.formats.readers.shared.text_rows import Rows, read_rows
from reviewer.formats.readers.tables import csv_table
from reviewer.formats.readers.tables.delimited import first_rows
from reviewer.formats.readers.text.class_cells import are_whole, class_first, is_number, numbers_into_names
from reviewer.formats.readers.text.long_rows import empty_masks, ends_in_track_id, long_row_choices
from reviewer.formats.side_files.classes import names_beside, read_names
from reviewer.formats.spec import Spec, describe

if TYPE_CHECKING:
    from reviewer.formats.readers.text.pose_config import PoseConfig

_PICTURE_FIRST = re.compile(r"(?i)\S+\.(jpe?g|png|bmp|tiff?|webp) ")  # and then a class


def read(request: Request) -> Labels:
    has_header = request.path != request.folder and not request.columns and csv_table.find_header(request)
    labels = csv_table.read(request) if request.columns or has_header else read_labels(request)
    if all(each.name for each in labels.classes):
        return labels
    path = _names_file(request)
    return replace(labels, names=read_names(path), format=f"text rows with {path.name}") if path else labels


def _names_file(request: Request) -> Path | None:
    # Above predictions lies the ground truth's list as often as the model's, so only their own counts.
    return names_beside(request.folder, 2 if request.spec.truth else 0)


def _declared_pose(request: Request, config: Path | None) -> "PoseConfig | None":
    """The keypoints of the truth's data.yaml, which is `config` or lies near the labels."""
    path = config or (_names_file(request) if request.spec.truth else None)
    if not path or suffix_of(path.name) not in (".yaml", ".yml") or "kpt_shape" not in read_text(path):
        return None
    from reviewer.formats.readers.text.pose_config import read_pose_config

    return read_pose_config(path)


def read_labels(request: Request, config: Path | None = None) -> Labels:
    """`config` is the file that led to the labels."""
    spec = request.spec
    rows = read_rows(request)
    notes = []
    if (empty := empty_masks(rows)).any():
        rows = rows.keeping(~empty)
        notes.append(boxless_note(spec, int(empty.sum())))
    _refuse_other_layouts(request, rows)
    rows.refuse(
        rows.width < 4,
        "row-length",
        "a row needs a class and at least 4 numbers, but this one ends in {width}",
    )
    rows.refuse(_any_in_row(rows, ~np.isfinite(rows.values)), "not-finite", "a value is not a finite number")
    pose = _declared_pose(request, config) if rows.width.max(initial=0) > 5 else None
    if pose and spec.allows("pose"):
        spec = spec.stating("pose")
    is_declared = pose and (rows.width == 4 + pose.keypoints * pose.size).any()
    tracked = np.zeros(len(rows), bool) if is_declared else ends_in_track_id(request, rows)
    if tracked.any():
        rows = rows.without_last(tracked)
        if not spec.get("track"):
            notes.append(
                Note("layout", "In {side}, {reading}.", side=spec.side, reading=describe("track-id"))
            )
        spec = spec.stating("track-id")
    rows = class_first(numbers_into_names(rows, spec), spec)
    classes = [Category.of(word) for word in rows.words]
    broken = np.array([each.number is None and is_number(each.text) for each in classes], bool)
    if broken.any():
        rows.refuse(
            broken[rows.word],
            "no-class",
            "a row must start with its class: a name or a whole number",
            remedy="If the rows hold other columns, name them in order with {option}",
            option=spec.columns_option,
            rows=first_rows(request),
        )

    try:
        choices = list(_choices(rows, spec, pose)) if len(rows) else [Columns(np.zeros((0, 4)))]
    except InputError as error:
        # Long rows in pixels from the very first on are no polygons at all.
        if error.code == "polygon-in-pixels" and not spec.get("shape") and rows.first(4)[0].max() > 2:
            raise _unknown_columns(request, rows, rows.width > 0) from None
        raise
    if not any(spec.allows(*each.words) for each in choices):
        template = "rows with {width} numbers after the class do not fit {option}"
        raise InputError(
            "format-misfit", template, *rows.provenance.where(0), width=rows.width[0], option=spec.asking()
        )
    return Labels(
        request.path,
        spec,
        rows.stems,
        classes,
        rows.file,
        rows.word,
        choices,
        rows.provenance,
        difficult=rows.difficult,
        percent_signs=rows.percent_signs,
        pictures_are_images=True,
        skeletons=pose.skeletons(classes) if pose else {},
        numbering="classes-from-0",
        format="text rows",
        family=None if tracked.any() else "text",
        notes=notes,
    )


def _refuse_other_layouts(request: Request, rows: Rows) -> None:
    """Where most rows are not a class and its numbers, no one row is at fault: the columns need names."""
    if not len(rows):
        return
    names_picture = np.array([_PICTURE_FIRST.match(word) is not None for word in rows.words], bool)
    odd = (rows.width < 4) | names_picture[rows.word]
    if 2 * odd.sum() > len(rows):
        raise _unknown_columns(request, rows, odd)


def _unknown_columns(request: Request, rows: Rows, odd: Bools) -> InputError:
    cells = np.array([len(word.split()) for word in rows.words])[rows.word] + rows.width
    row = int((odd & (cells > 4)).argmax() if (odd & (cells > 4)).any() else odd.argmax())  # not a title
    path, position = rows.provenance.record(row)
    line = read_text(path).splitlines()[position] if path else ""
    return csv_table.unknown_columns(request, *rows.provenance.where(row), line)


def _any_in_row(rows: Rows, marked: Bools) -> Bools:
    if not marked.any():
        return np.zeros(len(rows), bool)
    result: Bools = np.logical_or.reduceat(marked, offsets(rows.width)[:-1])
    return result


def _choices(rows: Rows, spec: Spec, pose: "PoseConfig | None") -> Iterator[Columns]:
    """Each meaning that rows of this length may have."""
    width = int(rows.width[0])
    uniform = bool((rows.width == width).all())
    if uniform and width == 4:
        yield Columns(rows.first(4), words=("no-score",))
    elif uniform and width == 5:
        yield from _with_score(rows.first(5), spec)
    elif (
        uniform
        and width == 6
        and not (spec.truth or spec.get("shape") or spec.get("track"))
        and are_whole(rows.last())
    ):
        yield Columns(rows.first(4), rows.first(5)[:, 4], words=("score-last",))  # and then a track's id
    else:
        yield from long_row_choices(rows, spec, pose)


def _with_score(table: Floats, spec: Spec) -> list[Columns]:
    """The ways to read five numbers whose extra one could be a score."""
    last = Columns(table[:, :4], table[:, 4], words=("score-last",))
    second = Columns(table[:, 1:], table[:, 0], words=("score-second",))
    tracked = Columns(table[:, :4], words=("no-score",))
    if spec.get("score"):
        return [last, second, tracked]
    if spec.get("track") == "track-id":  # which is gone by now, and came after the score
        return [last]
    ranges = [
        (each, values.min(), values.max()) for each, values in ((last, table[:, 4]), (second, table[:, 0]))
    ]
    found = [each for each, low, high in ranges if low >= 0 and high <= 1]
    # Among fractions, one column that runs past 1 is no coordinate: it is a percentage or a track's id.
    past_1 = [each for each, _, high in ranges if high > 1.5 and each.numbers.max() <= 1.5]
    percentages = [each for each, low, high in ranges if low >= 0 and high <= 100]
    found = past_1 or found or percentages or [last, second]
    if past_1 == [last] and are_whole(table[:, 4]) and not spec.get("track"):
        return [tracked] if spec.truth or table[:, 4].max() > 100 else [last, tracked]
    return found
