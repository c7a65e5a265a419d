"""Drives the real window, and times it through its event loop. Without a display it is drawn off screen."""

import os
import tempfile
import time
from contextlib import ExitStack

import numpy as np
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from reviewer.cli import tuning
from reviewer.core.setup import Setup
from reviewer.ui.launch import launch
from reviewer.ui.tasks.interpreter import favouring_the_window
from reviewer.ui.tasks.runner import TaskRunner
from reviewer.ui.widgets import theme
from tests.benchmarks.common import seconds

_until_exit = ExitStack()


class Driver:
    def __init__(self, what):
        if QApplication.instance() is None:
            os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_DATA_HOME"] = tempfile.mkdtemp()
            os.environ.setdefault("QT_QPA_PLATFORM", "xcb" if os.environ.get("DISPLAY") else "offscreen")
            tuning.for_window()
            QApplication([])
            theme.install()
            _until_exit.enter_context(favouring_the_window())  # as the command does
        self.window = launch(Setup())
        self.window.showNormal()
        self.window.resize(1366, 768)
        self.wait(300)
        self.opening = self.watch(lambda: self.window.start(what))

    def find(self, name):
        return self.window.findChild(QWidget, name)

    def wait(self, milliseconds=30):
        loop = QEventLoop()
        QTimer.singleShot(milliseconds, loop.quit)
        loop.exec()

    def watch(self, action, ended=lambda: True):
        """Does `action` and waits for its background work. Returns its seconds, and the longest stall."""
        ticks, loop, timer = [time.perf_counter()], QEventLoop(), QTimer(interval=2)
        idle = 0

        def tick():
            nonlocal idle
            ticks.append(time.perf_counter())
            workers = self.window.findChildren(TaskRunner)
            idle = idle + 1 if ended() and not any(worker.busy for worker in workers) else 0
            if idle > 2:
                loop.quit()

        timer.timeout.connect(tick)
        QTimer.singleShot(0, lambda: (timer.start(), action()))
        loop.exec()
        timer.stop()
        return ticks[-1] - ticks[0], float(np.diff(ticks).max())

    def frames(self, change, values):
        """The 95th percentile of the seconds from a change to the end of the painting that it causes."""

        def frame(value):
            change(value)
            for _ in range(3):  # a plot asks for its repaint in a second round of events
                QApplication.processEvents()

        return float(np.percentile([seconds(lambda value=value: frame(value)) for value in values], 95))

    def slider(self, name):
        slider = self.find(f"{name}_slider")
        sweep = np.linspace(slider.minimum(), slider.maximum(), 91).astype(int).tolist()
        result = self.frames(slider.setValue, sweep + sweep[-2::-1])
        self.window.store.change(iou=0.5, conf=0.25)
        return result

    def close(self):
        self.window.close()
        self.window.deleteLater()
        self.wait()
