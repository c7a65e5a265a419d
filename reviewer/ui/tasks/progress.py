"""Shows what a runner is doing, with a way to stop it."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from reviewer.ui.tasks.runner import TaskRunner
from reviewer.ui.widgets.basics import configured, label, row, shortened, tool_button

QUIET_MILLISECONDS = 150  # work that ends sooner shows nothing


class TaskProgress(QWidget):
    def __init__(self, runner: TaskRunner) -> None:
        super().__init__()
        self._stage = label(quiet=True)
        self._bar = configured(QProgressBar(), textVisible=False, accessibleName="Progress")
        self._bar.setFixedSize(140, 10)
        self.cancel = tool_button("Cancel", runner.cancel, chip=True)
        self.setLayout(row(self._stage, self._bar, self.cancel))
        self._delay = QTimer(self, singleShot=True, interval=QUIET_MILLISECONDS)
        self._delay.timeout.connect(self.show)
        runner.progress.connect(self._advance)
        runner.busy_changed.connect(self._set_busy)
        self.hide()

    def _advance(self, stage: str, done: int, total: int) -> None:
        self._stage.setText(shortened(stage, 60))
        self._bar.setRange(0, total)
        self._bar.setValue(done)

    def _set_busy(self, busy: bool) -> None:
        if busy:
            self._delay.start()
        else:
            self._delay.stop()
            self.hide()
