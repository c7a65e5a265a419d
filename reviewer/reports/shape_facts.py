"""What there is to say about the shape of each listed box: in words, and as columns of `boxes.csv`."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints
from reviewer.core.dataset import Boxes
from reviewer.core.notes import InputError
from reviewer.core.shapes.quads import to_rotated
from reviewer.core.wording import examples
from reviewer.metrics.errors.shapes.errors import ShapeErrors
from reviewer.metrics.outcomes import Codes, Outcome, Reason, Selection
from reviewer.metrics.overlaps.search import Pairs
from reviewer.metrics.point import OperatingPoint
from reviewer.reports.columns import Table
from reviewer.reports.figures import apart, degrees

_BOX_ONLY = {
    "mask": "the box fits ({other:.2f}) but the mask does not ({shape})",
    "rotated": "it fits upright ({other:.2f}) but not rotated ({shape})",
    "keypoints": "the box fits ({other:.2f}) but the keypoints do not ({shape})",
}
_SWAPPED = "left and right are swapped: {shape}, and {other:.2f} with them exchanged"
_IOU_COLUMNS = {"mask": "mask_iou", "rotated": "rotated_iou", "keypoints": "oks"}
_ROTATED_COLUMNS = ("rotated_x", "rotated_y", "rotated_width", "rotated_height", "rotated_angle")


class Rows(Protocol):
    """As `BoxRows`."""

    point: OperatingPoint
    boxes: Selection
    is_object: Bools
    row: Ints
    label: Ints
    outcome: Codes
    reason: Codes
    partner: Ints


def _sides(rows: Rows) -> tuple[Ints, Ints]:
    """The prediction and the object of each row and its partner. One is -1 where there is no partner."""
    return np.where(rows.is_object, rows.partner, rows.row), np.where(rows.is_object, rows.row, rows.partner)


def _measured(rows: Rows, measure: Callable[[Ints, Ints], Floats]) -> Floats:
    """Of each row with its partner. A shape that cannot be measured is reported once, in a note."""
    (pred, obj), values = _sides(rows), np.full(len(rows.row), np.nan)
    which = np.flatnonzero(rows.partner >= 0)
    with suppress(InputError):
        values[which] = measure(pred[which], obj[which])
    return values


class ShapeRemarks:
    """By the position of a row: `instead` of the usual sentence, or `besides` it."""

    def __init__(self, rows: Rows, errors: ShapeErrors) -> None:
        self._rows, self._errors, measures = rows, errors, errors.measures
        self.instead: dict[int, str] = {}
        self.besides: dict[int, str] = {}
        self._pred, self._obj = _sides(rows)
        # A match or a near miss is spoken of alike from both its sides.
        self._paired = (rows.outcome == Outcome.TP) | (rows.reason == Reason.LOCALIZATION)
        self._asked = np.flatnonzero(~rows.is_object | self._paired)
        pred = np.unique(self._pred[self._asked])
        with suppress(InputError):
            pairs = errors.box_only_among(pred)
            self._say(_BOX_ONLY[measures.name], pairs, measures.box_iou(pairs.pred, pairs.obj))
            if measures.name == "rotated":
                self._add_angles()
            if measures.name == "keypoints":
                pairs = errors.swapped_among(pred)
                self._say(_SWAPPED, pairs, measures.poses.unswapped_oks(pairs.pred, pairs.obj))
                self._add_swapped_points()

    def _say(self, template: str, pairs: Pairs, other: Floats) -> None:
        """`other` is the figure that is set against the shape's own, for each pair."""
        rows, similarity = self._rows, self._errors.measures.geometry.similarity
        places = {pred: place for place, pred in enumerate(pairs.pred.tolist())}
        for i in self._asked[np.isin(self._pred[self._asked], pairs.pred)].tolist():
            place = places[int(self._pred[i])]
            if not rows.is_object[i] or pairs.obj[place] == rows.row[i]:
                shape = apart(float(pairs.iou[place]), rows.point.iou)[0]
                shape = shape if similarity == "IoU" else f"{similarity} {shape}"
                self.instead[i] = template.format(shape=shape, other=other[place])
                self._paired[i], self._obj[i] = True, pairs.obj[place]

    def _add_angles(self) -> None:
        paired = np.flatnonzero(self._paired)
        angles = self._errors.measures.angle_error(self._pred[paired], self._obj[paired])
        for i, angle in zip(paired.tolist(), angles.tolist(), strict=True):
            if not math.isnan(angle):
                self.besides[i] = f"turned by {degrees(angle)}"

    def _add_swapped_points(self) -> None:
        rows, poses = self._rows, self._errors.measures.poses
        matched = np.flatnonzero(rows.outcome == Outcome.TP)
        swapped = poses.points(self._pred[matched], self._obj[matched]).swapped(rows.point.iou)
        for i, marks in zip(matched.tolist(), swapped, strict=True):
            if marks.any() and i not in self.instead:
                names = [poses.names[int(rows.label[i])][point] for point in np.flatnonzero(marks)]
                self.besides[i] = f"left and right are swapped at {examples(names)}"


def shape_columns(rows: Rows) -> Table:
    """A rotated box's own facts, and what the geometry that is not matched makes of each pair."""
    data, errors = rows.point.data, rows.point.shape_errors
    columns: Table = {}
    is_rotated = errors is not None and errors.measures.name == "rotated"
    found = _rotated(rows.point, data.predictions, rows.boxes.predictions, is_rotated)
    rotated = np.vstack([found, _rotated(rows.point, data.objects, rows.boxes.objects, is_rotated)])
    if errors:
        measures = errors.measures
        if measures.is_matched:
            columns["box_iou"] = _measured(rows, measures.box_iou)
        else:
            columns[_IOU_COLUMNS[measures.name]] = _measured(rows, measures.shape_iou)
        if is_rotated:
            columns["angle_error"] = _measured(rows, measures.angle_error)
    if is_rotated or any(b.shapes and b.shapes.corners is not None for b in (data.objects, data.predictions)):
        columns |= dict(zip(_ROTATED_COLUMNS, rotated.T, strict=True))
    return columns


def _rotated(point: OperatingPoint, boxes: Boxes, rows: Ints, of_polygons: bool) -> Floats:
    """(rows, 5) in pixels and degrees. NaN for an upright box, and in fractions of an unknown size."""
    result = np.full((len(rows), 5), np.nan)
    corners = boxes.shapes and (boxes.shapes.quads if of_polygons else boxes.shapes.corners)
    if isinstance(corners, np.ndarray):
        known = ~np.isnan(corners[rows, 0, 0]) & ~point.data.images.relative[boxes.image[rows]]
        result[known] = (to_rotated(corners[rows[known]]) * [1, 1, 1, 1, 180 / np.pi]).round(9)
    return result
