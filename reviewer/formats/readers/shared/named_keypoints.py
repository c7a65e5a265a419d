"""Keypoints that a file gives by name, put into one order for each class."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from reviewer.core.geometry import MAX_COORDINATE
from reviewer.core.notes import InputError, Note
from reviewer.core.shapes.shape import Keypoint
from reviewer.core.shapes.skeleton import MOST_KEYPOINTS, Skeleton
from reviewer.core.shapes.table import Shapes
from reviewer.formats.labels import Labels

_ORDER = (
    "In {side}, nothing states the order of the keypoints of {name}. It is taken to be: {names:30}. "
    "Predictions that do not name their keypoints must have the same."
)
_COCO_NAMES = Skeleton().completed(17).names


def with_named_keypoints(
    labels: Labels, points: Mapping[int, Mapping[str, Keypoint]], declared: Mapping[str, Skeleton]
) -> Labels:
    """`points` is by row, and `declared` by class. A point that an object lacks is not labelled."""
    rows_of: dict[str, list[int]] = defaultdict(list)
    for row in points:
        rows_of[labels.classes[labels.label[row]].text].append(row)
    skeletons = dict(declared)
    for name, rows in rows_of.items():
        if not declared.get(name, Skeleton()).names:
            skeletons[name], is_guess = _skeleton([list(points[row]) for row in rows])
            if is_guess and labels.spec.truth:
                names = skeletons[name].names
                labels = labels.noting(
                    Note("keypoint-order", _ORDER, side=labels.spec.side, name=name, names=names)
                )
    if (most := max(len(skeletons[name].names) for name in rows_of)) > MOST_KEYPOINTS:
        template = "a class has {count:,} keypoints; the limit is {limit:,}"
        raise InputError("keypoint-count", template, labels.path, count=most, limit=MOST_KEYPOINTS)
    column = np.full((len(labels), most, 3), np.nan)
    for name, rows in rows_of.items():
        names = skeletons[name].names
        for row in rows:
            where = labels.provenance.where
            if unknown := sorted(points[row].keys() - names):
                template = "the skeleton of {name} has no point '{point}'"
                raise InputError("keypoint-count", template, *where(row), name=name, point=unknown[0])
            column[row, : len(names)] = [points[row].get(each, (0, 0, 0)) for each in names]
            if not np.abs(column[row, : len(names)]).max() <= MAX_COORDINATE:
                raise InputError("not-finite", "a keypoint is not a finite number", *where(row))
    shapes = replace(labels.columns.shapes or Shapes(), keypoints=column)
    return replace(labels, choices=[replace(labels.columns, shapes=shapes)], skeletons=skeletons)


def _skeleton(objects: Sequence[Sequence[str]]) -> tuple[Skeleton, bool]:
    """From the names that each object has; and whether their order is only a guess."""
    names = tuple(dict.fromkeys(name for each in sorted(objects, key=len, reverse=True) for name in each))
    if all(name.isdecimal() and len(name) < 9 for name in names):
        return Skeleton(tuple(sorted(names, key=int))), False
    if len(names) > len(_COCO_NAMES) / 2 and set(names) <= set(_COCO_NAMES):
        return Skeleton(_COCO_NAMES), False
    return Skeleton(names), len(names) > 1
