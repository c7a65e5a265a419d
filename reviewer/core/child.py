"""Call a function in a Python process of its own, for work that holds the GIL.

This is not `multiprocessing`, which would run a user's script again as it starts, or fork its threads.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

_START = f"import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); import {__name__} as m; m.serve()"


@contextmanager
def child_process(
    work: Callable[[IO[bytes]], None], output: IO[bytes] | int, errors: IO[bytes] | None = None
) -> Iterator["subprocess.Popen[bytes]"]:
    """Starts `work`, which must pickle, and gives it `output` to write to. Leaving the block stops it."""
    with subprocess.Popen(
        [sys.executable, "-P", "-c", _START],
        stdin=subprocess.PIPE,
        stdout=output,
        stderr=errors,
        **_system_options(),
    ) as child:
        assert child.stdin is not None
        try:
            child.stdin.write(pickle.dumps(sys.path) + pickle.dumps(work))
            child.stdin.flush()
            yield child
        finally:
            child.kill()


def _system_options() -> dict[str, Any]:
    if sys.platform != "win32":
        return {}
    # A venv's python.exe only launches the real one, which would still be writing for a moment after the
    # launcher had been killed and waited for. So start the real one, as `multiprocessing` does.
    return {
        "executable": vars(sys)["_base_executable"],
        "env": os.environ | {"__PYVENV_LAUNCHER__": sys.executable},
        # No console at all: under Wine, the host of a hidden one outlives a child killed as it starts.
        "creationflags": subprocess.DETACHED_PROCESS,
    }


def serve() -> None:
    # Nothing printed may corrupt the output.
    output = os.fdopen(_take_over(1), "wb")
    work: Callable[[Any], None] = pickle.load(sys.stdin.buffer)
    # On Windows, a read that waits on standard input itself stalls the import of NumPy (numpy#24290).
    threading.Thread(target=_end_with_parent, args=[_take_over(0)], daemon=True).start()
    with output:
        work(output)


def _take_over(stream: int) -> int:
    """A private descriptor for a standard stream, which is left pointing at the null device."""
    private = os.dup(stream)
    os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    return private


def _end_with_parent(pipe: int) -> None:
    """The system closes the parent's end of the pipe however the parent ends."""
    os.read(pipe, 1)
    os._exit(1)
