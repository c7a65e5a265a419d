"""KITTI labels: a file per image, and a row of 15 values per object, or 16 with a score."""

import numpy as np

from reviewer.core.wording import counted
from reviewer.formats.labels import Category, Columns, Labels, Request
from reviewer.formats.readers.text_rows import read_rows

_NUMBERS = 14  # after the class: truncation, occlusion, angle, the box's corners, and seven in 3D


def read(request: Request) -> Labels:
    rows = read_rows(request)
    scored = bool(len(rows) and rows.width[0] == _NUMBERS + 1)
    width = _NUMBERS + scored
    rows.refuse(rows.width != width, f"a KITTI row needs {width} numbers after the class, not {{width}}")
    table = rows.first(width)
    regions = np.array([word.lower() == "dontcare" for word in rows.words], bool)
    is_region = regions[rows.word]
    classes = [Category.of(word) for word, region in zip(rows.words, regions, strict=True) if not region]

    # A DontCare region excuses a prediction of any class, so it becomes a crowd of each.
    copies = np.where(is_region, len(classes) if request.spec.truth else 0, 1)
    source = np.repeat(np.arange(len(rows)), copies)
    label, crowd = (np.cumsum(~regions) - 1)[rows.word[source]], is_region[source]
    label[crowd] = np.arange(crowd.sum()) % max(len(classes), 1)
    labels = Labels(
        request.path,
        request.spec,
        rows.stems,
        classes,
        rows.file[source],
        label,
        [Columns(table[source, 3:7], table[source, -1] if scored else None, "xyxy", "pixels")],
        lambda row: rows.where(int(source[row])),
        crowd=crowd,
    )
    if not is_region.any():
        return labels
    fate = "a crowd of every class: predictions inside are ignored" if crowd.any() else "left out"
    found = counted(int(is_region.sum()), "DontCare region")
    return labels.noting("dont-care", f"There are {found} in {request.spec.side}. Each is {fate}.")
