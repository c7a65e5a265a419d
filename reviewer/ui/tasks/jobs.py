"""Slow work off the window's thread. The work must hold no Qt objects, and spend its time outside Python."""

import gc
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial
from typing import Any, ClassVar, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from reviewer.core.notes import InputError
from reviewer.ui.widgets.refusals import show_refusal

T = TypeVar("T")

_SPELL_SECONDS = 0.01  # of a worker's computing, between the window's turns
_LONGEST_TURN_SECONDS = 0.1


class Cancelled(Exception):
    """Unwinds work that is no longer wanted."""


class Job:
    """The `Progress` that work is given. Reporting to a cancelled job ends the work."""

    def __init__(self, owner: "Reporter") -> None:
        self._report, self._ask_turn = owner.progress.emit, owner.turn_wanted.emit
        self._spell_end = 0.0
        self.cancelled = False
        self.gives_way = True
        self.interrupt: Callable[[], None] = lambda: None  # for work that can block between reports

    def __call__(self, stage: str, done: int, total: int) -> None:
        if self.cancelled:
            raise Cancelled
        self._report(stage, done, total)
        if done and self.gives_way and time.thread_time() > self._spell_end:
            self._give_way()

    def _give_way(self) -> None:
        """Pauses until the window has caught up with its events.

        A loop of small NumPy calls drops the GIL so often that Python never makes it hand over, and so
        briefly that the window seldom gets it.
        """
        caught_up = threading.Event()
        self._ask_turn(caught_up.set)
        caught_up.wait(_LONGEST_TURN_SECONDS)
        self._spell_end = time.thread_time() + _SPELL_SECONDS


class Reporter(QObject):
    """The window's end of its jobs."""

    progress = Signal(str, int, int)
    turn_wanted = Signal(object)  # with what to call when the window gets to it

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.turn_wanted.connect(self._end_turn, Qt.ConnectionType.QueuedConnection)

    def _end_turn(self, resume: Callable[[], None]) -> None:
        resume()


class _Interpreter:
    """While any job runs, Python is set to favour the window.

    A garbage collection in a worker could destroy Qt objects there. And a repaint calls into Python many
    times, each of which would otherwise wait 5 ms for a busy worker.
    """

    jobs: ClassVar[int] = 0
    before: ClassVar[tuple[bool, float]] = (True, 0.005)

    @classmethod
    def count(cls, change: int) -> None:
        if cls.jobs == 0:
            cls.before = (gc.isenabled(), sys.getswitchinterval())
            gc.disable()
            sys.setswitchinterval(0.0002)
        cls.jobs += change
        if cls.jobs == 0:
            sys.setswitchinterval(cls.before[1])
            if cls.before[0]:
                gc.enable()


class Lane(Reporter):
    """A background thread where the newest request wins: an earlier one is cancelled and never answers."""

    busy_changed = Signal(bool)
    _ended = Signal(object)
    held: ClassVar[list[Callable[[], None]] | None] = None  # the answers that wait while work runs `alone`

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._pool: ThreadPoolExecutor | None = ThreadPoolExecutor(1)
        self._running: set[Future[Any]] = set()
        self._wanted: (
            tuple[Future[Any], Job, Callable[[Any], None], Callable[[InputError], None] | None] | None
        ) = None
        self._ended.connect(self._arrive, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._wanted is not None

    def run(
        self,
        work: Callable[[Job], T],
        done: Callable[[T], None],
        failed: Callable[[InputError], None] | None = None,
    ) -> None:
        """`done` or `failed` is called on the window's thread. Any other exception is raised there.

        Without `failed`, an `InputError` is shown as a message.
        """
        self._abandon()
        if self._pool is None:
            return
        job = Job(self)
        _Interpreter.count(+1)
        future = self._pool.submit(work, job)
        self._running.add(future)
        self._wanted = (future, job, done, failed)
        future.add_done_callback(self._ended.emit)
        self.busy_changed.emit(True)

    def cancel(self) -> None:
        if self.busy:
            self._abandon()
            self.busy_changed.emit(False)

    def finish(self) -> None:
        """Waits for the work in hand, and delivers it."""
        while self._wanted is not None:
            future, job, *_ = self._wanted
            job.gives_way = False
            wait([future])
            self._deliver(future)

    def shut_down(self) -> None:
        self.cancel()
        if self._pool is not None:
            self._pool.shutdown()
            self._pool = None
        for future in list(self._running):
            self._deliver(future)

    def _abandon(self) -> None:
        if self._wanted is not None:
            (future, job, *_), self._wanted = self._wanted, None
            job.cancelled = True
            job.interrupt()
            future.cancel()

    def _arrive(self, future: Future[Any]) -> None:
        if Lane.held is None:
            self._deliver(future)
        else:
            Lane.held.append(lambda: self._ended.emit(future))

    def _deliver(self, future: Future[Any]) -> None:
        if future in self._running:
            self._running.remove(future)
            _Interpreter.count(-1)
        if self._wanted is None or self._wanted[0] is not future:
            return
        (_, _, done, failed), self._wanted = self._wanted, None
        self.busy_changed.emit(False)
        error = future.exception()
        if isinstance(error, InputError):
            (failed or partial(show_refusal, self))(error)
        else:
            done(future.result())


@contextmanager
def alone(work: Callable[[], T]) -> Iterator[Future[T]]:
    """Runs `work` in a thread. No lane answers until it has ended, so no other data is opened meanwhile."""
    held: list[Callable[[], None]] = []
    Lane.held = held
    _Interpreter.count(+1)
    try:
        with ThreadPoolExecutor(1) as pool:
            yield pool.submit(work)
    finally:
        _Interpreter.count(-1)
        Lane.held = None
        for answer in held:
            answer()
