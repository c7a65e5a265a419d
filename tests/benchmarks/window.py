"""The window: its start, its sliders, its longest pauses and its pictures."""

import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtWidgets import QApplication

from reviewer.core.setup import Setup
from reviewer.core.source import Source
from tests.benchmarks.common import median_seconds, report, seconds
from tests.benchmarks.driver import Driver
from tests.builders import dataset, det, obj

# The command, ended by the first painting of a picture. Only the reading starts before Qt is imported.
_UNTIL_PAINTED = """
import os, sys
from reviewer.cli import main
from reviewer.ui import launch

def start_reading(*arguments, start=launch.start_reading):
    reading = start(*arguments)
    from reviewer.ui.canvas.widget import Canvas
    paint = Canvas.paintEvent
    Canvas.paintEvent = lambda *arguments: (paint(*arguments), os._exit(0))
    return reading

launch.start_reading = start_reading
main(sys.argv[1:])
"""
VIEWS = ("gallery", "confusion", "thresholds", "errors", "slices", "review", "anchors", "summary", "dataset")
MOVES = ({"conf": 0.24}, {"iou": 0.55}, {"iou": 0.3}, {"conf": 0.05}, {"conf": 0}, {"iou": 0.5})


def run(folder, one_iou, targets):
    files = folder / "gt.json", folder / "dt.json"
    driver = Driver(Setup((Source(*files),)))
    for name in ("iou", "confidence"):
        report(
            f"window: {name} slider, 95th percentile",
            driver.slider(name),
            *one_iou or (),
            **{"target": 2} if targets else {},
        )

    report_nms(driver)
    report_stalls(driver)
    driver.window.menus.actions["see_fp"].trigger()
    driver.watch(lambda: driver.window.store.set_conf(0))
    grid = driver.find("gallery")
    report(
        f"window: scrolling {grid.count:,} crops",
        driver.frames(grid.verticalScrollBar().setValue, range(0, 12000, 60)),
    )
    driver.close()
    start = partial(subprocess.run, [sys.executable, "-c", _UNTIL_PAINTED, *files], check=True)
    report("window: command to the first picture", median_seconds(start, 3))


def report_nms(driver):
    """From opening its panel to the suggestion, and then from a new setting to the repainted window."""
    report("window: NMS panel, to its suggestion", driver.watch(driver.find("nms_button").click)[0])

    def set_nms(percent):
        """On large data the setting is applied in the background, and the step lasts until it has been."""
        slider.setValue(percent)
        while round(100 * (driver.window.store.state.evaluation.nms or 1)) != percent:
            driver.wait(1)

    slider = driver.find("nms_slider")
    for index, scope in enumerate(("by class", "across classes"), 1):
        driver.find("nms_scope").setCurrentIndex(index)
        step = driver.frames(set_nms, range(5, 100, 2))
        report(f"window: NMS slider {scope}, 95th percentile", step, 0.1, "limit", 1)
    driver.find("nms_scope").setCurrentIndex(0)
    driver.window.docks.reset()


def report_stalls(driver):
    """The longest pause of the event loop: on opening, on each export, and with each view on show."""
    window, scratch = driver.window, Path(tempfile.mkdtemp())
    store, actions = window.store, window.menus.actions
    exports = {
        "csv": partial(window.exports.csv, scratch / "report"),
        "html": partial(window.exports.html, scratch / "report.html"),
        "labels": partial(window.reviewing.sharing.export_labels, "coco", scratch / "labels"),
    }
    stalls = {"open": driver.opening[1]}
    for name, export in exports.items():
        took, stalls[name] = driver.watch(export)
        report(f"window: export {name}", took)
    shutil.rmtree(scratch)

    views = {name: actions.get(f"go_{name}", actions.get(name)).trigger for name in VIEWS}
    for name, show in (views | {"one class": partial(store.change, labels=(0,))}).items():
        steps = [show, *(partial(store.change, **move) for move in MOVES)]
        stalls[name] = max(driver.watch(step)[1] for step in steps)
        store.change(conf=0.25, pages=("picture",), labels=())
        window.docks.reset()
        driver.watch(lambda: None)
    worst = max(stalls, key=stalls.get)
    report(f"window: longest stall ({worst})", stalls.pop(worst))
    print("    others:", ", ".join(f"{name} {stall * 1000:.0f}" for name, stall in stalls.items()))


def resident_mb():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def pictures():
    """24-megapixel pictures, 3,000 boxes on one picture, and memory over many image changes."""
    rng, folder = np.random.default_rng(0), Path(tempfile.mkdtemp())
    Image.fromarray(rng.integers(0, 255, (500, 750, 3), np.uint8)).resize((6000, 4000)).save(
        folder / "0.jpg", quality=85
    )
    paths = [folder / f"{i}.jpg" for i in range(300)]
    for path in paths[1:]:
        os.link(paths[0], path)
    boxes = np.hstack([rng.random((1500, 2)) * [5800, 3800], rng.uniform(40, 200, (1500, 2))])
    data = dataset(
        [obj(box) for box in boxes],
        [det(box + rng.normal(0, 8, 4).clip(-30), rng.random()) for box in boxes],
        [p.name for p in paths],
    )
    driver = Driver(replace(data, images=replace(data.images, paths=paths)))
    driver.window.store.set_conf(0)
    report(
        "window: iou slider, 3,000 boxes on a picture",
        driver.frames(driver.find("iou_slider").setValue, range(5, 96)),
    )

    store, canvas = driver.window.store, driver.find("canvas")

    def shown(image):
        store.show_image(image)
        while canvas.picture.pixels is None:
            driver.wait(1)
        QApplication.processEvents()

    for what, images in (
        ("next 24 MP picture", range(1, 11)),
        ("jump to a 24 MP picture", range(20, 220, 20)),
    ):
        times = [
            (driver.watch(lambda: None), seconds(lambda image=image: shown(image)))[1] for image in images
        ]
        report(f"window: {what}", float(np.median(times)))
    if Path("/proc/self/statm").exists():
        for change in range(1, 2001):
            store.step_image(1)
            driver.wait(8)
            if change in (500, 2000):
                report(f"window: memory after {change:,} image changes", resident_mb(), unit="MB")
    driver.close()
