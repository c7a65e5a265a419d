"""Settings for a process that is ours alone."""

import atexit
import ctypes
import gc
import sys

# glibc's numbers for `mallopt`
_TRIM_THRESHOLD, _TOP_PAD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -2, -3, -8


def for_window() -> None:
    _keep_freed_memory(2**26)
    _set_allocator(_TOP_PAD, 2**24)  # or a worker's arena gives back each heap as soon as it is empty


def for_one_job() -> None:
    # The modules are most of the objects, and there is no use in searching them for cycles.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    _keep_freed_memory(2**30)
    _set_allocator(_ARENA_MAX, 1)  # so that each thread reuses what the others have freed


def _keep_freed_memory(most_bytes: int) -> None:
    """Otherwise each freed array is given back, and the next must be faulted in again."""
    _set_allocator(_TRIM_THRESHOLD, most_bytes)
    _set_allocator(_MMAP_THRESHOLD, 2**25)


def _set_allocator(setting: int, value: int) -> None:
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(setting, value)
