"""Draws boxes and their labels: objects dashed and predictions solid, in the colour of their outcome."""

import numpy as np
from PySide6.QtCore import QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QTransform

from reviewer.core.arrays import Floats, Ints
from reviewer.metrics.outcomes import Outcome, Reason
from reviewer.reports.figures import COLOURS
from reviewer.reports.sentences import heading
from reviewer.ui.canvas.scene import Scene
from reviewer.ui.canvas.viewport import mapped
from reviewer.ui.widgets.theme import faded

BACKDROP = QColor("#15171b")
BLANK = QColor("#2a2d34")
GREEN = QColor("#5be3a8")  # of the review: no outcome has it, and every mark also says what it is in words
_CROWDED = 70  # from so many boxes, lines are thin and only errors are named: clearer, and far quicker
_MOST_LABELS = 24
_DIM = 0.3
# Later ones are drawn on top.
_STACK = (
    (Outcome.IGNORED, True),
    (Outcome.IGNORED, False),
    (Outcome.TP, True),
    (Outcome.TP, False),
    (Outcome.FN, True),
    (Outcome.FP, False),
)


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


def draw_tag(painter: QPainter, text: str, colour: QColor | str, corner: QPoint, room: int) -> None:
    metrics = painter.fontMetrics()
    text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, room - 6)
    area = QRect(corner.x(), corner.y(), metrics.horizontalAdvance(text) + 6, metrics.height())
    painter.fillRect(area, faded(colour, 0.92))
    painter.setPen(BACKDROP)
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine, text)


def draw_overlay(painter: QPainter, scene: Scene, transform: QTransform, hovered: int | None = None) -> None:
    rows, window = scene.rows, painter.window()
    boxes, drawn = mapped(transform, rows.xywh), scene.drawn
    x, y, width, height = boxes[drawn].T
    drawn = drawn[(x < window.width()) & (y < window.height()) & (x + width >= 0) & (y + height >= 0)]
    bright = drawn if scene.emphasised is None else drawn[scene.emphasised[drawn]]
    roomy = len(bright) < _CROWDED
    dim = [] if scene.emphasised is None else [(drawn[~scene.emphasised[drawn]], _DIM)]

    for group, opacity in (*dim, (bright, 1.0)):
        for outcome, is_object in _STACK:
            which = group[(rows.outcome[group] == outcome) & (rows.is_object[group] == is_object)]
            if not len(which):
                continue
            quiet = outcome == Outcome.IGNORED or (outcome == Outcome.TP and is_object)
            pen = box_pen(
                faded(COLOURS[outcome], opacity), is_object, 1 if quiet or not roomy or opacity < 1 else 2
            )
            draw_boxes(painter, boxes[which], pen, halo=pen.width() > 1)
    # A prediction under the confidence is not drawn otherwise, yet it is the reason for the miss.
    unseen = rows.partner[bright[(rows.reason[bright] == Reason.LOW_CONFIDENCE) & roomy]]
    draw_boxes(
        painter,
        mapped(transform, rows.point.data.predictions.xywh[unseen]),
        box_pen(faded("white", 0.5), False, 1),
    )

    if "boxes" in scene.hidden:
        return
    lit = [i for i in dict.fromkeys((scene.selected, hovered)) if i is not None]
    for i in lit:
        _draw_highlight(painter, scene, i, boxes[i], transform)
    errors = np.isin(rows.outcome[bright], (Outcome.FP, Outcome.FN))
    found = rows.is_object[bright] & (rows.outcome[bright] == Outcome.TP)
    named = np.concatenate([bright[errors], bright[~errors & ~found & roomy]])
    _draw_labels(painter, scene, lit, named[: 0 if "labels" in scene.hidden else _MOST_LABELS], boxes, drawn)


def _draw_highlight(painter: QPainter, scene: Scene, i: int, box: Floats, transform: QTransform) -> None:
    rows, selected = scene.rows, i == scene.selected
    colour, is_object = COLOURS[Outcome(rows.outcome[i])], bool(rows.is_object[i])
    if scene.partners and (partner := rows.partner_xywh(i)) is not None:
        draw_boxes(
            painter,
            mapped(transform, partner[None]),
            box_pen(faded("white", 0.9), not is_object, 2),
            halo=True,
        )
    painter.fillRect(
        QRectF(*box.tolist()).intersected(painter.window()), faded(colour, 0.1 if selected else 0.05)
    )
    draw_boxes(painter, box[None], box_pen(colour, is_object, 3), halo=True)
    if selected and max(box[2:]) < 14:
        painter.setPen(box_pen(colour, False, 2))
        painter.drawEllipse(QRectF(*box.tolist()).center(), 22, 22)


def _draw_labels(
    painter: QPainter, scene: Scene, forced: list[int], others: Ints, boxes: Floats, drawn: Ints
) -> None:
    """The `others` are named only where there is room: clear of other labels and of small boxes."""
    rows, metrics, window = scene.rows, painter.fontMetrics(), painter.window()
    height = metrics.height()
    small = drawn[boxes[drawn, 2] * boxes[drawn, 3] < (3 * height) ** 2][:_CROWDED]
    taken = [QRectF(*box).toRect() for box in boxes[small].tolist()]
    for i in dict.fromkeys([*forced, *others.tolist()]):
        x, y, box_width, box_height = boxes[i].clip(-1e6, 1e6).tolist()
        name = heading(rows, i)
        room = window.width() if i in forced else min(2.5 * box_width, max(box_width, 14 * height))
        text = metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, int(room))
        if text != name and room < 7 * height:
            continue
        width = metrics.horizontalAdvance(text) + 6
        left = min(max(round(x) - 1, 0), window.width() - width)
        tops = (y - height - 1, max(y, 0), y + box_height + 1)
        places = [QRect(left, round(top), width, height) for top in tops if top >= 0]
        free = (place for place in places if not any(map(place.intersects, taken)))
        if place := next(free, places[0] if i in forced else None):
            taken.append(place)
            painter.fillRect(place, faded(COLOURS[Outcome(rows.outcome[i])], 0.92))
            painter.setPen(QColor("#0d0f12"))
            painter.drawText(place, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine, text)
