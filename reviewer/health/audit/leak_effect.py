"""A model's outcomes without the images that leaked into its split."""

import numpy as np

from reviewer.core.arrays import Ints
from reviewer.formats.pairing.predicted_images import on_images
from reviewer.metrics.evaluation import Evaluation
from reviewer.metrics.point import OperatingPoint


def without_images(
    evaluation: Evaluation, point: OperatingPoint, images: Ints
) -> tuple[Evaluation, OperatingPoint] | None:
    """With the same settings and thresholds. None if no image is left."""
    keep = np.ones(len(evaluation.data.images), bool)
    keep[images] = False
    if not keep.any():
        return None
    rest = evaluation.but(data=on_images(evaluation.data, keep))
    return rest, rest.at(point.iou, point.conf)
