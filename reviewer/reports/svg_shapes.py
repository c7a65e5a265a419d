"""Shapes as SVG paths, for the crops of the HTML report."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from reviewer.core.arrays import Floats
from reviewer.core.geometry import Square
from reviewer.imaging.outlines import Outline, Pose, shown_shapes
from reviewer.metrics.box_refs import BoxRef
from reviewer.metrics.point import OperatingPoint


def svg_shape(point: OperatingPoint, box: BoxRef, square: Square, pixels: int) -> dict[str, Any] | None:
    """In a square that runs from 0 to 100 and has so many pixels. None if there is nothing but a box."""
    data, (left, top, side) = point.data, square
    boxes = data.objects if box.is_object else data.predictions
    (shape,) = shown_shapes(data, boxes, np.array([box.row]), point.scope.geometry.name)
    outline = Outline(shape)
    pose = Pose(shape, data.skeleton(boxes.label[box.row], len(shape.keypoints)), not box.is_object)

    def paths(lines: Iterable[Floats], end: str) -> list[str]:
        placed = (((line - [left, top]) * 100 / side).round(1).ravel().tolist() for line in lines)
        return [f"M{' '.join(f'{number:g}' for number in numbers)}{end}" for numbers in placed]

    view = (left - side / 20, top - side / 20, left + side * 1.05, top + side * 1.05)
    regions = paths(outline.loops(side / pixels, view), "z")
    dots = pose.points[:, None]
    parts = {
        "regions": ["".join(regions)] if outline.is_rle else regions,
        "is_boxed": point.scope.geometry.name == "box" or (bool(pose) and pose.is_loose),
        "bones": paths(pose.bones, ""),
        "points": paths(dots[pose.placed], "h0"),
        "holes": paths(dots[pose.placed & pose.hollow], "h0"),
    }
    return parts if outline or pose else None
