"""A list that is narrowed by typing in the field above it."""

from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem

from reviewer.ui.widgets.basics import configured
from reviewer.ui.widgets.guard import guarded


@guarded
class SearchField(QLineEdit):
    """Up and down go to `results`, which the owner places. `find` gives each row's text and value."""

    def __init__(self, title: str, find: Callable[[str], Iterable[tuple[str, Any]]]) -> None:
        super().__init__()
        self._find, self.values = find, list[Any]()
        self.results = configured(QListWidget(), accessibleName=title, uniformItemSizes=True)
        self.results.setMinimumSize(440, 280)
        self.results.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.results.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.textChanged.connect(self._narrow)
        self._narrow("")

    def _narrow(self, typed: str) -> None:
        self.results.clear()
        self.values = []
        for text, value in self._find(typed):
            QListWidgetItem(text, self.results)
            self.values.append(value)
        self.results.setCurrentRow(0)

    @property
    def chosen(self) -> Any:
        """None where nothing is listed."""
        return self.values[self.results.currentRow()] if self.values else None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            QCoreApplication.sendEvent(self.results, event)
        else:
            super().keyPressEvent(event)
