"""What a table's columns are, and the text of their cells."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    Qt,
)

from reviewer.core.arrays import Ints
from reviewer.reports.columns import Table, cells
from reviewer.reports.figures import figure
from reviewer.ui.widgets.basics import tip
from reviewer.ui.widgets.guard import guarded

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


@dataclass(frozen=True)
class Col:
    key: str  # in the table, and in `FIGURES` for the title, tooltip and format
    digits: float = 0  # its width; 0 shares the room that is left
    title: str | None = None
    link: bool = False  # a click opens the boxes behind the number
    bar: bool = False  # a bar from 0 to 1 behind the number
    write: Callable[[int], str] | None = None  # a row's text, in place of the figure's format
    optional: bool = False  # shown only where there is room
    hint: Callable[[int], str] | None = None  # a row's tooltip, in place of its text
    swatch: Callable[[int], str] | None = None  # a row's colour, shown before its text
    like: str = ""  # the figure whose format it takes, where its own key is not in `FIGURES`


COUNT_LINKS = tuple(Col(key, 3, link=True) for key in ("tp", "fp", "fn"))


@guarded
class ColumnModel(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.columns: Sequence[Col] = ()
        self.table: Table = {}
        self.order: Ints = np.zeros(0, int)
        self.sorted_by: tuple[str, bool] | None = None
        self.similarity = "IoU"

    def heading(self, col: Col) -> str:
        return figure(col.key, self.similarity).title if col.title is None else col.title

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.order)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.columns)

    def texts(self, rows: list[int], col: Col) -> Iterator[str]:
        return (
            map(col.write, rows)
            if col.write
            else map(figure(col.like or col.key).write, cells(self.table[col.key], rows))
        )

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            return None
        col = self.columns[index.column()]
        row = int(self.order[index.row()])
        (text,) = self.texts([row], col)
        if role == Qt.ItemDataRole.DisplayRole:
            return text
        if col.hint:
            return tip(col.hint(row))
        return "Click to see these boxes" if col.link else tip(text) if not col.digits else None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        col = self.columns[section]
        if role == Qt.ItemDataRole.DisplayRole:
            key, descending = self.sorted_by or ("", False)
            return self.heading(col) + ("▴▾"[descending] if key == col.key else "")
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return LEFT if figure(col.like or col.key).is_text else RIGHT
        return tip(figure(col.key, self.similarity).meaning) if role == Qt.ItemDataRole.ToolTipRole else None
