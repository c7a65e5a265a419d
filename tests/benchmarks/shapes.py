"""Masks, rotated boxes and keypoints against the peers: from the files, at a new IoU, and in the window."""

from functools import partial

import numpy as np

import reviewer
from reviewer.core.setup import Setup
from reviewer.core.source import Source
from tests.benchmarks import peers, process
from tests.benchmarks.common import in_turns, report, seconds
from tests.benchmarks.engine import IOUS, fastest

# By the generator's name: our geometry, the peers' name for it, the peers that have it, and the target ratio.
KINDS = {
    "masks": ("mask", "segm", list(peers.MODULES), 2),
    "rotated": ("rotated", "obb", ["hotcoco"], 2),
    "keypoints": ("keypoints", "keypoints", list(peers.MODULES), 0.5),
}


def run(kind, folder):
    geometry, their_name, names, target = KINDS[kind]
    paths = (folder / "gt.json", folder / "dt.json")

    def ours():
        return reviewer.Evaluation(reviewer.load(*paths), geometry=geometry)

    def theirs(name):
        return peers.Peer(name, *paths, their_name)

    jobs = [lambda: ours().coco_summary(), *(lambda name=name: theirs(name).figures() for name in names)]
    mine, *others = in_turns(jobs)
    evaluation, loaded = ours(), [theirs(name) for name in names]
    figures = [-1 if value is None else value for value in evaluation.coco_summary().values()]
    for peer in loaded:
        np.testing.assert_allclose(figures, peer.figures(), atol=1e-9, rtol=0)
    report("files to the COCO figures, through Python", mine, *fastest(loaded, others), target)

    report("preparing the window's sliders and errors", seconds(evaluation.prepare))
    steps = [lambda iou: evaluation.at(iou).map, *(peer.accumulated for peer in loaded)]
    mine, *others = np.median([[seconds(partial(step, iou)) for step in steps] for iou in IOUS[::2]], axis=0)
    one_iou = fastest(loaded, others)
    report(
        "new IoU: counts and AP, median of the range", mine, *one_iou, None if kind == "keypoints" else 100
    )

    commands = [["-c", process.FIGURES, geometry, *paths], [peers.__file__, "hotcoco", their_name, *paths]]
    commands.append(process.ours(folder, "evaluate", "--json", "--geometry", geometry))
    (_, memory), (_, hotcoco), (whole, _) = process.measure(commands, 3)
    report("peak memory, files to the COCO figures", memory, hotcoco, "hotcoco", 1, "MB")
    report("whole process: evaluate --json", whole)


def window(kind, folder):
    from tests.benchmarks.driver import Driver

    driver = Driver(Setup((Source(folder / "gt.json", folder / "dt.json"),), geometry=KINDS[kind][0]))
    for name in ("iou", "confidence"):
        report(f"window: {name} slider, 95th percentile", driver.slider(name))
