"""VisDrone: a file for each image, whose rows are a box, a score, a class, truncation and occlusion.

In the ground truth the score is 0 for a box to ignore.
"""

from dataclasses import replace

import numpy as np

from reviewer.core.arrays import Bools, Grouping, expand_ranges, offsets
from reviewer.core.geometry import iou
from reviewer.core.notes import Note
from reviewer.formats.labels import Category, Labels, Request
from reviewer.formats.readers.shared.headers import SKIP
from reviewer.formats.readers.shared.left_out import with_ignored_regions
from reviewer.formats.readers.tables.csv_table import Table, read_table
from reviewer.formats.readers.tables.delimited import sample_rows
from reviewer.formats.readers.tables.plan import named_plan

_COLUMNS = ("left", "top", "width", "height", "score", "class", SKIP, SKIP)
# Numbered from 1.
_CLASSES = (
    "pedestrian",
    "people",
    "bicycle",
    "car",
    "van",
    "truck",
    "tricycle",
    "awning-tricycle",
    "bus",
    "motor",
)
_REGION, _OTHERS = 0, len(_CLASSES) + 1


def read(request: Request) -> Labels:
    labels = read_table(request, Table(sample_rows(request, len(_COLUMNS))[0], named_plan(_COLUMNS)))
    numbers = [each.number for each in labels.classes]
    unknown = np.array([number not in range(_OTHERS + 1) for number in numbers], bool)
    labels.refuse(unknown[labels.label], "no-class", "a VisDrone class is a number from 0 to 11")
    number = np.array(numbers, np.intp)[labels.label]
    score, columns = labels.columns.score, replace(labels.columns, units="pixels")
    if not request.spec.truth:
        # Results that count their classes from 0 have pedestrians there, and no class 10.
        regions = (number == _OTHERS) | ((number == _REGION) & (number.max(initial=0) >= len(_CLASSES)))
        return with_ignored_regions(replace(labels, choices=[columns], numbering="classes-from-1"), regions)

    ignored = np.isin(number, (_REGION, _OTHERS)) | (np.asarray(score) == 0)
    classes = [Category.of(""), *(Category.of(index, name) for index, name in enumerate(_CLASSES, 1))]
    label = np.where(ignored, _REGION, number)
    labels = replace(labels, choices=[replace(columns, score=None)], classes=classes, label=label)
    if (hidden := _inside(labels, number == _REGION) & ~ignored).any():
        template = "{count:# object lies|# objects lie} in an ignored region and {count:is|are} left out."
        labels = labels.noting(Note("objects-in-regions", template, count=int(hidden.sum())))
        labels, ignored = labels.take(np.flatnonzero(~hidden)), ignored[~hidden]
    if not ignored.any():
        return replace(labels, classes=classes[1:], label=labels.label - 1)
    return with_ignored_regions(labels, ignored)


def _inside(labels: Labels, is_region: Bools) -> Bools:
    """The boxes of which one region covers half or more."""
    regions, xywh = np.flatnonzero(is_region), labels.columns.numbers
    regions = regions[Grouping(labels.image[regions], len(labels.images)).order]
    on_image = np.bincount(labels.image[regions], minlength=len(labels.images))
    box = np.repeat(np.arange(len(labels)), on_image[labels.image])
    region = regions[expand_ranges(offsets(on_image)[labels.image], on_image[labels.image])]
    covered = iou(xywh[box], xywh[region], np.ones(len(box), bool))
    return np.bincount(box[covered >= 0.5], minlength=len(labels)) > 0
