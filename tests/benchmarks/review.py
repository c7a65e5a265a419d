"""Measures the queue of suspect labels: how well it is ordered, and how quickly it moves on.

Run it with `python -m tests.benchmarks.review`, or add `ranking`, `speed` or `crowded` for one part.
"""

import os
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np

import reviewer
from reviewer import Outcome
from reviewer.core.setup import Setup
from reviewer.review.suspects import find_suspects
from tests.benchmarks.common import workload
from tests.review.corruption import FAULTS, found_within, spoil

VOC = Path(__file__).resolve().parents[3] / "shared" / "data" / "padilla-voc100"
VERDICTS = 60
MOST_TIMES_SLIDER = 1.5
CROWDS, ADDITIONS, MOST_GROWTH = (2_000, 20_000), 300, 15


def generated():
    return reviewer.load(workload("coco") / "gt.json", workload("coco") / "dt.json")


def rank(name, data, seeds):
    totals, of_kind, in_queue = np.zeros(7), np.zeros(len(FAULTS)), np.zeros(len(FAULTS))
    for seed in range(seeds):
        spoilt = spoil(data, seed)
        model, count = reviewer.Evaluation(spoilt.data), len(spoilt.kind)
        queue = find_suspects(model).at(model.at())
        queued = spoilt.leads_to(queue.is_object, queue.row)
        errors = model.at().boxes(Outcome.FP, Outcome.FN)
        rows = np.concatenate([errors.predictions, errors.objects])
        shuffle = np.random.default_rng(seed).permutation
        by_chance = shuffle(spoilt.leads_to(np.arange(len(rows)) >= len(errors.predictions), rows))
        tops = [found_within(faults, count) for faults in (queued, shuffle(queued), by_chance)]
        totals += count, len(queue), *tops, found_within(queued, 3 * count), found_within(queued, len(queue))
        of_kind += np.bincount(spoilt.kind, minlength=len(FAULTS))
        in_queue += np.bincount(spoilt.kind[np.unique(queued[queued >= 0])], minlength=len(FAULTS))
    count, length, *found = totals
    print(f"{name}: {count / seeds:,.0f} faults, a queue of {length / seeds:,.0f}, mean of {seeds} seeds")
    titles = ("first N of the queue", "N at random from the queue", "N at random from FP and FN")
    titles += ("first 3N of the queue", "whole queue")
    print("  share of the N faults that are found in")
    for title, value in zip(titles, found, strict=True):
        print(f"    {title:<28}{value / count:6.1%}")
    print(
        "  in the queue: "
        + ", ".join(f"{k} {s:.0%}" for k, s in zip(FAULTS, in_queue / of_kind, strict=True))
    )


def ranking():
    rank("coco", generated(), 3)
    voc = reviewer.load(VOC / "gts/pascalvoc_format", VOC / "dets/abs_xyx2y2", pred_names=VOC / "voc.names")
    rank("padilla-voc100", voc, 100)
    return 0


def idle(seconds):
    from PySide6.QtCore import QEventLoop, QTimer

    loop = QEventLoop()
    QTimer.singleShot(round(seconds * 1000), loop.quit)
    loop.exec()


@contextmanager
def window_on(data):
    """With a new review, and with settings of its own."""
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from PySide6.QtCore import QSettings
    from PySide6.QtWidgets import QApplication

    from reviewer.api.project import Project
    from reviewer.ui.launch import launch

    app = QApplication.instance() or QApplication([])
    with tempfile.TemporaryDirectory() as folder:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        os.environ["XDG_DATA_HOME"] = folder
        window = launch(Setup())
        window.showNormal()
        window.resize(1366, 740)
        sources = (data.source,) if data.source else ()
        window.store.open(Project([data], Setup(sources, review=Path(folder) / "a.review")).prepare())
        idle(0.3)
        yield app, window
        window.close()


def speed():
    """Each time runs from the input until the window has been painted, through the event loop."""
    from PySide6.QtWidgets import QDoubleSpinBox

    def milliseconds(act, count, pause=0.02):
        times = []
        for nth in range(count):
            start = time.perf_counter()
            act(nth)
            app.processEvents()
            times.append(1000 * (time.perf_counter() - start))
            idle(pause)
        return np.median(times), np.percentile(times, 95)

    def slide(name, values):
        return milliseconds(
            lambda nth: window.findChild(QDoubleSpinBox, name).setValue(values[nth]), len(values)
        )

    def sliders(when):
        times[f"IoU, {when}"] = slide("iou", np.linspace(0.8, 0.5, 31))
        times[f"confidence, {when}"] = slide("confidence", np.linspace(0.55, 0.25, 31))

    data, times = generated(), {}
    with window_on(data) as (app, window):
        sliders("no review")
        actions = window.menus.actions
        times["opening the queue"] = milliseconds(lambda nth: actions["next_suspect"].trigger(), 1)

        def judge(nth):
            is_object = window.store.state.box.is_object
            actions["not_an_object" if is_object else "missing_label"].trigger()

        times["verdict to next suspect"] = milliseconds(judge, VERDICTS, pause=0.15)
        assert len(window.store.state.review.entries) == VERDICTS
        idle(1)
        sliders("in the queue")
    print(f"{len(data.predictions):,} predictions{'median':>18}{'95%':>9}")
    for name, (median, most) in times.items():
        print(f"{name:<28}{median:6.1f} ms{most:6.1f} ms")
    return int(times["verdict to next suspect"][0] > MOST_TIMES_SLIDER * times["IoU, no review"][0])


def one_full_picture(count):
    """A grid of predictions, with a label under every other one."""
    cells = np.column_stack(np.divmod(np.arange(count), round(count**0.5))) * 20.0
    boxes, labels = np.hstack([cells, cells + 15]), np.zeros(count, int)
    found = {"boxes": boxes, "labels": labels, "scores": np.linspace(0.99, 0.5, count)}
    return reviewer.from_arrays([{"boxes": boxes[::2] + 1, "labels": labels[::2]}], [found])


def on_one_picture(count):
    """Seconds, by what is done."""

    def timed(*names):
        start = time.perf_counter()
        for name in names:
            window.menus.actions[name].trigger()
            app.processEvents()
        return time.perf_counter() - start

    times, data = {}, one_full_picture(count)
    with window_on(data) as (app, window):
        timed("next_suspect")
        each = [timed("missing_label") for _ in range(ADDITIONS)]
        assert len(window.store.state.review.corrections) == ADDITIONS
        times["one of the first 20 missing labels"] = np.median(each[:20])
        times[f"one of the last 20 of {ADDITIONS}"] = np.median(each[-20:])
    for verdict in ("model_error", "missing_label"):
        with window_on(data) as (app, window):
            times[f"select all, then {verdict}"] = timed("select_all", verdict)
            assert len(window.store.state.review.entries) == count // 2
    return times


def crowded():
    """Verdicts on a picture with ten times the boxes should take at most about ten times as long."""
    fewer, more = map(on_one_picture, CROWDS)
    print(f"{'predictions on one picture':<38}{CROWDS[0]:>10,}{CROWDS[1]:>10,}    growth")
    for name in fewer:
        times = "".join(f"{each[name] * 1000:7.0f} ms" for each in (fewer, more))
        print(f"{name:<38}{times}{more[name] / fewer[name]:9.1f}x")
    return int(any(more[name] > MOST_GROWTH * fewer[name] for name in fewer))


if __name__ == "__main__":
    parts = [
        part for part in (ranking, speed, crowded) if part.__name__ in sys.argv[1:] or len(sys.argv) == 1
    ]
    sys.exit(max(part() for part in parts))
