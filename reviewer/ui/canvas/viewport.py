"""Which part of a frame is on show. Canvases that share one pan and zoom together."""

import numpy as np
from PySide6.QtCore import QObject, QPointF, QRectF, QSize, Signal
from PySide6.QtGui import QTransform

from reviewer.core.arrays import Floats
from reviewer.imaging.request import Size

_MARGIN = 6
_EDGE = 40  # pixels left beyond the picture when zooming to a box at its edge: room for a label or a prompt
_MOST_ZOOM = 200  # times the fitted scale


class Viewport(QObject):
    """`view` is a canvas's size in pixels, and `frame` the picture's in the boxes' coordinates."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._zoomed: tuple[QPointF, float] | None = None  # the centre and the scale; None is fitted

    @property
    def fitted(self) -> bool:
        return self._zoomed is None

    def _fit_scale(self, view: QSize, frame: Size) -> float:
        return max(
            min((view.width() - 2 * _MARGIN) / frame[0], (view.height() - 2 * _MARGIN) / frame[1]), 1e-6
        )

    def _place(self, view: QSize, frame: Size) -> tuple[QPointF, float]:
        return self._zoomed or (QPointF(*frame) / 2, self._fit_scale(view, frame))

    def transform(self, view: QSize, frame: Size) -> QTransform:
        """From the frame to the canvas."""
        centre, scale = self._place(view, frame)
        return QTransform(
            scale, 0, 0, scale, view.width() / 2 - centre.x() * scale, view.height() / 2 - centre.y() * scale
        )

    def _move(self, centre: QPointF, scale: float, frame: Size) -> None:
        self._zoomed = (QPointF(min(max(centre.x(), 0), frame[0]), min(max(centre.y(), 0), frame[1])), scale)
        self.changed.emit()

    def fit(self) -> None:
        self._zoomed = None
        self.changed.emit()

    def zoom(self, view: QSize, frame: Size, factor: float, at: QPointF | None = None) -> None:
        """Keeps the point under `at`, by default the middle, where it is."""
        (centre, scale), fit = self._place(view, frame), self._fit_scale(view, frame)
        wanted = min(max(scale * factor, fit / 8), fit * _MOST_ZOOM)
        offset = QPointF() if at is None else at - QPointF(view.width(), view.height()) / 2
        self._move(centre + offset / scale - offset / wanted, wanted, frame)

    def pan(self, view: QSize, frame: Size, by: QPointF) -> None:
        centre, scale = self._place(view, frame)
        self._move(centre - by / scale, scale, frame)

    def _move_within(self, view: QSize, frame: Size, centre: QPointF, scale: float) -> None:
        """As near to `centre` as keeps the picture over the whole canvas."""

        def within(wanted: float, room: int, side: float) -> float:
            half = min(max(room / 2 - _EDGE, 0) / scale, side / 2)
            return side / 2 if side * scale <= room else min(max(wanted, half), side - half)

        x, y = within(centre.x(), view.width(), frame[0]), within(centre.y(), view.height(), frame[1])
        self._move(QPointF(x, y), scale, frame)

    def zoom_to(self, view: QSize, frame: Size, xywh: Floats) -> None:
        """The box gets 60% of the canvas, or up to 80% where the picture then covers it."""
        box, fit = QRectF(*xywh.tolist()), self._fit_scale(view, frame)
        filling = 1 / max(box.width() / view.width(), box.height() / view.height(), 1e-12)
        if 0.6 * filling <= fit:
            self.fit()
        else:
            covering = max(view.width() / frame[0], view.height() / frame[1])
            scale = min(max(covering, 0.6 * filling), 0.8 * filling, fit * _MOST_ZOOM / 10)
            self._move_within(view, frame, box.center(), scale)

    def reveal(self, view: QSize, frame: Size, xywh: Floats) -> None:
        """Pans to a box that is wholly out of sight."""
        box = QRectF(*xywh.tolist())
        shown = self.transform(view, frame).mapRect(box).adjusted(-1, -1, 1, 1)
        if not self.fitted and not shown.intersects(QRectF(0, 0, view.width(), view.height())):
            self._move_within(view, frame, box.center(), self._place(view, frame)[1])


def mapped(transform: QTransform, xywh: Floats) -> Floats:
    """Boxes in a canvas's pixels."""
    scale, shift = np.tile([transform.m11(), transform.m22()], 2), [transform.dx(), transform.dy(), 0, 0]
    result: Floats = xywh * scale + shift
    return result
