"""Docks that say nothing about the page on show give up their room, and come back with the next page."""

from functools import partial

from PySide6.QtCore import QObject, QSignalBlocker
from PySide6.QtWidgets import QMainWindow

from reviewer.ui.shell.centre import PAGES
from reviewer.ui.shell.docks import Docks
from reviewer.ui.state.store import Store


class Room(QObject):
    """A dock that the user brings up meanwhile stays, and so does one that floats."""

    def __init__(self, window: QMainWindow, store: Store, docks: Docks) -> None:
        super().__init__(window)
        self._window, self._store, self._docks = window, store, docks
        self._unwanted: tuple[str, ...] = ()
        self._away: set[str] = set()
        self._in_front: list[str] = []  # of those, the ones that were not behind another's tab
        for name, dock in docks.docks.items():
            dock.visibilityChanged.connect(partial(self._notice, name))
        store.replaced.connect(self.give_back)  # other data has other docks
        store.changed.connect(self._follow)

    def _follow(self) -> None:
        if (unwanted := PAGES[self._store.state.page].without) != self._unwanted:
            self.give_back()
            self._unwanted = unwanted
            self._take(unwanted)

    def _take(self, names: tuple[str, ...]) -> None:
        """The tabs behind a dock go with it, or they would take over its room."""
        docks, on_show = self._docks.docks, self._docks.on_show()
        front = [name for name in names if docks[name].widget() in on_show and not docks[name].isFloating()]
        behind = [tab for name in front for tab in self._window.tabifiedDockWidgets(docks[name])]
        away = [name for name, dock in docks.items() if dock in behind and not dock.isHidden()]
        for name in (*away, *front):
            docks[name].hide()
        self._away, self._in_front = {*away, *front}, front

    def _notice(self, name: str, visible: bool) -> None:
        if not self._docks.docks[name].isHidden():
            self._away.discard(name)

    def give_back(self) -> None:
        docks, away, self._away, self._unwanted = self._docks.docks, self._away, set(), ()
        front = [docks[name] for name in self._in_front if name in away]
        for dock in front:
            dock.show()
        for name in away:
            with QSignalBlocker(docks[name]):  # Qt would say that it is on show, and its panel be made
                docks[name].show()
        for dock in front:
            dock.raise_()
