"""Thresholds, intervals and the comparison of two models."""

from dataclasses import replace

import numpy as np
import pytest

from reviewer import Evaluation, InputError
from reviewer.formats.pairing.align import align
from reviewer.metrics.curves import class_curves
from reviewer.metrics.decisions.bootstrap import WeightedMap, percentiles, rate_intervals
from reviewer.metrics.decisions.comparison import Baseline, Changes, deltas
from reviewer.metrics.decisions.thresholds import Goal, calibration, solve
from tests.builders import awkward, dataset, det, obj, ranked, spaced
from tests.references import pycocotools

GOALS = [
    Goal(),
    Goal("min_recall", 0.3),
    Goal("min_recall", 1),
    Goal("min_precision", 0.4),
    Goal("max_fp_per_image", 0.5),
    Goal("max_fp_per_image", 0),
]


def by_trying_every_score(evaluation, goal, labels):
    """(confidence, reachable), preferring the highest confidence among equals."""
    data = evaluation.data
    scores = np.unique(data.predictions.score[np.isin(data.predictions.label, labels)])[::-1]
    tried = [(score, evaluation.at(0.5, score).classes.pooled(labels)) for score in scores]
    tried = [(score, totals) for score, totals in tried if totals.precision is not None]
    meets, best, nearest = {
        "f1": (lambda t: True, lambda t: t.f1, None),
        "min_recall": (lambda t: t.recall >= goal.value, lambda t: 0, lambda t: t.recall),
        "min_precision": (lambda t: t.precision >= goal.value, lambda t: t.recall, lambda t: t.precision),
        "max_fp_per_image": (
            lambda t: t.fp <= goal.value * len(data.images),
            lambda t: t.recall,
            lambda t: -t.fp,
        ),
    }[goal.kind]
    good = [entry for entry in tried if meets(entry[1])]
    return max(good or tried, key=lambda entry: (best if good else nearest)(entry[1]))[0], bool(good)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("goal", GOALS, ids=str)
def test_solutions_are_those_of_an_exhaustive_search(seed, goal):
    evaluation = Evaluation(awkward(seed))
    overall = solve(evaluation.curve(0.5), 1, goal, 12)
    assert (overall.conf[0], overall.reachable[0]) == by_trying_every_score(evaluation, goal, np.arange(4))
    classes = solve(class_curves(evaluation.matching(0.5)), 4, goal, 12)
    for label in range(3):
        expected = by_trying_every_score(evaluation, goal, np.array([label]))
        assert (classes.conf[label], classes.reachable[label]) == expected
    assert np.isnan(classes.conf[3])  # the class without objects


def test_each_class_can_have_its_own_confidence():
    objects = [obj(spaced(0)), obj(spaced(1), label=1)]
    evaluation = Evaluation(
        dataset(objects, [det(spaced(0), 0.5), det(spaced(1), 0.5, label=1)], classes=["a", "b"])
    )
    assert evaluation.at(0.5, evaluation.class_confidences({"a": 0.6})).classes.tp.tolist() == [0, 1]


def test_calibration_by_hand():
    scores = [0.92, 0.98, 0.32, 0.38]  # two right, then one right and one wrong
    data = dataset(
        [obj(spaced(i)) for i in range(3)], [det(spaced(i), score) for i, score in enumerate(scores)]
    )
    point = Evaluation(data).at()
    assert calibration(point, point.hits.pred, point.false_positives).error == pytest.approx(
        (0.05 + 0.15) / 2
    )


@pytest.mark.parametrize("seed", [2, 4, 6])  # even seeds have no tied scores
def test_a_weighted_map_is_the_map_of_repeated_images(seed):
    data = awkward(seed)
    drawn = np.random.default_rng(seed).integers(12, size=12)

    def repeated(boxes):
        rows = [np.flatnonzero(boxes.image == image) for image in drawn]
        columns = {k: v[np.concatenate(rows)] for k, v in vars(boxes).items() if isinstance(v, np.ndarray)}
        return replace(boxes, **columns | {"image": np.repeat(np.arange(12), [len(part) for part in rows])})

    stats = pycocotools(
        replace(data, objects=repeated(data.objects), predictions=repeated(data.predictions))
    ).stats
    maps = WeightedMap(Evaluation(data).standard_matchings)(np.bincount(drawn, minlength=12))
    assert (maps.mean(), maps[0], maps[5]) == pytest.approx(tuple(stats[:3]))


def finds(found, images=400):
    """One object on each image, of which the first `found` are found."""
    return dataset([obj(spaced(0), i) for i in range(images)], [det(spaced(0), 0.9, i) for i in range(found)])


def test_the_interval_of_a_recall_is_binomial():
    low, high = rate_intervals(Evaluation(finds(200)).at())[:, 1, -1]
    margin = 1.96 * (0.25 / 400) ** 0.5
    assert (low, high) == pytest.approx((0.5 - margin, 0.5 + margin), abs=0.008)


def compared(a, b, iou=0.5):
    models = tuple(Evaluation(data) for data in align([a, b]))
    points = tuple(model.at(iou) for model in models)
    return deltas(models, points, resamples=200), Changes(*points)


@pytest.mark.parametrize("iou", [0.3, 0.75])
def test_a_model_does_not_differ_from_itself(iou):
    found, changes = compared(awkward(5), awkward(5), iou)
    assert {(d.value, d.low, d.high, d.verdict) for d in found.values()} == {(0, 0, 0, "cannot tell")}
    assert [len(boxes) for _, boxes in changes.kinds.values()] == [0, 0, 0, 0]


@pytest.mark.parametrize(("found", "verdict"), [(240, "better"), (160, "worse"), (201, "cannot tell")])
def test_the_verdict(found, verdict):
    recall = compared(finds(200), finds(found))[0]["recall"]
    assert (recall.value, recall.verdict) == (pytest.approx((found - 200) / 400), verdict)


def test_changes_box_by_box():
    objects = [obj(spaced(i)) for i in range(4)]
    a = dataset(objects, [det(spaced(i), 0.9) for i in (0, 1, 7, 8)])
    b = dataset(objects, [det(spaced(i), 0.9) for i in (0, 2, 8)] + [det(spaced(9), 0.9, image=1, label=1)])
    changes = compared(a, b)[1]
    assert changes.objects == {"both": 1, "only_a": 1, "only_b": 1, "neither": 1}
    rows = {kind: [*boxes.objects, *boxes.predictions] for kind, (_, boxes) in changes.kinds.items()}
    assert rows == {"lost": [1], "gained": [2], "new": [3], "gone": [2]}


@pytest.mark.parametrize(("equal_in", "tp"), [("precision", 5), ("false-alarms", 3)])
def test_a_model_meets_the_baseline_with_its_most_recall(equal_in, tp):
    a = Evaluation(ranked("TTF", 10)).at()  # precision 2/3, one false alarm
    assert Baseline(a, equal_in).point_of(Evaluation(ranked("TTFTFTTFFFT", 10))).tp == tp


def test_different_truths_are_not_compared():
    with pytest.raises(InputError, match="cannot be compared"):
        align([ranked("T", 2), ranked("T", 3)])


def test_at_equal_recall_each_model_keeps_the_fewest_predictions():
    a = Evaluation(ranked("TTTFF", 10))
    baseline = Baseline(a.at(), "recall")
    points = [
        baseline.point_of(model)
        for model in (a, Evaluation(ranked("TFTFTFT", 10)), Evaluation(ranked("FTF", 10)))
    ]
    assert [(each.tp, each.fp, baseline.is_met(each)) for each in points] == [
        (3, 0, True),
        (3, 2, True),
        (1, 1, False),
    ]


@pytest.mark.filterwarnings("ignore:All-NaN slice")
@pytest.mark.parametrize("draws", [1, 2, 41, 200])
def test_percentiles_are_numpys(draws):
    rng = np.random.default_rng(draws)
    values = np.where(rng.random((draws, 3, 8)) < np.linspace(0, 1, 8), np.nan, rng.random((draws, 3, 8)))
    np.testing.assert_allclose(percentiles(values), np.nanpercentile(values, [2.5, 97.5], axis=0))


def test_classes_in_blocks_see_the_same_draws(monkeypatch):
    point = Evaluation(awkward(1, classes=7)).at()
    whole = rate_intervals(point, 50)
    monkeypatch.setattr("reviewer.metrics.decisions.bootstrap._CLASSES_AT_ONCE", 2)
    np.testing.assert_array_equal(rate_intervals(point, 50), whole)
