"""Both ends of a Python process that serves one call. `tasks` is its only user.

This is not `multiprocessing`, which would run a user's script again as it starts, or fork its threads.
"""

import os
import pickle
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO, TYPE_CHECKING, Any

if TYPE_CHECKING:
    from subprocess import Popen

_START = f"import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); import {__name__} as m; m.serve()"
_PIPE_BYTES = 2**20  # the parent needs the GIL for each read, so the fewer the better


def can_start_child() -> bool:
    """In a frozen program `sys.executable` is the program itself, and in an embedded one it may be empty."""
    return bool(sys.executable) and not hasattr(sys, "frozen")


def start_child() -> "Popen[bytes]":
    """A process that waits for `call_in`. It shares no stream with the terminal."""
    import subprocess  # slow to import, and the child does without it

    options: dict[str, Any] = {"start_new_session": True}  # Ctrl+C is for the parent to handle
    if sys.platform == "win32":
        # A venv's python.exe only launches the real one, which would still be writing for a moment after
        # the launcher had been killed and waited for. So start the real one, as `multiprocessing` does.
        options = {
            "executable": vars(sys)["_base_executable"],
            "env": os.environ | {"__PYVENV_LAUNCHER__": sys.executable},
            # No console at all: under Wine, the host of a hidden one outlives a child killed as it starts.
            "creationflags": subprocess.DETACHED_PROCESS,
        }
    command, pipe = [sys.executable, "-P", "-c", _START], subprocess.PIPE
    child = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, **options)
    if sys.platform == "linux" and child.stdout:
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(child.stdout, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    return child


def call_in(child: "Popen[bytes]", function: Callable[[IO[bytes]], None]) -> IO[bytes]:
    """`function` must pickle. It is given the other end of the pipe that this returns."""
    assert child.stdin is not None
    assert child.stdout is not None
    child.stdin.write(pickle.dumps(sys.path) + pickle.dumps(function))
    child.stdin.flush()
    return child.stdout


def serve() -> None:
    # Nothing printed may corrupt the output.
    output = os.fdopen(_take_over(1), "wb")
    function = pickle.load(sys.stdin.buffer)
    # On Windows, a read that waits on standard input itself stalls the import of NumPy (numpy#24290).
    threading.Thread(target=_end_with_parent, args=[_take_over(0)], daemon=True).start()
    function(output)


def _take_over(stream: int) -> int:
    """A private descriptor for a standard stream, which is left pointing at the null device."""
    private = os.dup(stream)
    os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    return private


def _end_with_parent(pipe: int) -> None:
    """The system closes the parent's end of the pipe however the parent ends."""
    os.read(pipe, 1)
    os._exit(1)
