"""The headers of many pictures. Pillow holds the GIL as it parses one, so a helper process shares the work.

The helper starts from the end of the list, and the caller from its front. The caller never waits, so a
helper that fails costs only time.
"""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from reviewer.core.parallel import CORES
from reviewer.core.progress import Progress
from reviewer.core.tasks import Task
from reviewer.imaging.header import Header, PictureError, read_header

_WORTH_A_HELPER = 2000  # pictures; it takes about half as long to start as they take to read
_BATCH = 100

_Batch = list[Header | PictureError]


def read_headers(paths: Sequence[Path], stage: str, progress: Progress) -> _Batch:
    """For each picture, its header or why that cannot be read."""
    names = list(map(os.fspath, paths))  # a `Path` is slow to send
    batches = [names[first : first + _BATCH] for first in range(0, len(names), _BATCH)]
    front, end = list[_Batch](), list[_Batch]()
    with ExitStack() as stack:
        helper = None
        if CORES > 1 and len(names) >= _WORTH_A_HELPER:
            task = Task(partial(_read_batches, batches[::-1]), process=True, backlog=sys.maxsize)
            helper = stack.enter_context(task.start())
        while (done := len(front) + len(end)) < len(batches):
            progress(stage, done * _BATCH, len(names))
            front.append(list(map(_header_or_error, batches[len(front)])))
            end += helper.take() if helper else ()
    return [header for batch in front + end[: len(batches) - len(front)][::-1] for header in batch]


def _read_batches(batches: Sequence[Sequence[str]], progress: Progress) -> Iterator[_Batch]:
    for batch in batches:
        yield list(map(_header_or_error, batch))


def _header_or_error(path: str) -> Header | PictureError:
    try:
        return read_header(path)
    except PictureError as error:
        return PictureError(str(error))  # a new one holds no frames
