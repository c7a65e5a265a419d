"""The real window, started as a user starts it, with settings and data of its own."""

import gc
import threading

import pytest
from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from reviewer.core.bundled import demo_setup
from reviewer.ui.launch import launch
from reviewer.ui.tasks.progress import TaskProgress
from reviewer.ui.tasks.runner import TaskRunner


class User:
    """Does what a person would, and reads what is on screen."""

    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window

    @property
    def state(self):
        return self.window.store.state

    def find(self, name, kind=QWidget):
        widget = self.window.findChild(kind, name)
        assert widget is not None, f"nothing is named {name}"
        return widget

    def settle(self):
        """Waits until no background work is left."""
        for _ in range(2):
            self.qtbot.waitUntil(
                lambda: not any(runner.busy for runner in self.window.findChildren(TaskRunner)),
                timeout=60_000,
            )
            self.qtbot.wait(5)

    def counts(self):
        return tuple(int(self.find(name).text().replace(",", "")) for name in ("tp", "fp", "fn"))

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        self.window.activateWindow()
        self.qtbot.waitUntil(self.window.isActiveWindow)
        self.qtbot.keyClick(QApplication.focusWidget() or self.window, key, modifier)

    def click(self, widget, at=None, modifier=Qt.KeyboardModifier.NoModifier):
        widget = self.find(widget) if isinstance(widget, str) else widget
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, modifier, at or widget.rect().center())

    def command(self, name):
        action = self.window.menus.actions[name]
        assert action.isEnabled()
        action.trigger()
        self.settle()

    def hold_up(self, runner, gate):
        """The runner's next task waits behind one that cannot be stopped until `gate` is set."""
        begun = threading.Event()
        runner.run(lambda _: (begun.set(), gate.wait(30)), lambda _: None)
        assert begun.wait(30)
        runner.cancel()

    def cancel_progress(self):
        """Waits for the status line to offer Cancel, and clicks it."""
        bars = self.window.statusBar().findChildren(TaskProgress)
        self.qtbot.waitUntil(lambda: any(bar.isVisible() for bar in bars))
        self.click(next(bar for bar in bars if bar.isVisible()).cancel)

    def choose(self, name, text):
        box = self.find(name)
        assert box.findText(text) >= 0
        box.setCurrentText(text)
        self.settle()

    def dock(self, name):
        panel = self.window.docks.bring_up(name)
        self.settle()
        return panel

    def rows(self, table):
        """A table's cells, as text."""
        model = (self.find(table) if isinstance(table, str) else table).model()
        return [
            [model.index(r, c).data() for c in range(model.columnCount())] for r in range(model.rowCount())
        ]

    def click_cell(self, table, row, column, modifier=Qt.KeyboardModifier.NoModifier):
        table = self.find(table) if isinstance(table, str) else table
        index = table.model().index(row, column)
        table.scrollTo(index)
        self.click(table.viewport(), table.visualRect(index).center(), modifier)


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch):
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "settings"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "user-data"))


@pytest.fixture
def start(qtbot):
    """`start(dataset or setup)` gives a `User`. The test fails if a window or a thread outlives it."""
    windows, threads = [], set(threading.enumerate())

    def start(what):
        windows.append(window := launch(what))
        window.showNormal()
        window.resize(1366, 740)
        user = User(qtbot, window)
        user.settle()
        return user

    yield start
    for window in windows:
        window.close()
        window.deleteLater()
    windows.clear()
    qtbot.wait(5)
    gc.collect()
    assert not [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()]
    for thread in set(threading.enumerate()) - threads:
        thread.join(5)
    assert set(threading.enumerate()) <= threads


@pytest.fixture
def demo(start):
    return start(demo_setup())


@pytest.fixture
def answer(monkeypatch):
    """Chooses this path in the next file dialog."""

    def choose(path):
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(path))
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))

    return choose
