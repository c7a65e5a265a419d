"""What the editor asks of the tool for each part of a label."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QTransform

from reviewer.core.arrays import Floats
from reviewer.review.verdicts import ShapedBox
from reviewer.ui.canvas.overlay import BACKDROP, GREEN

if TYPE_CHECKING:
    from reviewer.core.shapes.shape import Shape

REACH = 8  # pixels from a handle within which it is grabbed
NUDGE = 2  # pixels that an arrow key moves it
Key, Cursor = Qt.Key, Qt.CursorShape
ARROWS = {Key.Key_Left: (-1, 0), Key.Key_Right: (1, 0), Key.Key_Up: (0, -1), Key.Key_Down: (0, 1)}


class View(NamedTuple):
    """What the canvas shows. A tool works in the picture's frame, and not in the screen's pixels."""

    frame: tuple[float, float]
    pixel: float  # the size of one of the screen's
    middle: Floats

    @property
    def digits(self) -> int:
        """Finer than a pixel, without the digits that a zoomed pointer gives."""
        return 2 if max(self.frame) > 2 else 6

    def first_box(self) -> Floats:
        """The left, top, right and bottom of a box to start from, for those who use no mouse."""
        corners: Floats = np.tile(self.middle, 2) + np.array([-40, -40, 40, 40]) * self.pixel
        return corners.clip(0, self.frame * 2)


class Tool:
    """It edits one part of `start`, or draws it where that is None. It holds no Qt objects."""

    part = ""  # such as "box"

    def __init__(self, start: ShapedBox | None) -> None:
        self.start = start

    @property
    def label(self) -> ShapedBox | None:
        """As it is now. None until something has been drawn."""
        raise NotImplementedError

    @property
    def prompt(self) -> str:
        raise NotImplementedError

    def shown(self, shape: "Shape") -> "Shape":
        """The part of a shape that is drawn while this tool is in use."""
        return shape

    def hover(self, at: Floats, view: View) -> Qt.CursorShape:
        raise NotImplementedError

    def press(self, at: Floats, view: View) -> None:
        raise NotImplementedError

    def drag(self, at: Floats, view: View) -> None:
        raise NotImplementedError

    def release(self, view: View) -> bool:
        """True if that has drawn the whole of a new label."""
        raise NotImplementedError

    def key(self, key: Qt.Key, shift: bool, view: View) -> None:
        raise NotImplementedError

    def close(self) -> None:
        """Ends a line that is being drawn."""

    def draw(self, painter: QPainter, transform: QTransform) -> None:
        """Its handles. The editor draws the label."""
        raise NotImplementedError


def draw_handles(
    painter: QPainter, transform: QTransform, points: Floats, selected: int = -1, side: int = 8
) -> None:
    for nth, (x, y) in enumerate(points.tolist()):
        at, half = transform.map(QPointF(x, y)), side / 2 + (nth == selected)
        square = QRectF(at.x() - half, at.y() - half, 2 * half, 2 * half)
        painter.fillRect(square.adjusted(-1, -1, 1, 1), BACKDROP)
        painter.fillRect(square, Qt.GlobalColor.white if nth == selected else GREEN)
