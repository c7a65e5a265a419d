"""The checks that need no pixels: faulty boxes, and labels and pictures that lack one another."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from reviewer.core.arrays import Bools, Floats, Grouping, Ints
from reviewer.core.dataset import Boxes, Dataset
from reviewer.core.splits import Splits
from reviewer.formats.checks.boxes import empty_boxes, outside_boxes, repeated_boxes
from reviewer.health.audit.classes import ClassCounts
from reviewer.health.audit.frames import Framed
from reviewer.health.audit.part import Part
from reviewer.health.audit.problems import CHECKS, Problem
from reviewer.metrics.geometries.base import Geometry
from reviewer.metrics.overlaps.repeats import find_repeats

TINY_PIXELS = 4
_REPEAT_IOU = 0.95
_LEAST_FOR_USUAL_SIZE = 20  # objects of a class
_ODD_DEVIATIONS, _ODD_FACTOR = 4, 3
_MAD_TO_DEVIATION = 1.4826  # for a normal distribution


def box_problems(
    splits: Splits, framed: Sequence[Framed], classes: ClassCounts, train_size: int
) -> list[Problem]:
    each = {position: framed[position] for position in splits.distinct}
    empty = {i: empty_boxes(one.data.objects) for i, one in each.items()}
    # An empty box is reported as that alone, and a crowd is not one object.
    sides = {
        i: np.where((empty[i] | one.data.objects.crowd)[:, None], np.nan, one.sides(train_size))
        for i, one in each.items()
    }
    odd = _odd_sizes(np.vstack(list(sides.values())), np.concatenate([classes.labels[i] for i in each]))
    ends = np.cumsum([len(one) for one in sides.values()])
    masks = {
        "empty_box": empty,
        "repeated_box": {i: _repeated(one.data) for i, one in each.items()},
        "outside_box": {i: _outside(one, train_size) for i, one in each.items()},
        "tiny_box": {i: one.min(axis=1).round(6) < TINY_PIXELS for i, one in sides.items()},
        "odd_size": dict(zip(each, np.split(odd, ends[:-1]), strict=True)),
    }
    return [Problem.where(kind, splits, by_split) for kind, by_split in masks.items()]


def _repeated(data: Dataset) -> Bools:
    """A box that was drawn twice is seldom the very same. Rotated boxes must be, since two can cross."""
    objects = data.objects
    repeated = repeated_boxes(objects)
    if not objects.shapes or objects.shapes.corners is None:
        rows = np.flatnonzero(~repeated & ~objects.crowd)
        plain = Boxes(objects.image[rows], objects.label[rows], objects.xywh[rows])
        pairs = find_repeats(plain, Geometry(data), np.zeros(len(rows)), _REPEAT_IOU, any_class=False)
        repeated[rows[pairs.pred]] = True
    return repeated


def _outside(framed: Framed, train_size: int) -> Bools:
    objects = framed.data.objects
    scale = np.where(framed.data.images.relative[objects.image], train_size, 1)[:, None]
    return outside_boxes(objects.xywh * scale, framed.object_frames * scale)


def _odd_sizes(sides: Floats, labels: Ints) -> Bools:
    """Sizes are compared as logarithms, by their median and its deviation, which outliers do not move."""
    sizes, odd = np.log(sides).mean(axis=1), np.zeros(len(labels), bool)
    known = np.flatnonzero(np.isfinite(sizes))
    by_class = Grouping(labels[known], 0)
    for label in np.flatnonzero(by_class.counts >= _LEAST_FOR_USUAL_SIZE).tolist():
        rows = known[by_class.rows(label)]
        distance = np.abs(sizes[rows] - np.median(sizes[rows]))
        spread = _MAD_TO_DEVIATION * float(np.median(distance))
        odd[rows] = distance > max(_ODD_DEVIATIONS * spread, np.log(_ODD_FACTOR))
    return odd


def pairing_problems(splits: Splits) -> list[Problem]:
    each = {position: splits[position] for position in splits.distinct}

    def problem(kind: str, rows: dict[int, Sequence[int]], files: dict[int, Sequence[Path]]) -> Problem:
        filled = {i: np.array(some, np.intp) for i, some in rows.items() if some}
        files = {i: some for i, some in files.items() if some}
        return Problem(kind, Part(CHECKS[kind].title, splits, False, filled, files))

    return [
        problem(
            "no_picture",
            {
                i: [row for row, path in enumerate(one.data.images.paths) if not path]
                for i, one in each.items()
            },
            {i: split.stray_labels for i, split in each.items()},
        ),
        problem(
            "no_labels",
            {i: split.without_label_file for i, split in each.items()},
            {i: split.stray_pictures for i, split in each.items()},
        ),
    ]
