"""Dragging, adding and removing the vertices of a mask's outline, or clicking a new one."""

from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QTransform

from reviewer.core.arrays import Floats
from reviewer.core.shapes import quads
from reviewer.core.shapes.shape import Shape, as_points
from reviewer.core.shapes.tracing import joined
from reviewer.imaging.outlines import distances
from reviewer.imaging.simplifying import simplified
from reviewer.review.verdicts import ShapedBox
from reviewer.ui.canvas.boxes import box_pen
from reviewer.ui.canvas.drawings import path_of
from reviewer.ui.canvas.overlay import GREEN
from reviewer.ui.canvas.shapes import draw_lines
from reviewer.ui.review.editing.handles import KEYS, HandleTool, encloses, first_corners
from reviewer.ui.review.editing.tool import ARROWS, REACH, Key, View, draw_handles

_EDIT = (
    f"Drag a point. {KEYS} Drag the line or press A to add one, and Delete removes it.\n"
    "N draws a new outline, and Shift+N one more piece."
)
_DRAW = "Click around the object, and on the first point to end. Backspace takes a click back."
_BY_KEYS = " Or press an arrow key for an outline to adjust."
_MOST_KEPT, _MOST_TRACED = 150, 50  # points of polygons that are left as they are, and of any others
_CLICK_GAP = 14  # pixels between the points that a drag leaves


class OutlineTool(HandleTool):
    part = "outline"

    def __init__(self, start: ShapedBox | None) -> None:
        super().__init__(start)
        shape = (start and start.shape) or Shape()
        loops = shape.outlines() or ([quads.from_upright(np.array([start.xywh]))[0]] if start else [])
        if shape.rle or sum(map(len, loops)) > _MOST_KEPT:
            loops = simplified(loops, _MOST_TRACED, 0.75 if shape.rle else 0)
        self._loops = loops
        self._has_holes = bool(shape.rle) and any(
            encloses(other, loop[0]) for loop in loops for other in loops if other is not loop
        )
        self._line: list[Floats] | None = None if loops else []  # the clicks of a piece that is being drawn
        self._pointer: Floats | None = None
        self._closes = False

    @property
    def prompt(self) -> str:
        return _EDIT if self._line is None else _DRAW + _BY_KEYS * (not self._line)

    def handles(self) -> Floats:
        return np.concatenate([np.zeros((0, 2)), *self._loops])

    def _parts(self, digits: int) -> dict[str, Any] | None:
        loops = [joined(self._loops)] if self._has_holes and self._loops else self._loops
        polygons = tuple(as_points(loop.round(digits)) for loop in loops)
        return {"polygons": polygons, "rle": None} if polygons else None

    def _place(self, handle: int) -> tuple[int, int]:
        """Its loop, and its position there."""
        ends = np.cumsum([0, *map(len, self._loops)])
        loop = int(np.searchsorted(ends, handle, "right")) - 1
        return loop, int(handle - ends[loop])

    def _covers(self, at: Floats) -> bool:
        return any(encloses(loop, at) for loop in self._loops)

    def _move_all(self, by: Floats) -> None:
        self._loops = [loop + by for loop in self._loops]

    def _move_handle(self, to: Floats) -> None:
        loop, nth = self._place(self.selected)
        self._loops[loop][nth] = to

    def _edge_at(self, at: Floats, view: View) -> int:
        """The handle that begins the nearest edge within reach, or -1."""
        ends = np.concatenate([np.roll(loop, -1, axis=0) for loop in self._loops])
        gaps = distances(at, self.handles(), ends)
        return int(gaps.argmin()) if gaps.min() <= REACH / 2 * view.pixel else -1

    def _insert(self, after: int, view: View, at: Floats | None = None) -> None:
        """By default half way to the next point."""
        which, nth = self._place(after)
        loop = self._loops[which]
        at = (loop[nth] + loop[(nth + 1) % len(loop)]) / 2 if at is None else at.clip(0, view.frame)
        self._loops[which], self.selected = np.insert(loop, nth + 1, at, axis=0), after + 1
        self._changed(view)

    def _remove(self, view: View) -> None:
        """A triangle goes altogether, unless it is all that is left."""
        which, nth = self._place(self.selected)
        if len(self._loops[which]) > 3:
            self._loops[which] = np.delete(self._loops[which], nth, axis=0)
        elif len(self._loops) > 1:
            del self._loops[which]
        self.selected %= len(self.handles())
        self._changed(view)

    def hover(self, at: Floats, view: View) -> Qt.CursorShape:
        self._pointer = at
        if self._line is not None or (self._handle_at(at, view) < 0 <= self._edge_at(at, view)):
            return Qt.CursorShape.CrossCursor
        return super().hover(at, view)

    def press(self, at: Floats, view: View) -> None:
        if self._line is not None:
            gaps = [np.hypot(*(point - at)) / view.pixel for point in self._line]
            self._closes = len(gaps) > 2 and (gaps[0] <= REACH or gaps[-1] <= REACH / 4)  # or a double click
            if not self._closes and not (gaps and gaps[-1] <= REACH / 4):
                self._line.append(at.clip(0, view.frame))
            self._changed(view)
            return
        if self._handle_at(at, view) < 0 <= (edge := self._edge_at(at, view)):
            self._insert(edge, view, at)
        super().press(at, view)

    def drag(self, at: Floats, view: View) -> None:
        self._pointer = at
        if self._line is None:
            super().drag(at, view)
        elif self._closes:
            return
        elif (
            self._line
            and np.hypot(*((at := at.clip(0, view.frame)) - self._line[-1])) > _CLICK_GAP * view.pixel
        ):
            self._line.append(at)

    def release(self, view: View) -> bool:
        closes, self._closes = self._closes, False
        if closes:
            self.close()
        return super().release(view) or (closes and self.start is None and len(self._loops) == 1)

    def close(self) -> None:
        if self._line and len(self._line) > 2:
            self._loops.append(np.array(self._line))
        self._line = None if self._loops else self._line

    def key(self, key: Qt.Key, shift: bool, view: View) -> None:
        deletes = key in (Key.Key_Delete, Key.Key_Backspace)
        if self._line is not None:
            if deletes:
                del self._line[-1:]
            elif key in ARROWS and not self._line:
                self._line, self.selected = list(first_corners(view)), len(self.handles())
                self._changed(view)
                self.close()
        elif deletes:
            self._remove(view)
        elif key in (Key.Key_A, Key.Key_Insert):
            self._insert(self.selected, view)
        elif key == Key.Key_N:
            self._loops, self._has_holes = self._loops if shift else [], self._has_holes and shift
            self._line, self.selected = [], 0
            self._changed(view)
        else:
            super().key(key, shift, view)

    def draw(self, painter: QPainter, transform: QTransform) -> None:
        if self._line is None:
            draw_handles(painter, transform, self.handles(), self.selected, side=5)
        elif self._line:
            points = np.array([*self._line, self._line[-1] if self._pointer is None else self._pointer])
            draw_lines(painter, transform.map(path_of([points], False)), box_pen(GREEN, False, 2), halo=True)
            draw_handles(painter, transform, points[:-1], 0, side=5)
