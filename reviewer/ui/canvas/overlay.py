"""Draws boxes and their labels: objects dashed and predictions solid, in the colour of their outcome."""

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QTransform

from reviewer.core.arrays import Floats, Ints
from reviewer.metrics.box_refs import box_at, position_of
from reviewer.metrics.outcomes import Outcome, Reason
from reviewer.reports.sentences import heading
from reviewer.ui.canvas.boxes import LIGHT_FILL, box_pen
from reviewer.ui.canvas.colours import by_colour, colour_of
from reviewer.ui.canvas.scene import Scene
from reviewer.ui.canvas.viewport import mapped
from reviewer.ui.widgets.theme import faded

BACKDROP = QColor("#15171b")
BLANK = QColor("#2a2d34")
GREEN = QColor("#5be3a8")  # of the review: no outcome has it, and every mark also says what it is in words
LOW_SCORE = faded("white", 0.5)  # a prediction under the confidence, drawn where it is the reason for a miss
_CROWDED = 70  # from so many boxes, lines are thin and only errors are named: clearer, and far quicker
_MOST_LABELS = 24
_DIM, _DIM_SHAPES = 0.3, 0.9  # opacities. A slanting hairline is faint already
# Later ones are drawn on top.
_STACK = (
    (Outcome.SUPPRESSED, False),
    (Outcome.IGNORED, True),
    (Outcome.IGNORED, False),
    (Outcome.TP, True),
    (Outcome.TP, False),
    (Outcome.FN, True),
    (Outcome.FP, False),
)


def draw_tag(painter: QPainter, text: str, colour: QColor | str, corner: QPoint, room: int) -> None:
    metrics = painter.fontMetrics()
    text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, room - 6)
    area = QRect(corner.x(), corner.y(), metrics.horizontalAdvance(text) + 6, metrics.height())
    painter.fillRect(area, faded(colour, 0.92))
    painter.setPen(BACKDROP)
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine, text)


def draw_overlay(painter: QPainter, scene: Scene, transform: QTransform, hovered: int | None = None) -> None:
    rows, look, window = scene.rows, scene.look, painter.window()
    boxes, drawn = mapped(transform, scene.extents), scene.drawn
    x, y, width, height = boxes[drawn].T
    drawn = drawn[(x < window.width()) & (y < window.height()) & (x + width >= 0) & (y + height >= 0)]
    bright = drawn if scene.emphasised is None else drawn[scene.emphasised[drawn]]
    suppressed = rows.outcome[bright] == Outcome.SUPPRESSED
    roomy = int(np.count_nonzero(~suppressed)) < _CROWDED
    faint = _DIM if look.geometry == "box" or not look.with_shapes else _DIM_SHAPES
    dim = [] if scene.emphasised is None else [(drawn[~scene.emphasised[drawn]], faint)]
    is_apart = np.zeros(len(rows), bool)  # a pair whose difference is shown is drawn last, and none is filled
    if key := _draw_difference(painter, scene, transform):
        pair = (scene.selected, position_of(rows, scene.compared) if scene.partners else None)
        is_apart[[i for i in pair if i is not None]] = True

    for group, opacity in (*dim, (bright, 1.0)):
        for outcome, is_object in _STACK:
            which = group[(rows.outcome[group] == outcome) & (rows.is_object[group] == is_object)]
            if not len(which):
                continue
            quiet = outcome in (Outcome.IGNORED, Outcome.SUPPRESSED) or (outcome == Outcome.TP and is_object)
            bold = roomy and opacity == 1 and not quiet
            fill = LIGHT_FILL * (bold and not key)
            for colour, same in by_colour(rows, which[~is_apart[which]]):
                pen = box_pen(faded(colour, opacity), is_object, 1 + bold)
                look.draw(painter, transform, is_object, rows.row[same], pen, halo=bold, fill=fill)
    if roomy and scene.partners and "low_score" not in scene.hidden:
        unseen = rows.partner[bright[rows.reason[bright] == Reason.LOW_CONFIDENCE]]
        look.draw(painter, transform, False, unseen, box_pen(LOW_SCORE, False, 1))

    if "boxes" in scene.hidden:
        return
    lit = [i for i in dict.fromkeys((scene.selected, hovered)) if i is not None]
    for i in lit:
        fill = 0 if is_apart[i] else 0.1 if i == scene.selected else 0.05
        _draw_highlight(painter, scene, i, boxes[i], transform, fill)
    errors = np.isin(rows.outcome[bright], (Outcome.FP, Outcome.FN))
    found = rows.is_object[bright] & (rows.outcome[bright] == Outcome.TP)
    named = np.concatenate([bright[errors], bright[~errors & ~found & ~suppressed & roomy]])
    named = named[: 0 if "labels" in scene.hidden else _MOST_LABELS]
    _draw_labels(painter, scene, transform, lit, named, drawn)
    if key:
        _draw_key(painter, key)


def _draw_difference(painter: QPainter, scene: Scene, transform: QTransform) -> dict[str, str]:
    """Between the shapes of the selected row and its partner. Returns the colour of each thing shown."""
    rows, i = scene.rows, scene.selected
    if i is None or not scene.look.with_shapes or "boxes" in scene.hidden:
        return {}
    from reviewer.ui.canvas.difference import draw_difference

    partner = scene.compared
    return draw_difference(painter, scene.look, transform, box_at(rows, i), partner) if partner else {}


def _draw_key(painter: QPainter, colours: dict[str, str]) -> None:
    """At the top right, clear of a caption."""
    metrics, line = painter.fontMetrics(), painter.fontMetrics().height()
    width = max(map(metrics.horizontalAdvance, colours)) + line + 14
    area = QRect(painter.window().width() - width - 8, 30, width, line * len(colours) + 8)
    painter.fillRect(area, faded(BACKDROP, 0.85))
    painter.setPen(Qt.GlobalColor.white)
    for nth, (meaning, colour) in enumerate(colours.items()):
        left, top = area.x() + 6, area.y() + 4 + nth * line
        painter.fillRect(left, top + 3, line - 6, line - 6, QColor(colour))
        painter.drawText(left + line, top + metrics.ascent(), meaning)


def _draw_highlight(
    painter: QPainter, scene: Scene, i: int, box: Floats, transform: QTransform, fill: float
) -> None:
    rows, look, selected = scene.rows, scene.look, i == scene.selected
    colour, own = colour_of(rows, i), box_at(rows, i)
    is_shaped = look.drawing(own) is not None
    if partner := scene.partner_of(i):
        look.draw_one(painter, transform, partner, box_pen(faded("white", 0.9), partner.is_object, 2), True)
    if not is_shaped:
        painter.fillRect(QRectF(*box.tolist()).intersected(painter.window()), faded(colour, fill))
    look.draw_one(painter, transform, own, box_pen(colour, own.is_object, 3), True, fill)
    if selected and max(box[2:]) < 14:
        painter.setPen(box_pen(colour, False, 2))
        painter.drawEllipse(QRectF(*box.tolist()).center(), 22, 22)


def _draw_labels(
    painter: QPainter, scene: Scene, transform: QTransform, forced: list[int], others: Ints, drawn: Ints
) -> None:
    """The `others` are named only where there is room: clear of other labels and of small boxes."""
    rows, metrics, window = scene.rows, painter.fontMetrics(), painter.window()
    height, boxes = metrics.height(), mapped(transform, scene.extents)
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
        corners = [(x, y - height - 1), (x, max(y, 0)), (x, y + box_height + 1)]
        if (drawing := scene.look.drawing(box_at(rows, i))) and not scene.look.is_boxed(drawing):
            beside = _beside(drawing.tips, transform, window, width, height)
            corners = beside or corners[1:2] * (i in forced)
        places = [
            QRect(min(max(round(left) - 1, 0), window.width() - width), round(top), width, height)
            for left, top in corners
            if top >= 0 and (i in forced or top + height <= window.height())
        ]
        free = (place for place in places if not any(map(place.intersects, taken)))
        if place := next(free, places[0] if places and i in forced else None):
            taken.append(place)
            painter.fillRect(place, faded(colour_of(rows, i), 0.92))
            painter.setPen(QColor("#0d0f12"))
            painter.drawText(place, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine, text)


def _beside(
    tips: Floats, transform: QTransform, window: QRect, width: int, height: int
) -> list[tuple[float, float]]:
    """Top left corners for a label that touches a shape's top or bottom, where those are in view."""
    top, bottom = (transform.map(QPointF(*tip)) for tip in tips.tolist())
    return [
        (tip.x() - width / 2, y)
        for tip, y in ((top, top.y() - height - 4), (top, top.y()), (bottom, bottom.y() + 4))
        if QRectF(window).contains(tip) and y < window.height() - height
    ]
