"""What a command says when it fails through no fault of its input."""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, TextIO

from reviewer.core.notes import OUT_OF_MEMORY, WorkStopped

TRACEBACK_VARIABLE = "REVIEWER_TRACEBACK"


class OutputFailed(Exception):
    """Standard output cannot be written. It is no `OSError`, which a library would hide, or exit 1 for."""


class _Output:
    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        if self._stream is None:
            raise OutputFailed("it is closed")
        with _watching(self._stream):
            return self._stream.write(text)

    def flush(self) -> None:
        if self._stream is not None:
            with _watching(self._stream):
                self._stream.flush()


@contextmanager
def _watching(stream: TextIO) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        with suppress(OSError):  # or Python fails again as it exits, on what is left in the buffer
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise OutputFailed(error.strerror or error) from error


@contextmanager
def checked_output() -> Iterator[None]:
    """Raises `OutputFailed` unless all that the block prints is written by its end."""
    stream = sys.stdout
    sys.stdout = output = _Output(stream)
    try:
        yield
    finally:
        sys.stdout = stream
        output.flush()


def complain(message: object) -> None:
    """The exit status must hold even if standard error cannot be written."""
    if sys.stderr is not None:
        with suppress(OutputFailed), _watching(sys.stderr):
            print(f"reviewer: {message}", file=sys.stderr, flush=True)


def explanation(error: BaseException) -> str:
    """One line, and the traceback only for one who asks."""
    traceback.clear_frames(error.__traceback__)  # their arrays may be what fills the memory
    if isinstance(error, MemoryError):
        message = OUT_OF_MEMORY
    elif isinstance(error, OutputFailed):
        message = f"standard output cannot be written: {error}"
    elif isinstance(error, WorkStopped):
        message = str(error)
    else:
        what = ": ".join([type(error).__name__, *str(error).strip().splitlines()[:1]])
        message = (
            f"an unexpected error stopped the command ({what}). "
            f"For a bug report, run it again with the environment variable {TRACEBACK_VARIABLE}=1"
        )
    if os.environ.get(TRACEBACK_VARIABLE, "") not in ("", "0"):
        return f"{message}\n{''.join(traceback.format_exception(error)).rstrip()}"
    return message
