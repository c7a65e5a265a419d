"""Selects an added label with a click. The canvas itself knows only the boxes that are in the data."""

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

from reviewer.review.verdicts import BoxKey, Xywh
from reviewer.ui.canvas.scene import REACH
from reviewer.ui.canvas.widget import ADDING, Canvas
from reviewer.ui.state.store import Store
from reviewer.ui.widgets.guard import guarded

_Type = QEvent.Type
_ON_LINE, _INSIDE, _OUTSIDE = range(3)


@guarded
class AddedLabelPicker(QObject):
    def __init__(self, canvas: Canvas, store: Store) -> None:
        super().__init__(canvas)
        self._canvas, self._store = canvas, store
        self._pressed: QPointF | None = None  # until the pointer has been dragged
        canvas.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent) or not self._store.loaded:
            return False
        at, kind = event.position(), event.type()
        if kind == _Type.MouseButtonPress:
            self._pressed = at if event.button() == Qt.MouseButton.LeftButton else None
        elif kind == _Type.MouseButtonDblClick and (key := self.label_at(at)):
            self._store.inspect(key)
            return True
        elif (
            self._pressed is None
            or (at - self._pressed).manhattanLength() >= QApplication.startDragDistance()
        ):
            self._pressed = None
        elif kind == _Type.MouseButtonRelease:
            self._pressed = None
            if key := self.label_at(at):
                (self._store.toggle_selected if event.modifiers() & ADDING else self._store.select)(key)
                return True
        return False

    def label_at(self, at: QPointF) -> BoxKey | None:
        """Unless one of the canvas's own boxes has the better claim."""
        state, canvas = self._store.state, self._canvas
        if "boxes" in state.hidden or canvas.scene is None:
            return None
        claims: list[tuple[tuple[int, float], BoxKey | None]] = [
            (self._claim(effect.box or effect.entry.xywh, at), effect.entry.key) for effect in state.added
        ]
        if claims and (i := canvas.scene.pick(canvas.transform, QRectF(canvas.rect()), at)) is not None:
            claims.append((self._claim(canvas.scene.rows.xywh[i].tolist(), at), None))
        (where, _), key = min(claims, key=lambda claim: claim[0], default=((_OUTSIDE, 0), None))
        return None if where == _OUTSIDE else key

    def _claim(self, xywh: Xywh, at: QPointF) -> tuple[int, float]:
        """The least wins: the nearest line, and else the smallest box that holds the point."""
        box = self._canvas.transform.mapRect(QRectF(*xywh))
        outside = max(box.left() - at.x(), at.x() - box.right(), box.top() - at.y(), at.y() - box.bottom())
        if abs(outside) <= REACH:
            return _ON_LINE, abs(outside)
        return _INSIDE if outside < 0 else _OUTSIDE, box.width() * box.height()
