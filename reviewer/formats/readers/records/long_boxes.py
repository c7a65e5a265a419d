"""Boxes of five or eight numbers, in Detectron2's and MMRotate's records and in others that list corners."""

from dataclasses import replace

import numpy as np

from reviewer.core.arrays import Floats
from reviewer.core.shapes.table import Shapes
from reviewer.formats.labels import Labels
from reviewer.formats.readers.records.producers import Producer
from reviewer.formats.readers.shared.corners import corner_columns, with_angles


def with_long_boxes(labels: Labels, numbers: Floats, producer: Producer) -> Labels:
    """`numbers` is (n, 8), filled up with NaN. The boxes of `labels` are the first four so far."""
    columns, counts = labels.columns, np.count_nonzero(~np.isnan(numbers), axis=1)
    if (counts == 8).any() or not producer.angles:
        labels.refuse(counts != 8, "box-length", "this box does not have four corners, as others do")
        corners = corner_columns(numbers, columns.score, columns.units)
        shapes = replace(columns.shapes or Shapes(), corners=numbers.reshape(-1, 4, 2))
        return replace(labels, choices=[replace(corners, shapes=shapes)])
    labels.refuse(counts > 5, "box-length", "a box needs 4 numbers, or 5 or 8 for a rotated box")
    if columns.score is not None and np.allclose(numbers[:, 4], columns.score):  # and no angle
        return labels
    if columns.layout == "xywh":
        columns.numbers[:, 2:] += columns.numbers[:, :2]
    return with_angles(labels, numbers[:, :5], producer.angles)
