"""Sharing a list of work that holds the GIL, such as parsing many files, with a helper process.

The helper starts from the end of the list, and the caller from its front. The caller never waits, so a
helper that fails costs only time, and an error is always that of the first faulty item.
"""

import gc
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from typing import TypeVar

from reviewer.core.child import can_start_child
from reviewer.core.parallel import CORES
from reviewer.core.progress import Progress
from reviewer.core.tasks import Task

T = TypeVar("T")
R = TypeVar("R")

_WORTH_A_HELPER = 2000  # files
_BATCH = 100
_NEW_OBJECTS = 50_000  # between two searches for cycles


def in_batches(
    function: Callable[[Sequence[T]], R], items: Sequence[T], stage: str, progress: Progress
) -> list[R]:
    """`function` of each batch of the items, in order. It must pickle, as must the items and its results."""
    batches = [items[first : first + _BATCH] for first in range(0, len(items), _BATCH)]
    front, end = list[R](), list[R]()
    with ExitStack() as stack:
        helper = None
        if CORES > 1 and len(items) >= _WORTH_A_HELPER and can_start_child():
            task = Task(partial(_help, function, batches[::-1]), process=True, backlog=sys.maxsize)
            helper = stack.enter_context(task.start())
        while (done := len(front) + len(end)) < len(batches):
            progress(stage, done * _BATCH, len(items))
            front.append(function(batches[len(front)]))
            end += helper.take() if helper else ()
    return front + end[: len(batches) - len(front)][::-1]


def _help(function: Callable[[T], R], batches: Sequence[T], progress: Progress) -> Iterator[R]:
    gc.set_threshold(_NEW_OBJECTS)  # the process is ours
    yield from map(function, batches)
