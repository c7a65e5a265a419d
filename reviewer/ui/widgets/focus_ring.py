"""A ring around the widget that the keyboard has reached. Styles mark few widgets, and those faintly."""

from PySide6.QtCore import QEvent, QObject, QRectF, Qt
from PySide6.QtGui import QFocusEvent, QPainter, QPaintEvent, QPen, QRegion
from PySide6.QtWidgets import QWidget

from reviewer.ui.widgets import theme
from reviewer.ui.widgets.guard import guarded

_WIDTH = 2
_FOCUS_WILL_RETURN = (Qt.FocusReason.ActiveWindowFocusReason, Qt.FocusReason.PopupFocusReason)


@guarded
class FocusRing(QWidget):
    """It lasts until the focus moves on. Its middle is masked out, so repaints inside it cost no more."""

    def __init__(self, target: QWidget) -> None:
        super().__init__(target)
        self._target = target
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        target.installEventFilter(self)
        self._fit()
        self.show()

    @staticmethod
    def is_on(target: QWidget) -> bool:
        rings = target.findChildren(FocusRing, options=Qt.FindChildOption.FindDirectChildrenOnly)
        return any(not ring.isHidden() for ring in rings)

    @staticmethod
    def put_on(target: QWidget) -> None:
        if not FocusRing.is_on(target):
            FocusRing(target)

    def _fit(self) -> None:
        area, inset = self._target.rect(), _WIDTH + 1
        self.setGeometry(area)
        self.setMask(QRegion(area).subtracted(QRegion(area.adjusted(inset, inset, -inset, -inset))))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._fit()
        elif (
            isinstance(event, QFocusEvent) and event.lostFocus() and event.reason() not in _FOCUS_WILL_RETURN
        ):
            self.hide()
            self.deleteLater()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(theme.colour(theme.Role.Highlight), _WIDTH))
            half = _WIDTH / 2
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(half, half, -half, -half), 3, 3)
