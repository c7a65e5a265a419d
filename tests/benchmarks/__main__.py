"""Times this program and its peers in turn, and prints medians and ratios."""

import argparse
import importlib
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from tests.benchmarks import engine, process
from tests.benchmarks.common import workload

SHAPES = ("small", "coco", "dense", "longtail")
SCRIPTS = ("loading", "anchors", "review")
PARTS = ("engine", "process", "window", "commands", "scale", "pictures", *SCRIPTS)


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=SHAPES)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    parts = set(arguments.parts)
    window = (
        importlib.import_module("tests.benchmarks.window")
        if parts & {"window", "scale", "pictures"}
        else None
    )

    if "pictures" in parts:  # first, while the process's memory is its own
        print("pictures")
        window.pictures()
    for shape in arguments.shapes if parts & set(PARTS[:4]) else ():
        print(shape)
        folder, targets = workload(shape, arguments.seed), shape != "small"
        one_iou = engine.run(folder, targets, shape == "coco") if "engine" in parts else None
        if "process" in parts:
            process.run(folder, targets)
        if "window" in parts:
            window.run(folder, one_iou, targets and one_iou)
        if "commands" in parts and shape in ("small", "coco"):
            process.other_commands(folder, Path(tempfile.mkdtemp()))
    if "scale" in parts:
        print("coco, with 10 times the images")
        large = workload("coco", arguments.seed, 10)
        process.run(large, False, 3)
        both = [
            process.ours(folder, "evaluate", "--json") for folder in (large, workload("coco", arguments.seed))
        ]
        time, memory = np.divide(*process.measure(both, 3))
        print(f"  {time:.1f} times the time and {memory:.1f} times the memory of coco; target 12")
        window.run(large, None, False)
    for name in SCRIPTS:
        if name in parts:
            print(name, flush=True)
            subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}"], check=False)


main()
