"""What every geometry does, and how upright boxes do it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints
from reviewer.core.dataset import Boxes, Dataset
from reviewer.core.geometry import iou
from reviewer.core.notes import Note
from reviewer.core.parallel import parallel_map

TOUCHING = 1e-100  # an IoU that any two envelopes reach if they overlap at all


class Between(NamedTuple):
    """Some rows of two tables, ready to be measured against each other."""

    # (n, 4) for each side. A pair that reaches the least IoU has envelopes that reach `envelope_iou`.
    first: Floats
    second: Floats
    envelope_iou: float
    # Of pairs, by their positions on each side. It is exact from the least IoU up, and else only under that.
    iou: Callable[[Ints, Ints], Floats]


class Geometry:
    """Upright boxes. It measures any table of boxes on the dataset's images, such as another model's."""

    name = "box"
    similarity = "IoU"  # what people call its measure of overlap
    chunk = 40_000  # rows that are measured at once, so that temporary arrays stay in the processor's cache
    cost = 1  # a row takes about as long to measure as so many boxes

    def __init__(self, data: Dataset, plus_one: bool = False) -> None:
        """`plus_one` makes each box a pixel wider and taller."""
        self.data, self._plus_one = data, plus_one

    def between(
        self, first: Boxes, rows: Ints, second: Boxes, other_rows: Ints, crowd: Bools, least_iou: float
    ) -> Between:
        """`crowd` marks the `other_rows` against which the IoU is the share of the other that lies inside."""
        one, other = self._boxes(first, rows), self._boxes(second, other_rows)

        def measure(pred: Ints, obj: Ints) -> Floats:
            return iou(one.take(pred, axis=0), other.take(obj, axis=0), crowd.take(obj))

        return Between(one, other, least_iou, measure)

    def _boxes(self, boxes: Boxes, rows: Ints) -> Floats:
        xywh = boxes.xywh.take(rows, axis=0)
        if self._plus_one:  # fractions of an unknown size never gain a pixel
            xywh[:, 2:] += ~self.data.images.relative[boxes.image[rows], None]
        return xywh

    def pair_iou(
        self, first: Boxes, rows: Ints, second: Boxes, other_rows: Ints, crowd: Bools | None = None
    ) -> Floats:
        """The IoU of each of `rows` with its partner in `other_rows`. `crowd` is a column of `second`."""

        def measure(part: Ints) -> Floats:
            partners, each = other_rows[part], np.arange(len(part))
            is_crowd = np.zeros(len(part), bool) if crowd is None else crowd[partners]
            return self.between(first, rows[part], second, partners, is_crowd, TOUCHING).iou(each, each)

        return self.in_chunks(measure, np.arange(len(rows)))

    def in_chunks(self, measure: Callable[[Ints], Floats], rows: Ints) -> Floats:
        parts = [rows[start : start + self.chunk] for start in range(0, len(rows), self.chunk)]
        return np.concatenate([np.zeros(0), *parallel_map(measure, parts, len(rows) * self.cost)])

    @property
    def object_areas(self) -> Floats:
        """For size ranges, in square pixels: the truth's own figure, or else that of the shape."""
        return self.data.objects.area

    def prediction_areas(self) -> Floats:
        """As pycocotools has them: that of the box, if the predictions state one, or else of the shape."""
        found = self.data.predictions
        return found.xywh[:, 2] * found.xywh[:, 3] if found.area is None else found.area

    @property
    def ignored_objects(self) -> Bools | bool:
        """Those that have nothing to match in this geometry."""
        return False

    @property
    def uncounted_predictions(self) -> Bools | None:
        """Likewise. They are neither right nor wrong."""
        return None

    @property
    def notes(self) -> list[Note]:
        return []
