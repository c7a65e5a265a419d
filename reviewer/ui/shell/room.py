"""Docks that say nothing about the page on show give up their room, and come back with the next page."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, QPoint, QSignalBlocker, Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabBar

from reviewer.ui.shell.centre import EVERY_PAGE
from reviewer.ui.shell.docks import Docks
from reviewer.ui.state.store import Store


class _Place(NamedTuple):
    tabs: list[QDockWidget]  # the one in front first. Qt does not say which hidden docks share a place
    height: int


class Room(QObject):
    """A dock that the user brings up meanwhile stays, and so does one that floats."""

    def __init__(self, window: QMainWindow, store: Store, docks: Docks) -> None:
        super().__init__(window)
        self._window, self._store, self._docks = window, store, docks
        self._unwanted: tuple[str, ...] = ()
        self._asked_for: set[str] = set()  # unwanted, yet on show when other data was opened
        self._away: set[QDockWidget] = set()
        self._places: list[_Place] = []
        for dock in docks.docks.values():
            dock.visibilityChanged.connect(partial(self._notice, dock))
        store.replaced.connect(self._start_over)
        store.changed.connect(self._follow)

    def _follow(self) -> None:
        if (unwanted := EVERY_PAGE[self._store.state.page].without) != self._unwanted:
            self.give_back()
            self._unwanted = unwanted
            self._take([self._docks.docks[name] for name in unwanted if name not in self._asked_for])
        self._asked_for = set()

    def _start_over(self) -> None:
        """Other data has other docks."""
        self._asked_for = {name for name in self._unwanted if not self._docks.docks[name].isHidden()}
        self.give_back()

    def _is_in_front(self, dock: QDockWidget) -> bool:
        return dock.widget() in self._docks.on_show() and not dock.isFloating()

    def _take(self, docks: list[QDockWidget]) -> None:
        """The tabs behind a dock go with it, or they would take over its room."""
        self._places = [self._place_of(dock) for dock in docks if self._is_in_front(dock)]
        for place in self._places:
            for tab in reversed(place.tabs):
                tab.hide()
        self._away = {tab for place in self._places for tab in place.tabs}

    def _place_of(self, dock: QDockWidget) -> _Place:
        behind = [tab for tab in self._window.tabifiedDockWidgets(dock) if not tab.isHidden()]
        bars = self._window.findChildren(QTabBar, options=Qt.FindChildOption.FindDirectChildrenOnly)
        above = [
            bar for bar in bars if bar.isVisible() and bar.geometry().contains(dock.pos() - QPoint(0, 1))
        ]
        return _Place([dock, *behind], dock.height() + sum(bar.height() for bar in above))

    def _notice(self, dock: QDockWidget, visible: bool) -> None:
        if not dock.isHidden():
            self._away.discard(dock)

    def give_back(self) -> None:
        """A tab that the user has brought up in a dock's place stays in front."""
        for dock in [dock for dock in self._away if dock.isFloating()]:
            dock.show()
        places, away = self._places, self._away
        self._places, self._away, self._unwanted = [], set(), ()
        heights: dict[QDockWidget, int] = {}
        for tabs, height in places:
            coming, in_front = [tab for tab in tabs if tab in away], list(filter(self._is_in_front, tabs))
            for tab in coming:
                with QSignalBlocker(tab):  # Qt would say that each is on show, and its panel be made
                    tab.show()
            if coming:
                beside = self._window.tabifiedDockWidgets(coming[0])  # a tab may have been moved elsewhere
                heights[next((tab for tab in in_front if tab in beside), coming[0])] = height
        for dock in heights:
            dock.raise_()
            dock.visibilityChanged.emit(True)
        if heights:
            self._window.resizeDocks([*heights], [*heights.values()], Qt.Orientation.Vertical)
