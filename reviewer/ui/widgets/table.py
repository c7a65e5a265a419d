"""A sortable table over NumPy columns, quick enough to follow a slider with any number of rows."""

import heapq
from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import (
    QEvent,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QRect,
    Qt,
    Signal,
)
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QMenu, QTableView

from reviewer.core.arrays import Ints
from reviewer.reports.columns import Table, Text, length, sorted_rows
from reviewer.reports.figures import figure
from reviewer.ui.widgets import theme
from reviewer.ui.widgets.guard import guarded
from reviewer.ui.widgets.table_cells import SWATCH_ROOM, paint_column
from reviewer.ui.widgets.table_model import Col, ColumnModel, Index
from reviewer.ui.widgets.theme import Role

_Flag = QItemSelectionModel.SelectionFlag
_PAD = 5
_LEAST_TEXT, _SQUEEZED_TEXT = 14, 9  # digits
_MOST_FOR_NAMES = 0.45  # of the table's width, that a column of names takes before the others are served
_NAMES_MEASURED = 1000


@guarded
class DataTable(QTableView):
    """Signals give rows of the table that was shown, whatever their order on screen."""

    chosen = Signal(tuple)  # the user changed the selected rows
    picked = Signal(int)  # likewise, giving the first of them if there is one
    opened = Signal(int, str)  # row and column key: a link was clicked, or Enter or a double click was given
    clicked_row = Signal(int)  # anywhere but on a link
    resorted = Signal(str, bool)
    menu_opening = Signal(QMenu, int)  # on a row, before the table adds its own entries

    def __init__(
        self, name: str, columns: Sequence[Col], sort: tuple[str, bool] | None = None, empty: str = ""
    ) -> None:
        super().__init__()
        self.setObjectName(name.lower().replace(" ", "_"))
        self.setAccessibleName(name)
        self.empty = empty
        self._rows: Ints = np.zeros(0, int)
        self._syncing = False
        self._scrolled = 0  # before it was cleared
        self._grown: dict[str, float] = {}  # the digits that a column's values have needed
        self._model = ColumnModel(self)
        self._model.sorted_by = sort
        self.setModel(self._model)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.setAutoScroll(False)
        self.setMouseTracking(True)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setMinimumSectionSize(10)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)
        # With the table's own selection, painting the heading would ask about every selected row.
        self.horizontalHeader().setSelectionModel(QItemSelectionModel(self._model, self))
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().sectionClicked.connect(self._sort_by)
        self.set_columns(columns)

    def set_columns(self, columns: Sequence[Col]) -> None:
        if columns == self._model.columns:
            return
        self._model.beginResetModel()
        self._model.columns, self._model.order = columns, self._model.order[:0]
        self._model.endResetModel()
        self._size_columns()

    def set_similarity(self, similarity: str) -> None:
        """What its headings call the IoU."""
        self._model.similarity = similarity
        self.horizontalHeader().viewport().update()

    def _width(self, col: Col) -> int:
        """What a number or a name needs. A phrase is sure only of a least width."""
        digit, needed = self.fontMetrics().horizontalAdvance("0"), self._grown.get(col.key, 0)
        if col.digits:
            return round(max(col.digits, needed) * digit) + 2 * _PAD
        if not needed:
            return _LEAST_TEXT * digit
        whole = round(needed * digit) + 2 * _PAD + SWATCH_ROOM * bool(col.swatch)
        return max(min(whole, round(self.viewport().width() * _MOST_FOR_NAMES)), _SQUEEZED_TEXT * digit)

    def _size_columns(self) -> None:
        """Optional columns are shown where they cut no name. Phrases, or else names, share what is left."""
        columns = self._model.columns
        widths = {i: self._width(col) for i, col in enumerate(columns) if not col.optional}
        room = self.viewport().width() - sum(widths.values())
        for i, col in enumerate(columns):
            if col.optional:
                if self._width(col) > room:
                    break
                widths[i] = self._width(col)
                room -= widths[i]
        texts = [i for i in widths if not columns[i].digits]
        phrases = [i for i in texts if columns[i].write]
        sharing = phrases if phrases and room > 0 else texts
        least = _SQUEEZED_TEXT * self.fontMetrics().horizontalAdvance("0")
        for left, i in enumerate(sorted(sharing, key=widths.__getitem__), -len(sharing)):
            share = max(room // -left, least - widths[i])
            widths[i], room = widths[i] + share, room - share
        for i in range(len(columns)):
            self.setColumnHidden(i, i not in widths)
            if i in widths:
                self.setColumnWidth(i, widths[i])

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._size_columns()

    def _digits_needed(self, col: Col) -> float:
        values, metrics = self._model.table.get(col.key), self.fontMetrics()
        if col.digits and isinstance(values, np.ndarray) and values.dtype.kind == "i":
            return len(f"{values.max(initial=0):,}") - 0.4
        if not col.digits and not col.write and isinstance(values, Text):
            longest = heapq.nlargest(4, values.names[:_NAMES_MEASURED], key=len)
            widest = max(map(metrics.horizontalAdvance, [self._model.heading(col), *longest]))
            return (widest + 2) / metrics.horizontalAdvance("0")
        return 0

    def _grow_columns(self) -> None:
        """They never shrink while the data is open, so that they keep still while a slider moves."""
        for col in self._model.columns:
            if (needed := self._digits_needed(col)) > max(col.digits, self._grown.get(col.key, 0)):
                self._grown[col.key] = needed
                self._size_columns()

    def show_rows(
        self, table: Table, rows: Ints | None = None, marked: Sequence[int] = (), presorted: bool = False
    ) -> None:
        model = self._model
        self._rows = order = np.arange(length(table)) if rows is None else rows
        if model.sorted_by and not presorted and model.sorted_by[0] in table:
            order = sorted_rows(table[model.sorted_by[0]], order, model.sorted_by[1])
        before, after = len(model.order), len(order)
        self._syncing = True
        if after > before:
            model.beginInsertRows(QModelIndex(), before, after - 1)
        elif after < before:
            model.beginRemoveRows(QModelIndex(), after, before - 1)
        model.table, model.order = table, order
        if after != before:
            model.endInsertRows() if after > before else model.endRemoveRows()
        self.mark(marked)
        self._grow_columns()
        self.executeDelayedItemsLayout()  # or a new number of rows would be painted twice
        if after and self._scrolled:
            self.verticalScrollBar().setValue(self._scrolled)
            self._scrolled = 0
        self.viewport().update()

    def clear(self) -> None:
        """Closes its menu, whose entries stand for a row. The next rows are scrolled as these were."""
        for menu in self.findChildren(QMenu):
            menu.close()
        self._scrolled = self._scrolled or self.verticalScrollBar().value()
        self.show_rows({})
        self._grown.clear()
        self._size_columns()

    def fit_rows(self, most: int) -> None:
        """Makes the table just tall enough for its rows, or for `most` of them."""
        rows = min(len(self._model.order), most) * self.verticalHeader().defaultSectionSize()
        header = self.horizontalHeader()
        self.setFixedHeight(
            (0 if header.isHidden() else header.sizeHint().height()) + rows + 2 * self.frameWidth()
        )

    def squeeze_rows(self, count: int) -> None:
        """Packs the rows closer, where that lets so many fit."""
        line = self.fontMetrics().height()
        room = self.height() - self.horizontalHeader().sizeHint().height() - 2 * self.frameWidth()
        self.verticalHeader().setDefaultSectionSize(min(max(room // count, line), line + 5))

    def show_sort(self, key: str, descending: bool) -> None:
        if self._model.sorted_by != (key, descending):
            self._model.sorted_by = (key, descending)
            self.horizontalHeader().viewport().update()

    def mark(self, rows: Sequence[int], reveal: bool = False) -> None:
        """Selects rows without telling anyone."""
        self._syncing = True
        order = self._model.order
        places: list[int] = np.flatnonzero(
            order == rows[0] if len(rows) == 1 else np.isin(order, rows)
        ).tolist()
        if places != self._selected_places():
            selection = QItemSelection()
            for place in places:
                selection.select(
                    self._model.index(place, 0), self._model.index(place, len(self._model.columns) - 1)
                )
            self.selectionModel().select(selection, _Flag.ClearAndSelect)
            if places:
                self.selectionModel().setCurrentIndex(self._model.index(places[0], 0), _Flag.NoUpdate)
        if reveal and places:
            self.scrollTo(self._model.index(places[0], 0))
        self._syncing = False

    def _selected_places(self) -> list[int]:
        spans = self.selectionModel().selection()
        return sorted(
            {
                place
                for i in range(spans.count())
                for place in range(spans.at(i).top(), spans.at(i).bottom() + 1)
            }
        )

    def selected_rows(self) -> tuple[int, ...]:
        return tuple(self._model.order[self._selected_places()].tolist())

    def _sort_by(self, section: int) -> None:
        key = self._model.columns[section].key
        if key in self._model.table:
            first = not isinstance(self._model.table[key], Text)
            descending = not first if self._model.sorted_by == (key, first) else first
            self.show_sort(key, descending)
            self.show_rows(self._model.table, self._rows, self.selected_rows())
            self.resorted.emit(key, descending)

    def selectionCommand(self, index: Index, event: QEvent | None = None) -> _Flag:
        """A single selected row stands for what is on show, so Ctrl and a click does not take it away."""
        command = super().selectionCommand(index, event)
        single = self.selectionMode() == QTableView.SelectionMode.SingleSelection
        return _Flag.NoUpdate if single and command & _Flag.Deselect else command

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        self.viewport().update()
        if not self._syncing:
            rows = self.selected_rows()
            self.chosen.emit(rows)
            if rows:
                self.picked.emit(rows[0])

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        self.viewport().update()

    def _open(self, index: QModelIndex, key: str = "") -> None:
        if index.isValid():
            self.opened.emit(int(self._model.order[index.row()]), key)

    def _link_at(self, event: QMouseEvent) -> str:
        index = self.indexAt(event.position().toPoint())
        col = self._model.columns[index.column()]
        return col.key if index.isValid() and col.link else ""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (
            event.button() == Qt.MouseButton.LeftButton
            and not event.modifiers()
            and (key := self._link_at(event))
        ):
            self._open(self.indexAt(event.position().toPoint()), key)
        else:
            super().mousePressEvent(event)
            index = self.indexAt(event.position().toPoint())
            if event.button() == Qt.MouseButton.LeftButton and index.isValid():
                self.clicked_row.emit(int(self._model.order[index.row()]))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not self._link_at(event):
            index = self.indexAt(event.position().toPoint())
            self._open(index, self._model.columns[index.column()].key)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        shape = Qt.CursorShape.PointingHandCursor if self._link_at(event) else Qt.CursorShape.ArrowCursor
        self.viewport().setCursor(shape)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._open(self.currentIndex())
        else:
            super().keyPressEvent(event)
            self.scrollTo(self.currentIndex())

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """What a click on a count or a heading does, for the keyboard."""
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        index = self.indexAt(event.pos()) if by_mouse else self.currentIndex()
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        row = int(self._model.order[index.row()]) if index.isValid() else None
        if row is not None:
            self.menu_opening.emit(menu, row)
        for col in self._model.columns:
            if col.link and row is not None:
                text = f"See the boxes: {self._model.heading(col)} {next(self._model.texts([row], col))}"
                menu.addAction(text, partial(self.opened.emit, row, col.key))
        menu.addSeparator()
        for section, col in enumerate(self._model.columns):
            if col.key in self._model.table:
                title = self._model.heading(col) or figure(col.key).title
                menu.addAction(f"Sort by {title}", partial(self._sort_by, section))
        if not menu.isEmpty():
            menu.popup(event.globalPos())

    def keyboardSearch(self, search: str) -> None:
        """Letters are shortcuts, and Qt's search would ask for every row."""

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt's own painting asks the model seven questions for each cell, which costs a whole frame."""
        model, view, height = self._model, self.viewport().rect(), self.verticalHeader().defaultSectionSize()
        with QPainter(self.viewport()) as painter:
            if not len(model.order):
                painter.setPen(theme.colour(Role.PlaceholderText))
                painter.drawText(
                    view.adjusted(12, 0, -12, 0),
                    Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap,
                    self.empty,
                )
                return
            first = max(self.rowAt(0), 0)
            top = self.rowViewportPosition(first)
            rows: list[int] = model.order[first : first + view.height() // height + 2].tolist()
            for place in self._selected_places():
                if 0 <= place - first < len(rows):
                    painter.fillRect(
                        0,
                        top + (place - first) * height,
                        view.width(),
                        height,
                        theme.colour(Role.Highlight, 0.22),
                    )
            if self.hasFocus() and 0 <= (current := self.currentIndex().row() - first) < len(rows):
                painter.fillRect(0, top + current * height, 4, height, theme.colour(Role.Highlight))
            for i, col in enumerate(model.columns):
                area = QRect(
                    self.columnViewportPosition(i) + _PAD, top, self.columnWidth(i) - 2 * _PAD, height
                )
                if area.width() > 0 and area.left() < view.width() and area.right() > 0:
                    paint_column(painter, model, col, rows, area)
