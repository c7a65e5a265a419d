"""The command palette: every menu entry that can be used now, found by typing."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialogButtonBox, QMainWindow, QMenu, QMenuBar, QWidget

from reviewer.ui.shell.search_words import SEARCH_WORDS
from reviewer.ui.widgets.basics import configured, label, tool_button
from reviewer.ui.widgets.dialogs import new_dialog, open_dialog
from reviewer.ui.widgets.search_list import SearchField

NAME = "palette"
_FILLER = re.compile("an?|and|as|do|find|for|go|how|i|in|is|my|of|open|see|show|the|to|view")


class _Found(NamedTuple):
    path: str  # of its menus
    title: str
    action: QAction

    @property
    def name(self) -> str:
        return self.action.objectName().removesuffix("_action")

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


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def _matching(commands: Sequence[_Found], typed: str) -> list[tuple[str, QAction]]:
    """Each typed word must begin one of a command's words. Titles come before search words."""
    words = [word.removesuffix("s") if len(word) > 3 else word for word in _words(typed)]
    needed = [word for word in words if not _FILLER.fullmatch(word)] or words

    def holds(wanted: Sequence[str], *texts: str) -> bool:
        own = _words(" ".join(texts))
        return all(any(each.startswith(word) for each in own) for word in wanted)

    def rank(each: _Found) -> tuple[bool, ...]:
        """An entry that would close a panel comes last."""
        is_title = holds(words, each.title) and len(_words(each.title)) == len(words)
        return each.name.endswith("_dock"), not is_title, not holds(words, each.path, each.title)

    found = [
        each for each in commands if holds(needed, each.path, each.title, SEARCH_WORDS.get(each.name, ""))
    ]
    return [(each.text, each.action) for each in sorted(found, key=rank)]


def add_palette_button(bar: QMenuBar, action: QAction) -> None:
    key = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    button = tool_button(f"Find a command…  {key}", action.trigger, "Search every command, page and panel")
    button.setProperty("quiet", True)
    configured(button, parent=bar, objectName="find_command", focusPolicy=Qt.FocusPolicy.NoFocus)
    button.setFixedHeight(bar.sizeHint().height())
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
    search.results.setSpacing(2)
    search.results.itemClicked.connect(dialog.accept)
    nothing = label("Nothing that can be used now has these words", quiet=True)
    nothing.hide()
    search.textChanged.connect(lambda: nothing.setVisible(not search.values))

    def run() -> None:
        if action := search.chosen:  # once the keyboard is back in the window
            QTimer.singleShot(0, action, action.trigger)

    dialog.accepted.connect(run)
    buttons = QDialogButtonBox.StandardButton
    open_dialog(dialog, search, search.results, buttons=buttons.Ok | buttons.Cancel, beside=[nothing])
    search.setFocus()
