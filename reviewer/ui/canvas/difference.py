"""How a prediction's shape differs from its object's: what it missed, and what it has in excess."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QTransform

from reviewer.core.shapes import quads
from reviewer.core.shapes.shape import Shape, as_points
from reviewer.imaging.outlines import Pose
from reviewer.metrics.box_refs import BoxRef
from reviewer.metrics.outcomes import Outcome
from reviewer.reports.figures import COLOURS
from reviewer.ui.canvas.drawings import Drawing, Sight, path_of
from reviewer.ui.canvas.look import Look
from reviewer.ui.canvas.shapes import draw_lines

_MISSED, _EXTRA, _OFFSET = COLOURS[Outcome.FN], COLOURS[Outcome.FP], "#ff7a45"
_SHADE = 0.48


def draw_difference(
    painter: QPainter, look: Look, transform: QTransform, one: BoxRef, other: BoxRef
) -> dict[str, str]:
    """Returns the colour of each thing that it has shown, by its meaning. A crowd is not compared."""
    found, true = sorted((one, other))
    if found.is_object == true.is_object or look.data.objects.crowd[true.row]:
        return {}
    predicted, labelled = look.drawing(found), look.drawing(true)
    if look.geometry in ("mask", "rotated") and (predicted or labelled):  # a plain box is matched as a shape
        predicted, labelled = predicted or _rectangle(look, found), labelled or _rectangle(look, true)
    if not predicted or not labelled:
        return {}
    shown: dict[str, str] = {}
    if predicted.outline and labelled.outline:
        _shade(painter, transform, labelled, predicted, _MISSED)
        _shade(painter, transform, predicted, labelled, _EXTRA)
        shown |= {"missed": _MISSED, "extra": _EXTRA}
    if predicted.pose and labelled.pose and len(predicted.pose.points) == len(labelled.pose.points):
        _draw_offsets(painter, transform, predicted.pose, labelled.pose)
        shown["from a point to its label"] = _OFFSET
    return shown


def _rectangle(look: Look, box: BoxRef) -> Drawing:
    return Drawing(Shape(as_points(quads.from_upright(look.side(box.is_object).xywh[box.row, None])[0])))


def _shade(painter: QPainter, transform: QTransform, whole: Drawing, without: Drawing, colour: str) -> None:
    """In pixels, since subtracting one intricate path from another can take Qt minutes."""
    sight, ratio = Sight.of(painter, transform), painter.device().devicePixelRatioF()
    bounds = QRectF(QPointF(*whole.bounds[:2]), QPointF(*whole.bounds[2:]))
    area = transform.mapRect(bounds).intersected(painter.window()).toAlignedRect()
    if area.isEmpty():
        return
    layer = QImage(area.size() * ratio, QImage.Format.Format_ARGB32_Premultiplied)
    layer.setDevicePixelRatio(ratio)
    layer.fill(Qt.GlobalColor.transparent)
    shade = QColor(colour)
    shade.setAlphaF(_SHADE)
    with QPainter(layer) as inner:
        inner.setTransform(transform * QTransform.fromTranslate(-area.x(), -area.y()))
        inner.setCompositionMode(QPainter.CompositionMode.CompositionMode_Source)
        for drawing, ink in (whole, shade), (without, QColor(Qt.GlobalColor.transparent)):
            for region in drawing.regions(sight):
                inner.fillPath(region, ink)
    painter.drawImage(area.topLeft(), layer)


def _draw_offsets(painter: QPainter, transform: QTransform, predicted: Pose, labelled: Pose) -> None:
    lines = np.stack([predicted.points, labelled.points], axis=1)[predicted.placed & labelled.placed]
    draw_lines(painter, transform.map(path_of(lines, closed=False)), QPen(QColor(_OFFSET), 3), halo=True)
