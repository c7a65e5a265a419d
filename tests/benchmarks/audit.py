"""The whole `reviewer audit` with an empty cache, against CleanVision's `find_issues`.

CleanVision is no dependency. `CLEANVISION_PYTHON` names a Python that has it.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np

from tests.benchmarks import models
from tests.benchmarks.common import report
from tests.planted_copies import altered, write

PEER = os.environ.get("CLEANVISION_PYTHON", sys.executable)
FOLDER = Path(tempfile.gettempdir()) / "reviewer-audit-workload"
SMALL, MANY = 2000, 100_000
COPY_EVERY = 50

_FIND_ISSUES = "import sys; from cleanvision import Imagelab; Imagelab(sys.argv[1]).find_issues()"


def scene(random, size):
    """Patches of every scale and a sensor's grain, which come to a real photo's bytes for each pixel."""
    pixels = np.zeros((3, 4, 3), np.float32)
    while len(pixels) < size[1]:
        height, width = np.minimum(np.multiply(pixels.shape[:2], 2), size[::-1]).tolist()
        pixels = cv2.resize(pixels, (width, height))
        pixels += (
            random.standard_normal((height, width, 1 if width > 16 else 3), np.float32) * 90 / width**0.45
        )
    return (cv2.resize(pixels, size) + 120).clip(0, 255).astype(np.uint8)


def generated(count, size):
    """A YOLO dataset, in which every fiftieth training picture has an altered copy in `val`."""
    folder, random = FOLDER / f"{count}-{size[0]}", np.random.default_rng(0)
    if (folder / "data.yaml").exists():
        return folder
    for part in "images/train", "images/val", "labels/train", "labels/val":
        (folder / part).mkdir(parents=True, exist_ok=True)
    for number in range(count):
        split = "val" if number % 5 == 1 else "train"
        if number % COPY_EVERY != 1:
            pixels = scene(random, size)
        write(
            folder / f"images/{split}/{number}.jpg",
            altered(pixels, random) if number % COPY_EVERY == 1 else pixels,
        )
        boxes = np.column_stack([random.uniform(0.2, 0.8, (3, 2)), random.uniform(0.05, 0.3, (3, 2))]).round(
            4
        )
        lines = [" ".join(map(str, [label, *box])) for label, box in enumerate(boxes)]
        (folder / f"labels/{split}/{number}.txt").write_text("\n".join(lines))
    (folder / "data.yaml").write_text("train: images/train\nval: images/val\nnames: [a, b, c]\n")
    return folder


def audited(folder):
    """The seconds and MB of a first audit, the seconds of a second, and the groups of duplicates."""
    command = [sys.executable, "-m", "reviewer", "audit", "data.yaml", "--json"]
    with tempfile.TemporaryDirectory() as cache, (Path(cache) / "audit.json").open("w+b") as output:
        variables = {"REVIEWER_CACHE": cache, "PYTHONPATH": str(Path(__file__).resolve().parents[2])}
        first = models.measured(command, folder, output, **variables)
        again = models.measured(command, folder, **variables)
        output.seek(0)
        return *first, again[0], json.load(output)["duplicates"]


def compare(what, folder, target, repeats):
    theirs = [PEER, "-c", _FIND_ISSUES, "images"]
    rows = [
        [*audited(folder)[:3], *models.measured(theirs, folder, TQDM_DISABLE="1")] for _ in range(repeats)
    ]
    seconds, memory, cached, their_seconds, their_memory = map(statistics.median, zip(*rows, strict=True))
    report(what, seconds, their_seconds, "CleanVision", target, "s")
    report("its peak memory", memory, their_memory, "CleanVision", unit="MB")
    report("again, from the cache", cached, unit="s")


def at_scale(count):
    seconds, memory, cached, groups = audited(generated(count, (160, 120)))
    found = {tuple(sorted(int(Path(image["name"]).stem) for image in group["images"])) for group in groups}
    planted = {(number - 1, number) for number in range(1, count, COPY_EVERY)}
    report(f"{count:,} pictures of 160 x 120", seconds, unit="s")
    report("its peak memory", memory, 1024, "limit", 1, "MB")
    report("again, from the cache", cached, unit="s")
    print(
        f"  {len(found & planted)} of {len(planted)} planted copies, and {len(found - planted)} other groups"
    )


def main(repeats=3, small=SMALL, many=MANY):
    if subprocess.run([PEER, "-c", "import cleanvision"], capture_output=True, check=False).returncode:
        print("  no comparison: set CLEANVISION_PYTHON to a Python that has cleanvision")
    else:
        if not (models.FOLDER / "data.yaml").exists():
            models.make_photos()
        compare(f"{models.PHOTOS} large photos", models.FOLDER, 10, repeats)
        compare(f"{small:,} photos of 640 x 480", generated(small, (640, 480)), 2, repeats)
    at_scale(many)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
