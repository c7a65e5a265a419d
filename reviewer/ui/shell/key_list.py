"""The list of keys that F1 shows."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialogButtonBox, QGridLayout, QWidget

from reviewer.ui.shell.modes import is_offered, title_of
from reviewer.ui.state.commands import Menu
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.widgets.basics import configured, label
from reviewer.ui.widgets.dialogs import new_dialog, open_dialog

_MOST_ROWS = 31  # in a column, so that the list fits a small screen


def _plain(text: str) -> str:
    return text.replace("&", "").rstrip("…")


def _native(key: str) -> str:
    """In the system's own terms: Qt's Ctrl is ⌘ on macOS."""
    return QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText)


def _keyed(menu: Menu, state: State | None) -> Iterator[tuple[str, str, str]]:
    """For each command that has keys: its menu, its title, and its first two keys."""
    for entry in menu.entries:
        if isinstance(entry, Menu):
            yield from _keyed(entry, state)
        elif entry and entry.keys and is_offered(entry, state):
            yield (
                _plain(menu.title),
                _plain(title_of(entry, state)),
                "  or  ".join(map(_native, entry.keys.split()[:2])),
            )


def _mouse_uses() -> dict[str, str]:
    control = _native("Ctrl+A").removesuffix("A")
    return {
        "Zoom at the pointer": "Wheel",
        "Pan": "Drag",
        "Select a box": "Click",
        "Select several": f"{control}Click",
    }


def show_keys(parent: QWidget, menus: Sequence[Menu], store: Store) -> None:
    state = store.state if store.loaded else None
    grid = configured(QGridLayout(), horizontalSpacing=16, verticalSpacing=2)
    groups: dict[str, dict[str, str]] = {}
    # Commands that share a title, as the tags' do, share a line.
    for group, title, key in dict.fromkeys(each for menu in menus for each in _keyed(menu, state)):
        keys = groups.setdefault(group, {})
        keys[title] = f"{keys.get(title, '')} {key}".lstrip()
    groups["Mouse"] = _mouse_uses()
    down = across = 0
    for title, keys in groups.items():
        if down + len(keys) >= _MOST_ROWS:
            down, across = 0, across + 2
        grid.addWidget(label(title, quiet=True), down, across + 1, Qt.AlignmentFlag.AlignBottom)
        for place, (what, key) in enumerate(keys.items(), down + 1):
            grid.addWidget(label(key, size=1), place, across, Qt.AlignmentFlag.AlignRight)
            grid.addWidget(label(what), place, across + 1)
        down += len(keys) + 2
    open_dialog(new_dialog(parent, "keys", "Keys"), grid, buttons=QDialogButtonBox.StandardButton.Close)
