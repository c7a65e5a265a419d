"""MOTChallenge: a file for each sequence, whose rows are a frame, a track id, a box and a few more values.

In the ground truth these are a flag that is 0 for a box to ignore, the class and the visibility. In
detections and a tracker's results they are the score and, from some tools, the class.
"""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from reviewer.core.arrays import Bools
from reviewer.core.notes import InputError, Note
from reviewer.formats.io.files import absolute, exists, is_folder, read_lines, read_text
from reviewer.formats.labels import Category, Labels, Request
from reviewer.formats.readers.shared.headers import SKIP
from reviewer.formats.readers.shared.left_out import left_out_notes
from reviewer.formats.readers.shared.numbers import stated_sizes
from reviewer.formats.readers.tables.csv_table import Table, read_table
from reviewer.formats.readers.tables.delimited import sample_rows
from reviewer.formats.readers.tables.plan import named_plan

_COLUMNS = ("image", SKIP, "left", "top", "width", "height", "score", "class")
_PEDESTRIAN = Category("pedestrian", None, "pedestrian")
_DISTRACTORS = (2, 7, 8, 12)  # a person on a vehicle, a static person, a likeness, a reflection
_NON_MOTORISED_VEHICLE = 6  # a distractor in MOT20 alone
_SIDE_FOLDER = re.compile(r"(^|/)(gt|det)/[^/]+$")


def read(request: Request) -> Labels:
    request = replace(request, files=_files_of_side(request))
    delimiter, rows = sample_rows(request)
    width = len(rows[0]) if rows else len(_COLUMNS)
    if width < len(_COLUMNS) - 1:
        template = "a MOT row needs a frame, a track id, a box and a score or flag, but has {width} values"
        raise InputError("row-length", template, request.folder / request.files[0], width=width)
    # In MOT15 and in most results, the eighth value is -1 or a position in the world.
    has_classes = width >= len(_COLUMNS) and all(_is_class_number(row[7]) for row in rows)
    names = _COLUMNS if has_classes else _COLUMNS[:-1]
    labels = read_table(request, Table(delimiter, named_plan([*names, *[SKIP] * (width - len(names))])))
    labels = _on_frames(request, labels)
    score, columns = labels.columns.score, replace(labels.columns, units="pixels")
    if not request.spec.truth:
        unscored = score is not None and (score == -1).all()
        return replace(labels, choices=[replace(columns, score=None) if unscored else columns])
    return _ground_truth(
        request, replace(labels, choices=[replace(columns, score=None)]), np.asarray(score) == 0
    )


def _is_class_number(cell: str) -> bool:
    number = Category.of(cell).number
    return number is not None and number >= 0


def _files_of_side(request: Request) -> list[str]:
    """A sequence's folder holds both gt/gt.txt and det/det.txt."""
    own = "gt/gt.txt" if request.spec.truth else "det/det.txt"
    return [name for name in request.files if f"/{name}".endswith(f"/{own}")] or list(request.files)


def _sequence_folder(file: Path) -> Path:
    folder = absolute(file).parent
    return folder.parent if folder.name in ("gt", "det") else folder


def _on_frames(request: Request, labels: Labels) -> Labels:
    """Names each frame as its picture is named, after its sequence if a folder of sequences was given."""
    numbers = [Category.of(name).number for name in labels.images]
    unnumbered = np.array([number is None for number in numbers], bool)
    labels.refuse(unnumbered[labels.image], "no-image", "a MOT row must start with the number of its frame")
    keys, image = np.unique(
        labels.provenance.list_column().astype(np.intp) * len(numbers) + labels.image, return_inverse=True
    )
    file, frame = np.divmod(keys, max(len(numbers), 1))
    sequences = [_SIDE_FOLDER.sub("", name).removesuffix(".txt") for name in request.files]
    if len(sequences) == 1 and sequences[0] in ("gt", "det"):
        sequences = [""]
    images = [
        f"{sequences[each]}/{numbers[index]:06d}".lstrip("/")
        for each, index in zip(file.tolist(), frame.tolist(), strict=True)
    ]
    folders = [_sequence_folder(request.folder / name) for name in request.files]
    pictures = folders[0] / "img1" if len(folders) == 1 else request.folder
    return replace(
        labels,
        images=images,
        image=image,
        sizes=stated_sizes([_frame_size(folder) for folder in folders])[file],
        picture_folders=[pictures] if is_folder(folders[0] / "img1") else [],
        pictures_are_images=is_folder(folders[0] / "img1"),
    )


def _frame_size(sequence: Path) -> list[float | None]:
    text = read_text(sequence / "seqinfo.ini") if exists(sequence / "seqinfo.ini") else ""
    found = [re.search(rf"(?im)^{key}\s*=\s*(\d{{1,9}})\s*$", text) for key in ("imWidth", "imHeight")]
    return [float(each[1]) if each else None for each in found]


def _ground_truth(request: Request, labels: Labels, ignored: Bools) -> Labels:
    number = np.array([each.number if each.number is not None else 1 for each in labels.classes], np.intp)
    number = number[labels.label]
    # Annotation tools write classes of their own, and CVAT lists them from 1 in labels.txt.
    listed = (request.folder / request.files[0]).with_name("labels.txt")
    if exists(listed) or not np.isin(number[~ignored], (1, 7, 8, 12)).all():
        names = (
            {str(index): name for index, name in enumerate(read_lines(listed), 1)} if exists(listed) else {}
        )
        classes = [Category.of(each.text, names.get(str(each.number))) for each in labels.classes]
        return _ignoring(replace(labels, classes=classes), ignored)

    in_mot20 = np.array(["MOT20-" in str(absolute(request.folder / name)) for name in request.files], bool)
    distracts = np.isin(number, _DISTRACTORS)
    distracts |= (number == _NON_MOTORISED_VEHICLE) & in_mot20[labels.provenance.list_column()]
    other = (number != 1) & ~distracts
    labels = replace(labels, spec=request.spec, classes=[_PEDESTRIAN], label=np.zeros_like(labels.label))
    if other.any():
        skipped = Counter({"vehicles, occluders and crowds": int(other.sum())})
        labels = labels.noting(*left_out_notes(request.spec, skipped))
    return _ignoring(labels.take(np.flatnonzero(~other)), (distracts | ignored)[~other])


def _ignoring(labels: Labels, ignored: Bools) -> Labels:
    """As in TrackEval, an ignored box excuses a prediction that matches it, and not all that lie inside."""
    if not ignored.any():
        return labels
    template = (
        "{count:# box is a distractor or is flagged 0|# boxes are distractors or are flagged 0}. "
        "Like a difficult object, each is never missed, and a prediction that matches it is ignored."
    )
    return replace(labels, difficult=ignored).noting(Note("distractors", template, count=int(ignored.sum())))
