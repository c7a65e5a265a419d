"""The canvas itself: it paints, and turns the mouse into panning, zooming and picking."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPixmap, QTransform, QWheelEvent
from PySide6.QtWidgets import QApplication, QSizePolicy, QToolTip, QWidget

from reviewer.imaging.decode import Picture
from reviewer.reports.sentences import heading, sentence
from reviewer.reports.tables import OUTCOME_NAMES
from reviewer.ui.canvas.backdrop import draw_picture, draw_toned
from reviewer.ui.canvas.colours import is_by_class
from reviewer.ui.canvas.overlay import BACKDROP, draw_overlay
from reviewer.ui.canvas.scene import Scene
from reviewer.ui.canvas.tone import NEUTRAL
from reviewer.ui.canvas.viewport import Viewport
from reviewer.ui.widgets.basics import configured, scaled, tip
from reviewer.ui.widgets.guard import guarded

ADDING = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier


@guarded
class Canvas(QWidget):
    picked = Signal(object)  # a position in the scene's rows, or None
    toggled = Signal(int)  # likewise, with Ctrl or Shift held
    double_clicked = Signal(object)

    def __init__(self, name: str, viewport: Viewport) -> None:
        super().__init__()
        configured(self, objectName=name, accessibleName="Picture with its boxes", mouseTracking=True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(160, 120)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.viewport = viewport
        self.picture = Picture((640, 480))
        self.scene: Scene | None = None
        self.caption = ""
        self.tone = NEUTRAL
        self.is_editing = False  # labels, shading and highlights would then be in the way
        # Other features draw here, above the boxes.
        self.decorations: list[Callable[[QPainter, QTransform], None]] = []
        self._hovered: int | None = None
        self._pressed: QPointF | None = None
        self._dragging = False
        self._backdrop: tuple[object, QPixmap] = (None, QPixmap())
        viewport.changed.connect(self.update)

    @property
    def transform(self) -> QTransform:
        return self.viewport.transform(self.size(), self.picture.frame)

    def show_picture(self, picture: Picture) -> None:
        self.picture = picture
        self.update()

    def show_scene(self, scene: Scene | None, caption: str = "") -> None:
        self.scene, self.caption, self._hovered = scene, caption, None
        self.update()

    def zoom(self, factor: float, at: QPointF | None = None) -> None:
        self.viewport.zoom(self.size(), self.picture.frame, factor, at)

    def paintEvent(self, event: QPaintEvent) -> None:
        transform, ratio = self.transform, self.devicePixelRatioF()
        # Scaled once, so that moving a slider only redraws the boxes.
        key = (self.picture, transform, self.size(), ratio)
        if key != self._backdrop[0]:
            self._backdrop = (key, pixmap := QPixmap(self.size() * ratio))
            pixmap.setDevicePixelRatio(ratio)
            pixmap.fill(BACKDROP)
            with QPainter(pixmap) as painter:
                painter.setFont(self.font())
                draw_picture(painter, self.picture, transform)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._backdrop[1])
            draw_toned(painter, self._backdrop[1], self.picture, transform, self.tone)
            painter.setFont(scaled(self.font(), 0.9))
            if self.scene is not None and self.is_editing:
                draw_overlay(painter, self.scene.subdued, transform)
            elif self.scene is not None:
                draw_overlay(painter, self.scene, transform, self._hovered)
            for decorate in self.decorations:
                decorate(painter, transform)
            if self.caption:
                strip = self.rect().adjusted(0, 0, 0, 24 - self.height())
                painter.fillRect(strip, BACKDROP)
                painter.setFont(self.font())
                painter.setPen(Qt.GlobalColor.white)
                painter.drawText(strip, Qt.AlignmentFlag.AlignCenter, self.shown_caption())

    def shown_caption(self) -> str:
        return self.fontMetrics().elidedText(self.caption, Qt.TextElideMode.ElideMiddle, self.width() - 8)

    def _at(self, event: QMouseEvent) -> int | None:
        if self.scene is None:
            return None
        return self.scene.pick(self.transform, QRectF(self.rect()), event.position())

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(1.25 ** (event.angleDelta().y() / 120), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed, self._dragging = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed is None or not event.buttons():
            self._hover(self._at(event), event)
            return
        moved = event.position() - self._pressed
        if self._dragging or moved.manhattanLength() >= QApplication.startDragDistance():
            self._pressed, self._dragging = event.position(), True
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self.viewport.pan(self.size(), self.picture.frame, moved)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed is not None and not self._dragging and event.button() == Qt.MouseButton.LeftButton:
            if not event.modifiers() & ADDING:
                self.picked.emit(self._at(event))
            elif (i := self._at(event)) is not None:
                self.toggled.emit(i)
        self._pressed = None
        self.unsetCursor()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.double_clicked.emit(self._at(event))

    def leaveEvent(self, event: QEvent) -> None:
        self._hovered = None
        self.update()

    def _hover(self, i: int | None, event: QMouseEvent) -> None:
        if i == self._hovered:
            return
        self._hovered = i
        self.update()
        text = ""
        if i is not None and self.scene is not None:
            rows = self.scene.rows
            kind = f"{OUTCOME_NAMES[rows.outcome[i]]} {'object' if rows.is_object[i] else 'prediction'}"
            similarity = rows.point.scope.geometry.similarity
            iou = "" if rows.partner[i] < 0 else f", {similarity} {rows.iou[i]:.3f}"
            judged = [] if is_by_class(rows) else [f"{kind}{iou}"]
            text = "\n".join([heading(rows, i), *judged, sentence(rows, i)])
        QToolTip.showText(event.globalPosition().toPoint(), tip(text), self)
