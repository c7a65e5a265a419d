"""From weights to figures, against `yolo val` on the same ONNX file.

Ultralytics is no dependency. `ULTRALYTICS_PYTHON` names a Python that has it, with onnx and onnxruntime.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
import psutil

from tests.benchmarks.common import report

PEER = os.environ.get("ULTRALYTICS_PYTHON", sys.executable)
FOLDER = (
    Path(tempfile.gettempdir()) / "reviewer-model-workload"
)  # apart, or other workloads would find its photos
PHOTOS, CLASSES = 144, 4
SIZES = ((6000, 4000), (4032, 3024), (4032, 3024), (3024, 4032))  # a camera's, and a phone's

# YOLO11n with random weights. Its layers are scaled on noise, so that it gives a full list for every photo.
_EXPORT = f"""
import torch, ultralytics
from ultralytics.nn.tasks import DetectionModel
torch.manual_seed(0)
model = ultralytics.YOLO("yolo11n.yaml")
network = DetectionModel("yolo11n.yaml", nc={CLASSES}, verbose=False)
network.args, network.task, model.model = model.model.args, "detect", network
for layer in network.modules():
    if isinstance(layer, torch.nn.BatchNorm2d):
        layer.momentum = 1
with torch.no_grad():
    network.train()(torch.nn.functional.interpolate(torch.rand(4, 3, 80, 80), size=640, mode="bilinear"))
import shutil; shutil.move(model.export(format="onnx", imgsz=640), "best.onnx")
"""
_VAL = "from ultralytics.cfg import entrypoint; entrypoint('yolo val model=best.onnx data=data.yaml')"


def make_photos():
    """Smooth scenes with a sensor's grain, which come to a real photo's bytes for each pixel."""
    random = np.random.default_rng(0)
    for kind in ("images", "labels"):
        (FOLDER / kind / "val").mkdir(parents=True, exist_ok=True)
    grain = random.normal(16, 4, (6000, 6000, 1)).clip(0, 32).astype(np.uint8).repeat(3, axis=2)
    for number in range(PHOTOS):
        width, height = size = SIZES[number % len(SIZES)]
        pixels, rows = cv2.resize(random.integers(0, 220, (24, 32, 3), np.uint8), size), []
        for label in random.integers(CLASSES, size=3):
            centre, sides = random.uniform(0.2, 0.8, 2), random.uniform(0.05, 0.3, 2)
            corners = [((centre + way * sides / 2) * size).astype(int).tolist() for way in (-1, 1)]
            cv2.rectangle(pixels, *corners, (50 * int(label), 200, 40), -1)
            rows.append(" ".join(map(str, [label, *centre, *sides])))
        photo = cv2.add(pixels, grain[:height, :width])
        cv2.imwrite(FOLDER / f"images/val/{number}.jpg", photo, [cv2.IMWRITE_JPEG_QUALITY, 90])
        (FOLDER / f"labels/val/{number}.txt").write_text("\n".join(rows))
    names = [str(number) for number in range(CLASSES)]
    (FOLDER / "data.yaml").write_text(f"train: images/val\nval: images/val\nnames: {names}\n")


def measured(command, folder=FOLDER, output=subprocess.DEVNULL, **variables):
    """The seconds, and the most MB that the process and its children held together."""
    environment = os.environ | {"YOLO_OFFLINE": "true", "YOLO_AUTOINSTALL": "false"} | variables
    start, peak = time.perf_counter(), 0
    with psutil.Popen(command, cwd=folder, env=environment, stdout=output) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.05)
    if process.returncode:
        sys.exit(f"  {command} failed")
    return time.perf_counter() - start, peak / 2**20


def main(repeats=3):
    if subprocess.run([PEER, "-c", "import ultralytics"], capture_output=True, check=False).returncode:
        sys.exit("  skipped: set ULTRALYTICS_PYTHON to a Python that has ultralytics, onnx and onnxruntime")
    if not (FOLDER / "data.yaml").exists():
        make_photos()
    if not (FOLDER / "best.onnx").exists():
        measured([PEER, "-c", _EXPORT])
    ours, rows = [sys.executable, "-m", "reviewer", "evaluate", "data.yaml", "best.onnx"], []
    for _ in range(repeats):
        with tempfile.TemporaryDirectory() as cache:
            variables = {"REVIEWER_CACHE": cache, "PYTHONPATH": str(Path(__file__).resolve().parents[2])}
            first, again = (measured(ours, **variables) for _ in range(2))
        rows.append([*first, again[0], *measured([PEER, "-c", _VAL])])
    seconds, memory, cached, their_seconds, their_memory = map(statistics.median, zip(*rows, strict=True))
    report(f"weights to figures, {PHOTOS} large photos", seconds, their_seconds, "yolo val", 2)
    report("its peak memory", memory, their_memory, "yolo val", 2, "MB")
    report("again, from the cache", cached)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
