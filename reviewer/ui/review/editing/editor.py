"""While the editor is active it takes the canvas's mouse and keys, and hands them to a tool."""

from collections.abc import Callable
from copy import deepcopy

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent, QPainter, QTransform

from reviewer.core.arrays import Floats
from reviewer.review.verdicts import ShapedBox
from reviewer.ui.canvas.boxes import box_pen, draw_boxes
from reviewer.ui.canvas.overlay import GREEN
from reviewer.ui.canvas.viewport import mapped
from reviewer.ui.canvas.widget import Canvas
from reviewer.ui.review.editing.box import BoxTool
from reviewer.ui.review.editing.choice import Tools
from reviewer.ui.review.editing.tool import Cursor, Key, Tool, View
from reviewer.ui.review.marks import draw_label_shapes, draw_prompt
from reviewer.ui.state.store import Store
from reviewer.ui.widgets.guard import guarded

_Type = QEvent.Type
_PASSED_ON = (Key.Key_Plus, Key.Key_Equal, Key.Key_Minus, Key.Key_F1)
_MOUSE = (_Type.MouseButtonPress, _Type.MouseButtonDblClick, _Type.MouseMove, _Type.MouseButtonRelease)


@guarded
class LabelEditor(QObject):
    def __init__(self, canvas: Canvas, store: Store) -> None:
        super().__init__(canvas)
        self._canvas, self._store = canvas, store
        self._done: Callable[[ShapedBox], None] | None = None
        self._tools: Tools = {}
        self._tool: Tool = BoxTool(None)
        self._earlier: list[Tool] = []  # as it was before each change
        self._pressed: Tool | None = None  # as it was when the button went down
        self._name = ""
        self._subject: object = None
        store.changed.connect(self._follow)

    @property
    def active(self) -> bool:
        return self._done is not None

    def start(
        self, label: ShapedBox | None, name: str, tools: Tools, done: Callable[[ShapedBox], None]
    ) -> None:
        """`name` is the label's class. Without a label to start from, one is drawn."""
        self._tools, self._tool, self._name = tools, next(iter(tools.values()))(label), name
        self._done, self._earlier, self._pressed, self._subject = done, [], None, self._shown()
        self._canvas.installEventFilter(self)
        self._canvas.setFocus()
        self._canvas.setCursor(Cursor.CrossCursor)
        self._refresh()

    def _stop(self) -> None:
        self._done = None
        self._canvas.removeEventFilter(self)
        self._canvas.unsetCursor()
        self._refresh()

    def _refresh(self) -> None:
        self._canvas.is_editing = self.active
        self._canvas.setAccessibleDescription(self._prompt() if self.active else "")
        self._canvas.update()

    def _shown(self) -> object:
        state = self._store.state
        return id(state.project), state.model, state.image, state.box, state.page

    def _follow(self) -> None:
        if self.active and self._subject != self._shown():
            self._stop()

    def _next_part(self) -> str:
        parts = list(self._tools)
        return parts[(parts.index(self._tool.part) + 1) % len(parts)]

    def _prompt(self) -> str:
        verb = "edits" if self._tool.label else "draws"
        other = f"B {verb} the {self._next_part()} instead. " * (len(self._tools) > 1)
        gap = " " if "\n" in self._tool.prompt else "\n"  # two lines in all
        return f"{self._tool.prompt}{gap}{other}Enter keeps it, Esc cancels."

    def _finish(self) -> None:
        self._tool.close()
        label, done = self._tool.label, self._done
        if done and label and min(label.xywh[2:]) > 0:
            self._stop()
            done(label)

    def _in_frame(self, point: QPointF) -> Floats:
        at = self._canvas.transform.inverted()[0].map(point)
        return np.array([at.x(), at.y()])

    def _view(self) -> View:
        canvas = self._canvas
        middle = self._in_frame(QPointF(canvas.rect().center()))
        return View(canvas.picture.frame, 1 / canvas.transform.m11(), middle)

    def _remember(self, before: Tool) -> None:
        if before.label != self._tool.label:
            self._earlier.append(before)

    def _mouse(self, event: QMouseEvent) -> None:
        at, view = self._in_frame(event.position()), self._view()
        if event.type() == _Type.MouseMove and self._pressed is None:
            self._canvas.setCursor(self._tool.hover(at, view))
        elif event.type() == _Type.MouseMove:
            self._tool.drag(at, view)
        elif event.type() != _Type.MouseButtonRelease:
            self._pressed = deepcopy(self._tool)
            self._tool.press(at, view)
        elif before := self._pressed:
            self._pressed, is_drawn = None, self._tool.release(view)
            self._remember(before)
            if is_drawn:
                self._finish()

    def _key(self, event: QKeyEvent) -> None:
        key, before = Key(event.key()), deepcopy(self._tool)
        if key == Key.Key_Escape:
            self._stop()
        elif self._pressed:
            return
        elif event.matches(QKeySequence.StandardKey.Undo):
            self._tool = self._earlier.pop() if self._earlier else self._tool
        elif key in (Key.Key_Return, Key.Key_Enter):
            self._finish()
        elif key == Key.Key_B and not event.isAutoRepeat():
            self._tool.close()
            label = self._tool.label or self._tool.start
            self._tool = self._tools[self._next_part()](label)
        else:
            self._tool.key(key, bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier), self._view())
            self._remember(before)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent) and event.type() in _MOUSE:
            # The other buttons still pan.
            if (event.button() | event.buttons()) & ~Qt.MouseButton.LeftButton:
                return False
            self._mouse(event)
        elif isinstance(event, QKeyEvent) and event.key() not in _PASSED_ON:
            others = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
            if event.modifiers() & others and not event.matches(QKeySequence.StandardKey.Undo):
                return False
            event.accept()  # so that no shortcut fires
            if event.type() == _Type.KeyPress:
                self._key(event)
        else:
            return False
        self._refresh()
        return True

    def draw(self, painter: QPainter, transform: QTransform) -> None:
        if not self.active:
            return
        if label := self._tool.label:
            pen = box_pen(GREEN, False, 2)
            shown = label.shape and self._tool.shown(label.shape)
            if shown:
                draw_label_shapes(painter, transform, self._store.state.review, [(shown, self._name)], pen)
            if self._tool.part == BoxTool.part or not ShapedBox(label.xywh, shown).has_region:
                draw_boxes(painter, mapped(transform, np.array([label.xywh])), pen, halo=True)
        self._tool.draw(painter, transform)
        draw_prompt(painter, self._prompt())
