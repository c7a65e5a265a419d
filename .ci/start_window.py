"""Runs `reviewer demo` on the current display, and succeeds once a picture and its counts are on show."""

import sys

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QWidget

import reviewer
from reviewer.cli import main
from reviewer.ui.shell.window import MainWindow

seen = []
start = MainWindow.start


def start_and_watch(window, *what):
    def look():
        canvas = window.findChild(QWidget, "canvas")
        if canvas.isVisible() and canvas.picture.pixels is not None:
            seen.append(window.findChild(QWidget, "tp").text())
            print(f"{reviewer.__file__} shows {seen[0]} TP on {QApplication.platformName()}")
            window.close()
        else:
            QTimer.singleShot(50, look)

    start(window, *what)
    QTimer.singleShot(60_000, window.close)
    look()


MainWindow.start = start_and_watch
sys.exit(main(["demo"]) or not (seen and int(seen[0]) > 0))
