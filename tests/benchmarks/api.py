"""Each call of the Python API, from a dataset that has none of its indexes yet."""

from dataclasses import replace
from functools import partial

import numpy as np

import reviewer
from reviewer.anchors.grid import all_anchors
from reviewer.anchors.sets import PRESETS
from reviewer.anchors.targets import training_targets
from reviewer.metrics.protocols import PROTOCOLS
from tests.anchors.plain import xyxy
from tests.benchmarks.common import median_seconds, report


def _by_image(count, boxes, **more):
    order = np.argsort(boxes.image, kind="stable")
    columns = {"boxes": xyxy(boxes.xywh), "labels": boxes.label} | more
    groups = np.split(order, np.searchsorted(boxes.image[order], np.arange(1, count)))
    return [{key: values[rows] for key, values in columns.items()} for rows in groups]


def run(folder):
    load = partial(reviewer.load, folder / "gt.json", folder / "dt.json")
    data = load()
    targets = _by_image(len(data.images), data.objects)
    predictions = _by_image(len(data.images), data.predictions, scores=data.predictions.score)
    fullest = max(targets, key=lambda target: len(target["labels"]))
    anchors = all_anchors(PRESETS["retinanet"], 640, 480)
    protocols = [name for name in PROTOCOLS if name != "lvis"]  # which needs a truth of its own kind

    def fresh(protocol="coco"):
        return reviewer.Evaluation(replace(data), protocol)

    calls = {
        "load": load,
        "evaluate, from the files": lambda: reviewer.evaluate(*load.args).to_dict(),
        "evaluate, from loaded data": lambda: reviewer.evaluate(replace(data)).to_dict(),
        "evaluate's table of boxes": lambda: reviewer.evaluate(replace(data)).boxes,
        "evaluate's findings": lambda: reviewer.evaluate(replace(data)).findings,
        "audit, from the file": lambda: reviewer.audit(folder / "gt.json"),
        "thresholds, with intervals": lambda: reviewer.thresholds(replace(data)),
        "compare, 100 resamples": lambda: reviewer.compare(replace(data), replace(data), resamples=100),
        "rank, eight models": lambda: reviewer.rank(*(replace(data) for _ in range(8))),
        "from_arrays": partial(reviewer.from_arrays, targets, predictions),
        **{f"first point, {name}": lambda name=name: fresh(name).at().map for name in protocols},
        "first point's outcomes": lambda: fresh().at().prediction_outcome,
        "curve": lambda: fresh().curve(0.5).interpolated_precision,
        f"assign_anchors, {len(fullest['labels'])} by {len(anchors):,}": partial(
            reviewer.assign_anchors, fullest["boxes"], anchors
        ),
        "training_targets, likewise": partial(training_targets, fullest["boxes"], fullest["labels"], anchors),
    }
    for what, call in calls.items():
        report(f"python: {what}", median_seconds(call, 3))
