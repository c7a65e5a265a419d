"""Placing and dragging keypoints, and saying which can be seen."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QPainter, QTransform

from reviewer.core.arrays import Floats
from reviewer.core.shapes.shape import Shape, as_points
from reviewer.review.verdicts import ShapedBox
from reviewer.ui.canvas.overlay import GREEN, draw_tag
from reviewer.ui.review.editing.handles import KEYS, HandleTool
from reviewer.ui.review.editing.tool import ARROWS, Key, View, draw_handles

_STATES = ("not labelled", "hidden", "visible")
_PLACE = "Click where {name} is, or press an arrow key to start it in the middle. Tab passes it over."
_EDIT = f"Drag a point. {KEYS} V marks {{name}} as {{other}}, and Delete removes it."


class KeypointTool(HandleTool):
    part = "keypoints"

    def __init__(self, start: ShapedBox | None, names: Sequence[str]) -> None:
        assert start, "keypoints are placed once there is a box"
        super().__init__(start)
        stated = start.shape.keypoints if start.shape else ()
        self._points = np.array(stated, float) if len(stated) == len(names) else np.zeros((len(names), 3))
        self._names, self._box = names, np.reshape(start.xywh, (2, 2))
        self.selected, self._was_placed = int((self._points[:, 2] > 0).argmax()), False

    @property
    def _visibility(self) -> int:
        return int(np.clip(np.ceil(self._points[self.selected, 2]), 0, 2))

    @property
    def prompt(self) -> str:
        other = _STATES[1 if self._visibility == 2 else 2]
        return (_EDIT if self._visibility else _PLACE).format(name=self._names[self.selected], other=other)

    def handles(self) -> Floats:
        return np.where(self._points[:, 2:] > 0, self._points[:, :2], np.nan)

    def _parts(self, digits: int) -> dict[str, Any]:
        points = np.column_stack([self._points[:, :2].round(digits), np.ceil(self._points[:, 2]).clip(0, 2)])
        return {"keypoints": as_points(np.where(points[:, 2:] > 0, points, 0))}

    def shown(self, shape: Shape) -> Shape:
        return Shape(keypoints=shape.keypoints)

    def _covers(self, at: Floats) -> bool:
        corner, size = self._box
        return bool(self._visibility and ((at >= corner) & (at <= corner + size)).all())

    def _move_all(self, by: Floats) -> None:
        self._points[:, :2] += by

    def _move_handle(self, to: Floats) -> None:
        self._points[self.selected] = *to, self._visibility or 2

    def _place(self, at: Floats, view: View) -> None:
        self._move_handle(at.clip(0, view.frame))
        self._changed(view)

    def press(self, at: Floats, view: View) -> None:
        """A point that is being placed may lie beside another, as eyes and ears do."""
        self._was_placed = not self._visibility
        if self._was_placed:
            self._place(at, view)
            self._hold(self.selected, at)
        else:
            super().press(at, view)

    def release(self, view: View) -> bool:
        waiting = np.flatnonzero(self._points[self.selected :, 2] <= 0)
        if self._was_placed and len(waiting):
            self.selected += int(waiting[0])
        return super().release(view)

    def key(self, key: Qt.Key, shift: bool, view: View) -> None:
        if key in ARROWS and not (self._visibility or shift):
            self._place(self._box[0] + self._box[1] / 2, view)
        elif key in (Key.Key_V, Key.Key_Delete, Key.Key_Backspace) and self._visibility:
            self._points[self.selected, 2] = 3 - self._visibility if key == Key.Key_V else 0
            self._changed(view)
        else:
            super().key(key, shift, view)

    def draw(self, painter: QPainter, transform: QTransform) -> None:
        if self._visibility:
            point = self._points[self.selected, :2]
            draw_handles(painter, transform, point[None], 0, side=6)
            at = transform.map(QPointF(*point.tolist())).toPoint() + QPoint(10, -22)
            draw_tag(painter, f"{self._names[self.selected]}: {_STATES[self._visibility]}", GREEN, at, 280)
