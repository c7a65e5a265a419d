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
    command, flags = [sys.executable, "-P", "-c", _START], getattr(subprocess, "CREATE_NO_WINDOW", 0)
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=output, stderr=errors, creationflags=flags
    ) as child:
        assert child.stdin is not None
        try:
            child.stdin.write(pickle.dumps(sys.path) + pickle.dumps(work))
            child.stdin.flush()
            yield child
        finally:
            child.kill()


def serve() -> None:
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # so that nothing printed can corrupt the output
    work: Callable[[Any], None] = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with output:
        work(output)


def _end_with_parent() -> None:
    os.read(0, 1)
    os._exit(1)
