"""Run NumPy work on several cores. NumPy releases the GIL, so threads are enough."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

# Beyond a few threads, the Python between NumPy calls is the limit.
_THREADS = min(os.cpu_count() or 1, 4)


def parallel_map(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """`function` of each item, in order."""
    if len(items) < 2:
        return [function(item) for item in items]
    with ThreadPoolExecutor(_THREADS) as pool:
        return list(pool.map(function, items))


def together(first: Callable[[], T], second: Callable[[], R]) -> tuple[T, R]:
    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(second)
        return first(), other.result()
