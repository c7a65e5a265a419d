"""Draws the review on the picture: corrections, verdicts, the selection, and the question being asked."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPoint, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QTransform

from reviewer.review.judging.effects import Effect
from reviewer.review.suspects import SuspectKind
from reviewer.ui.canvas.overlay import BACKDROP, box_pen, draw_boxes, draw_tag
from reviewer.ui.canvas.viewport import mapped
from reviewer.ui.review.queue import queued_suspect, remark
from reviewer.ui.state.store import Store
from reviewer.ui.widgets.theme import faded

GREEN = QColor("#5be3a8")  # no outcome has it, and every mark also says in words what it is
_MOST_TAGS = 40


def draw_prompt(painter: QPainter, text: str) -> None:
    """In a strip along the foot of the canvas."""
    window, flags = painter.window(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
    height = painter.boundingRect(window.adjusted(8, 0, -8, 0), flags, text).height() + 8
    strip = window.adjusted(0, window.height() - height, 0, 0)
    painter.fillRect(strip, faded(BACKDROP, 0.88))
    painter.setPen(Qt.GlobalColor.white)
    painter.drawText(strip.adjusted(8, 0, -8, 0), flags, text)


class Marks:
    def __init__(self, store: Store, is_editing: Callable[[], bool]) -> None:
        self._store, self._is_editing = store, is_editing

    def draw(self, painter: QPainter, transform: QTransform) -> None:
        if not self._store.loaded:
            return
        state = self._store.state
        review, suspect = state.review, None if self._is_editing() else queued_suspect(state, state.box)
        if "boxes" not in state.hidden:
            effects = [
                f for f in review.effects_in(state.image) if not f.problem and f.entry.key.side != "image"
            ]
            _draw_fits(painter, transform, effects, 0 if "labels" in state.hidden else _MOST_TAGS)
            also = [review.lookup.side(box.is_object).xywh[box.row] for box in state.also]
            window, veil = QRectF(painter.window()), faded("white", 0.28)
            for box in mapped(transform, np.reshape(also, (-1, 4))).tolist():
                painter.fillRect(QRectF(*box).intersected(window), veil)
            if suspect and suspect.partner_xywh is not None:
                pen = box_pen("white", suspect.kind == SuspectKind.DUPLICATE, 2)
                draw_boxes(painter, mapped(transform, suspect.partner_xywh[None]), pen, halo=True)
        if review.checked[state.image]:
            draw_tag(painter, "✓ checked", GREEN, QPoint(6, 6), 200)
        if state.also:
            draw_prompt(painter, f"{len(state.boxes):,} boxes are selected. A verdict applies to them all.")
        elif suspect:
            draw_prompt(painter, suspect.prompt)


def _draw_fits(painter: QPainter, transform: QTransform, effects: Sequence[Effect], most_tags: int) -> None:
    """The newest of those in sight get the tags."""
    window, entries = painter.window(), [effect.entry for effect in effects]
    boxes = mapped(
        transform, np.reshape([effect.box or effect.entry.xywh for effect in effects], (-1, 4))
    ).clip(-1e5, 1e5)
    ends = boxes[:, :2] + boxes[:, 2:]
    in_sight = np.flatnonzero(
        ((ends >= -1) & (boxes[:, :2] <= (window.width(), window.height()))).all(axis=1)
    )
    corrections = [nth for nth in in_sight.tolist() if entries[nth].corrects]
    # Just outside, or it would hide the box that it was taken from.
    around = boxes[[nth for nth in corrections if not entries[nth].removes]] + np.array([-3, -3, 6, 6])
    draw_boxes(painter, around, box_pen(GREEN, True, 2), halo=True)
    painter.setPen(box_pen(GREEN, False, 2))
    for x, y, width, height in boxes[[nth for nth in corrections if entries[nth].removes]].tolist():
        painter.drawLines([QLineF(x, y, x + width, y + height), QLineF(x + width, y, x, y + height)])
    for nth in in_sight[::-1][:most_tags].tolist():
        top = min(round(ends[nth, 1]) + 4, window.height() - painter.fontMetrics().height())
        draw_tag(painter, remark(entries[nth]), GREEN, QPoint(max(round(boxes[nth, 0]), 0), top), 280)
