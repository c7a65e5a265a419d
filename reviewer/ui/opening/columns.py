"""The first rows of a table, with a list over each column in which the user says what it holds."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QWidget

from reviewer.core.notes import Reading
from reviewer.core.setup import Setup
from reviewer.formats.columns import COLUMN_NAMES, SKIP
from reviewer.ui.opening.tables import Table
from reviewer.ui.widgets.basics import (
    STRETCH,
    Choice,
    column,
    configured,
    label,
    row,
    scroll_area,
    shortened,
    tip,
)
from reviewer.ui.widgets.guard import guarded

_MOST_ROWS = 4
_MOST_LETTERS = 22


def _cell(text: str) -> QLabel:
    shown = shortened(" ".join(text.split()), _MOST_LETTERS)
    return configured(label(shown), indent=5, toolTip=tip(text[:500] * (shown != text)))


@guarded
class ColumnNamer(QWidget):
    named = Signal(Setup)

    def __init__(self) -> None:
        super().__init__()
        configured(self, objectName="column_namer", visible=False)
        self.is_in_use = False  # the last change was made here
        self._setup = Setup()
        self._tables: Sequence[Table] = ()
        self._on_show: Table | None = None
        self._side = Choice("Table", lambda index: self._show(self._tables[index]), letters=34)
        self._rows = scroll_area(QWidget())
        self.setLayout(column(row(self._side, STRETCH), self._rows, spacing=6))
        self.setFocusProxy(self._side)

    def await_tables(self) -> None:
        """The files have changed, so those on show must not be named any more."""
        self.is_in_use = False
        self.setEnabled(False)

    def set_tables(self, setup: Setup, tables: Sequence[Table]) -> None:
        """Stays with the table on show, if it is among them."""
        self._setup, self._tables = setup, tables
        self.setEnabled(True)
        self._side.set_options(enumerate(each.title for each in tables))
        if tables:
            same = (each for each in tables if self._on_show and each.title == self._on_show.title)
            self.turn_to(next(same, tables[0]))
        else:
            self.hide()

    def turn_to(self, table: Table) -> None:
        self._side.show_value(self._tables.index(table))
        self._show(table)

    def hideEvent(self, event: QHideEvent) -> None:
        self.is_in_use = False

    def _show(self, table: Table) -> None:
        before, self._on_show = self._on_show, table
        if before and (before.rows, before.names) == (table.rows, table.names):
            return  # so the list that has the keyboard keeps it
        grid = QGridLayout(card := QFrame())
        configured(grid, horizontalSpacing=8, verticalSpacing=3, alignment=Qt.AlignmentFlag.AlignLeft)
        card.setProperty("card", True)
        self._rows.setWidget(card)
        earlier: QWidget = self._side
        for index, name in enumerate(table.names):
            choice = self._choice(index, name)
            choice.setAccessibleDescription(", ".join(cells[index] for cells in table.rows[:2]))
            grid.addWidget(choice, 0, index)
            self.setTabOrder(earlier, earlier := choice)
        for line, cells in enumerate(table.rows[:_MOST_ROWS]):
            for index, text in enumerate(cells):
                grid.addWidget(_cell(text), line + 1, index)
        for child in card.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly):
            child.show()  # or they would count for the height only later
        bar = self._rows.horizontalScrollBar().sizeHint().height()
        self._rows.setFixedHeight(card.sizeHint().height() + bar)

    def _choice(self, index: int, name: str) -> Choice:
        def chosen(name: str) -> None:
            if table := self._on_show:
                table.names[index], self.is_in_use = name, True
                reading = Reading("", {table.keyword: ",".join(table.names)})
                self._setup = self._setup.reread(table.model, reading)
                self.named.emit(self._setup)

        meanings = COLUMN_NAMES | {name: COLUMN_NAMES.get(name, "")}  # a file's own header will do too
        options: dict[object, str] = {name: "not used" if name == SKIP else name for name in meanings}
        choice = Choice(f"Column {index + 1}", chosen, options, letters=min(max(len(name), 7), _MOST_LETTERS))
        for place, meaning in enumerate(meanings.values()):
            choice.setItemData(place, tip(meaning), Qt.ItemDataRole.ToolTipRole)
        choice.show_value(name)
        return choice
