"""What the tools for shapes share: points that are picked, dragged and nudged, singly or all together."""

from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, Qt

from reviewer.core.arrays import Floats
from reviewer.core.shapes.shape import Shape
from reviewer.review.reshaping.fitting import box_around, region
from reviewer.review.verdicts import ShapedBox
from reviewer.ui.canvas.drawings import path_of
from reviewer.ui.review.editing.tool import ARROWS, NUDGE, REACH, Cursor, Key, Tool, View

KEYS = "Tab picks the next, and arrows move it."


def encloses(loop: Floats, at: Floats) -> bool:
    return path_of([loop], closed=True).contains(QPointF(*at.tolist()))


def first_corners(view: View) -> Floats:
    """(4, 2) those of `View.first_box`."""
    return view.first_box()[[[0, 1], [2, 1], [2, 3], [0, 3]]]


class HandleTool(Tool):
    def __init__(self, start: ShapedBox | None) -> None:
        super().__init__(start)
        self.selected = 0
        self._digits: int | None = None  # set by the first change, until which the label is as it was
        self._holds_all = False
        self._grip: Floats | None = None  # from the pointer to what it holds
        self._pressed: Floats | None = None  # until the pointer has left that spot

    def handles(self) -> Floats:
        """(n, 2), with NaN for those that have no place."""
        raise NotImplementedError

    def _move_handle(self, to: Floats) -> None:
        raise NotImplementedError

    def _move_all(self, by: Floats) -> None:
        raise NotImplementedError

    def _covers(self, at: Floats) -> bool:
        raise NotImplementedError

    def _parts(self, digits: int) -> dict[str, Any] | None:
        """The fields of `Shape` that it edits, or None while they are being drawn."""
        raise NotImplementedError

    def _changed(self, view: View) -> None:
        self._digits = view.digits

    @property
    def label(self) -> ShapedBox | None:
        start = self.start
        if self._digits is None:
            return start
        if (parts := self._parts(self._digits)) is None:
            return None
        shape = replace((start and start.shape) or Shape(), **parts)
        if start and "keypoints" in parts:
            return ShapedBox(start.xywh, shape)
        return ShapedBox(box_around(Shape(**parts)) or (0, 0, 0, 0), shape)

    def shown(self, shape: Shape) -> Shape:
        return region(shape)

    def _handle_at(self, at: Floats, view: View) -> int:
        """The nearest within reach, or -1."""
        gaps = np.nan_to_num(np.hypot(*(self.handles() - at).T), nan=np.inf)
        return int(gaps.argmin()) if gaps.min(initial=np.inf) <= REACH * view.pixel else -1

    def hover(self, at: Floats, view: View) -> Qt.CursorShape:
        if self._handle_at(at, view) >= 0:
            return Cursor.PointingHandCursor
        return Cursor.SizeAllCursor if self._covers(at) else Cursor.CrossCursor

    def _hold(self, handle: int, at: Floats) -> None:
        """-1 holds them all."""
        self._holds_all, self._pressed = handle < 0, at
        self.selected = self.selected if handle < 0 else handle
        self._grip = self._anchor() - at

    def _anchor(self) -> Floats:
        """The point that is held: a handle, or the middle of them all."""
        handles = self.handles()
        return np.asarray(np.nanmean(handles, axis=0) if self._holds_all else handles[self.selected])

    def press(self, at: Floats, view: View) -> None:
        if (handle := self._handle_at(at, view)) >= 0 or self._covers(at):
            self._hold(handle, at)

    def drag(self, at: Floats, view: View) -> None:
        if self._grip is None or (
            self._pressed is not None and np.abs(at - self._pressed).max() < NUDGE * view.pixel
        ):
            return
        self._pressed = None
        self._move(at + self._grip, view)

    def _move(self, to: Floats, view: View) -> None:
        if self._holds_all:
            self._move_all(to.clip(0, view.frame) - self._anchor())
        else:
            self._move_handle(to.clip(0, view.frame))
        self._changed(view)

    def release(self, view: View) -> bool:
        self._grip = None
        return False

    def key(self, key: Qt.Key, shift: bool, view: View) -> None:
        count = len(self.handles())
        if key in (Key.Key_Tab, Key.Key_Backtab) and count:
            self.selected = (self.selected + (-1 if shift or key == Key.Key_Backtab else 1)) % count
        elif key in ARROWS and np.isfinite(self.handles()).any():
            self._holds_all = shift
            self._move(self._anchor() + np.multiply(ARROWS[key], NUDGE * view.pixel), view)
