"""What macOS needs of the menus and keys, as far as it can be checked on any system."""

from types import SimpleNamespace

import pytest
from PySide6.QtCore import Qt, QTranslator
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QLabel, QMenu, QWidget

from reviewer.core.bundled import demo_setup
from reviewer.ui.shell.docks import DOCKS

Role, Modifier = QAction.MenuRole, Qt.KeyboardModifier

# Taken by the system or the application menu. In Qt's spelling, Ctrl is Command and Meta is Control.
RESERVED = [
    *(f"Ctrl+{key}" for key in ("Space", "Tab", "`", "H", "M", ",", "?", "F5")),
    *(f"Ctrl+Shift+{key}" for key in ("Tab", "Q", "3", "4", "5", "/")),
    *(f"Ctrl+Alt+{key}" for key in ("Esc", "Space", "H", "M", "D", "8", "=", "-")),
    *(f"Ctrl+Meta+{key}" for key in ("Space", "Q", "F", "D")),
    *(f"Meta+{key}" for key in ("Space", "Up", "Down", "Left", "Right", *"1234567890")),
    *(f"Meta+F{number}" for number in range(1, 9)),
    "F11",
]
NOT_ON_A_MACBOOK = ["Del", "Ins", "Menu", "Print", "Pause"]


class CommandKey(QTranslator):
    """Renames Ctrl wherever Qt is asked for a key's native name, as macOS does."""

    def isEmpty(self):
        return False

    def translate(self, context, text, disambiguation=None, n=-1):
        return "Cmd" if (context, text) == ("QShortcut", "Ctrl") else None


@pytest.fixture
def mac(qapp, start, monkeypatch):
    monkeypatch.setattr("reviewer.ui.shell.commands.sys", SimpleNamespace(platform="darwin"))
    QApplication.installTranslator(translator := CommandKey())
    yield start(demo_setup())
    QApplication.removeTranslator(translator)


def test_no_entry_but_quit_may_leave_its_menu(mac):
    entries = {each for menu in mac.window.findChildren(QMenu) for each in menu.actions()}
    entries -= set(mac.window.menuBar().actions())  # the menus' titles, which Qt never moves
    assert set(mac.window.menus.actions.values()) < entries
    moved = {each.text(): each.menuRole() for each in entries if each.menuRole() != Role.NoRole}
    assert moved == {"&Quit": Role.QuitRole}


def test_every_key_can_be_typed_and_is_not_the_systems(mac):
    keys = [key for action in mac.window.menus.actions.values() for key in action.shortcuts()]
    assert len(keys) == len(set(keys)) > 30
    assert not set(keys) & set(map(QKeySequence, RESERVED + NOT_ON_A_MACBOOK))
    # Option without Command types a character: on a German keyboard, Option+5 is [.
    held = {key[0].keyboardModifiers() & ~Modifier.ShiftModifier for key in keys}
    assert Modifier.AltModifier not in held


def test_a_panel_has_a_key_without_option(mac):
    mac.press(Qt.Key.Key_5, Modifier.ControlModifier | Modifier.MetaModifier)
    assert mac.window.docks.panel("classes").isAncestorOf(QApplication.focusWidget())


def test_keys_are_shown_by_their_native_names(mac):
    for name in DOCKS:
        mac.dock(name)
    mac.command("keys")
    shown = [each.text() for each in mac.window.findChildren(QLabel)]
    shown += [each.toolTip() for each in mac.window.findChildren(QWidget)]
    mac.find("keys").reject()
    assert {"Cmd+O", "Cmd+Click"} <= set(shown)
    assert [text for text in shown if "Ctrl" in text] == []
