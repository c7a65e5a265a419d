"""The one way to run work beside its caller: in a thread, or in a process.

Work is a function of a `Progress`. If it is a generator, what it yields is streamed to the caller.

>>> Task(partial(bootstrap, point)).start().result(show_progress)
>>> with Task(partial(predict, pictures), process=True).start() as task:
...     for boxes in task.stream(show_progress): ...

A thread suits work that releases the GIL, as NumPy, OpenCV and DuckDB do. It stops at its next report of
progress. A process suits parsing, and work that may crash. It is killed at once.

Every command imports this, and so does every child, so whatever is slow to import is imported late.
"""

import atexit
import pickle
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from types import GeneratorType
from typing import IO, TYPE_CHECKING, Any, Generic, Self, TypeVar

from reviewer.core.child import call_in, can_start_child, start_child
from reviewer.core.progress import Progress, no_progress

if TYPE_CHECKING:
    from subprocess import Popen

T = TypeVar("T")
Part = TypeVar("Part")
Work = Callable[[Progress], T]

REPORT_SECONDS = 0.05  # how often a caller that waits hears of progress, and can cancel

_unfinished: set["Task[Any]"] = set()


class Cancelled(Exception):
    """Unwinds work that is no longer wanted."""


class Task(Generic[T]):
    """Leaving a `with` block stops it.

    With `process`, the work and all that it gives must pickle. Where no process can be started, as in a
    frozen program, it runs in a thread. `stage` is its progress until it reports some. `interrupt` ends a
    blocking call of the work's, from another thread. The work pauses while `backlog` parts are yet to be
    taken. `on_end` is called on the task's thread, and must not block.
    """

    def __init__(
        self,
        work: Work[T],
        *,
        process: bool = False,
        stage: str = "Working",
        interrupt: Callable[[], object] | None = None,
        backlog: int = 64,
        on_end: Callable[["Task[T]"], object] | None = None,
    ) -> None:
        self._work: Work[Any] | None = work
        self._process = process and can_start_child()
        self._interrupt, self._backlog, self._on_end = interrupt, backlog, on_end
        self._changed = threading.Condition()
        self._parts: list[Any] = []
        self._value: Any = None
        self._successor: Task[Any] | None = None  # it runs next, on the same thread
        self.progress = (stage, 0, 0)  # the latest report
        self.error: BaseException | None = None
        self.cancelled = self.done = False

    def start(self, replacing: "Task[Any] | None" = None) -> Self:
        """Returns at once. The newest wins: the task that this one is `replacing` is cancelled.

        A thread's work waits for that task to end, so a burst of requests runs only its first and last.
        """
        if replacing is not None:
            replacing.cancel()
        if self._process:
            work, child = pickle.dumps(self._work, pickle.HIGHEST_PROTOCOL), start_child()
            serve = partial(_serve, work, self.progress[0], self._backlog)
            self._work, self._interrupt = partial(_receive, child, serve), child.kill
        _unfinished.add(self)
        if replacing is not None and not self._process:
            with replacing._changed:
                if not replacing.done:
                    replacing._successor = self
                    return self
        threading.Thread(target=self._run_with_successors, daemon=True).start()
        return self

    def cancel(self) -> None:
        """Asks the work to stop, and does not wait. Work that has made its last report ends as usual."""
        with self._changed:
            self.cancelled = True
            self._changed.notify_all()
            if not self._process:
                self._work = None  # it may not have begun, and holds its data
            if self._interrupt and not self.done:
                self._interrupt()

    def stop(self) -> None:
        """Cancels the work, and waits until it has ended."""
        while not self.done:
            self.cancel()  # again and again, since an interrupt between two blocking calls is lost
            self.wait(REPORT_SECONDS)

    def wait(self, seconds: float) -> bool:
        """Whether the work has ended by then."""
        with self._changed:
            return self._changed.wait_for(lambda: self.done, seconds)

    def take(self, seconds: float = 0) -> list[Any]:
        """The parts that have come since the last call. It waits at most `seconds` for one, or the end."""
        with self._changed:
            self._changed.wait_for(lambda: self._parts or self.done, seconds)
            parts, self._parts = self._parts, []
            self._changed.notify_all()
        return parts

    def stream(self: "Task[Iterator[Part]]", progress: Progress = no_progress) -> Iterator[Part]:
        """Each part as it comes. Then it raises what the work raised, or `WorkStopped` if a process died.

        The work is stopped if `progress` raises, and by Ctrl+C.
        """
        with self:
            while not self.done:
                progress(*self.progress)
                yield from self.take(REPORT_SECONDS)
            yield from self.take()
        if self.error is not None:
            raise self.error

    def result(self, progress: Progress = no_progress) -> T:
        """Waits as `stream` does, and gives what the work returned."""
        for _ in self.stream(progress):  # type: ignore[misc]
            pass
        value: T = self._value
        return value

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()

    def _run_with_successors(self) -> None:
        task: Task[Any] | None = self
        while task is not None:
            task._run()
            task._successor, task = None, task._successor

    def _run(self) -> None:
        work, self._work = self._work, None
        try:
            if work is None:
                raise Cancelled
            value = work(self._report)
            self._value = self._collect(value) if isinstance(value, GeneratorType) else value
        except BaseException as error:
            interrupted = isinstance(error, Cancelled) or (self.cancelled and self._interrupt)
            self.error = Cancelled() if interrupted else error  # a new one holds no frames, and so no data
        with self._changed:
            self.done = True
            _unfinished.discard(self)
            self._changed.notify_all()
            if self._on_end:
                self._on_end(self)

    def _report(self, stage: str, done: int, total: int) -> None:
        if self.cancelled:
            raise Cancelled
        self.progress = (stage, done, total)

    def _collect(self, parts: "GeneratorType[Any, None, Any]") -> Any:
        """Keeps what a generator yields, and gives what it returns."""
        try:
            while True:
                part = next(parts)
                with self._changed:
                    self._changed.wait_for(lambda: len(self._parts) < self._backlog or self.cancelled)
                    if self.cancelled:
                        raise Cancelled
                    self._parts.append(part)
                    self._changed.notify_all()
        except StopIteration as end:
            return end.value
        finally:
            parts.close()


def delayed(seconds: float, work: Work[T]) -> Work[T]:
    """The work after a pause, in which a newer task may replace it."""

    def later(progress: Progress) -> T:
        time.sleep(seconds)
        progress("Working", 0, 0)
        return work(progress)

    return later


@atexit.register
def _stop_all() -> None:
    """A thread that Python abandoned inside a library's code could crash the exit."""
    for task in list(_unfinished):
        task.cancel()
    for task in list(_unfinished):
        task.stop()


# The child runs the work as a task of its own, and the parent's task repeats what that one does.
# Each message is (progress, new parts, None), and the last (progress, new parts, (value, error)).


def _receive(child: "Popen[bytes]", serve: Callable[[IO[bytes]], None], progress: Progress) -> Any:
    outcome = None
    with suppress(OSError, EOFError, pickle.UnpicklingError), child:
        try:
            pipe = call_in(child, serve)
            while outcome is None:
                report, parts, outcome = pickle.load(pipe)
                progress(*report)
                yield from parts
        finally:
            child.kill()
    if outcome is None:
        from reviewer.core.notes import WorkStopped

        raise WorkStopped("the work stopped early; the computer may have run out of memory")
    if outcome[1] is not None:
        raise outcome[1]
    return outcome[0]


def _serve(work: bytes, stage: str, backlog: int, pipe: IO[bytes]) -> None:
    """The work has the main thread, which some libraries need, and never waits for the pipe."""
    task = Task(lambda progress: pickle.loads(work)(progress), stage=stage, backlog=backlog)
    (sender := threading.Thread(target=_send, args=(task, pipe))).start()
    task._run()
    sender.join()


def _send(task: Task[Any], pipe: IO[bytes]) -> None:
    with pipe:
        try:
            while not task.done:
                parts = task.take(REPORT_SECONDS)
                pickle.dump((task.progress, parts, None), pipe, pickle.HIGHEST_PROTOCOL)
                pipe.flush()
            outcome = (task._value, task.error and _portable(task.error))
            pickle.dump((task.progress, task.take(), outcome), pipe, pickle.HIGHEST_PROTOCOL)
        except Exception as error:
            pickle.dump((task.progress, [], (None, _portable(error))), pipe)


def _portable(error: BaseException) -> BaseException:
    """The error as the parent is to raise it. A library's own may not pickle."""
    import traceback

    from reviewer.core.notes import InputError, WorkStopped

    traceback.clear_frames(error.__traceback__)  # their arrays may be what fills the memory
    if isinstance(error, InputError | WorkStopped):
        return error
    if isinstance(error, MemoryError):
        return MemoryError()
    fault = RuntimeError(f"{type(error).__name__} in a helper process: {error}")
    fault.add_note("".join(traceback.format_exception(error)))
    return fault
