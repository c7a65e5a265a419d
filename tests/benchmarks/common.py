"""What the benchmarks share: generated workloads and a timer."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def workload(shape, seed=0, scale=1):
    """The folder that holds `gt.json` and `dt.json`. It is made once, in the temporary folder."""
    folder = Path(tempfile.gettempdir()) / "reviewer-workloads" / f"{shape}-{seed}-{scale:g}"
    if not (folder / "dt.json").exists():
        words = ["-m", "tests.benchmarks.workloads", shape, folder, str(seed), str(scale)]
        subprocess.run([sys.executable, *words], check=True)  # a process gives its memory back
    return folder


def seconds(function):
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def median_seconds(function, repeats=5):
    return statistics.median(seconds(function) for _ in range(repeats))


def in_turns(functions, repeats=5):
    """The median seconds of each function. They take turns, so that a busy moment affects them alike."""
    times = [[seconds(function) for function in functions] for _ in range(repeats)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def report(what, ours, theirs=None, who="peer", target=None, unit="ms"):
    """One line of results. Times are given in seconds, and memory in MB."""
    scale = 1000 if unit == "ms" else 1
    line = f"  {what:44}{ours * scale:9.1f} {unit}"
    if theirs is not None:
        line += f"  {who:>11}{theirs * scale:9.1f} {unit}{theirs / ours:8.2f}x"
    if target is not None:
        line += f"  target {target:g}x: {'met' if theirs / ours >= target else 'MISSED'}"
    print(line, flush=True)
