"""The key to the colours of the classes that are in the picture."""

from collections.abc import Mapping

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from reviewer.ui.widgets import theme
from reviewer.ui.widgets.basics import configured, shortened, tip
from reviewer.ui.widgets.guard import guarded
from reviewer.ui.widgets.table_cells import SWATCH_ROOM, paint_swatch

_GAP = 10


@guarded
class ClassKey(QWidget):
    """It shows as many as there is room for."""

    def __init__(self) -> None:
        super().__init__()
        configured(self, objectName="class_key", accessibleName="Classes in this picture")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.colours: Mapping[str, str] = {}

    def show_classes(self, colours: Mapping[str, str]) -> None:
        self.colours, names = colours, ", ".join(colours)
        configured(self, accessibleDescription=names, toolTip=tip(names))
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height() + 4)

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics, left, middle = self.fontMetrics(), 4, Qt.AlignmentFlag.AlignVCenter
        with QPainter(self) as painter:
            painter.setPen(theme.colour(theme.Role.Text))
            for nth, (name, colour) in enumerate(self.colours.items()):
                text, after = shortened(name, 20), len(self.colours) - nth - 1
                area = QRect(left, 0, SWATCH_ROOM + metrics.horizontalAdvance(text) + _GAP, self.height())
                if area.right() + bool(after) * metrics.horizontalAdvance(f"+{after}") > self.width():
                    painter.drawText(area, middle, f"+{after + 1}")
                    break
                paint_swatch(painter, area, colour)
                painter.drawText(
                    area.adjusted(SWATCH_ROOM, 0, 0, 0), middle | Qt.TextFlag.TextSingleLine, text
                )
                left = area.right()
