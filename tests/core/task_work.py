"""Work for tasks, in a module that a child process can import. It must not import NumPy until asked to."""

import itertools
import os
import sys
import threading
import time
from pathlib import Path

from reviewer.core.notes import InputError
from reviewer.core.tasks import Task


def squares(count, progress):
    for number in range(count):
        progress("Squaring", number, count)
        yield number**2
    return "all squared"


def report_for_ever(progress):
    while True:
        progress("Waiting", 1, 2)
        time.sleep(0.005)


def count_on_disk(path, size, progress):
    """The file's size is the number of parts that have been made."""
    with path.open("wb", buffering=0) as file:
        for _ in itertools.count():
            file.write(b".")
            yield bytes(size)


def one_part_then_wait(progress):
    """It never reports, so nothing but killing it ends it."""
    yield os.getpid()
    threading.Event().wait()


def refuse(progress):
    yield 1
    raise InputError("too-few", "only {count}", Path("a.json"), count=3)


def give_a_lock(progress):
    return threading.Lock()


def process_id(progress):
    return os.getpid()


def through_another_child(progress):
    return os.getpid(), Task(process_id, process=True).start().result(progress)


def add_with_numpy(progress):
    assert "numpy" not in sys.modules
    time.sleep(0.2)  # lets the thread that watches the parent begin its read
    import numpy as np

    print("noise", flush=True)
    return int(np.arange(5).sum()), sys.stdin.buffer.read()


def introduce_and_wait(progress):
    yield f"{os.getpid()} {os.getppid()} {Path(sys.prefix).name}"
    threading.Event().wait()


def be_a_parent():
    """Prints its own id and its child's introduction, and waits to be killed."""
    for line in Task(introduce_and_wait, process=True).start().stream():
        print(os.getpid(), line, flush=True)
