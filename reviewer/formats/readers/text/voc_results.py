"""VOC devkit results: a file per class, whose rows are an image, a score and the box's corners."""

import re

from reviewer.formats.labels import Category, Columns, Labels, Request
from reviewer.formats.readers.shared.text_rows import read_rows

# comp4_det_test_<class>, perhaps with a run's id after comp4. The class may hold underscores.
_PREFIX = re.compile(r"^(.*?_)??det_[^_]+_")


def read(request: Request) -> Labels:
    rows = read_rows(request)
    template = "a row needs an image, a score and 4 corners, not {width:# number|# numbers}"
    rows.refuse(rows.width != 5, "row-length", template)
    table = rows.first(5)
    names = [_PREFIX.sub("", stem.rpartition("/")[2]) for stem in rows.stems]
    labels = Labels(
        request.path,
        request.spec,
        rows.words,
        [Category.of(name) for name in names],
        rows.word,
        rows.file,
        [Columns(table[:, 1:], table[:, 0], "xyxy", "pixels")],
        rows.provenance,
        percent_signs=rows.percent_signs,
    )
    for index, name in enumerate(names):
        if names.index(name) < index:
            other = request.files[names.index(name)]
            template, remedy = "{other} has results for '{name}' too", "Keep one run in a folder"
            labels.refuse(rows.file == index, "several-runs", template, remedy=remedy, other=other, name=name)
    return labels
