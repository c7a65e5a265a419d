"""Makes the menu bar, and with it the keys, from the table of commands."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QAction, QActionGroup, QKeySequence, QShortcutEvent
from PySide6.QtWidgets import QMainWindow, QMenu

from reviewer.ui.shell.modes import is_offered, title_of
from reviewer.ui.state.commands import Command, Menu
from reviewer.ui.state.derived import Reads, recording
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.widgets.basics import configured
from reviewer.ui.widgets.guard import guarded


@guarded
class _Action(QAction):
    def event(self, event: QEvent) -> bool:
        # One press can fit two of an action's keys, as `}` and Shift+`]`, and Qt would then do nothing.
        if isinstance(event, QShortcutEvent) and event.isAmbiguous():
            self.trigger()
            return True
        return super().event(event)


class Menus(QObject):
    def __init__(self, window: QMainWindow, store: Store, table: Sequence[Menu]) -> None:
        super().__init__(window)
        self._window, self._store = window, store
        self._commands: list[Command] = []
        self._menus: list[tuple[QMenu, Menu]] = []
        self._reads: Reads | None = None  # what the entries last read of the state
        self.actions: dict[str, QAction] = {}
        self.by_title: dict[str, QMenu] = {}  # the first, where several share one
        for menu in table:
            self._fill(window.menuBar().addMenu(menu.title), menu)
        store.command_wanted.connect(lambda name: self.actions[name].trigger())
        store.changed.connect(self._follow)
        self._refresh()

    def _fill(self, widget: QMenu, menu: Menu) -> None:
        self.by_title.setdefault(menu.title, widget)
        for entry in menu.entries:
            if isinstance(entry, Menu):
                self._fill(widget.addMenu(entry.title), entry)
            elif entry:
                widget.addAction(self.actions.get(entry.name) or self._new_action(entry))
            else:
                widget.addSeparator()
        # On macOS, Qt would take an entry such as "Options of this table" for Preferences, and move it.
        for action in widget.actions():
            is_quit = action is self.actions.get("quit")
            action.setMenuRole(QAction.MenuRole.QuitRole if is_quit else QAction.MenuRole.NoRole)
        self._menus.append((widget, menu))
        if menu.one_of:
            group = QActionGroup(widget)
            for action in widget.actions():
                group.addAction(action)
        widget.aboutToShow.connect(partial(_list, widget, menu) if menu.listing else self._refresh)

    def _new_action(self, command: Command) -> QAction:
        action = self.actions[command.name] = configured(
            _Action(command.title, self._window),
            objectName=f"{command.name}_action",
            checkable=command.checked is not None,
            autoRepeat=command.repeats,
            shortcuts=[QKeySequence(key) for key in command.keys.split()],
        )
        action.triggered.connect(lambda: command.run())
        self._commands.append(command)
        return action

    def _follow(self) -> None:
        if not (self._store.loaded and self._reads and self._reads.are_same_in(self._store.state)):
            self._refresh()

    def _refresh(self) -> None:
        state, self._reads = self._store.state if self._store.loaded else None, None
        with recording(state, reads := Reads()):
            self._show(state)
        self._reads = reads if state else None

    def _show(self, state: State | None) -> None:
        for command in self._commands:
            action = self.actions[command.name]
            action.setVisible(offered := is_offered(command, state))
            usable = offered and (command.enabled is None or (state is not None and command.enabled(state)))
            action.setEnabled(usable)
            action.setText(title_of(command, state))
            if command.checked:
                action.setChecked(command.checked())
        for widget, menu in self._menus:  # inner ones come first
            shown = (each.isVisible() and not each.isSeparator() for each in widget.actions())
            widget.menuAction().setVisible(menu.listing is not None or any(shown))


def _list(widget: QMenu, menu: Menu) -> None:
    widget.clear()
    for title, run in menu.listing() if menu.listing else ():
        action = configured(widget.addAction(title), enabled=run is not None)
        action.triggered.connect(lambda _=False, run=run: run())
