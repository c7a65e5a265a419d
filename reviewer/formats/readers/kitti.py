"""KITTI labels: a file per image, and a row of 15 values per object, or 16 with a score."""

import numpy as np

from reviewer.core.notes import Note
from reviewer.formats.labels import Category, Columns, Labels, Request
from reviewer.formats.readers.text_rows import read_rows

_NUMBERS = 14  # after the class: truncation, occlusion, angle, the box's corners, and seven in 3D
_LEFT_OUT = "There {count:is # DontCare region|are # DontCare regions} in {side}. Each is left out."
_AS_CROWDS = (
    "There {count:is # DontCare region|are # DontCare regions} in {side}. "
    "Each is a crowd of every class: predictions inside are ignored."
)


def read(request: Request) -> Labels:
    rows = read_rows(request)
    scored = bool(len(rows) and rows.width[0] == _NUMBERS + 1)
    width = _NUMBERS + scored
    template = "a KITTI row needs {needed} numbers after the class, not {width}"
    rows.refuse(rows.width != width, "row-length", template, needed=width)
    table = rows.first(width)
    regions = np.array([word.lower() == "dontcare" for word in rows.words], bool)
    is_region = regions[rows.word]
    classes = [Category.of(word) for word, region in zip(rows.words, regions, strict=True) if not region]

    # A prediction of any class is ignored in a DontCare region, so the region becomes a crowd of each.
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
        rows.provenance.take(source),
        crowd=crowd,
        percent_signs=rows.percent_signs[source],
    )
    if not is_region.any():
        return labels
    template = _AS_CROWDS if crowd.any() else _LEFT_OUT
    return labels.noting(Note("dont-care", template, count=int(is_region.sum()), side=request.spec.side))
