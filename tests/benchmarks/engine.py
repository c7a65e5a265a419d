"""The engine against the peers, on data that is already loaded."""

import statistics
from dataclasses import replace
from functools import partial

import numpy as np

import reviewer
from reviewer.metrics.decisions.comparison import deltas
from tests.benchmarks.common import in_turns, median_seconds, report, seconds
from tests.benchmarks.peers import MODULES, Peer, silence

IOUS = [0.05, 0.15, 0.25, 0.35, 0.45, 0.55, 0.65, 0.75, 0.85, 0.95]


def fastest(peers, times):
    return min(times), peers[int(np.argmin(times))].name


def run(folder, targets, resample):
    """Returns the faster peer's seconds for one IoU, and its name."""
    paths = (folder / "gt.json", folder / "dt.json")
    data, peers = reviewer.load(*paths), [Peer(name, *paths) for name in MODULES]
    goal = (lambda ratio: ratio) if targets else (lambda ratio: None)

    def fresh():
        return reviewer.Evaluation(replace(data))  # a copy of the record has none of its cached indexes

    ours = [-1 if value is None else value for value in fresh().coco_summary().values()]
    for peer in peers:
        np.testing.assert_allclose(ours, peer.figures(), atol=1e-9, rtol=0)

    evaluation = fresh()
    evaluation.prepare()
    precision = np.asarray(peers[0].accumulated(0.35).eval["precision"])
    np.testing.assert_allclose(evaluation.at(0.35).map, precision[precision >= 0].mean(), atol=1e-9)

    def at(iou, conf=0.25):
        return evaluation.at(iou, conf).map

    rounds = [[seconds(partial(f, iou)) for f in (at, *(p.accumulated for p in peers))] for iou in IOUS * 2]
    mine, *theirs = np.median(rounds, axis=0)
    one_iou = fastest(peers, theirs)
    report("new IoU: counts and AP, median of the range", mine, *one_iou, goal(10))
    mine, *theirs = np.median([rounds[0], rounds[len(IOUS)]], axis=0)
    report("new IoU: the slowest, 0.05", mine, *fastest(peers, theirs))
    at(0.5)
    report(
        "new confidence",
        statistics.median(seconds(partial(at, 0.5, i / 50)) for i in range(50)),
        *one_iou,
        goal(100),
    )

    mine, *theirs = in_turns([lambda: fresh().coco_summary(), *(peer.figures for peer in peers)])
    report("the 12 COCO figures, with all indexing", mine, *fastest(peers, theirs), goal(2))

    def tide():
        result = peers[0].evaluated()
        with silence():
            result.tide_errors()

    report("first error analysis", *in_turns([lambda: fresh().at().errors, tide], 3), "hotcoco", goal(2))
    if resample:
        _bootstrap(data, evaluation, peers[0], goal(10))
    return one_iou


def _bootstrap(data, evaluation, hotcoco, target):
    scores = data.predictions.score * np.random.default_rng(0).uniform(0.7, 1, len(data.predictions))
    other = reviewer.Evaluation(replace(data, predictions=replace(data.predictions, score=scores)))
    other.prepare()
    ours = median_seconds(lambda: deltas((evaluation, other), (evaluation.at(), other.at()), 200), 3) / 200
    a, b = hotcoco.evaluated(), hotcoco.evaluated()
    without, with_20 = in_turns([partial(hotcoco.module.compare, a, b, n_bootstrap=n) for n in (0, 20)], 2)
    report("paired bootstrap, for each resample", ours, (with_20 - without) / 20, "hotcoco", target)
