"""Reads files in a process of its own.

Parsing holds the GIL, which would freeze the window, and only a process can be stopped at any moment.
This module uses no Qt, since it runs on both sides.
"""

import os
import pickle
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from reviewer.core.dataset import Dataset
from reviewer.core.notes import InputError
from reviewer.core.source import Source

# Not `multiprocessing`, which would run a user's script again as it starts.
_START = f"import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); import {__name__} as m; m.serve()"
_REPORT_SECONDS = 0.05


class Interruptible(Protocol):
    interrupt: Callable[[], None]

    def __call__(self, stage: str, done: int, total: int) -> None: ...


def read_sources(sources: Sequence[Source], job: Interruptible) -> list[Dataset | InputError]:
    """For each source, its dataset or what is wrong with it."""
    command, flags = [sys.executable, "-P", "-c", _START], getattr(subprocess, "CREATE_NO_WINDOW", 0)
    results: list[Dataset | InputError] = []
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, creationflags=flags
    ) as child:
        assert child.stdin is not None
        assert child.stdout is not None
        try:
            child.stdin.write(pickle.dumps(sys.path) + pickle.dumps(list(sources)))
            child.stdin.close()
            job.interrupt = child.kill
            job("Reading the files", 0, 0)
            while len(results) < len(sources):
                kind, content = pickle.load(child.stdout)
                if kind == "fault":
                    raise RuntimeError(f"reading the files failed:\n{content}")
                job(*content) if kind == "progress" else results.append(content)
        except (EOFError, pickle.UnpicklingError) as error:
            raise InputError(
                "reading stopped early; the computer may have run out of memory", sources[0].gt
            ) from error
        finally:
            child.kill()
    return results


def serve() -> None:
    from reviewer.formats import load_source

    channel = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # so that nothing printed can corrupt the messages
    last = time.monotonic()

    def send(kind: str, content: Any) -> None:
        pickle.dump((kind, content), channel, pickle.HIGHEST_PROTOCOL)
        channel.flush()

    def progress(stage: str, done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last > _REPORT_SECONDS:
            last = time.monotonic()
            send("progress", (stage, done, total))

    for source in pickle.load(sys.stdin.buffer):
        try:
            send("result", load_source(source, progress))
        except InputError as error:
            send("result", error)
        except Exception:
            send("fault", traceback.format_exc())
