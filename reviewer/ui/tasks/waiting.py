"""Work that the user waits for, since nothing may change the data meanwhile. The window still paints."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import TypeVar

from PySide6.QtCore import QEventLoop, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QDialog, QProgressBar, QWidget

from reviewer.core.progress import Progress, no_progress
from reviewer.ui.tasks.jobs import Cancelled, Job, Reporter, alone
from reviewer.ui.widgets.basics import STRETCH, Line, button, column, configured, row
from reviewer.ui.widgets.progress import QUIET_MILLISECONDS

T = TypeVar("T")
FEW = 40  # so many boxes or verdicts take too little time to be worth a thread
_MOMENT_SECONDS = 0.03  # a wait so short needs no painting


class _Dialog(QDialog):
    """It asks the work to stop, and stays until it has."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        configured(self, objectName="waiting", windowTitle="Please wait", modal=True, minimumWidth=380)
        self.stop_wanted = False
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
        self.stop_wanted = True


class Waiter(Reporter):
    cancelled = Signal()
    _ended = Signal()

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._dialog: _Dialog | None = None
        self._waits = 0

    @property
    def busy(self) -> bool:
        return self._waits > 0

    @contextmanager
    def one_wait(self) -> Iterator[None]:
        """Several runs share one dialog, which is made by the first that needs it."""
        self._waits += 1
        try:
            yield
        finally:
            self._waits -= 1
            if not self._waits and (dialog := self._dialog) is not None:
                self._dialog = None
                dialog.hide()
                dialog.deleteLater()

    def run(
        self, stage: str, work: Callable[[Progress], T], size: int | None = None, stoppable: bool = True
    ) -> T:
        """Gives what `work` returns or raises. `size` is how many items it handles, if that is known.

        After Cancel, its next report of progress raises `Cancelled`. Work that has made its last report
        ends as usual, so that what it has written is always shown.
        """
        if size is not None and size <= FEW:
            return work(no_progress)
        job = Job(self)

        def report(stage: str, done: int, total: int) -> None:
            job.cancelled = stoppable and self._dialog is not None and self._dialog.stop_wanted
            job(stage, done, total)

        with self.one_wait(), alone(lambda: work(report)) as future:
            if wait([future], _MOMENT_SECONDS).not_done:
                self._wait_for(future, stage, stoppable)
        if isinstance(future.exception(), Cancelled):
            self.cancelled.emit()
        return future.result()

    def _wait_for(self, future: Future[T], stage: str, stoppable: bool) -> None:
        if self._dialog is None:
            self._dialog = _Dialog(QApplication.activeModalWidget() or self._window)
            self.progress.connect(self._dialog.advance)
        dialog, loop = self._dialog, QEventLoop()
        self._ended.connect(loop.quit, Qt.ConnectionType.QueuedConnection)
        dialog.advance(stage, 0, 0)
        dialog.cancel.setEnabled(stoppable)
        future.add_done_callback(lambda _: self._ended.emit())
        if not dialog.isVisible():  # keys that are pressed during a short wait take effect after it
            QTimer.singleShot(QUIET_MILLISECONDS, loop, loop.quit)
            loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
        while not future.done():
            dialog.show()
            loop.exec()
