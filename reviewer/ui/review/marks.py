"""Draws the review on the picture: corrections, verdicts, the selection, and the question being asked."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QLineF, QPoint, QRectF, Qt
from PySide6.QtGui import QPainter, QPen, QTransform

from reviewer.api.review.queue import CONFIRMED_BY, Suspect
from reviewer.metrics.box_refs import BoxRef
from reviewer.review.judging.effects import Effect
from reviewer.review.judging.review import Review
from reviewer.review.suspects import SuspectKind
from reviewer.ui.canvas.boxes import LIGHT_FILL, box_pen, draw_boxes
from reviewer.ui.canvas.look import Look
from reviewer.ui.canvas.overlay import BACKDROP, GREEN, draw_tag
from reviewer.ui.canvas.viewport import mapped
from reviewer.ui.state.queue import key_of, queued_suspect, remark
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.widgets.theme import faded

if TYPE_CHECKING:
    from reviewer.core.shapes.shape import Shape

_MOST_TAGS = 40
_VEIL = 0.28  # the opacity of white over the other selected boxes
_ON_CONFIRMING = {
    SuspectKind.MISSING_LABEL: "adds it",
    SuspectKind.WRONG_CLASS: "takes the predicted class",
    SuspectKind.BAD_BOX: "takes the white {thing}",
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


def draw_label_shapes(
    painter: QPainter, transform: QTransform, review: Review, labels: "Sequence[tuple[Shape, str]]", pen: QPen
) -> None:
    """Each shape comes with its class."""
    if labels and (truth := review.truth_shapes):
        from reviewer.ui.canvas.shapes import draw_shapes, drawing_of

        drawings = [
            drawing_of(shape, truth.skeleton(name) if shape.keypoints else None) for shape, name in labels
        ]
        draw_shapes(painter, [each for each in drawings if each], transform, pen, LIGHT_FILL, halo=True)


def _question(state: State, suspect: Suspect) -> str:
    lead = f"{suspect.kind_title}? {suspect.label}: {suspect.why}."
    if state.box and (entry := state.review.on_box(*state.box)) and entry.verdict:
        return (
            f"{lead}\nYour verdict was {entry.summary_in(state.evaluation.geometry.name)}. 0 takes it back."
        )
    has_shapes = state.review.truth_shapes and state.data.predictions.shapes
    confirm, reject = key_of(CONFIRMED_BY[suspect.kind]), key_of("model_error")
    does = _ON_CONFIRMING[suspect.kind].format(thing="shape" if has_shapes else "box")
    keys = f"{confirm} {does}, {reject} keeps the labels as they are."
    return f"{lead}\n{keys}"


def draw_marks(
    store: Store, is_editing: Callable[[], bool], painter: QPainter, transform: QTransform
) -> None:
    if not store.loaded:
        return
    state = store.state
    review, suspect = state.review, None if is_editing() else queued_suspect(state, state.box)
    if "boxes" not in state.hidden:
        effects = [e for e in review.effects_in(state.image) if not e.problem and e.entry.key.side != "image"]
        look, most_tags = Look.of(state.point, state.hidden), 0 if "labels" in state.hidden else _MOST_TAGS
        is_truth = state.project.corrections is not None
        if is_truth:
            effects = [effect for effect in effects if effect.obj >= 0 or not effect.entry.removes]
        _draw_effects(painter, transform, review, effects, look, most_tags, is_truth)
        _draw_veils(painter, transform, state.also, look)
        if not is_editing():
            _draw_selected_labels(painter, transform, state.added_selected)
        if suspect and suspect.partner:
            pen = box_pen("white", suspect.kind == SuspectKind.DUPLICATE, 2)
            look.draw_one(painter, transform, suspect.partner, pen, halo=True)
    if said := remark(review.entry_at(review.lookup.image_key(state.image))):
        draw_tag(painter, said, GREEN, QPoint(6, 6), 400)
    if is_editing():
        return
    if (count := len(state.boxes) + len(state.added_selected)) > 1:
        draw_prompt(painter, f"{count:,} boxes are selected. A verdict applies to them all.")
    elif state.added_selected:
        draw_prompt(
            painter, "You added this label. B adjusts it, C changes its class, and Delete removes it."
        )
    elif suspect:
        draw_prompt(painter, _question(state, suspect))


def _draw_selected_labels(painter: QPainter, transform: QTransform, added: Sequence[Effect]) -> None:
    if added:
        boxes = mapped(transform, np.array([effect.box for effect in added])).clip(-1e5, 1e5)
        for xywh in boxes.tolist():
            painter.fillRect(QRectF(*xywh), faded("white", _VEIL / 2))
        draw_boxes(painter, boxes, box_pen("white", False, 2), halo=True)


def _draw_veils(painter: QPainter, transform: QTransform, boxes: Sequence[BoxRef], look: Look) -> None:
    window = QRectF(painter.window())
    for box in boxes:
        if not look.is_boxed(drawing := look.drawing(box)) and drawing and drawing.outline:
            look.draw_one(painter, transform, box, box_pen("white", False, 1), halo=False, fill=_VEIL)
        else:
            xywh = mapped(transform, look.side(box.is_object).xywh[box.row, None])[0]
            painter.fillRect(QRectF(*xywh.tolist()).intersected(window), faded("white", _VEIL))


def _draw_effects(
    painter: QPainter,
    transform: QTransform,
    review: Review,
    effects: list[Effect],
    look: Look,
    most_tags: int,
    is_truth: bool,
) -> None:
    """The newest of those in sight get the tags. Corrections that are the truth are drawn already."""
    window, entries = painter.window(), [effect.entry for effect in effects]
    xywh = np.reshape([effect.box or effect.entry.xywh for effect in effects], (-1, 4))
    boxes = mapped(transform, xywh).clip(-1e5, 1e5)
    ends, far_corner = boxes[:, :2] + boxes[:, 2:], (window.width(), window.height())
    in_sight = np.flatnonzero(((ends >= -1) & (boxes[:, :2] <= far_corner)).all(axis=1))
    corrections = [nth for nth in in_sight.tolist() if entries[nth].corrects]
    corrections = [nth for nth in corrections if not is_truth or effects[nth].obj < 0]
    kept, pen = [nth for nth in corrections if not entries[nth].removes], box_pen(GREEN, True, 2)
    if look.with_shapes:
        from reviewer.imaging.outlines import shown_part

        labels = {nth: effects[nth].label_in(review.lookup) for nth in kept}
        shown = [
            (shown_part(shape, look.geometry), entries[nth].label)
            for nth, (_, shape) in labels.items()
            if shape
        ]
        draw_label_shapes(painter, transform, review, shown, pen)
        kept = [nth for nth in kept if look.geometry in ("box", "keypoints") or not labels[nth].has_region]
    # Just outside, or it would hide the box that it was taken from.
    draw_boxes(painter, boxes[kept] + np.array([-3, -3, 6, 6]), pen, halo=True)
    painter.setPen(box_pen(GREEN, False, 2))
    rejects = "model_error" if review.data.mode == "unlabelled" else None
    struck = [nth for nth in in_sight.tolist() if entries[nth].removes or entries[nth].verdict == rejects]
    for x, y, width, height in boxes[struck].tolist():
        painter.drawLines([QLineF(x, y, x + width, y + height), QLineF(x + width, y, x, y + height)])
    for nth in in_sight[::-1][:most_tags].tolist():
        top = min(round(ends[nth, 1]) + 4, window.height() - painter.fontMetrics().height())
        draw_tag(
            painter,
            remark(entries[nth], review.data.mode, look.geometry),
            GREEN,
            QPoint(max(round(boxes[nth, 0]), 0), top),
            280,
        )
