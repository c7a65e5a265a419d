"""The steps that every command with a result takes."""

import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

from reviewer.core.progress import Progress
from reviewer.core.wording import as_flag

if TYPE_CHECKING:
    from reviewer.api.results.base import Result
    from reviewer.api.results.export import ExportResult
    from reviewer.api.results.predictions import PredictionsResult

R = TypeVar("R", bound="Result | PredictionsResult | ExportResult")
_QUIET_SECONDS = 0.5


def printable(text: str) -> str:
    """Names come from files, and must not reach the terminal as control codes."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


@contextmanager
def _progress_line() -> Iterator[Progress]:
    """Shows progress on a terminal's standard error, once the work has proved slow."""
    start, shown = time.monotonic(), 0

    def show(stage: str, done: int, total: int) -> None:
        nonlocal shown
        if sys.stderr.isatty() and time.monotonic() - start > _QUIET_SECONDS:
            text = printable(f"{stage} ({done / total:.0%})" if total else stage)
            shown = max(shown, len(text))
            print(f"\r{text:{shown}}", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if shown:
            print(f"\r{'':{shown}}\r", end="", file=sys.stderr)


def call(command: Callable[..., R], arguments: Namespace) -> R:
    """Each argument is the command's keyword of that name. Prints the notes, and the JSON if it is wanted."""
    keywords = {name: value for name, value in vars(arguments).items() if name != "json"}
    with _progress_line() as progress:
        result = command(**keywords, progress=progress)
    for note in result.notes:
        print(printable(f"note: {note.worded(as_flag)}"), file=sys.stderr)
    if arguments.json:
        print(result.to_json())
    return result


def exit_status(result: "Result") -> int:
    sys.stdout.flush()
    for line in result.unmet:
        print(printable(line), file=sys.stderr)
    return 1 if result.unmet else 0
