"""The results of the VOC and DOTA devkits: a file per class, whose rows are an image, a score and a box.

The box is two corners, or four in DOTA's Task1.
"""

import re

from reviewer.formats.labels import Category, Columns, Labels, Request
from reviewer.formats.readers.shared.text_rows import Rows, read_rows

# comp4_det_test_<class>, perhaps with a run's id after comp4; or Task1_<class>. A class may hold underscores.
_PREFIX = re.compile(r"^(.*?_)??det_[^_]+_|^(?i:task)[12]_")


def read(request: Request) -> Labels:
    rows = read_rows(request)
    names = [_PREFIX.sub("", stem.rpartition("/")[2]) for stem in rows.stems]
    for index, name in enumerate(names):
        if names.index(name) < index:
            other = request.files[names.index(name)]
            template, remedy = "{other} has results for '{name}' too", "Keep one run in a folder"
            rows.refuse(rows.file == index, "several-runs", template, remedy=remedy, other=other, name=name)
    return Labels(
        request.path,
        request.spec,
        rows.words,
        [Category.of(name) for name in names],
        rows.word,
        rows.file,
        [_columns(rows)],
        rows.provenance,
        percent_signs=rows.percent_signs,
    )


def _columns(rows: Rows) -> Columns:
    needed = 8 if 2 * (rows.width > 7).sum() > len(rows) else 4
    template = "a row needs an image, a score and {needed} coordinates, not {width:# number|# numbers}"
    rows.refuse(rows.width != needed + 1, "row-length", template, needed=needed)
    table = rows.first(needed + 1)
    if needed == 4:
        return Columns(table[:, 1:], table[:, 0], "xyxy", "pixels")
    from reviewer.formats.readers.shared.corners import corner_columns

    return corner_columns(table[:, 1:], table[:, 0], "pixels")
