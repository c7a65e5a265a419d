"""What every scrolling grid of crops shares: where its cells are, their pixels, and the keys."""

from collections.abc import Sequence
from typing import Generic, TypeVar

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from reviewer.core.geometry import Square
from reviewer.imaging.crops import read_crops
from reviewer.imaging.decode import Pixels
from reviewer.imaging.request import PictureRequest
from reviewer.ui.canvas.overlay import BLANK
from reviewer.ui.canvas.tone import NEUTRAL
from reviewer.ui.tasks.fetcher import Fetcher, Key, as_image
from reviewer.ui.widgets import theme
from reviewer.ui.widgets.basics import configured, scaled
from reviewer.ui.widgets.guard import guarded
from reviewer.ui.widgets.theme import Role

Cell = TypeVar("Cell")
CACHE_BYTES = 96 * 2**20
GAP = 4


def _read(request: PictureRequest, parts: Sequence[tuple[Square, int]]) -> list[Pixels | None]:
    return read_crops(request, [square for square, _ in parts], parts[0][1])


@guarded
class CropGrid(QAbstractScrollArea, Generic[Cell]):
    """A place is a cell's position in the grid, from 0."""

    caption_lines = 3

    def __init__(self, name: str, title: str) -> None:
        super().__init__()
        configured(self, objectName=name, accessibleName=title, frameShape=QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.current: int | None = None
        self.tone = NEUTRAL
        self.crops: Fetcher[Pixels | None] = Fetcher(
            self, _read, lambda p: 1024 if p is None else p.nbytes, CACHE_BYTES
        )
        self.crops.arrived.connect(self.viewport().update)
        self._least_side = 150
        self._cells: dict[int, Cell] = {}  # those in sight, by place

    @property
    def count(self) -> int:
        raise NotImplementedError

    def _move(self, place: int, modifiers: Qt.KeyboardModifier) -> None:
        """The user has gone to a cell."""
        raise NotImplementedError

    def _open(self, place: int) -> None:
        raise NotImplementedError

    @property
    def columns(self) -> int:
        return max(self.viewport().width() // (self._least_side + 2 * GAP), 1)

    @property
    def _pitch(self) -> tuple[int, int]:
        width = max(self.viewport().width() // self.columns, 40)
        return width, width + self.caption_lines * self.fontMetrics().height()

    def set_crop_side(self, side: int) -> None:
        self._least_side = side
        self._lay_out()
        self.show_current(self.current, reveal=True)

    def _lay_out(self) -> None:
        self._cells = {}
        bar, pitch, height = self.verticalScrollBar(), self._pitch[1], self.viewport().height()
        bar.setRange(0, min(max(-(-self.count // self.columns) * pitch - height, 0), 2**31 - 1))
        bar.setPageStep(height)
        bar.setSingleStep(pitch // 4)
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def show_current(self, place: int | None, reveal: bool) -> None:
        self.current = place
        if place is not None and reveal:
            bar, pitch = self.verticalScrollBar(), self._pitch[1]
            top = place // self.columns * pitch
            bar.setValue(min(max(bar.value(), top + pitch - self.viewport().height()), top))
        self.viewport().update()

    def cell_rect(self, place: int) -> QRect:
        (width, height), (row, column) = self._pitch, divmod(place, self.columns)
        return QRect(column * width, row * height - self.verticalScrollBar().value(), width, height)

    def _place_at(self, point: QPoint) -> int | None:
        width, height = self._pitch
        place = (point.y() + self.verticalScrollBar().value()) // height * self.columns + point.x() // width
        return place if point.x() // width < self.columns and 0 <= place < self.count else None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (place := self._place_at(event.position().toPoint())) is not None:
            self._open(place)

    def step(self, by: int, modifiers: Qt.KeyboardModifier = Qt.KeyboardModifier.NoModifier) -> None:
        if self.count:
            start = by if abs(by) >= self.count else 0 if self.current is None else self.current + by
            self._move(min(max(start, 0), self.count - 1), modifiers)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, page = Qt.Key, self.columns * max(self.viewport().height() // self._pitch[1], 1)
        steps = {
            key.Key_Right: 1,
            key.Key_Down: self.columns,
            key.Key_PageDown: page,
            key.Key_End: self.count,
        }
        steps |= {
            key.Key_Left: -1,
            key.Key_Up: -self.columns,
            key.Key_PageUp: -page,
            key.Key_Home: -self.count,
        }
        if event.key() in steps:
            self.step(steps[key(event.key())], event.modifiers())
        elif event.key() in (key.Key_Return, key.Key_Enter) and self.count:
            self._open(self.current or 0)
        else:
            event.ignore()

    def _places_drawn(self) -> range:
        height, top = self._pitch[1], self.verticalScrollBar().value()
        return range(
            top // height * self.columns,
            min(((top + self.viewport().height()) // height + 1) * self.columns, self.count),
        )

    def _paint_crop(self, painter: QPainter, key: Key, area: QRect, current: bool) -> QRect:
        """Gives the square of the cell's `area` that the pixels fill."""
        side = area.width() - 2 * GAP
        crop = QRect(area.x() + GAP, area.y() + GAP, side, side)
        if current:
            painter.setPen(QPen(theme.colour(Role.Highlight), 2))
            painter.setBrush(theme.colour(Role.Highlight, 0.18))
            painter.drawRect(area.adjusted(1, 1, -1, -1))
        if (pixels := self.crops.get(key)) is None:
            painter.fillRect(crop, BLANK)
        else:
            painter.drawImage(crop, self.tone.applied(as_image(pixels)))
        return crop

    def _paint_caption(self, painter: QPainter, crop: QRect, title: str, remark: str, ink: QColor) -> None:
        """Under a crop: a line for the title, in `ink`, and two for the remark."""
        line, side = self.fontMetrics().height(), crop.width()
        painter.setFont(scaled(self.font(), 0.95, bold=True))
        painter.setPen(ink)
        title = painter.fontMetrics().elidedText(title, Qt.TextElideMode.ElideMiddle, side)
        painter.drawText(QRect(crop.x(), crop.bottom() + 3, side, line), Qt.TextFlag.TextSingleLine, title)
        painter.setFont(scaled(self.font(), 0.88))
        painter.setPen(theme.colour(Role.Text))
        below = QRect(crop.x(), crop.bottom() + 2 + line, side, 2 * painter.fontMetrics().height())
        remark = painter.fontMetrics().elidedText(remark, Qt.TextElideMode.ElideRight, int(1.8 * side))
        painter.drawText(below, Qt.TextFlag.TextWordWrap, remark)
