"""Draws the review on the picture: corrections, verdicts, the selection, and the question being asked."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QLineF, QPoint, QRectF, Qt
from PySide6.QtGui import QPainter, QTransform

from reviewer.api.review.queue import CONFIRMED_BY, Suspect
from reviewer.review.judging.effects import Effect
from reviewer.review.suspects import SuspectKind
from reviewer.ui.canvas.overlay import BACKDROP, GREEN, box_pen, draw_boxes, draw_tag
from reviewer.ui.canvas.viewport import mapped
from reviewer.ui.state.queue import key_of, queued_suspect, remark
from reviewer.ui.state.store import Store
from reviewer.ui.widgets.theme import faded

_MOST_TAGS = 40
_ON_CONFIRMING = {
    SuspectKind.MISSING_LABEL: "adds it",
    SuspectKind.WRONG_CLASS: "takes the predicted class",
    SuspectKind.BAD_BOX: "takes the white box",
    SuspectKind.DUPLICATE: "removes this one",
    SuspectKind.UNSEEN: "removes it",
}


def draw_prompt(painter: QPainter, text: str) -> None:
    """In a strip along the foot of the canvas."""
    window, flags = painter.window(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
    height = painter.boundingRect(window.adjusted(8, 0, -8, 0), flags, text).height() + 8
    strip = window.adjusted(0, window.height() - height, 0, 0)
    painter.fillRect(strip, faded(BACKDROP, 0.88))
    painter.setPen(Qt.GlobalColor.white)
    painter.drawText(strip.adjusted(8, 0, -8, 0), flags, text)


def _question(suspect: Suspect) -> str:
    confirm, reject = key_of(CONFIRMED_BY[suspect.kind]), key_of("model_error")
    keys = f"{confirm} {_ON_CONFIRMING[suspect.kind]}, {reject} keeps the labels as they are."
    return f"{suspect.kind.title}? {suspect.label}: {suspect.why}.\n{keys}"


def draw_marks(
    store: Store, is_editing: Callable[[], bool], painter: QPainter, transform: QTransform
) -> None:
    if not store.loaded:
        return
    state = store.state
    review, suspect = state.review, None if is_editing() else queued_suspect(state, state.box)
    if "boxes" not in state.hidden:
        effects = [e for e in review.effects_in(state.image) if not e.problem and e.entry.key.side != "image"]
        _draw_effects(painter, transform, effects, 0 if "labels" in state.hidden else _MOST_TAGS)
        also = [state.side_of(box).xywh[box.row] for box in state.also]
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
        draw_prompt(painter, _question(suspect))


def _draw_effects(painter: QPainter, transform: QTransform, effects: list[Effect], most_tags: int) -> None:
    """The newest of those in sight get the tags."""
    window, entries = painter.window(), [effect.entry for effect in effects]
    xywh = np.reshape([effect.box or effect.entry.xywh for effect in effects], (-1, 4))
    boxes = mapped(transform, xywh).clip(-1e5, 1e5)
    ends, far_corner = boxes[:, :2] + boxes[:, 2:], (window.width(), window.height())
    in_sight = np.flatnonzero(((ends >= -1) & (boxes[:, :2] <= far_corner)).all(axis=1))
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
