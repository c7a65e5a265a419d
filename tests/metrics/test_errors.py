"""Reasons, their cost, the confusion matrix and slices."""

from dataclasses import replace

import numpy as np
import pytest

from reviewer import Evaluation, Outcome
from reviewer.metrics.errors.confusion import BACKGROUND
from reviewer.metrics.errors.reasons import explain_objects, explain_predictions
from reviewer.metrics.outcomes import Reason
from reviewer.metrics.slices import SliceMetrics, slicings
from tests.builders import awkward, dataset, det, obj, one_of_each_error, subset
from tests.references import pycocotools


def test_each_reason_and_its_near_miss():
    point = Evaluation(one_of_each_error()).at()
    why = explain_predictions(point, np.arange(8))
    reasons = ["", "duplicate", "localization", "class", "both", "background", "", ""]
    assert [Reason(code).key for code in why.reason] == reasons
    assert why.partner.tolist() == [0, 0, 1, 2, 3, -1, -1, 5]
    why = explain_objects(point, np.arange(7))
    reasons = ["", "localization", "class", "missed", "low_confidence", "", "taken"]
    assert [Reason(code).key for code in why.reason] == reasons
    assert why.partner.tolist() == [0, 2, 3, -1, 6, 7, 7]


def test_reasons_follow_both_thresholds():
    evaluation = Evaluation(one_of_each_error())
    assert evaluation.at(0.5, 0.05).errors["fn"]["low_confidence"] == 0
    loose = evaluation.at(0.3, 0.25).errors["fp"]
    assert (loose["localization"], loose["both"], loose["class"]) == (0, 0, 2)


def tide(tidecv, data, iou):
    truth, predictions = tidecv.Data("truth", 10**6), tidecv.Data("predictions", 10**6)
    for image, name in enumerate(data.images.names):
        truth.add_image(image, name)
    boxes = data.objects
    for image, label, box, crowd in zip(
        boxes.image, boxes.label, boxes.xywh.tolist(), boxes.crowd, strict=True
    ):
        (truth.add_ignore_region if crowd else truth.add_ground_truth)(image, label, box)
    boxes = data.predictions
    for image, label, box, score in zip(
        boxes.image, boxes.label, boxes.xywh.tolist(), boxes.score, strict=True
    ):
        predictions.add_detection(image, label, score, box)
    run = tidecv.TIDE(pos_threshold=iou).evaluate(truth, predictions, mode=tidecv.TIDE.BOX)
    names = {"Loc": "localization", "Cls": "class", "Both": "both", "Dupe": "duplicate", "Bkg": "background"}
    counts = {
        names[kind.short_name]: len(found)
        for kind, found in run.error_dict.items()
        if kind.short_name in names
    }
    return counts, {
        names.get(kind.short_name, "missed"): cost / 100 for kind, cost in run.fix_main_errors().items()
    }


def untied(seed, crowds):
    """TIDE orders ties its own way and scores a class without objects as 0, so these data have neither."""
    data, rng = awkward(seed, images=25, crowds=crowds), np.random.default_rng(seed)
    objects, predictions = data.objects, data.predictions
    objects = replace(objects, xywh=objects.xywh * rng.uniform(0.9, 1.1, objects.xywh.shape))
    predictions = replace(predictions, score=rng.random(len(predictions)), label=predictions.label % 3)
    return replace(data, objects=objects, predictions=predictions)


@pytest.mark.parametrize("seed", range(1, 13))
@pytest.mark.parametrize("iou", [0.3, 0.5, 0.75])
def test_reasons_and_costs_agree_with_tidecv(seed, iou, reference):
    data = untied(seed, crowds=0.1 * (seed % 2))
    counts, costs = tide(reference("tidecv"), data, iou)
    errors = Evaluation(data).at(iou, 0).errors
    assert errors["map_cost"] == pytest.approx(costs, abs=1e-9)
    if not data.objects.crowd.any():  # TIDE gives ignored predictions a type too
        assert errors["fp"] == counts


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("protocol", ["coco", "voc"])
def test_the_sums_hold(seed, protocol):
    data, rng = awkward(seed, difficult=0.1), np.random.default_rng(seed)
    point = Evaluation(data, protocol).at(rng.choice([0.05, 0.1, 0.3, 0.5, 0.8]), rng.random() * 0.7)
    assert (sum(point.errors["fp"].values()), sum(point.errors["fn"].values())) == (point.fp, point.fn)

    confusion, classes = point.confusion, point.classes
    matrix = np.zeros((len(data.classes) + 1,) * 2, int)
    matrix[confusion.true, confusion.predicted] = confusion.count
    assert np.array_equal(matrix.diagonal(), [*classes.tp, 0])
    assert np.array_equal(matrix.sum(axis=1)[:-1], classes.objects)
    assert np.array_equal(matrix.sum(axis=0)[:-1], classes.tp + classes.fp)
    for true, predicted, count in zip(confusion.true, confusion.predicted, confusion.count, strict=True):
        assert len(confusion.boxes(true, predicted)) == count

    for cut in slicings(data).values():
        metrics = SliceMetrics(point.scope, cut())
        counts = metrics.slicing.counts(point)
        assert (counts.tp.sum(), counts.fp.sum(), counts.fn.sum()) == (point.tp, point.fp, point.fn)
        assert [len(metrics.slicing.boxes(point, i)) for i in range(len(counts.tp))] == list(
            counts.objects + counts.fp
        )


def test_the_better_score_takes_a_confused_object():
    box = (0, 0, 10, 10)
    data = dataset([obj(box)], [det(box, 0.5, label=1), det((0, 0, 10, 7), 0.9, label=2)])
    confusion = Evaluation(data).at().confusion
    assert list(zip(confusion.true, confusion.predicted, strict=True)) == [(0, 2), (BACKGROUND, 1)]


@pytest.mark.parametrize("seed", range(6))
def test_a_slice_of_images_scores_as_those_images_alone(seed):
    data = awkward(seed, images=20)
    evaluation = Evaluation(data)
    slicing = slicings(data, columns={"light": ["day", "night"] * 10})["light"]()
    expected = [pycocotools(subset(data, np.arange(first, 20, 2))).stats[1] for first in (0, 1)]
    assert SliceMetrics(evaluation.scope, slicing).map(evaluation.matching(0.5)) == pytest.approx(expected)


def test_a_match_belongs_to_the_size_of_its_object():
    data = dataset([obj((0, 0, 30, 30))], [det((0, 0, 35, 35), 0.9), det((200, 0, 100, 100), 0.95)])
    point = Evaluation(data).at()
    metrics = SliceMetrics(point.scope, slicings(data)["object size"]())
    assert (metrics.slicing.counts(point).tp.tolist(), metrics.slicing.counts(point).fp.tolist()) == (
        [1, 0, 0],
        [0, 0, 1],
    )
    assert metrics.map(point.matching) == pytest.approx([1, np.nan, np.nan], nan_ok=True)
    assert slicings(data, sides=[50, 20])["object size"]().names == [
        "under 20 px",
        "20 to 50 px",
        "from 50 px",
    ]


def test_measurements_are_cut_at_their_quartiles():
    data = dataset([obj((0, 0, 5, 5), image) for image in range(17)], [])
    slicing = slicings(data, columns={"lux": [*(str(i + 0.5) for i in range(16)), ""]})["lux"]()
    assert slicing.names == ["under 4.5", "4.5 to 8.5", "8.5 to 12.5", "from 12.5", "(none)"]
    assert np.bincount(slicing.objects).tolist() == [4, 4, 4, 4, 1]


@pytest.mark.parametrize(
    "data", [dataset([], []), dataset([obj((0, 0, 5, 5))], []), dataset([], [det((0, 0, 5, 5), 1)])]
)
def test_an_empty_side(data):
    point = Evaluation(data).at()
    assert (point.errors["fn"]["missed"], point.errors["fp"]["background"]) == (point.fn, point.fp)
    assert point.confusion.count.sum() == len(point.boxes(Outcome.FP, Outcome.FN))
