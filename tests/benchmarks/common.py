"""What the benchmarks share: generated workloads and a timer."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

GENERATOR = Path(__file__).resolve().parents[3] / "shared" / "tools" / "make_workload.py"


def workload(shape, seed=0, scale=1):
    """The folder that holds `gt.json` and `dt.json`. It is generated once and kept in the temporary folder."""
    folder = Path(tempfile.gettempdir()) / "reviewer-workloads" / f"{shape}-{seed}-{scale:g}"
    if not (folder / "dt.json").exists():
        command = [sys.executable, GENERATOR, shape, folder, "--seed", str(seed), "--scale", str(scale)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return folder


def seconds(function):
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def median_seconds(function, repeats=5):
    return statistics.median(seconds(function) for _ in range(repeats))
