"""Qt's paths of shapes. They are made when a row is first drawn, and kept."""

import math
from collections.abc import Iterable
from functools import cache
from weakref import WeakKeyDictionary

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPainterPath, QPolygonF, QTransform

from reviewer.core.arrays import Floats, Ints
from reviewer.core.cached import cached_property
from reviewer.core.dataset import Boxes, Dataset
from reviewer.core.shapes.shape import Shape
from reviewer.core.shapes.skeleton import Skeleton
from reviewer.imaging.outlines import Outline, Pose, View, columns_of, distances, shown_shapes

_TILE = 512  # pixels. A view is rounded out to these, so that panning seldom needs new paths
_LARGE = 3000  # pixels across, from which a shape is cut to the view
_HEADROOM = 0.1  # of a skeleton's size. Its top points are the eyes, and a label would hide the face
_KEPT_VIEWS = 4  # of one shape
_KEPT_ROWS = 3000  # of one table, besides those of the latest request


class Sight:
    """What a painter shows of a frame."""

    def __init__(self, window: QRectF, transform: QTransform, ratio: float = 1) -> None:
        self.transform, self.scale = transform, max(transform.m11(), transform.m22())
        self.pixel: float = 2.0 ** math.floor(-math.log2(self.scale * ratio))
        seen, tile = transform.inverted()[0].mapRect(window.adjusted(-9, -9, 9, 9)), _TILE * self.pixel
        left, top = (math.floor(edge / tile) * tile for edge in (seen.left(), seen.top()))
        right, bottom = (math.ceil(edge / tile) * tile for edge in (seen.right(), seen.bottom()))
        self.view: View = (left, top, right, bottom)

    @classmethod
    def of(cls, painter: QPainter, transform: QTransform) -> "Sight":
        return cls(QRectF(painter.window()), transform, painter.device().devicePixelRatioF())


def path_of(lines: Iterable[Floats], closed: bool) -> QPainterPath:
    path = QPainterPath()
    for line in lines:
        path.addPolygon(QPolygonF([QPointF(x, y) for x, y in line.tolist()]))
        if closed:
            path.closeSubpath()
    return path


class Drawing:
    """One shape, with the paths that were made of it. It is false where there is nothing to draw."""

    def __init__(
        self,
        shape: Shape,
        skeleton: Skeleton | None = None,
        predicted: bool = False,
        columns: Ints | None = None,
    ) -> None:
        self.outline = Outline(shape, columns) or None
        self.pose = (Pose(shape, skeleton, predicted) or None) if shape.keypoints else None
        self.bones = path_of(self.pose.bones, closed=False) if self.pose else None
        self.is_loose = self.pose is not None and self.pose.is_loose
        self.bounds: View = (0, 0, 0, 0)
        if parts := [part.bounds for part in (self.outline, self.pose) if part is not None]:
            lefts, tops, rights, bottoms = zip(*parts, strict=True)
            self.bounds = (min(lefts), min(tops), max(rights), max(bottoms))
        self.size = max(self.bounds[2] - self.bounds[0], self.bounds[3] - self.bounds[1])
        self._views: dict[tuple[float, View | None], tuple[list[Floats], list[QPainterPath]]] = {}

    def __bool__(self) -> bool:
        return self.outline is not None or self.pose is not None

    def _seen(self, sight: Sight) -> tuple[list[Floats], list[QPainterPath]]:
        if (outline := self.outline) is None:
            return [], []
        is_cut = outline.is_intricate or self.size > _LARGE * sight.pixel
        key = (sight.pixel, sight.view if is_cut else None)
        if key not in self._views:
            if len(self._views) >= _KEPT_VIEWS:
                del self._views[next(iter(self._views))]
            loops = outline.loops(*key)
            parts = [loops] if outline.is_rle else [[loop] for loop in loops]
            self._views[key] = loops, [path_of(part, closed=True) for part in parts]
        return self._views[key]

    def regions(self, sight: Sight) -> list[QPainterPath]:
        """The mask or the rotated box is their union."""
        return self._seen(sight)[1]

    def holds(self, point: QPointF, sight: Sight) -> bool:
        """A skeleton alone holds all that lies within its bounds."""
        if self.outline is None:
            left, top, right, bottom = self.bounds
            return left <= point.x() <= right and top <= point.y() <= bottom
        return any(region.contains(point) for region in self.regions(sight))

    def distance(self, point: QPointF, sight: Sight) -> float:
        """From the nearest line or keypoint, in the painter's pixels."""
        loops = self._seen(sight)[0]
        starts, ends = [np.zeros((0, 2)), *loops], [np.zeros((0, 2))]
        ends += [part for loop in loops for part in (loop[1:], loop[:1])]
        if pose := self.pose:
            starts += [pose.points[pose.placed], pose.bones[:, 0]]
            ends += [pose.points[pose.placed], pose.bones[:, 1]]
        gaps = distances(np.array([point.x(), point.y()]), np.concatenate(starts), np.concatenate(ends))
        return float(gaps.min(initial=np.inf)) * sight.scale

    @cached_property
    def tips(self) -> Floats:
        """(2, 2) its highest point and its lowest, which a label can touch."""
        parts = self.outline.loops(self.size / 40 or 1) if self.outline else []
        points = np.concatenate([*parts, *([self.pose.points[self.pose.placed]] if self.pose else [])])
        leftwards = points[:, 0] / 1000  # settles a level edge
        tips: Floats = points[[(points[:, 1] + leftwards).argmin(), (points[:, 1] - leftwards).argmax()]]
        if self.outline is None:
            tips[0, 1] -= _HEADROOM * self.size
        return tips


_kept: WeakKeyDictionary[Boxes, dict[str, dict[int, Drawing | None]]] = WeakKeyDictionary()


def drawings_of(data: Dataset, boxes: Boxes, rows: Ints, geometry: str) -> list[Drawing | None]:
    """None for a row with no shape, or with one that cannot be read."""
    kept, wanted = _kept.setdefault(boxes, {}).setdefault(geometry, {}), rows.tolist()
    if new := sorted(set(wanted).difference(kept)):
        if len(kept) > _KEPT_ROWS + len(wanted):
            kept = _kept[boxes][geometry] = {row: kept[row] for row in wanted if row in kept}
        shapes = shown_shapes(data, boxes, np.array(new), geometry)
        skeleton_of = cache(data.skeleton)
        for row, shape, columns in zip(new, shapes, columns_of(shapes), strict=True):
            skeleton = skeleton_of(int(boxes.label[row]), len(shape.keypoints)) if shape.keypoints else None
            kept[row] = Drawing(shape, skeleton, boxes is not data.objects, columns) or None
    return [kept[row] for row in wanted]
