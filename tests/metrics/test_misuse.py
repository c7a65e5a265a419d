"""A wrong argument raises an error that names its keyword, and the order of calls does not matter."""

import subprocess
import sys
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from reviewer import Evaluation, InputError
from reviewer.metrics.decisions.bootstrap import rate_intervals
from reviewer.metrics.decisions.comparison import Baseline, Changes, deltas
from reviewer.metrics.decisions.thresholds import Goal
from reviewer.metrics.slices import slicings
from tests.builders import awkward, one_of_each_error

DATA = one_of_each_error()  # of two classes
MODEL = Evaluation(DATA)
NOT_NUMBERS = [float("nan"), True, np.True_, "0.5", {"cat": 0.5}]
NOT_COUNTS = [*NOT_NUMBERS, -1, 2.5, float("inf")]


def compare(**options):
    return deltas((MODEL, MODEL), (MODEL.at(), MODEL.at()), **options)


MISUSES = [
    ("data", Evaluation, ["truth.json", None]),
    ("max_dets", lambda v: Evaluation(DATA, max_dets=v), [*NOT_COUNTS, 0]),
    ("iou", MODEL.at, [*NOT_NUMBERS, None, 0.04, 50, [0.5]]),
    ("iou", MODEL.curve, [*NOT_NUMBERS, None, 1]),
    ("conf", lambda v: MODEL.at(conf=v), [*NOT_NUMBERS, None, [], [0.5], [0.5] * 3, [[0.5, 0.5]]]),
    ("conf", lambda v: MODEL.at(conf=[0.5, v]), [*NOT_NUMBERS, None, [0.5]]),
    ("conf", lambda v: MODEL.class_confidences({"cat": v}), NOT_NUMBERS),
    ("kind", lambda v: Goal(v, 0.9), ["recall", None, ["f1"]]),
    ("min_recall", lambda v: Goal("min_recall", v), [*NOT_NUMBERS, None, -0.1, 90]),
    ("min_precision", lambda v: Goal("min_precision", v), [1.1]),
    ("max_fp_per_image", lambda v: Goal("max_fp_per_image", v), [*NOT_NUMBERS, -1]),
    ("equal", lambda v: Baseline(MODEL.at(), v), ["false_alarms", None]),
    ("resamples", lambda v: compare(resamples=v), NOT_COUNTS),
    ("resamples", lambda v: rate_intervals(MODEL.at(), v), NOT_COUNTS),
    ("seed", lambda v: rate_intervals(MODEL.at(), 5, v), NOT_COUNTS),
    ("sizes", lambda v: slicings(DATA, [32, v]), [*NOT_NUMBERS, -1]),
]


@pytest.mark.parametrize(("keyword", "call", "values"), MISUSES, ids=[each[0] for each in MISUSES])
def test_the_error_names_the_keyword(keyword, call, values):
    for value in values:
        with pytest.raises(InputError, match=f"^{keyword}= must"):
            call(value)


@pytest.mark.parametrize("name", ["COCO", ["coco"], 1])
def test_an_unknown_protocol(name):
    with pytest.raises(InputError, match=r"unknown protocol .*; choose from coco, voc,"):
        Evaluation(DATA, name)


def test_numbers_of_any_type_are_accepted():
    model = Evaluation(DATA, max_dets=np.int64(100))
    for conf in (np.float32(0.25), np.array(0.25), [0.25, 0.25], (0.25, 0), np.array([0.25, -np.inf])):
        assert (model.at(np.float32(0.5), conf).tp, model.at(0.5, conf).fp) == (2, 5)
    assert model.at(0.05 * 19, np.inf).fn == 7


def test_a_point_keeps_its_confidences_when_the_caller_changes_them():
    conf = np.array([0.25, 0.25])
    point = MODEL.at(0.5, conf)
    conf[:] = 1
    assert len(point.false_negatives) == point.fn == 5


def unlike(what):
    data = awkward(0)
    changed = {
        "images": replace(data, images=replace(data.images, names=data.images.names[::-1])),
        "classes": replace(data, classes=data.classes[::-1]),
        "objects": replace(data, objects=data.objects.take(slice(None, None, -1))),
    }
    return Evaluation(data), Evaluation(changed.get(what, data), "voc" if what == "protocol" else None)


@pytest.mark.parametrize("what", ["images", "classes", "objects", "protocol", "iou"])
def test_models_that_differ_in_more_than_their_predictions_are_not_compared(what):
    a, b = unlike(what)
    points = a.at(), b.at(0.6 if what == "iou" else 0.5)
    calls = [lambda: Changes(*points), lambda: deltas((a, b), points)]
    if what != "iou":  # a baseline sets the IoU
        calls.append(lambda: Baseline(points[0], "confidence").point_of(b))
    for call in calls:
        with pytest.raises(InputError, match=rf"cannot be compared.*: {what}\."):
            call()


def test_points_must_be_those_of_their_models():
    other = Evaluation(DATA)
    with pytest.raises(InputError, match="points= must come from models="):
        deltas((MODEL, other), (other.at(), MODEL.at()))


@pytest.mark.parametrize("protocol", ["coco", "voc"])
def test_the_order_of_questions_changes_no_answer(protocol):
    data = awkward(1, images=3, classes=1, most=150)  # beyond COCO's cap
    questions = [
        Evaluation.coco_summary,
        lambda model: model.at(0.5).matched_object.tolist(),
        lambda model: model.at(0.3, explain=True).errors,
        lambda model: model.at(0.05).errors,
    ]
    alone = {ask: ask(Evaluation(data, protocol)) for ask in questions}
    for order in permutations(questions):
        model = Evaluation(data, protocol)
        assert {ask: ask(model) for ask in order} == alone


def test_the_choices_load_without_numpy():
    code = "import sys, reviewer.metrics.choices; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
