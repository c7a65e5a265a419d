"""Paints shapes: outlines with a light fill, rotated boxes, and skeletons.

Qt strokes a wide line about twenty times more slowly than a hairline, so a wide line is several hairlines.
"""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from reviewer.core.arrays import Floats
from reviewer.core.shapes.shape import Shape
from reviewer.core.shapes.skeleton import Skeleton
from reviewer.imaging.outlines import Outline, Pose, View
from reviewer.ui.widgets.theme import faded

LIGHT_FILL = 0.14
_TILE = 512  # pixels. A view is rounded out to these, so that panning seldom needs new paths
_LARGE = 3000  # pixels across, from which a shape is cut to the view
_KEPT_PATHS = 4  # of one shape, for as many views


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

    def __init__(self, shape: Shape, skeleton: Skeleton | None = None, predicted: bool = False) -> None:
        self.outline = Outline(shape) or None
        self.pose = (Pose(shape, skeleton, predicted) or None) if shape.keypoints else None
        self.bones = path_of(self.pose.bones if self.pose else (), closed=False)
        self.bounds: View = (0, 0, 0, 0)
        if parts := [part.bounds for part in (self.outline, self.pose) if part]:
            lefts, tops, rights, bottoms = zip(*parts, strict=True)
            self.bounds = (min(lefts), min(tops), max(rights), max(bottoms))
        self.size = max(self.bounds[2] - self.bounds[0], self.bounds[3] - self.bounds[1])
        self._regions: dict[tuple[float, View | None], list[QPainterPath]] = {}

    def __bool__(self) -> bool:
        return self.outline is not None or self.pose is not None

    def regions(self, sight: Sight) -> list[QPainterPath]:
        """The mask or the rotated box is their union."""
        if (outline := self.outline) is None:
            return []
        is_cut = outline.is_intricate or self.size > _LARGE * sight.pixel
        key = (sight.pixel, sight.view if is_cut else None)
        if key not in self._regions:
            if len(self._regions) >= _KEPT_PATHS:
                del self._regions[next(iter(self._regions))]
            loops = outline.loops(*key)
            parts = [loops] if outline.is_rle else [[loop] for loop in loops]
            self._regions[key] = [path_of(part, closed=True) for part in parts]
        return self._regions[key]


_drawing = lru_cache(256)(Drawing)


def draw_shape(
    painter: QPainter,
    shape: Shape,
    transform: QTransform,
    pen: QPen,
    skeleton: Skeleton | None = None,
    *,
    fill: float = LIGHT_FILL,
    halo: bool = True,
    predicted: bool = False,
) -> bool:
    """`transform` leads from the shape to the painter. False if there was nothing to draw: draw its box then.

    `predicted` says that keypoints have a confidence, and not a label's visibility.
    """
    drawing = _drawing(shape, skeleton, predicted)
    draw_shapes(painter, [drawing], Sight.of(painter, transform), pen, fill, halo)
    return bool(drawing)


def draw_shapes(
    painter: QPainter, drawings: Sequence[Drawing], sight: Sight, pen: QPen, fill: float, halo: bool
) -> None:
    """`fill` is an opacity. A halo keeps a line visible on a picture of its own colour."""
    lines, colour = QPainterPath(), faded(pen.color(), fill * pen.color().alphaF())
    painter.save()
    painter.setTransform(sight.transform, True)
    for drawing in drawings:
        for region in drawing.regions(sight):
            lines.addPath(region)
            if fill:
                painter.fillPath(region, colour)
        if drawing.pose is not None:
            lines.addPath(drawing.bones)
    painter.restore()
    draw_lines(painter, sight.transform.map(lines), pen, halo)
    if posed := [drawing for drawing in drawings if drawing.pose is not None]:
        _draw_points(painter, posed, sight, pen, halo)


def draw_lines(painter: QPainter, path: QPainterPath, pen: QPen, halo: bool = False) -> None:
    """As `strokePath` does, but quickly."""
    if path.isEmpty():
        return
    ratio = painter.device().devicePixelRatioF()
    width, start = max(round(pen.widthF() * ratio), 1), painter.transform()

    def stroke(hairline: QPen, offsets: Sequence[tuple[float, float]]) -> None:
        for x, y in offsets:
            painter.setTransform(start * QTransform.fromTranslate(x / ratio, y / ratio))
            painter.strokePath(path, hairline)

    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if halo:
        stroke(QPen(faded("black", 0.22 * pen.color().alphaF()), 0), _ring(width / 2 + 0.6))
    offsets = [offset for across in range(width - 1, -1, -2) for offset in _ring(across / 2)]
    # The hairlines overlap, so each is fainter than the whole.
    colour = faded(pen.color(), 1 - (1 - pen.color().alphaF()) ** (width / len(offsets)))
    hairline = QPen(colour, 0, c=Qt.PenCapStyle.FlatCap)
    if pen.style() != Qt.PenStyle.SolidLine:
        dash, gap = (length * max(pen.widthF(), 1) * ratio for length in pen.dashPattern()[:2])
        hairline.setDashPattern([max(dash - width + 1, 1), gap + width - 1])
    stroke(hairline, offsets)
    painter.restore()


@lru_cache
def _ring(radius: float) -> list[tuple[float, float]]:
    count = 1 if not radius else 4 if radius < 1 else 8 if radius < 3 else 16
    angles = (np.arange(count) + 0.5) * 2 * np.pi / count
    return [(radius * math.cos(angle), radius * math.sin(angle)) for angle in angles]


def _draw_points(painter: QPainter, posed: Sequence[Drawing], sight: Sight, pen: QPen, halo: bool) -> None:
    solid, hollow, window = QPainterPath(), QPainterPath(), QRectF(painter.window()).adjusted(-9, -9, 9, 9)
    solid.setFillRule(Qt.FillRule.WindingFill)
    for drawing in posed:
        if (pose := drawing.pose) is None:
            continue
        radius = min(1.5 + 0.75 * pen.widthF(), 1.2 + drawing.size * sight.scale / 70)
        for (x, y), is_hollow in zip(
            pose.points[pose.placed].tolist(), pose.hollow[pose.placed].tolist(), strict=True
        ):
            if window.contains(centre := sight.transform.map(QPointF(x, y))):
                (hollow if is_hollow else solid).addEllipse(centre, radius, radius)
    painter.fillPath(hollow, faded(QColor("#15171b"), 0.8 * pen.color().alphaF()))
    painter.fillPath(solid, pen.color())
    draw_lines(painter, solid, QPen(pen.color(), 1))
    draw_lines(painter, hollow, QPen(pen.color(), 1.4 if halo else 1))
