"""Dragging a rotated box's corners and sides, and turning it. A rectangle stays one."""

from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QTransform

from reviewer.core.arrays import Floats
from reviewer.core.shapes import quads
from reviewer.core.shapes.cutting import cut_corners
from reviewer.core.shapes.shape import as_points
from reviewer.review.verdicts import ShapedBox
from reviewer.ui.canvas.boxes import box_pen
from reviewer.ui.canvas.overlay import GREEN
from reviewer.ui.review.editing.handles import KEYS, HandleTool, encloses, first_corners
from reviewer.ui.review.editing.tool import ARROWS, NUDGE, REACH, Key, View, draw_handles

_EDIT = f"Drag a handle. {KEYS} The round handle turns the box, as do R and Shift+R."
_DRAW = "Drag from one end of the object to the other, or press an arrow key for a box to adjust."
_STALK = 26  # pixels from the box to the handle that turns it
_TURN = np.radians(1)  # of one key
_FIRST_WIDTH = 1 / 3  # of a new box's length


def _across(vector: Floats) -> Floats:
    return np.array([-vector[1], vector[0]])


def _unit(vector: Floats) -> Floats:
    return np.asarray(vector / max(np.hypot(*vector), 1e-12))


class RotatedTool(HandleTool):
    """Its handles are the corners, then the middles of the sides that follow them."""

    part = "rotated box"

    def __init__(self, start: ShapedBox | None) -> None:
        super().__init__(start)
        self._corners = np.zeros((0, 2))
        if start:
            stated = start.shape and start.shape.corners
            self._corners = np.array(stated) if stated else quads.from_upright(np.array([start.xywh]))[0]
        self._is_rectangle = not start or quads.is_rectangle(self._corners)
        self._turning = False
        self._from: Floats | None = None  # where a new box began

    @property
    def prompt(self) -> str:
        return _EDIT if len(self._corners) else _DRAW

    def handles(self) -> Floats:
        return np.vstack([self._corners, (self._corners + np.roll(self._corners, -1, axis=0)) / 2])

    def _parts(self, digits: int) -> dict[str, Any] | None:
        corners = quads.untangled(self._corners[None])[0][0]
        return {"corners": as_points(corners.round(digits + 2))}  # or a small rectangle would be bent

    def _covers(self, at: Floats) -> bool:
        return encloses(self._corners, at)

    def _move_all(self, by: Floats) -> None:
        self._corners = self._corners + by

    def _move_handle(self, to: Floats) -> None:
        nth, is_side = self.selected % 4, self.selected >= 4
        if not (is_side or self._is_rectangle):
            self._corners[nth] = to
            return
        for side in [nth] if is_side else [nth, (nth - 1) % 4]:
            self._push(side, to)

    def _push(self, side: int, to: Floats) -> None:
        """Slides a side along its neighbours until it is level with a point, short of the opposite side."""
        ends, opposite = [side, (side + 1) % 4], [(side + 3) % 4, (side + 2) % 4]
        rails, base = self._corners[ends] - self._corners[opposite], self._corners[opposite].mean(axis=0)
        rail = rails.mean(axis=0)
        share = (to - base) @ rail / max(rail @ rail, 1e-24)
        if share > 0.02:
            self._corners[ends] += (share - 1) * (rail if self._is_rectangle else rails)

    def _turn(self, angle: float) -> None:
        centre = self._corners.mean(axis=0)
        cos, sin = np.cos(angle), np.sin(angle)
        self._corners = (self._corners - centre) @ np.array([[cos, sin], [-sin, cos]]) + centre

    def _stalk(self, pixel: float) -> tuple[Floats, Floats]:
        """From the middle of the first side to the handle that turns the box."""
        foot = self.handles()[4]
        return foot, foot + _unit(foot - self._corners.mean(axis=0)) * _STALK * pixel

    def _on_knob(self, at: Floats, view: View) -> bool:
        return bool(len(self._corners) and np.hypot(*(self._stalk(view.pixel)[1] - at)) <= REACH * view.pixel)

    def hover(self, at: Floats, view: View) -> Qt.CursorShape:
        return Qt.CursorShape.OpenHandCursor if self._on_knob(at, view) else super().hover(at, view)

    def press(self, at: Floats, view: View) -> None:
        self._turning = self._on_knob(at, view)
        if not self._turning:
            super().press(at, view)
        self._from = at.clip(0, view.frame) if self._grip is None and not self._turning else None

    def drag(self, at: Floats, view: View) -> None:
        if self._turning:
            centre = self._corners.mean(axis=0)
            was, now = self.handles()[4] - centre, at - centre
            self._turn(np.arctan2(_across(was) @ now, was @ now))
        elif self._from is None:
            super().drag(at, view)
            return
        elif np.hypot(*(along := at.clip(0, view.frame) - self._from)) > 2 * NUDGE * view.pixel:
            half, end = _across(along) * _FIRST_WIDTH / 2, self._from + along
            self._corners = np.array([end - half, end + half, self._from + half, self._from - half])
            self._is_rectangle = True
        else:
            return
        self._changed(view)

    def release(self, view: View) -> bool:
        """Shows at once what saving would make of a box that is partly beyond the picture."""
        if self._digits is not None and len(cut := cut_corners(self._corners, view.frame)):
            self._corners = cut
        return super().release(view)

    def key(self, key: Qt.Key, shift: bool, view: View) -> None:
        if key in ARROWS and not len(self._corners):
            self._corners = first_corners(view)
            self._changed(view)
        elif key == Key.Key_R and len(self._corners):
            self._turn(-_TURN if shift else _TURN)
            self._changed(view)
        else:
            super().key(key, shift, view)

    def draw(self, painter: QPainter, transform: QTransform) -> None:
        if not len(self._corners):
            return
        foot, knob = (transform.map(QPointF(*each.tolist())) for each in self._stalk(1 / transform.m11()))
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(box_pen(GREEN, False, 2))
        painter.setBrush(Qt.GlobalColor.white)
        painter.drawLine(foot, knob)
        painter.drawEllipse(knob, 5, 5)
        painter.restore()
        draw_handles(painter, transform, self.handles(), self.selected, side=6)
