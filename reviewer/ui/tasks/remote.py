"""Work in a process of its own.

Parsing holds the GIL, which would freeze the window, and only a process can be stopped at any moment.
This module uses no Qt, since it runs on both sides.
"""

import pickle
import subprocess
import time
import traceback
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import IO, Any, Generic, Protocol, TypeVar

from reviewer.core.child import child_process
from reviewer.core.notes import InputError, WorkStopped
from reviewer.core.progress import Progress

T = TypeVar("T")

_REPORT_SECONDS = 0.05


class Interruptible(Protocol):
    interrupt: Callable[[], None]

    def __call__(self, stage: str, done: int, total: int) -> None: ...


class Remote(Generic[T]):
    """It starts at once. `work` and its result must pickle, and `path` is what it is about."""

    def __init__(self, work: Callable[[Progress], T], path: Path) -> None:
        self._path, self._stack = path, ExitStack()
        self._child = self._stack.enter_context(child_process(partial(_serve, work), subprocess.PIPE))

    def result(self, job: Interruptible, stage: str) -> T:
        """Waits for what the work returns, or raises what it raises."""
        assert self._child.stdout is not None
        with self._stack:
            job.interrupt = self._child.kill
            kind, content = "progress", (stage, 0, 0)
            while kind == "progress":
                job(*content)
                try:
                    kind, content = pickle.load(self._child.stdout)
                except (EOFError, pickle.UnpicklingError) as error:
                    cause = "the work stopped early; the computer may have run out of memory"
                    raise WorkStopped(f"{self._path}: {cause}") from error
        outcome: Any = content
        if kind == "error":
            raise outcome
        result: T = outcome
        return result


def _serve(work: Callable[[Progress], object], channel: IO[bytes]) -> None:
    last = time.monotonic()

    def send(kind: str, content: object) -> None:
        pickle.dump((kind, content), channel, pickle.HIGHEST_PROTOCOL)
        channel.flush()

    def progress(stage: str, done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last > _REPORT_SECONDS:
            last = time.monotonic()
            send("progress", (stage, done, total))

    try:
        send("result", work(progress))
    except InputError as error:
        send("error", error)
    except MemoryError as error:
        traceback.clear_frames(error.__traceback__)
        send("error", MemoryError())
    except Exception as error:
        fault = RuntimeError(f"{type(error).__name__} in a helper process: {error}")
        fault.add_note(traceback.format_exc())
        send("error", fault)
