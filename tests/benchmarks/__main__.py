"""Times this program and its peers in turn, and prints medians and ratios."""

import argparse
import compileall
import importlib
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import reviewer
from tests.benchmarks import api, engine, process, shapes
from tests.benchmarks.common import workload

SHAPES = ("small", "coco", "dense", "longtail")
SMALL_AND_LARGE = ("small", "coco")
BY_SHAPE = ("engine", "process", "window", "job", "commands", "python", "loading")
SCRIPTS = ("anchors", "review", "models", "audit", "convert")
PARTS = (*BY_SHAPE, "geometries", "scale", "growth", "pictures", "findings", *SCRIPTS)


def in_window(module, function, *arguments):
    """Runs in a new process, as a user's window does. Imported late, so that other parts need no Qt."""
    work = getattr(importlib.import_module(f"tests.benchmarks.{module}"), function)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        pool.submit(work, *arguments).result()


def script(name, *arguments):
    subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}", *map(str, arguments)], check=False)


def run_shape(shape, folder, parts):
    targets = shape != "small"
    one_iou = engine.run(folder, targets, shape == "coco") if "engine" in parts else None
    if "process" in parts:
        process.run(folder, targets)
        if shape == "coco":
            process.rank(folder)
    if "window" in parts:
        in_window("window", "run", folder, one_iou, targets and one_iou)
    features = {
        "job": lambda: in_window("job", "run", folder),
        "commands": lambda: process.other_commands(folder),
        "python": lambda: api.run(folder),
        "loading": lambda: script("loading", folder),
    }
    for name, run in features.items():
        if name in parts and shape in SMALL_AND_LARGE:
            run()


def run_scale(seed):
    large = workload("coco", seed, 10)
    process.run(large, False, 3)
    process.growth(workload("coco", seed), large)
    in_window("window", "run", large, None, False)
    in_window("job", "run", large)


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=SHAPES)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    parts = set(arguments.parts)
    sys.stdout.reconfigure(line_buffering=True)  # other processes print in between
    # As pip did for the peers. With PYTHONDONTWRITEBYTECODE, each run from a checkout would compile it again.
    compileall.compile_dir(reviewer.__path__[0], quiet=1)

    if "pictures" in parts:
        print("pictures")
        in_window("window", "pictures")
    for shape in arguments.shapes if parts & set(BY_SHAPE) else ():
        print(shape)
        run_shape(shape, workload(shape, arguments.seed), parts)
    for kind in shapes.KINDS if "geometries" in parts else ():
        print(kind)
        shapes.run(kind, folder := workload(kind, arguments.seed))
        in_window("shapes", "window", kind, folder)
    if "scale" in parts:
        print("coco, with 10 times the images")
        run_scale(arguments.seed)
    if "growth" in parts:
        print("ten times the boxes on one picture")
        in_window("growth", "run", arguments.seed)
    if "findings" in parts:
        print("findings")
        script("findings", arguments.seed)
    for name in SCRIPTS:
        if name in parts:
            print(name)
            script(name)


main()
