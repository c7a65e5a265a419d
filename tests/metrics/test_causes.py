"""Merged and split objects, near misses and noise, on scenes worked out by hand."""

import numpy as np
import pytest

from reviewer import Evaluation
from reviewer.metrics.errors.causes import Cause, causes
from reviewer.metrics.outcomes import Outcome, Reason, Selection
from reviewer.reports.sentences import sentence
from reviewer.reports.tables import BoxRows
from tests.builders import awkward, dataset, det, obj, spaced

LEFT, RIGHT, BOTH = (0, 0, 40, 50), (60, 0, 40, 50), (0, 0, 100, 50)


def rows_of(objects, predictions):
    point = Evaluation(dataset(objects, predictions)).at(0.5, 0.25)
    return BoxRows(point, Selection(np.arange(len(predictions)), np.arange(len(objects))))


def named(rows):
    return [Cause(code).key for code in rows.causes.cause]


def test_one_box_over_two_objects_is_named_though_noise_fits_one():
    rows = rows_of([obj(LEFT), obj(RIGHT)], [det(BOTH, 0.9), det(LEFT, 0.003)])
    assert named(rows) == ["merged", "", "merged", "merged"]
    assert rows.reason[2] == Reason.LOW_CONFIDENCE  # the documented reason stays
    assert sentence(rows, 0) == "merged: one box covers 2 objects"
    assert sentence(rows, 2) == "merged: one box covers 2 objects, this among them"
    assert rows.partner_of(2) == (False, 0)


def test_a_box_that_finds_one_of_the_two_still_merges_the_other():
    assert named(rows_of([obj((0, 0, 60, 50)), obj(RIGHT)], [det(BOTH, 0.9)])) == ["", "", "merged"]


def test_two_boxes_on_one_object():
    rows = rows_of([obj(BOTH)], [det(LEFT, 0.9), det(RIGHT, 0.8)])
    assert named(rows) == ["split"] * 3
    assert sentence(rows, 2) == "split: 2 boxes each cover a part of it"


@pytest.mark.parametrize(
    ("objects", "predictions"),
    [
        pytest.param([obj(BOTH), obj(LEFT)], [det(BOTH, 0.9)], id="a small object before a large one"),
        pytest.param([obj(LEFT), obj(RIGHT, label=1)], [det(BOTH, 0.9)], id="objects of two classes"),
        pytest.param([obj(LEFT), obj(LEFT)], [det(BOTH, 0.9)], id="a repeated label"),
        pytest.param([obj(BOTH)], [det((0, 0, 70, 50), 0.9), det((30, 0, 70, 50), 0.8)], id="a duplicate"),
        pytest.param([obj(LEFT), obj(RIGHT)], [det(BOTH, 0.1)], id="a box under the confidence"),
        pytest.param(
            [obj(BOTH), obj(LEFT), obj(RIGHT)], [det(LEFT, 0.9), det(RIGHT, 0.9)], id="parts with own labels"
        ),
    ],
)
def test_what_only_looks_alike(objects, predictions):
    assert not any(named(rows_of(objects, predictions)))


def test_a_near_miss_and_noise():
    """The first costs 3 false positives, under the 4 that it is worth. The second costs 5 more."""
    false = [det(spaced(10 + i), score) for i, score in enumerate([0.9, 0.24, 0.23, 0.22, *[0.01] * 5])]
    rows = rows_of([obj(spaced(0)), obj(spaced(1))], [det(spaced(0), 0.2), det(spaced(1), 0.003), *false])
    assert named(rows)[-2:] == ["near_miss", "noise"]
    assert sentence(rows, 11) == "found, but scored 0.20; the threshold is 0.25"
    assert sentence(rows, 12) == (
        "only noise fits it: scored 0.003, and a threshold that low adds 8 false positives"
    )


@pytest.mark.parametrize("seed", range(8))
def test_causes_lie_within_the_reasons_and_do_not_depend_on_what_else_is_asked(seed):
    evaluation = Evaluation(awkward(seed))
    point = evaluation.at(0.5, 0.5)
    rows = BoxRows(point, point.boxes(Outcome.TP, Outcome.FP, Outcome.FN))
    cause = rows.causes.cause
    assert not cause[rows.outcome == Outcome.TP].any()
    assert (rows.reason[cause >= Cause.NEAR_MISS] == Reason.LOW_CONFIDENCE).all()
    assert cause[rows.reason == Reason.LOW_CONFIDENCE].all()
    for i in range(len(rows)):
        assert causes(point, rows.boxes.where(np.arange(len(rows)) == i)).cause[0] == cause[i]
