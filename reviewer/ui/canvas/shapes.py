"""Paints shapes: outlines with a light fill, rotated boxes, and skeletons.

Qt strokes a wide line about twenty times more slowly than a hairline, so a wide line is several hairlines.
"""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QTransform

from reviewer.imaging.outlines import Pose
from reviewer.ui.canvas.drawings import Drawing, Sight
from reviewer.ui.widgets.theme import faded

_DOT = 14  # pixels across the picture of a keypoint

drawing_of = lru_cache(2048)(Drawing)  # for shapes that are no row of a dataset


def draw_shapes(
    painter: QPainter, drawings: Sequence[Drawing], transform: QTransform, pen: QPen, fill: float, halo: bool
) -> None:
    """`fill` is an opacity. A halo keeps a line visible on a picture of its own colour."""
    lines, colour = QPainterPath(), faded(pen.color(), fill * pen.color().alphaF())
    sight = Sight.of(painter, transform)
    # A shape that is larger than the view would only tint it.
    filled_up_to = max(painter.window().width(), painter.window().height()) / sight.scale
    painter.save()
    painter.setTransform(sight.transform, True)
    for drawing in drawings:
        for region in drawing.regions(sight):
            lines.addPath(region)
            if fill and drawing.size < filled_up_to:
                painter.fillPath(region, colour)
        if drawing.bones is not None:
            lines.addPath(drawing.bones)
    painter.restore()
    draw_lines(painter, sight.transform.map(lines), pen, halo)
    for drawing in drawings:
        if drawing.pose is not None:
            _draw_points(painter, drawing, drawing.pose, sight, pen)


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


def _draw_points(painter: QPainter, drawing: Drawing, pose: Pose, sight: Sight, pen: QPen) -> None:
    """They shrink with a small skeleton, so as not to hide it."""
    radius = min(1.75 + 0.75 * pen.widthF(), 1.5 + round(drawing.size * sight.scale / 35) / 2)
    ratio, transform, window = painter.device().devicePixelRatioF(), sight.transform, painter.window()
    dots = [_dot(pen.color().rgba(), radius, is_hollow, ratio) for is_hollow in (False, True)]
    corners = pose.points * [transform.m11(), transform.m22()] + [transform.dx(), transform.dy()] - _DOT / 2
    seen = pose.placed & ((corners > -_DOT) & (corners < [window.width(), window.height()])).all(axis=1)
    for (x, y), is_hollow in zip(corners[seen].tolist(), pose.hollow[seen].tolist(), strict=True):
        painter.drawImage(QPointF(x, y), dots[is_hollow])


@lru_cache
def _dot(rgba: int, radius: float, is_hollow: bool, ratio: float) -> QImage:
    image = QImage(QSize(_DOT, _DOT) * ratio, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(Qt.GlobalColor.transparent)
    colour, middle = QColor.fromRgba(rgba), QPointF(_DOT / 2, _DOT / 2)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        dark = faded("black", colour.alphaF())
        for ink, size in (faded(dark, 0.4), radius + 1), (colour, radius), (dark, (radius - 1.2) * is_hollow):
            painter.setBrush(ink)
            painter.drawEllipse(middle, size, size)
    return image
