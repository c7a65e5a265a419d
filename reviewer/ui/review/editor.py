"""Dragging a box's edges, or drawing a new one. While it is active it takes the canvas's mouse and keys."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QTransform

from reviewer.core.arrays import Bools, Floats
from reviewer.review.recognition.lookup import as_tuple
from reviewer.review.verdicts import Xywh
from reviewer.ui.canvas.overlay import GREEN, box_pen, draw_boxes
from reviewer.ui.canvas.viewport import mapped
from reviewer.ui.canvas.widget import Canvas
from reviewer.ui.review.marks import draw_prompt
from reviewer.ui.state.store import Store

_REACH = 8  # pixels from an edge within which it is grabbed
_NUDGE = 2  # pixels that an arrow key moves an edge
_Key, _Type, _Cursor = Qt.Key, QEvent.Type, Qt.CursorShape
_ARROWS = {_Key.Key_Left: (0, -1), _Key.Key_Right: (0, 1), _Key.Key_Up: (1, -1), _Key.Key_Down: (1, 1)}
_PASSED_ON = (_Key.Key_Plus, _Key.Key_Equal, _Key.Key_Minus, _Key.Key_F1)
_MOUSE = (_Type.MouseButtonPress, _Type.MouseButtonDblClick, _Type.MouseMove, _Type.MouseButtonRelease)
_EDIT = (
    "Drag an edge, or drag a new box. Arrows move the top left corner, and with Shift the bottom right.\n"
    "Enter keeps the box, Esc cancels."
)
_DRAW = "Drag a box around the object, or press an arrow key for one to adjust. Esc cancels."


class BoxEditor(QObject):
    def __init__(self, canvas: Canvas, store: Store) -> None:
        super().__init__(canvas)
        self._canvas, self._store = canvas, store
        self._done: Callable[[Xywh], None] | None = None
        self._corners: Floats | None = None  # left, top, right, bottom, in the frame
        self._held: Bools | None = None  # those of them that follow the pointer
        self._before: Floats | None = None  # the corners when the drag began
        self._subject: object = None
        store.changed.connect(self._follow)

    @property
    def active(self) -> bool:
        return self._done is not None

    def start(self, xywh: Xywh | None, done: Callable[[Xywh], None]) -> None:
        """Without a box to start from, the first one that is dragged is final."""
        self._corners = None if xywh is None else np.array(xywh) + np.array([0, 0, *xywh[:2]])
        self._done, self._held, self._subject = done, None, self._shown()
        self._canvas.installEventFilter(self)
        self._canvas.setFocus()
        self._canvas.setCursor(_Cursor.CrossCursor)
        self._canvas.setAccessibleDescription(_DRAW if xywh is None else _EDIT)
        self._canvas.update()

    def _stop(self) -> None:
        self._done = None
        self._canvas.removeEventFilter(self)
        self._canvas.unsetCursor()
        self._canvas.setAccessibleDescription("")
        self._canvas.update()

    def _shown(self) -> object:
        state = self._store.state
        return id(state.project), state.model, state.image, state.box, state.page

    def _follow(self) -> None:
        if self.active and self._subject != self._shown():
            self._stop()

    def _xywh(self) -> Floats:
        assert self._corners is not None
        low, high = np.sort(self._corners.reshape(2, 2), axis=0)
        return np.concatenate([low, high - low])

    def _finish(self) -> None:
        # Finer than a pixel, without the digits that a zoomed pointer gives.
        xywh, done = self._xywh().round(2 if max(self._canvas.picture.frame) > 2 else 6), self._done
        if done and xywh[2:].min() > 0:
            self._stop()
            done(as_tuple(xywh))

    def _move(self, which: Bools, to: Floats) -> None:
        assert self._corners is not None
        self._corners = np.where(which, to.clip(0, self._canvas.picture.frame * 2), self._corners)
        self._canvas.update()

    def _in_frame(self, point: QPointF) -> Floats:
        at = self._canvas.transform.inverted()[0].map(point)
        return np.array([at.x(), at.y()] * 2)

    def _edges_at(self, point: QPointF) -> Bools:
        """The nearer edge along each axis, if it is within reach."""
        near = np.zeros(4, bool)
        if self._corners is not None:
            gap = (self._in_frame(point) - self._corners) * self._canvas.transform.m11()
            if (gap[:2] >= -_REACH).all() and (gap[2:] <= _REACH).all():
                for axis in (0, 1):
                    edge = axis + 2 * (abs(gap[axis + 2]) < abs(gap[axis]))
                    near[edge] = abs(gap[edge]) <= _REACH
        return near

    def _mouse(self, event: QMouseEvent) -> None:
        point = event.position()
        if event.type() == _Type.MouseMove:
            if self._held is not None:
                self._move(self._held, self._in_frame(point))
            else:
                self._canvas.setCursor(_cursor(self._edges_at(point)))
        elif event.type() != _Type.MouseButtonRelease:
            self._held, self._before = self._edges_at(point), self._corners
            if not self._held.any():
                self._corners, self._held = np.zeros(4), np.array([False, False, True, True])
                self._move(np.ones(4, bool), self._in_frame(point))
        elif self._held is not None:
            self._held, xywh = None, self._xywh()
            slipped = xywh[2:].min() * self._canvas.transform.m11() < _NUDGE  # a click, not a drag
            self._corners = self._before if slipped else xywh + np.array([0, 0, *xywh[:2]])
            self._canvas.update()
            if not slipped and self._before is None:
                self._finish()

    def _key(self, event: QKeyEvent) -> None:
        key = event.key()
        if key == _Key.Key_Escape:
            self._stop()
        elif key in (_Key.Key_Return, _Key.Key_Enter) and self._corners is not None:
            self._finish()
        elif key in _ARROWS and self._corners is None:
            middle = self._in_frame(QPointF(self._canvas.rect().center()))
            self._corners = middle
            self._move(np.ones(4, bool), middle + np.array([-40, -40, 40, 40]) / self._canvas.transform.m11())
        elif key in _ARROWS and self._corners is not None:
            axis, sign = _ARROWS[_Key(key)]
            edge = axis + 2 * bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            self._move(np.arange(4) == edge, self._corners + sign * _NUDGE / self._canvas.transform.m11())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent) and event.type() in _MOUSE:
            # The other buttons still pan.
            if (event.button() | event.buttons()) & ~Qt.MouseButton.LeftButton:
                return False
            self._mouse(event)
            return True
        if isinstance(event, QKeyEvent) and event.key() not in _PASSED_ON:
            if event.modifiers() & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier):
                return False
            event.accept()  # so that no shortcut fires
            if event.type() == _Type.KeyPress:
                self._key(event)
            return True
        return False

    def draw(self, painter: QPainter, transform: QTransform) -> None:
        if not self.active:
            return
        if self._corners is not None:
            box = mapped(transform, self._xywh()[None])
            draw_boxes(painter, box, box_pen(GREEN, False, 2), halo=True)
            x, y, width, height = box[0].tolist()
            for across, down in [(a, b) for a in (0, 0.5, 1) for b in (0, 0.5, 1) if (a, b) != (0.5, 0.5)]:
                painter.fillRect(QRectF(x + across * width - 4, y + down * height - 4, 8, 8), GREEN)
        draw_prompt(painter, _DRAW if self._corners is None else _EDIT)


def _cursor(edges: Bools) -> Qt.CursorShape:
    left, top, right, bottom = edges.tolist()
    if (left or right) and (top or bottom):
        return _Cursor.SizeFDiagCursor if left == top else _Cursor.SizeBDiagCursor
    if left or right:
        return _Cursor.SizeHorCursor
    return _Cursor.SizeVerCursor if top or bottom else _Cursor.CrossCursor
