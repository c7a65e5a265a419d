"""Settings for a process that is ours alone, and ends with its one job."""

import atexit
import ctypes
import gc
import sys

# glibc's numbers for `mallopt`
_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8


def tune() -> None:
    # The modules are most of the objects, and there is no use in searching them for cycles.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # All threads reuse freed arrays. Otherwise each is given back, and the next must be faulted in again.
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        for setting, value in ((_TRIM_THRESHOLD, 2**30), (_MMAP_THRESHOLD, 2**25), (_ARENA_MAX, 1)):
            mallopt(setting, value)
