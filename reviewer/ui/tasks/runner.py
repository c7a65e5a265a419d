"""Runs a `Task`, and brings its progress, parts and result to the window's thread.

Work must hold no Qt objects. A Python loop in it must report often: that is when it lets the window paint.
"""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, ClassVar, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal, SignalInstance

from reviewer.core.notes import InputError, WorkStopped
from reviewer.core.progress import Progress
from reviewer.core.tasks import REPORT_SECONDS, Task, Work
from reviewer.ui.widgets.saving import show_refusal

T = TypeVar("T")

_BUSY_SECONDS = 0.01  # so long a task may compute before it lets the window catch up
_LONGEST_PAUSE_SECONDS = 0.1


class TaskRunner(QObject):
    """One task at a time. The newest wins: an earlier one is cancelled, and never answers."""

    progress = Signal(str, int, int)
    streamed = Signal(list)  # the parts that the work has yielded since the last time
    busy_changed = Signal(bool)
    _posted = Signal(object)  # a function to call on the window's thread
    exclusive: ClassVar["TaskRunner | None"] = None  # while there is one, the others' answers wait

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._task: Task[Any] | None = None  # until it has ended, even if it is cancelled
        self._answer: Callable[[Task[Any]], object] | None = None  # while the task is wanted
        self._no_pauses = threading.Event()
        self._is_shut_down = False
        self._timer = QTimer(self, interval=round(REPORT_SECONDS * 1000))
        self._timer.timeout.connect(self._deliver)
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._answer is not None

    def run(
        self,
        work: Work[T],
        done: Callable[[T], object],
        failed: Callable[[InputError], object] | None = None,
        process: bool = False,
    ) -> None:
        """Without `failed`, an `InputError` is shown as a message. A bug is raised on this thread."""

        def answer(task: Task[T]) -> None:
            if isinstance(task.error, InputError) and failed:
                failed(task.error)
            elif isinstance(task.error, InputError | WorkStopped):
                show_refusal(self, task.error)
            else:
                done(task.result())

        if not self._is_shut_down:
            self.start(work, answer, process)

    def start(
        self, work: Work[T], ended: Callable[[Task[T]], object], process: bool = False, stage: str = "Working"
    ) -> Task[T]:
        """For a caller that takes the outcome from the task itself."""
        post, deliver = partial(_post, self._posted), self._deliver
        work = work if process else partial(_with_pauses, work, post, self._no_pauses)
        task = Task(work, process=process, stage=stage, on_end=lambda _: post(deliver))
        self._task, self._answer = task.start(replacing=self._task), ended
        self._timer.start()
        self.busy_changed.emit(True)
        self.progress.emit(*task.progress)
        return task

    def cancel(self) -> None:
        if self._task and self.busy:
            self._task.cancel()
            self._answer = None
            self.busy_changed.emit(False)

    def finish(self) -> None:
        """Blocks until the work in hand has ended, and delivers it."""
        self._no_pauses.set()
        while self._task and self.busy and self.exclusive in (None, self):
            self._task.wait(REPORT_SECONDS)
            self._deliver()
        self._no_pauses.clear()

    def shut_down(self) -> None:
        """Cancels the work, waits for its end, and takes no more."""
        self._is_shut_down = True
        self.cancel()
        if self._task:
            self._task.stop()

    def _call(self, function: Callable[[], object]) -> None:
        function()

    def _deliver(self) -> None:
        if (task := self._task) is None or self.exclusive not in (None, self):
            return
        has_ended = task.done  # read first, or a last part could be missed
        if self.busy:
            self.progress.emit(*task.progress)
            if parts := task.take():
                self.streamed.emit(parts)
        if has_ended and task is self._task:
            answer, self._task, self._answer = self._answer, None, None
            self._timer.stop()
            if answer:
                self.busy_changed.emit(False)
                answer(task)


def _post(signal: SignalInstance, function: Callable[[], object]) -> None:
    with suppress(RuntimeError):  # a script has ended with the window open, and Qt has deleted the runner
        signal.emit(function)


def _with_pauses(
    work: Work[T], post: Callable[..., None], no_pauses: threading.Event, progress: Progress
) -> T:
    """Runs the work, pausing at its reports until the window has caught up with its events.

    A loop of small NumPy calls drops the GIL so often that Python never makes it hand over, and so briefly
    that the window seldom gets it.
    """
    next_pause = time.thread_time() + _BUSY_SECONDS

    def report(stage: str, done: int, total: int) -> None:
        nonlocal next_pause
        progress(stage, done, total)
        if done and time.thread_time() > next_pause and not no_pauses.is_set():
            caught_up = threading.Event()
            post(caught_up.set)
            caught_up.wait(_LONGEST_PAUSE_SECONDS)
            next_pause = time.thread_time() + _BUSY_SECONDS

    return work(report)
