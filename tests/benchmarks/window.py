"""The real window, timed through its event loop. Without a display it is drawn off screen."""

import os
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from reviewer.core.setup import Setup
from reviewer.core.source import Source
from reviewer.ui import theme
from reviewer.ui.jobs import Lane
from reviewer.ui.launch import launch
from tests.benchmarks.common import report, seconds
from tests.builders import dataset, det, obj


class Driver:
    def __init__(self, what):
        if QApplication.instance() is None:
            os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_DATA_HOME"] = tempfile.mkdtemp()
            os.environ.setdefault("QT_QPA_PLATFORM", "xcb" if os.environ.get("DISPLAY") else "offscreen")
            QApplication([])
            theme.install()
        self.window = launch(Setup())
        self.window.showNormal()
        self.window.resize(1366, 768)
        self.wait(300)
        start, shown = time.perf_counter(), []
        self.window.store.changed.connect(
            lambda: QTimer.singleShot(0, lambda: shown.append(time.perf_counter())),
            Qt.ConnectionType.SingleShotConnection,
        )
        self.opening = self.watch(lambda: self.window.start(what))
        self.first_view = shown[0] - start

    def find(self, name):
        return self.window.findChild(QWidget, name)

    def wait(self, milliseconds=30):
        loop = QEventLoop()
        QTimer.singleShot(milliseconds, loop.quit)
        loop.exec()

    def watch(self, action):
        """Does `action` and waits for its background work. Returns its seconds, and the longest stall."""
        ticks, loop, timer = [time.perf_counter()], QEventLoop(), QTimer(interval=2)
        idle = 0

        def tick():
            nonlocal idle
            ticks.append(time.perf_counter())
            idle = 0 if any(lane.busy for lane in self.window.findChildren(Lane)) else idle + 1
            if idle > 2:
                loop.quit()

        timer.timeout.connect(tick)
        QTimer.singleShot(0, lambda: (action(), timer.start()))
        loop.exec()
        timer.stop()
        return ticks[-1] - ticks[0], float(np.diff(ticks).max())

    def frames(self, change, values):
        """The 95th percentile of the seconds from a change to the end of the painting that it causes."""

        def frame(value):
            change(value)
            for _ in range(3):  # a plot asks for its repaint in a second round of events
                QApplication.processEvents()

        return float(np.percentile([seconds(lambda value=value: frame(value)) for value in values], 95))

    def slider(self, name):
        slider = self.find(f"{name}_slider")
        sweep = np.linspace(slider.minimum(), slider.maximum(), 91).astype(int).tolist()
        result = self.frames(slider.setValue, sweep + sweep[-2::-1])
        self.window.store.update(iou=0.5, conf=0.25)
        return result

    def close(self):
        self.window.close()
        self.window.deleteLater()
        self.wait()


def run(folder, one_iou, targets):
    driver = Driver(Setup((Source(folder / "gt.json", folder / "dt.json"),)))
    report("window: open to the first view", driver.first_view)
    for name in ("iou", "confidence"):
        report(
            f"window: {name} slider, 95th percentile",
            driver.slider(name),
            *one_iou or (),
            **{"target": 2} if targets else {},
        )

    menus, docks, scratch = driver.window.menus, driver.window.docks, Path(tempfile.mkdtemp())
    actions = {
        name: menus.actions[name].trigger for name in ("next_error", "confusion", "thresholds", "see_fp")
    }
    actions |= {
        name: lambda name=name: docks.bring_up(name) for name in ("errors", "slices", "review", "anchors")
    }
    actions |= {
        "csv": lambda: driver.window.exports.csv(scratch),
        "html": lambda: driver.window.exports.html(scratch / "r.html"),
    }
    stalls = {"open": driver.opening[1]} | {name: driver.watch(action)[1] for name, action in actions.items()}
    worst = max(stalls, key=stalls.get)
    report(f"window: longest stall ({worst})", stalls[worst])
    print(
        "    others:",
        ", ".join(f"{name} {stall * 1000:.0f}" for name, stall in stalls.items() if name != worst),
    )

    docks.reset()
    driver.watch(lambda: driver.window.store.set_conf(0))
    grid = driver.find("gallery")
    report(
        f"window: scrolling {grid.count:,} crops",
        driver.frames(grid.verticalScrollBar().setValue, range(0, 12000, 60)),
    )
    driver.close()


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
