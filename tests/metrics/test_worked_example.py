"""The example of docs/engine.md, with the numbers that are worked out there."""

import numpy as np
from pytest import approx  # noqa: PT013

from reviewer import Evaluation, Outcome
from reviewer.metrics.errors.reasons import explain_objects, explain_predictions
from reviewer.metrics.geometries.base import Geometry
from reviewer.metrics.outcomes import Reason
from reviewer.metrics.overlaps.search import find_overlaps
from tests.builders import dataset, det, obj
from tests.references import pycocotools

CAT, DOG = 0, 1
A, B, C, D, E = range(5)


def span(left, right):
    return (left, 0, right - left, 10)


DATA = dataset(
    [
        obj(span(0, 10), 0, CAT),
        obj(span(4, 14), 0, CAT),
        obj(span(30, 40), 0, DOG),
        obj(span(0, 10), 1, CAT),
        obj(span(20, 60), 1, CAT, crowd=True),
    ],
    [
        det(span(1, 11), 0.9, 0, CAT),
        det(span(0, 12), 0.7, 0, CAT),
        det(span(30, 40), 0.6, 0, CAT),
        det(span(6, 16), 0.8, 1, CAT),
        det(span(30, 40), 0.5, 1, CAT),
        det(span(0, 10), 0.2, 1, CAT),
        det(span(70, 80), 0.4, 1, DOG),
    ],
)


def test_the_ranks_and_the_overlaps():
    assert Evaluation(DATA).ranking.rows.tolist() == [0, 3, 1, 2, 4, 5, 6]
    pairs = find_overlaps(DATA.predictions, DATA.objects, Geometry(DATA), 0.5, crowd=DATA.objects.crowd)
    found = {(pred, row): iou for pred, row, iou in zip(pairs.pred, pairs.obj, pairs.iou, strict=True)}
    assert found == {(0, A): 9 / 11, (0, B): 7 / 13, (1, A): 10 / 12, (1, B): 8 / 14, (4, E): 1, (5, D): 1}


def test_the_matches():
    for iou, expected in ((0.5, [A, B, -1, -1, E, D, -1]), (0.75, [A, -1, -1, -1, E, D, -1])):
        assert Evaluation(DATA).at(iou, 0).matched_object.tolist() == expected
        cells = pycocotools(DATA, iouThrs=np.array([iou]), areaRng=[[0, 1e10]]).evalImgs
        theirs = {
            pred - 1: partner - 1
            for cell in filter(None, cells)
            for pred, partner in zip(cell["dtIds"], cell["dtMatches"][0], strict=True)
        }
        assert theirs == dict(enumerate(expected))


def test_the_cut():
    point = Evaluation(DATA).at(0.5, 0.25)
    names = [Outcome(code).name for code in point.prediction_outcome]
    assert names == ["TP", "TP", "FP", "FP", "IGNORED", "UNUSED", "FP"]
    assert (point.tp, point.fp, point.fn, point.precision, point.recall) == (2, 3, 2, 2 / 5, 2 / 4)


def test_average_precision():
    cat50, cat75 = (34 + 33 * 2 / 3 + 34 * 3 / 5) / 101, (34 + 33 * 2 / 5) / 101
    evaluation = Evaluation(DATA)
    assert evaluation.at(0.5).ap == approx([cat50, 0])
    assert [evaluation.map50, evaluation.map75] == approx([cat50 / 2, cat75 / 2])
    assert pycocotools(DATA).stats[1:3] == approx([cat50 / 2, cat75 / 2])


def test_the_reasons_and_a_cost():
    point = Evaluation(DATA).at(0.5, 0.25)
    false = explain_predictions(point, np.array([2, 3, 6]))
    assert false.reason.tolist() == [Reason.CLASS, Reason.LOCALIZATION, Reason.BACKGROUND]
    assert false.partner.tolist() == [C, D, -1]
    missed = explain_objects(point, np.array([C, D]))
    assert missed.reason.tolist() == [Reason.CLASS, Reason.LOW_CONFIDENCE]
    assert missed.partner.tolist() == [2, 5]
    assert point.errors["map_cost"]["localization"] == approx((92.5 - 76.4) / 101 / 2)
