"""Shapes as the fields of a COCO record."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from reviewer.core.shapes.shape import Keypoint, Shape, as_points
from reviewer.formats.writers.common import rectangle

Record = dict[str, Any]

_DECIMALS = 6


def coordinates(points: ArrayLike) -> list[float]:
    """x, y, x, y..., without the noise of a turn or a scaling."""
    numbers: list[float] = (np.asarray(points, float).round(_DECIMALS).ravel() + 0.0).tolist()
    return numbers


def nested_like(example: Any, numbers: list[Any], size: int) -> list[Any]:
    """As a list for each point of `size` numbers, or as one inner list, if that is how `example` is."""
    if not (example and isinstance(example[0], list)):
        return numbers
    step = size if len(example[0]) == size else len(numbers)
    return [numbers[start : start + step] for start in range(0, len(numbers), step)]


def mask_of(shape: Shape, xywh: Sequence[float]) -> Shape:
    """As it will be written. Without a mask of its own, it is the rotated box, or else the upright one."""
    if shape.rle:
        return Shape(rle=shape.rle)
    polygons = shape.polygons or [shape.corners or np.reshape(rectangle(xywh), (4, 2))]
    return Shape(polygons=tuple(as_points(np.round(each, _DECIMALS)) for each in polygons))


def segmentation(mask: Shape) -> Any:
    if mask.rle:
        return {"size": [mask.rle.height, mask.rle.width], "counts": mask.rle.counts}
    return [coordinates(each) for each in mask.polygons]


def keypoint_fields(points: Sequence[Keypoint], count: int) -> Record:
    """With no `points`, there are `count` that are not labelled."""
    numbers: list[float] = [] if points else [0] * (3 * count)
    for x, y, visibility in points:
        flag = int(visibility) if visibility % 1 == 0 else visibility
        numbers += (round(x, _DECIMALS), round(y, _DECIMALS), flag) if visibility > 0 else (0, 0, 0)
    return {"keypoints": numbers, "num_keypoints": sum(point[2] > 0 for point in points)}
