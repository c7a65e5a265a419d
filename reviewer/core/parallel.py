"""Run NumPy work on several cores. NumPy releases the GIL, so threads are enough.

`size` is about how many boxes the work handles.
"""

import os
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

# Beyond a few threads, the Python between NumPy calls is the limit.
_THREADS = min(os.cpu_count() or 1, 4)
# On smaller arrays, threads spend longer passing the GIL around than they save.
_LEAST_SIZE = 50_000


def parallel_map(function: Callable[[T], R], items: Sequence[T], size: int) -> list[R]:
    """`function` of each item, in order."""
    if len(items) < 2 or size < _LEAST_SIZE:
        return [function(item) for item in items]
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(_THREADS) as pool:
        return list(pool.map(function, items))


def together(first: Callable[[], T], second: Callable[[], R], size: int) -> tuple[T, R]:
    results: list[Any] = parallel_map(lambda work: work(), (first, second), size)
    return results[0], results[1]
