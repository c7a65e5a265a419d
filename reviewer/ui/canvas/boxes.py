"""Paints upright boxes, and has the pen that shapes share."""

import numpy as np
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from reviewer.core.arrays import Floats
from reviewer.ui.widgets.theme import faded

LIGHT_FILL = 0.14  # the opacity inside a shape


def box_pen(colour: QColor | str, dashed: bool, width: float) -> QPen:
    pen = QPen(QColor(colour), width, c=Qt.PenCapStyle.FlatCap, j=Qt.PenJoinStyle.MiterJoin)
    if dashed:
        pen.setDashPattern([6 / max(width, 1), 4 / max(width, 1)])
    return pen


def draw_boxes(painter: QPainter, boxes: Floats, pen: QPen, halo: bool = False) -> None:
    """`boxes` are in pixels. A halo keeps a line visible on a picture of its own colour."""
    if not len(boxes):
        return
    # A dashed edge far outside the view would be worked through dash by dash.
    window = painter.window()
    corners = (
        np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])
        .clip(-20, [window.width() + 20, window.height() + 20] * 2)
        .round()
    )
    corners[:, 2:] = np.maximum(corners[:, 2:] - corners[:, :2], 1)
    rectangles = [QRect(*box) for box in corners.astype(int).tolist()]
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if halo:
        painter.setPen(box_pen(faded("black", 0.35 * pen.color().alphaF()), False, pen.widthF() + 2))
        painter.drawRects(rectangles)
    painter.setPen(pen)
    painter.drawRects(rectangles)
