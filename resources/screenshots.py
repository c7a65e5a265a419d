"""Makes the manual's pictures, by taking the steps of docs/walkthrough.md in the real window.

Run as `python -m resources.screenshots [OUT_DIR]`. It needs no display, and has its own settings and review.
"""

import argparse
import os
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from PySide6.QtCore import QSettings, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QDialog, QWidget

from reviewer.core.bundled import demo_setup
from reviewer.ui.launch import launch
from reviewer.ui.shell.window import MainWindow
from reviewer.ui.tasks.runner import TaskRunner
from reviewer.ui.widgets import theme

_SIZE = (1366, 740)
_QUIET_SECONDS = 0.5  # with no task running, after which the window is taken to be complete


def _settle(window: MainWindow) -> None:
    last_busy = time.monotonic()
    while time.monotonic() - last_busy < _QUIET_SECONDS:
        QTest.qWait(1)
        time.sleep(0.01)  # Qt's own wait holds the GIL, which the tasks need
        if any(runner.busy for runner in window.findChildren(TaskRunner)):
            last_busy = time.monotonic()


def _run(window: MainWindow, *commands: str) -> None:
    for name in commands:
        action = window.menus.actions[name]
        if not action.isEnabled():
            raise SystemExit(f"The walkthrough is out of date: the command {name} is disabled")
        action.trigger()
        _settle(window)


def _walk(window: MainWindow) -> Iterator[tuple[str, QWidget]]:
    """Each picture's name, and what it shows."""
    yield "window", window
    _run(window, "summary")
    yield "walkthrough-summary", window
    _run(window, "compare")
    yield "walkthrough-compare", window
    _run(window, "picture", "next_suspect")
    yield "walkthrough-review", window
    _run(window, "model_error", "ignore", "corrected_labels", "clear_filter", "export_dataset")
    dialog = window.findChild(QDialog, "export_dialog")
    formats = window.findChild(QComboBox, "export_format")
    assert dialog
    assert formats
    formats.setCurrentIndex(formats.findText("YOLO", Qt.MatchFlag.MatchContains))
    dialog.resize(640, 380)  # so that every note is in sight
    yield "walkthrough-export", dialog
    dialog.close()


def _save(widget: QWidget, path: Path) -> None:
    """In 256 colours, which takes a third of the room."""
    widget.grab().save(str(path))
    with Image.open(path) as picture:
        small = picture.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=3)
    small.save(path, optimize=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m resources.screenshots", description=__doc__)
    parser.add_argument("out_dir", nargs="?", type=Path, default=Path(__file__).parents[1] / "docs")
    folder = parser.parse_args().out_dir
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(ignore_cleanup_errors=True) as private:
        os.environ.update(XDG_DATA_HOME=private, REVIEWER_CACHE=private)
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, private)
        _ = QApplication(["Detection Reviewer"])
        theme.install()
        theme.choose("dark")
        window = launch(demo_setup())
        window.showNormal()
        window.resize(*_SIZE)
        _settle(window)
        _run(window, "reset", "dark")  # lays the panels out for this size
        for name, widget in _walk(window):
            _settle(window)
            _save(widget, folder / f"{name}.png")
            print(f"Wrote {folder / name}.png")
        window.close()


if __name__ == "__main__":
    main()
