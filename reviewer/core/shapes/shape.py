"""The shape of one object or prediction, in plain values."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from reviewer.core.arrays import Floats
from reviewer.core.shapes import quads
from reviewer.core.shapes.rle import Rle
from reviewer.core.shapes.tracing import joined, traced

Point = tuple[float, float]
# x, y, and a label's visibility (0 not labelled, 1 hidden, 2 visible) or a prediction's confidence
Keypoint = tuple[float, float, float]


def as_points(values: ArrayLike) -> tuple[Any, ...]:
    """(n, 2) or (n, 3) numbers, as a `Shape` holds them."""
    return tuple(map(tuple, np.asarray(values, float).tolist()))


@dataclass(frozen=True)
class Shape:
    """Any part may be missing, and a plain box has none. A mask is `polygons` or an `rle`, never both."""

    corners: tuple[Point, ...] = ()  # the four of a rotated box, in order around it
    polygons: tuple[tuple[Point, ...], ...] = ()  # the mask is their union
    rle: Rle | None = None
    keypoints: tuple[Keypoint, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.corners or self.polygons or self.rle or self.keypoints)

    @property
    def has_mask(self) -> bool:
        return bool(self.polygons or self.rle)

    @property
    def has_four_points(self) -> bool:
        """Whether its mask is one polygon of four points, as a rotated box's is."""
        return [*map(len, self.polygons)] == [4]

    def outlines(self) -> list[Floats]:
        """The closed loops of the mask, or else of the rotated box. An `rle`'s holes are among them."""
        if self.rle:
            return traced(self.rle.runs().columns(0))
        return [np.array(each, float) for each in self.polygons or filter(None, [self.corners])]

    def as_polygons(self) -> tuple[tuple[Point, ...], ...]:
        """The mask as polygons that hold exactly its pixels."""
        loops = self.outlines() if self.rle else None
        return (as_points(joined(loops)),) if loops else self.polygons

    def extent(self) -> Floats | None:
        """The upright box around the mask, else the rotated box, else the keypoints that are labelled."""
        if self.rle:
            return np.asarray(self.rle.runs().extents[0])
        labelled = [point[:2] for point in self.keypoints if point[2] > 0]
        points = np.concatenate(self.outlines() or [np.reshape(labelled, (-1, 2))])
        return np.asarray(quads.extents(points[None])[0]) if len(points) else None

    def moved(self, move: Callable[[Floats], Floats]) -> "Shape":
        """With (n, 2) points mapped by `move`. An `rle` becomes polygons."""
        keypoints = np.array(self.keypoints, float).reshape(-1, 3)
        keypoints[:, :2] = move(keypoints[:, :2])
        return Shape(
            as_points(move(np.array(self.corners, float).reshape(-1, 2))),
            tuple(as_points(move(np.array(polygon, float))) for polygon in self.as_polygons()),
            keypoints=as_points(keypoints),
        )
