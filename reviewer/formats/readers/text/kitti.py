"""KITTI labels: a file per image, and a row of 15 values per object, or 16 with a score."""

import numpy as np

from reviewer.formats.labels import Category, Columns, Labels, Request
from reviewer.formats.readers.shared.left_out import with_ignored_regions
from reviewer.formats.readers.shared.text_rows import read_rows

_NUMBERS = 14  # after the class: truncation, occlusion, angle, the box's corners, and seven in 3D


def read(request: Request) -> Labels:
    rows = read_rows(request)
    scored = bool(len(rows) and rows.width[0] == _NUMBERS + 1)
    width = _NUMBERS + scored
    template = "a KITTI row needs {needed} numbers after the class, not {width}"
    rows.refuse(rows.width != width, "row-length", template, needed=width)
    table = rows.first(width)
    labels = Labels(
        request.path,
        request.spec,
        rows.stems,
        [Category.of(word) for word in rows.words],
        rows.file,
        rows.word,
        [Columns(table[:, 3:7], table[:, -1] if scored else None, "xyxy", "pixels")],
        rows.provenance,
        percent_signs=rows.percent_signs,
    )
    regions = np.array([word.lower() == "dontcare" for word in rows.words], bool)
    return with_ignored_regions(labels, regions[rows.word], "DontCare")
