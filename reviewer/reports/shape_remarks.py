"""What there is to say about the shape of each listed box."""

import math
from contextlib import suppress

import numpy as np

from reviewer.core.arrays import Floats
from reviewer.core.notes import InputError
from reviewer.core.wording import examples
from reviewer.metrics.errors.shapes.errors import ShapeErrors
from reviewer.metrics.outcomes import Outcome, Reason
from reviewer.metrics.overlaps.search import Pairs
from reviewer.reports.figures import apart, degrees
from reviewer.reports.tables import BoxRows

_BOX_ONLY = {
    "mask": "the box fits ({other:.2f}) but the mask does not ({shape})",
    "rotated": "it fits upright ({other:.2f}) but not rotated ({shape})",
    "keypoints": "the box fits ({other:.2f}) but the keypoints do not ({shape})",
}
_SWAPPED = "left and right are swapped: {shape}, and {other:.2f} with them exchanged"


class ShapeRemarks:
    """By the position of a row: `instead` of the usual sentence, or `besides` it."""

    def __init__(self, rows: BoxRows, errors: ShapeErrors) -> None:
        self._rows, self._errors, measures = rows, errors, errors.measures
        self.instead: dict[int, str] = {}
        self.besides: dict[int, str] = {}
        self._pred, self._obj = rows.pairs
        # A match or a near miss is spoken of alike from both its sides.
        self._paired = (rows.outcome == Outcome.TP) | (rows.reason == Reason.LOCALIZATION)
        self._has_prediction = ~rows.is_object | self._paired
        pred = np.unique(self._pred[self._has_prediction])
        # A shape can be so far off that it is no near miss, so any false alarm in the image may be the cause.
        self._unexplained = (rows.reason == Reason.MISSED) & measures.is_matched
        if self._unexplained.any():
            images = np.unique(rows.image[self._unexplained]).tolist()
            nearby = np.concatenate([rows.point.data.predictions_by_image.rows(image) for image in images])
            pred = np.union1d(pred, nearby[rows.point.prediction_outcome[nearby] == Outcome.FP])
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
        of_prediction = {pred: place for place, pred in enumerate(pairs.pred.tolist())}
        of_object = {int(pairs.obj[place]): place for place in np.argsort(other).tolist()}  # the best stays
        known = self._has_prediction & np.isin(self._pred, pairs.pred)
        for i in np.flatnonzero(known | self._unexplained & np.isin(rows.row, pairs.obj)).tolist():
            place = of_prediction[int(self._pred[i])] if known[i] else of_object[int(rows.row[i])]
            if not rows.is_object[i] or pairs.obj[place] == rows.row[i]:
                shape = apart(float(pairs.iou[place]), rows.point.iou)[0]
                shape = shape if similarity == "IoU" else f"{similarity} {shape}"
                self.instead[i] = template.format(shape=shape, other=other[place])
                self._paired[i], self._pred[i], self._obj[i] = True, pairs.pred[place], pairs.obj[place]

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
