"""Dragging an upright box's edges, or a new box. A mask or a rotated box in it is stretched with it."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QTransform

from reviewer.core.arrays import Bools, Floats
from reviewer.core.geometry import to_corners
from reviewer.review.recognition.lookup import as_tuple
from reviewer.review.verdicts import ShapedBox
from reviewer.ui.review.editing.tool import ARROWS, NUDGE, REACH, Cursor, Tool, View, draw_handles

_EDIT = "Drag an edge, or drag a new box. Arrows move the top left corner, and with Shift the bottom right."
_DRAW = "Drag a box around the object, or press an arrow key for one to adjust."
_HANDLES = np.array([(a, b) for a in (0, 0.5, 1) for b in (0, 0.5, 1) if (a, b) != (0.5, 0.5)])


class BoxTool(Tool):
    part = "box"

    def __init__(self, start: ShapedBox | None) -> None:
        super().__init__(start)
        self._corners = None if start is None else to_corners(np.array(start.xywh, float))
        self._held = np.zeros(4, bool)  # the left, top, right and bottom that follow the pointer
        self._before = self._corners  # when the drag began
        self._digits: int | None = None  # of a box that was changed

    def _xywh(self) -> Floats:
        assert self._corners is not None
        low, high = np.sort(self._corners.reshape(2, 2), axis=0)
        return np.concatenate([low, high - low])

    @property
    def label(self) -> ShapedBox | None:
        start = self.start
        if self._corners is None or self._digits is None:
            return start
        xywh = as_tuple(self._xywh().round(self._digits))
        if not (start and start.shape and min(xywh[2:]) > 0):
            return ShapedBox(xywh)
        from reviewer.review.reshaping.fitting import carried

        return ShapedBox(xywh, carried(start.shape, xywh))

    @property
    def prompt(self) -> str:
        return _DRAW if self._corners is None else _EDIT

    def _move(self, which: Bools, to: Floats, view: View) -> None:
        self._corners = np.where(
            which, to.clip(0, view.frame * 2), 0 if self._corners is None else self._corners
        )
        self._digits = view.digits

    def _edges_at(self, at: Floats, view: View) -> Bools:
        """The nearer edge along each axis, if it is within reach."""
        near = np.zeros(4, bool)
        if self._corners is not None:
            gap = (np.tile(at, 2) - self._corners) / view.pixel
            if (gap[:2] >= -REACH).all() and (gap[2:] <= REACH).all():
                for axis in (0, 1):
                    edge = axis + 2 * (abs(gap[axis + 2]) < abs(gap[axis]))
                    near[edge] = abs(gap[edge]) <= REACH
        return near

    def hover(self, at: Floats, view: View) -> Qt.CursorShape:
        left, top, right, bottom = self._edges_at(at, view).tolist()
        if (left or right) and (top or bottom):
            return Cursor.SizeFDiagCursor if left == top else Cursor.SizeBDiagCursor
        if left or right:
            return Cursor.SizeHorCursor
        return Cursor.SizeVerCursor if top or bottom else Cursor.CrossCursor

    def press(self, at: Floats, view: View) -> None:
        self._held, self._before = self._edges_at(at, view), self._corners
        if not self._held.any():
            self._held = np.array([False, False, True, True])
            self._move(np.ones(4, bool), np.tile(at, 2), view)

    def drag(self, at: Floats, view: View) -> None:
        self._move(self._held, np.tile(at, 2), view)

    def release(self, view: View) -> bool:
        xywh = self._xywh()
        slipped = xywh[2:].min() < NUDGE * view.pixel  # a click, not a drag
        self._corners = self._before if slipped else to_corners(xywh)
        if self.start and np.array_equal(np.array(self._corners), to_corners(np.array(self.start.xywh))):
            self._digits = None
        return not slipped and self._before is None

    def key(self, key: Qt.Key, shift: bool, view: View) -> None:
        if key in ARROWS and self._corners is None:
            self._move(np.ones(4, bool), view.first_box(), view)
        elif key in ARROWS and self._corners is not None:
            step = np.roll([*ARROWS[key], 0, 0], 2 * shift)
            self._move(step != 0, self._corners + step * NUDGE * view.pixel, view)

    def draw(self, painter: QPainter, transform: QTransform) -> None:
        if self._corners is not None:
            xywh = self._xywh()
            draw_handles(painter, transform, xywh[:2] + _HANDLES * xywh[2:])
