"""Start the window, inside the caller's Qt application or one of our own."""

import os
import signal
import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from reviewer.api.opening import open_project
from reviewer.core.notes import InputError
from reviewer.core.setup import Setup
from reviewer.ui.opening.reader import Allowed, start_reading
from reviewer.ui.system_check import check_system

if TYPE_CHECKING:
    from reviewer.api.project import Project
    from reviewer.api.results.base import Result
    from reviewer.core.dataset import Dataset
    from reviewer.ui.shell.window import MainWindow

# Without a reference, a window in the caller's application would be collected at once.
_open_windows: set["MainWindow"] = set()


def show(data: "Dataset | Project | Result", geometry: str | None = None) -> "MainWindow":
    """Opens the window. Returns at once if a QApplication exists, else runs until the window is closed.

    `geometry` is what is matched at first; by default the project's, or else the data's own.
    """
    from reviewer.api.project import Project

    given: Any = getattr(data, "project", data)
    if isinstance(given, Project) and geometry:
        given = Project([model.data for model in given.models], replace(given.setup, geometry=geometry))
    return launch(given if isinstance(given, Project) else open_project(given, geometry=geometry))


def launch(what: "Dataset | Project | Setup", allowed: Allowed = frozenset()) -> "MainWindow":
    """`allowed` holds the setup's models that may be downloaded or run without a question."""
    widgets = sys.modules.get("PySide6.QtWidgets")
    if widgets is None or widgets.QApplication.instance() is None:
        check_system()
    # The files are read on another core while Qt loads.
    reading = start_reading(what.sources, allowed) if isinstance(what, Setup) and what.sources else None
    try:
        from PySide6.QtWidgets import QApplication

        from reviewer.ui.shell import crashes
        from reviewer.ui.shell.window import MainWindow
        from reviewer.ui.tasks.interpreter import favouring_the_window
        from reviewer.ui.widgets import theme
    except ImportError as error:
        raise InputError("no-window", "the window cannot start: {cause}", cause=str(error)) from error
    # Importing OpenCV points these at its own copy of Qt 5.
    for name in ("QT_QPA_PLATFORM_PLUGIN_PATH", "QT_QPA_FONTDIR"):
        if "cv2" in os.environ.get(name, ""):
            del os.environ[name]

    app = QApplication.instance()
    ours = app is None or bool(app.property("reviewer"))
    if app is None:
        app = QApplication(["Detection Reviewer"])
        app.setProperty("reviewer", True)
        theme.install()
    window = MainWindow()
    _open_windows.add(window)
    window.closed.connect(lambda: _open_windows.discard(window))
    window.start(what, reading)
    if ours:
        # Python's own handler would not run until Qt next called into Python.
        previous = signal.signal(signal.SIGINT, signal.SIG_DFL)
        with favouring_the_window(), crashes.shown_in(window):
            app.exec()
        signal.signal(signal.SIGINT, previous)
    return window


def show_failure(text: str) -> None:
    """For a program that could not start, and has no console to say why."""
    from PySide6.QtCore import Qt
    from PySide6.QtWidgets import QApplication, QMessageBox

    _ = QApplication.instance() or QApplication(["Detection Reviewer"])
    box = QMessageBox(QMessageBox.Icon.Critical, "Detection Reviewer", text)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.exec()
