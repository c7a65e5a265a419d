"""How much longer ten times the boxes on one picture take. Linear growth is 10, and quadratic 100."""

import statistics
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication

from reviewer import Evaluation, InputError
from reviewer.metrics.protocols import PROTOCOLS
from reviewer.review.suspects import find_suspects
from tests.arrangements import ARRANGEMENTS, arranged, piled
from tests.benchmarks import process
from tests.benchmarks.common import in_turns, median_seconds, report
from tests.benchmarks.driver import Driver
from tests.builders import one_of_each_error, saved

COUNTS = (10_000, 100_000)
SELECTED = (2_000, 20_000)


def figures(data):
    """Under every protocol that applies."""
    for name, protocol in PROTOCOLS.items():
        if protocol.applies_to(data):
            Evaluation(data, name).at().map  # noqa: B018


def errors(data):
    evaluation = Evaluation(data)
    evaluation.prepare()
    point = evaluation.at(0.3)
    return point.errors, point.confusion


def line(name, columns):
    cells = (f"{what} {large:6.2f} s {large / small:4.1f}x" for what, (small, large) in columns.items())
    print(f"  {name:8}", "   ".join(cells), flush=True)


def engine(sets):
    models = [Evaluation(data) for data in sets]
    for model in models:
        model.prepare()
    with tempfile.TemporaryDirectory() as name:
        files = [saved(data, Path(name, str(nth))) for nth, data in enumerate(sets)]
        command = process.measure([["-m", "reviewer", "evaluate", *each, "--json"] for each in files], 3)
    return {
        "protocols": in_turns([partial(figures, data) for data in sets], 3),
        "errors": in_turns([partial(errors, data) for data in sets], 3),
        "suspects": in_turns([partial(find_suspects, model) for model in models], 3),
        "command": command[:, 0],
    }


def window(driver, sets):
    """From loaded data to the first view with the suspects ranked, and then a step of the IoU slider."""
    opening, sliding, slider = [], [], driver.find("iou_slider")
    for data in sets:
        opening.append(driver.watch(partial(driver.window.start, data))[0])
        sliding.append(
            statistics.median(driver.frames(slider.setValue, [iou]) for iou in (30, 45, 60, 75, 50))
        )
    return {"window": opening, "slider": sliding}


def selecting(driver, seed):
    """Ctrl+A until all is painted, and the painting alone."""
    store, times = driver.window.store, {"select all": [], "paint": []}

    def select_all():
        store.select(None)
        driver.window.menus.actions["select_all"].trigger()
        QApplication.processEvents()

    for count in SELECTED:
        driver.watch(partial(driver.window.start, arranged("grid", count, seed)))
        store.change(conf=1.1)  # so that every object is missed
        times["select all"].append(median_seconds(select_all))
        assert len(store.state.boxes) == count
        times["paint"].append(median_seconds(driver.find("canvas").repaint))
    return times


def refuse(data):
    with suppress(InputError):
        Evaluation(data).at()
        raise AssertionError("the pile was not refused")


def run(seed):
    driver = Driver(one_of_each_error())
    for name in ARRANGEMENTS:
        sets = [arranged(name, count, seed) for count in COUNTS]
        line(name, engine(sets) | window(driver, sets))
    line(f"{SELECTED[1]:,}", selecting(driver, seed))
    driver.close()
    report("refusing 100,000 boxes on one spot", median_seconds(partial(refuse, piled(COUNTS[1])), 3))
