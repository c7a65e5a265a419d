"""Work for child processes. NumPy must not be imported before that work starts."""

import os
import subprocess
import sys
import threading
import time
from pathlib import Path

from reviewer.core.child import child_process


def add_with_numpy(output):
    assert "numpy" not in sys.modules
    time.sleep(0.2)  # lets the thread that watches the parent begin its read
    import numpy as np

    print("noise", flush=True)
    output.write(b"%d%s" % (np.arange(5).sum(), sys.stdin.buffer.read()))


def introduce_and_wait(output):
    output.write(f"{os.getpid()} {Path(sys.prefix).name}\n".encode())
    output.flush()
    threading.Event().wait()


def be_a_parent():
    """Prints its own id and the one it has for its child, then the child's line, and waits to be killed.

    The child shares its standard error, which therefore closes only when both have ended.
    """
    with child_process(introduce_and_wait, subprocess.PIPE, sys.stderr) as child:
        print(os.getpid(), child.pid, child.stdout.readline().decode().strip(), flush=True)
        threading.Event().wait()
