"""The confusion matrix as shaded cells, with true classes down and predicted ones across."""

import numpy as np
from PySide6.QtCore import QPoint, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QFontMetrics, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from reviewer.core.arrays import Ints
from reviewer.metrics.errors.confusion import BACKGROUND
from reviewer.metrics.outcomes import Outcome
from reviewer.metrics.point import OperatingPoint
from reviewer.reports.figures import COLOURS
from reviewer.ui.widgets import theme
from reviewer.ui.widgets.basics import configured, scaled, tip
from reviewer.ui.widgets.guard import guarded
from reviewer.ui.widgets.theme import Role

_LARGEST_CELL, _LONGEST_NAME, _SMALL_TEXT = 64, 105, 0.72


def abbreviated(count: int) -> str:
    """In three characters, rounded down: 870, 12k, .3M, 4M."""
    for unit, form in ((10**6, "{}M"), (10**5, ".{}M"), (10**3, "{}k")):
        if count >= unit:
            return form.format(count // unit)
    return str(count)


def class_title(point: OperatingPoint, label: int) -> str:
    return "(background)" if label == BACKGROUND else point.data.classes[label]


@guarded
class ConfusionGrid(QWidget):
    """Where not all classes fit, it shows those that are confused most."""

    clicked = Signal(int, int)  # true and predicted class

    def __init__(self) -> None:
        super().__init__()
        configured(self, objectName="confusion_matrix", accessibleName="Confusion matrix", mouseTracking=True)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(180, 180)
        self._point: OperatingPoint | None = None
        self._shares = False
        self._labels: list[int] = []
        self._counts: Ints = np.zeros((0, 0), int)
        self._corner, self._side = QPoint(), 1

    def show_matrix(self, point: OperatingPoint | None, shares: bool) -> None:
        self._point, self._shares = point, shares
        if point is None:
            self._labels = []
        self.update()

    def _arrange(self, point: OperatingPoint) -> tuple[Ints, int]:
        """Chooses the classes and the cell size. Returns the rows' totals and the count of classes in use."""
        confusion, slots = point.confusion, len(point.data.classes) + 1
        true, predicted = confusion.true % slots, confusion.predicted % slots
        in_use = np.setdiff1d(np.concatenate([true, predicted]), slots - 1)
        line = self.fontMetrics().height()
        room = min(self.width(), self.height() - line) - line - _LONGEST_NAME
        digits = 2 if confusion.count.max(initial=0) < 100 and not self._shares else 3
        least = QFontMetrics(scaled(self.font(), _SMALL_TEXT)).horizontalAdvance("0" * digits) + 4
        wrong = (
            confusion.count
            * (true != predicted)
            * np.where(np.maximum(true, predicted) == slots - 1, 1e-6, 1)
        )
        trouble = np.bincount(true, wrong, slots) + np.bincount(predicted, wrong, slots)
        fitting = np.sort(in_use[np.argsort(-trouble[in_use], kind="stable")[: max(room // least - 1, 1)]])

        self._labels = [*fitting.tolist(), BACKGROUND]
        place = np.full(slots, -1)
        place[self._labels] = np.arange(len(self._labels))
        shown = (place[true] >= 0) & (place[predicted] >= 0)
        self._counts = np.zeros((len(self._labels),) * 2, int)
        self._counts[place[true][shown], place[predicted][shown]] = confusion.count[shown]
        self._side = min(max(room // len(self._labels), 4), _LARGEST_CELL)
        self._corner = QPoint(line + _LONGEST_NAME, line + _LONGEST_NAME)
        return np.bincount(true, confusion.count, slots).astype(int)[self._labels], len(in_use)

    def cell_rect(self, true: int, predicted: int) -> QRect:
        return self._rect(self._labels.index(true), self._labels.index(predicted))

    def _rect(self, row: int, column: int) -> QRect:
        return QRect(
            self._corner + QPoint(column, row) * self._side,
            self._corner + QPoint(column + 1, row + 1) * self._side - QPoint(2, 2),
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._point is None:
            return
        totals, in_use = self._arrange(self._point)
        span, centre = self._side * len(self._labels), Qt.AlignmentFlag.AlignCenter
        with QPainter(self) as painter:
            self._paint_names(painter, self._point)
            painter.fillRect(QRect(self._corner.x(), self._corner.y(), span, span), theme.colour(Role.Base))
            painter.setFont(scaled(self.font(), _SMALL_TEXT if self._side < 30 else 1))
            painter.setPen(theme.colour(Role.Text))
            last = len(self._labels) - 1
            for row, column in np.argwhere(self._counts).tolist():
                count, area = self._counts[row, column], self._rect(row, column)
                outcome = Outcome.TP if row == column else Outcome.FN if column == last else Outcome.FP
                painter.fillRect(
                    area, theme.faded(COLOURS[outcome], 0.15 + 0.6 * (count / totals[row]) ** 0.5)
                )
                text = f"{count / totals[row]:.0%}" if self._shares else str(count)
                text = text.rstrip("%") if self._side < 34 else text
                if not self._shares and painter.fontMetrics().horizontalAdvance(text) > self._side - 3:
                    text = abbreviated(count)
                painter.drawText(area, centre | Qt.TextFlag.TextDontClip, text)
            if last < in_use:
                painter.setFont(self.font())
                painter.setPen(theme.colour(Role.PlaceholderText))
                note = f"The {last} most confused of {in_use:,} classes. The list has every pair."
                painter.drawText(
                    QRect(0, self._corner.y() + span, self.width(), self.fontMetrics().height()), centre, note
                )

    def _paint_names(self, painter: QPainter, point: OperatingPoint) -> None:
        line, span = self.fontMetrics().height(), self._side * len(self._labels)
        painter.setFont(scaled(self.font(), 0.9))
        for title, turned in (("True class", False), ("Predicted class", True)):
            painter.save()
            if turned:
                painter.rotate(-90)
            for i, label in enumerate(self._labels):
                text = painter.fontMetrics().elidedText(
                    class_title(point, label), Qt.TextElideMode.ElideMiddle, _LONGEST_NAME - 6
                )
                start = 5 - self._corner.y() if turned else line
                align = Qt.AlignmentFlag.AlignLeft if turned else Qt.AlignmentFlag.AlignRight
                area = QRectF(start, self._corner.x() + i * self._side, _LONGEST_NAME - 5, self._side)
                painter.drawText(
                    area, align | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text
                )
            painter.rotate(90 if turned else -90)
            painter.setPen(theme.colour(Role.PlaceholderText))
            start = self._corner.x() if turned else -self._corner.y() - span
            painter.drawText(
                QRectF(start, 0, span, line), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, title
            )
            painter.restore()

    def _cell_at(self, event: QMouseEvent) -> tuple[int, int] | None:
        offset = event.position().toPoint() - self._corner
        row, column = offset.y() // self._side, offset.x() // self._side
        inside = 0 <= row < len(self._labels) and 0 <= column < len(self._labels)
        return (row, column) if inside and self._counts[row, column] else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        cell, text = self._cell_at(event), ""
        if cell and self._point:
            true, predicted = (class_title(self._point, self._labels[i]) for i in cell)
            text = f"{true} predicted as {predicted}: {self._counts[cell]:,}"
        self.setCursor(Qt.CursorShape.PointingHandCursor if cell else Qt.CursorShape.ArrowCursor)
        QToolTip.showText(event.globalPosition().toPoint(), tip(text), self)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if cell := self._cell_at(event):
            self.clicked.emit(*(self._labels[i] for i in cell))
