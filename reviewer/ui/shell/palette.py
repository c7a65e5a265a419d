"""The command palette: every menu entry that can be used now, found by typing."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialogButtonBox, QMainWindow, QMenu, QMenuBar, QWidget

from reviewer.ui.widgets.basics import configured, tool_button
from reviewer.ui.widgets.dialogs import new_dialog, open_dialog
from reviewer.ui.widgets.search_list import SearchField

NAME = "palette"


class _Found(NamedTuple):
    path: str  # of its menus
    title: str
    action: QAction

    @property
    def text(self) -> str:
        key = self.action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        return f"{self.path}{self.title}" + "  ✓" * self.action.isChecked() + f"    ({key})" * bool(key)


def _usable(parent: QWidget, path: str = "") -> Iterator[_Found]:
    menus = {menu.menuAction(): menu for menu in parent.findChildren(QMenu)}
    for action in parent.actions():
        title = re.sub("&(.)", r"\1", action.text())
        if not (title and action.isVisible() and action.isEnabled()):
            continue
        if menu := menus.get(action):
            menu.aboutToShow.emit()  # some list their entries only then
            yield from _usable(menu, f"{path}{title} › ")
        elif action.objectName() != f"{NAME}_action":
            yield _Found(path, title, action)


def _matching(commands: Sequence[_Found], typed: str) -> list[tuple[str, QAction]]:
    """Each word must be in the title, the menus or the hint. Titles that hold them all come first."""
    words = typed.casefold().split()

    def holds(*texts: str) -> bool:
        return all(word in " ".join(texts).casefold() for word in words)

    found = [each for each in commands if holds(each.path, each.title, each.action.data() or "")]
    found.sort(
        key=lambda each: (not holds(each.title), not each.title.casefold().startswith(" ".join(words)))
    )
    return [(each.text, each.action) for each in found]


def add_palette_button(bar: QMenuBar, action: QAction) -> None:
    key = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    button = tool_button(f"Find a command…  {key}", action.trigger, "Search every command, page and panel")
    button.setProperty("quiet", True)
    configured(button, parent=bar, objectName="find_command", focusPolicy=Qt.FocusPolicy.NoFocus)
    bar.setCornerWidget(button)


def show_palette(window: QMainWindow) -> None:
    once: dict[QAction, _Found] = {}  # an entry may be in two menus
    for each in _usable(window.menuBar()):
        once.setdefault(each.action, each)
    dialog = new_dialog(window, NAME, "Find a command")
    search = SearchField("Commands", lambda typed: _matching(list(once.values()), typed))
    configured(search, objectName="command_search", accessibleName="Find a command")
    search.setPlaceholderText("Type what you want to do, such as export, duplicates or threshold")
    search.results.setMinimumSize(560, 340)
    search.results.itemClicked.connect(dialog.accept)

    def run() -> None:
        if action := search.chosen:  # once the keyboard is back in the window
            QTimer.singleShot(0, action, action.trigger)

    dialog.accepted.connect(run)
    buttons = QDialogButtonBox.StandardButton
    open_dialog(dialog, search, search.results, buttons=buttons.Ok | buttons.Cancel)
    search.setFocus()
