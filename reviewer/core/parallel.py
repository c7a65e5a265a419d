"""Run NumPy work on several cores. NumPy releases the GIL, so threads are enough.

`size` is about how many boxes the work handles.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

# Beyond a few, the Python between NumPy calls is the limit.
CORES = min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, 4)
# On smaller arrays, threads spend longer passing the GIL around than they save.
_LEAST_SIZE = 50_000


def parallel_map(function: Callable[[T], R], items: Sequence[T], size: int) -> list[R]:
    """`function` of each item, in order.

    The caller works too, unlike with a pool: each further thread holds on to the memory that it has used.
    """
    results: list[Any] = [None] * len(items)
    waiting = deque(enumerate(items))
    faults: list[BaseException] = []

    def work() -> None:
        while not faults:
            try:
                place, item = waiting.popleft()
            except IndexError:
                return
            try:
                results[place] = function(item)
            except BaseException as fault:
                faults.append(fault)

    threads = [
        threading.Thread(target=work) for _ in range(min(CORES, len(items)) - 1) if size >= _LEAST_SIZE
    ]
    for thread in threads:
        thread.start()
    work()
    for thread in threads:
        thread.join()
    if faults:
        raise faults[0]
    return results


def together(first: Callable[[], T], second: Callable[[], R], size: int) -> tuple[T, R]:
    results: list[Any] = parallel_map(lambda work: work(), (first, second), size)
    return results[0], results[1]
