"""Docks that say nothing about the page on show give up their room, and come back with the next page."""

from functools import partial

from PySide6.QtCore import QObject, QPoint, QSignalBlocker, Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabBar

from reviewer.ui.shell.centre import EVERY_PAGE
from reviewer.ui.shell.docks import Docks
from reviewer.ui.state.store import Store


class Room(QObject):
    """A dock that the user brings up meanwhile stays, and so does one that floats."""

    def __init__(self, window: QMainWindow, store: Store, docks: Docks) -> None:
        super().__init__(window)
        self._window, self._store, self._docks = window, store, docks
        self._unwanted: tuple[str, ...] = ()
        self._asked_for: set[str] = set()  # unwanted, yet on show when other data was opened
        self._away: set[str] = set()
        self._in_front: dict[str, int] = {}  # those that were not behind a tab, and the height of their room
        for name, dock in docks.docks.items():
            dock.visibilityChanged.connect(partial(self._notice, name))
        store.replaced.connect(self._start_over)
        store.changed.connect(self._follow)

    def _follow(self) -> None:
        if (unwanted := EVERY_PAGE[self._store.state.page].without) != self._unwanted:
            self.give_back()
            self._unwanted = unwanted
            self._take([name for name in unwanted if name not in self._asked_for])
        self._asked_for = set()

    def _start_over(self) -> None:
        """Other data has other docks."""
        self._asked_for = {name for name in self._unwanted if not self._docks.docks[name].isHidden()}
        self.give_back()

    def _take(self, names: list[str]) -> None:
        """The tabs behind a dock go with it, or they would take over its room."""
        docks, on_show = self._docks.docks, self._docks.on_show()
        front = [name for name in names if docks[name].widget() in on_show and not docks[name].isFloating()]
        behind = [tab for name in front for tab in self._window.tabifiedDockWidgets(docks[name])]
        away = [name for name, dock in docks.items() if dock in behind and not dock.isHidden()]
        self._in_front = {name: self._height_with_tabs(docks[name]) for name in front}
        for name in (*away, *front):
            docks[name].hide()
        self._away = {*away, *front}

    def _height_with_tabs(self, dock: QDockWidget) -> int:
        bars = self._window.findChildren(QTabBar, options=Qt.FindChildOption.FindDirectChildrenOnly)
        above = dock.pos() - QPoint(0, 1)
        return dock.height() + sum(
            bar.height() for bar in bars if bar.isVisible() and bar.geometry().contains(above)
        )

    def _notice(self, name: str, visible: bool) -> None:
        if not self._docks.docks[name].isHidden():
            self._away.discard(name)

    def give_back(self) -> None:
        docks, away, self._away, self._unwanted = self._docks.docks, self._away, set(), ()
        front = {docks[name]: height for name, height in self._in_front.items() if name in away}
        for dock in front:
            dock.show()
        for name in away:
            with QSignalBlocker(docks[name]):  # Qt would say that it is on show, and its panel be made
                docks[name].show()
        for dock in front:
            dock.raise_()
            dock.visibilityChanged.emit(True)  # it has its tabs again, and needs no title bar
        if front:
            self._window.resizeDocks([*front], [*front.values()], Qt.Orientation.Vertical)
