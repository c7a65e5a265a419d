"""DOTA labels: a file per image, with a row for each object: four corners, a class, and perhaps `difficult`.

Among predictions, that last number is the score.
"""

import re

import numpy as np

from reviewer.core.notes import InputError
from reviewer.core.provenance import Provenance, RecordList
from reviewer.formats.io.files import read_text
from reviewer.formats.labels import Category, Labels, Request
from reviewer.formats.readers.shared.corners import corner_columns
from reviewer.formats.readers.shared.numbers import not_a_number
from reviewer.formats.readers.shared.packing import new_codes

_NO_ROW = re.compile(r"\s*(#|$|[^\W\d][\w ]*:)")  # a comment, a blank, or a header such as `gsd:0.25`
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_ROW_LENGTH = "a DOTA row needs the 8 numbers of four corners, and then a class"


def read(request: Request) -> Labels:
    codes: dict[str, int] = new_codes()
    stems: list[str] = []
    lists, rows = [], []
    for stem, path in request.each():
        lists.append(RecordList(path, "line {number}"))
        for position, line in enumerate(read_text(path).splitlines()):
            if not _NO_ROW.match(line):
                corners, name, number = _row(line.split(), lists[-1], position)
                rows.append((*corners, number, len(stems), codes[name], position))
        stems.append(stem)
    table = np.array(rows, float).reshape(-1, 12)
    last, (image, label, position) = table[:, 8], (each.astype(np.intp) for each in table.T[9:])
    truth, given = request.spec.truth, ~np.isnan(last)
    # Labels that are given as predictions have flags where the scores would be.
    scored = not truth and not np.isin(last[given], (0, 1, 2)).all()
    labels = Labels(
        request.path,
        request.spec,
        stems,
        [Category.of(name) for name in codes],
        image,
        label,
        [corner_columns(table[:, :8], last if scored else None, "pixels")],
        Provenance(lists, position, image),
        difficult=last > 0 if truth else None,
        family="dota",
    )
    if truth:  # the devkit writes 2 for an object that a tile cuts through
        template = "the number after the class says whether the object is difficult, and must be 0, 1 or 2"
        labels.refuse(given & ~np.isin(last, (0, 1, 2)), "bad-flag", template)
    if scored:
        labels.refuse(~given, "missing-score", "this box has no score, though others have one")
    return labels


def _row(cells: list[str], lines: RecordList, position: int) -> tuple[list[float], str, float]:
    """The corners, the class, and the number after it or NaN."""
    corners: list[float] = []
    try:
        corners.extend(map(float, cells[:8]))
    except ValueError:
        if len(cells) >= 9 and _NUMBER.fullmatch(cells[7]):
            raise not_a_number("a corner", cells[len(corners)], *lines.where(position)) from None
    if len(corners) < 8 or len(cells) < 9:
        raise InputError("row-length", _ROW_LENGTH, *lines.where(position))
    last = float(cells.pop()) if len(cells) > 9 and _NUMBER.fullmatch(cells[-1]) else np.nan
    return corners, " ".join(cells[8:]), last
