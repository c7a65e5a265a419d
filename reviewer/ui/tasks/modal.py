"""Awaiting a task behind a dialog, where nothing may change the data meanwhile. The window still paints."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from PySide6.QtCore import QEventLoop, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QDialog, QProgressBar, QWidget

from reviewer.core.progress import no_progress
from reviewer.core.tasks import Cancelled, Task, Work
from reviewer.ui.tasks.progress import QUIET_MILLISECONDS
from reviewer.ui.tasks.runner import TaskRunner
from reviewer.ui.widgets.basics import STRETCH, Line, button, column, configured, row

T = TypeVar("T")
_FEW = 40  # so many boxes or verdicts take too little time to be worth a thread
_MOMENT_SECONDS = 0.03  # a wait so short needs no painting


class _Dialog(QDialog):
    """It asks the work to stop, and stays until it has."""

    stop_wanted = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        configured(self, objectName="waiting", windowTitle="Please wait", modal=True, minimumWidth=380)
        self.was_cancelled = False
        self._stage = Line()
        self._bar = configured(QProgressBar(), textVisible=False, accessibleName="Progress", maximum=0)
        self.cancel = button("Cancel", self.reject, "Esc")
        # Space may have been meant for the window, and must not cancel.
        self.cancel.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(column(self._stage, self._bar, row(STRETCH, self.cancel), margin=14, spacing=10))

    def advance(self, stage: str, done: int, total: int) -> None:
        self._stage.setText(stage)
        self._bar.setRange(0, total)
        self._bar.setValue(done)

    def reject(self) -> None:
        self.was_cancelled = True
        self.stop_wanted.emit()


class ModalTasks(QObject):
    cancelled = Signal()

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._dialog: _Dialog | None = None
        self._depth = 0

    @property
    def busy(self) -> bool:
        return self._depth > 0

    @contextmanager
    def one_dialog(self) -> Iterator[None]:
        """Several runs share one dialog, which is made by the first that needs it."""
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1
            if not self._depth and (dialog := self._dialog) is not None:
                self._dialog = None
                dialog.hide()
                dialog.deleteLater()

    def run(self, stage: str, work: Work[T], size: int | None = None, cancellable: bool = True) -> T:
        """Gives what `work` returns or raises. `size` is how many items it handles, if that is known.

        After Cancel, its next report of progress raises `Cancelled`. Work that has made its last report
        ends as usual, so that what it has written is always shown. No other task answers meanwhile.
        """
        if size is not None and size <= _FEW:
            return work(no_progress)
        outer, TaskRunner.exclusive = TaskRunner.exclusive, (runner := TaskRunner(self))
        try:
            with self.one_dialog():
                task = runner.start(work, lambda _: None, stage=stage)
                if cancellable and self._dialog and self._dialog.was_cancelled:
                    task.cancel()
                if not task.wait(_MOMENT_SECONDS):
                    self._await(runner, task, cancellable)
        finally:
            TaskRunner.exclusive = outer
            runner.shut_down()
            runner.deleteLater()
        if isinstance(task.error, Cancelled):
            self.cancelled.emit()
        return task.result()

    def _await(self, runner: TaskRunner, task: Task[T], cancellable: bool) -> None:
        dialog = self._dialog = self._dialog or _Dialog(QApplication.activeModalWidget() or self._window)
        dialog.advance(*task.progress)
        dialog.cancel.setEnabled(cancellable)
        if cancellable:
            dialog.stop_wanted.connect(lambda: task.cancel())
        loop = QEventLoop()
        runner.progress.connect(dialog.advance)
        runner.busy_changed.connect(loop.quit)
        if not dialog.isVisible():  # keys that are pressed during a short wait take effect after it
            QTimer.singleShot(QUIET_MILLISECONDS, loop, loop.quit)
            loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
        while not task.done:
            dialog.show()
            loop.exec()
