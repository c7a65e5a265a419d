"""Paints shapes: outlines with a light fill, rotated boxes, and skeletons.

Qt strokes a wide line about twenty times more slowly than a hairline, so a wide line is several hairlines.
"""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QTransform

from reviewer.core.shapes.shape import Shape
from reviewer.core.shapes.skeleton import Skeleton
from reviewer.ui.canvas.drawings import Drawing, Sight
from reviewer.ui.canvas.look import LIGHT_FILL
from reviewer.ui.widgets.theme import faded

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
    draw_shapes(painter, [drawing], transform, pen, fill, halo)
    return bool(drawing)


def draw_shapes(
    painter: QPainter, drawings: Sequence[Drawing], transform: QTransform, pen: QPen, fill: float, halo: bool
) -> None:
    """`fill` is an opacity. A halo keeps a line visible on a picture of its own colour."""
    lines, colour = QPainterPath(), faded(pen.color(), fill * pen.color().alphaF())
    sight = Sight.of(painter, transform)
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
