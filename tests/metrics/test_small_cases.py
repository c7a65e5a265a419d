"""Cases small enough to work out by hand."""

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from reviewer import Evaluation, InputError, Outcome
from reviewer.metrics.curves import PooledCurve, class_curves
from tests.builders import dataset, det, obj, ranked, spaced

BOX = (0, 0, 10, 10)


@pytest.mark.parametrize(
    ("outcomes", "precision", "recall"),
    [("T" * 8 + "F" * 3, 0.7273, 0.8), ("T", 1.0, 0.1), ("T" * 10 + "F" * 90, 0.1, 1.0)],
)
def test_textbook_precision_and_recall(outcomes, precision, recall):
    point = Evaluation(ranked(outcomes, 10)).at()
    assert (point.precision, point.recall) == approx((precision, recall), abs=5e-5)
    assert (point.false_alarm_rate, point.miss_rate) == approx((1 - precision, 1 - recall), abs=5e-5)
    assert point.f1 == approx(2 * precision * recall / (precision + recall), abs=5e-5)


@pytest.mark.parametrize(
    ("outcomes", "objects", "coco", "voc", "voc07"),
    [
        ("T", 1, 1, 1, 1),
        ("TF", 1, 1, 1, 1),
        ("FT", 1, 0.5, 0.5, 0.5),
        ("T", 2, 0.504950, 0.5, 6 / 11),
        ("TFT", 2, 0.834983, 0.833333, 0.848485),
        # COCO's level 0.70 is one float step above 0.7 and is missed. VOC 2007 uses exact tenths.
        ("T" * 7, 10, 0.693069, 0.7, 8 / 11),
        ("T", 10, 11 / 101, 0.1, 2 / 11),
    ],
)
def test_average_precision(outcomes, objects, coco, voc, voc07):
    found = [Evaluation(ranked(outcomes, objects), name).at().map for name in ("coco", "voc", "voc07")]
    assert found == approx([coco, voc, voc07], abs=1e-6)


def test_second_choice_is_cocos_alone():
    data = dataset(
        [obj((0, 0, 100, 100)), obj((20, 0, 100, 100))],
        [det((0, 0, 100, 100), 0.9), det((5, 0, 100, 100), 0.8)],
    )
    assert (Evaluation(data).map50, Evaluation(data).map50_95) == approx((1, 0.752475), abs=1e-6)
    assert Evaluation(data, "voc").map50 == 0.5


def test_the_later_object_wins_an_iou_tie():
    objects = [obj(BOX), obj((2, 0, 10, 10))]
    predictions = [det((1, 0, 10, 10), 0.9), det((-3, 0, 10, 10), 0.8)]
    assert Evaluation(dataset(objects, predictions)).map50 == approx(1)
    assert Evaluation(dataset(objects[::-1], predictions)).map50 == approx(0.504950, abs=1e-6)


def test_both_thresholds_include_equality():
    evaluation = Evaluation(dataset([obj(BOX)], [det((0, 0, 10, 5), 0.25)]))
    assert (evaluation.map50, evaluation.map50_95) == approx((1, 0.1))
    assert [evaluation.at(*point).tp for point in [(0.5, 0.25), (0.51, 0.25), (0.5, 0.2501)]] == [1, 0, 0]


def test_equal_scores_go_by_file_order():
    predictions = [det(BOX, 0.5), det(spaced(3), 0.5)]
    found = [Evaluation(dataset([obj(BOX)], order)).map50_95 for order in (predictions, predictions[::-1])]
    assert found == approx([1, 0.5])


def test_only_the_official_summary_keeps_the_cap():
    evaluation = Evaluation(ranked("T" * 150, 150))
    assert evaluation.coco_summary()["AP"] == approx(0.663366, abs=1e-6)
    assert (evaluation.map50_95, evaluation.at().fn) == (approx(1), 0)
    assert [note.code for note in evaluation.notes] == ["coco-cap"]


def test_max_dets_applies_to_each_image_and_class():
    objects = [obj(spaced(i), image, label) for i in range(3) for image in (0, 1) for label in (0, 1)]
    data = dataset(objects, [det(o["xywh"], 0.5, o["image"], o["label"]) for o in objects])
    evaluation = Evaluation(data, max_dets=2)
    assert (evaluation.at().tp, evaluation.at().fp, evaluation.at().fn) == (8, 0, 4)
    assert [note.code for note in evaluation.notes] == ["max-dets"]


def test_an_image_without_objects_still_counts():
    assert Evaluation(dataset([obj(BOX)], [det(BOX, 0.5), det(BOX, 0.9, image=1)])).map50_95 == approx(0.5)


@pytest.mark.parametrize("protocol", ["coco", "voc"])
def test_a_crowd_absorbs_many_but_yields_to_a_real_object(protocol):
    objects = [obj((0, 0, 100, 100), crowd=True), obj(BOX)]
    predictions = [det((0, 0, 10, 6), 0.9), det((50, 50, 5, 5), 0.8), det((70, 50, 5, 5), 0.7)]
    point = Evaluation(dataset(objects, predictions), protocol).at()
    assert point.prediction_outcome.tolist() == [Outcome.TP, Outcome.IGNORED, Outcome.IGNORED]
    assert point.object_outcome.tolist() == [Outcome.IGNORED, Outcome.TP]


def test_no_predictions_leave_precision_undefined():
    evaluation = Evaluation(dataset([obj(BOX)], []))
    point = evaluation.at()
    assert (point.precision, point.false_alarm_rate, point.recall, point.fn, point.map) == (
        None,
        None,
        0,
        1,
        0,
    )
    assert (evaluation.coco_summary()["APs"], evaluation.coco_summary()["APl"]) == (0, None)
    assert len(class_curves(point.matching).label) == len(PooledCurve(point.scope)(point.matching).label) == 0


def test_no_objects_leave_recall_and_ap_undefined():
    evaluation = Evaluation(dataset([], [det(BOX, 0.9)]))
    point = evaluation.at(iou=0.1)
    assert (point.precision, point.recall, point.miss_rate, point.map) == (0, None, None, None)
    assert set(evaluation.coco_summary().values()) == {None}


def test_classes_on_one_side_only():
    point = Evaluation(dataset([obj(BOX), obj(BOX, label=1)], [det(BOX, 0.9), det(BOX, 0.9, label=2)])).at()
    assert (point.tp, point.fp, point.fn, point.map) == (1, 1, 1, approx(0.5))
    assert point.ap == approx([1, 0, np.nan], nan_ok=True)


def test_predictions_without_scores_have_counts_but_no_ap():
    evaluation = Evaluation(dataset([obj(BOX)], [det(BOX, 1)], scored=False))
    assert (evaluation.at().recall, evaluation.at().map, evaluation.map50) == (1, None, None)
    assert set(evaluation.coco_summary().values()) == {None}


def test_fractions_gain_no_pixel_and_have_no_size():
    data = dataset([obj((0.1, 0.1, 0.1, 0.1))], [det((0.25, 0.1, 0.1, 0.1), 0.9)], relative=True)
    assert Evaluation(data, "voc").at().tp == 0
    assert (Evaluation(data).coco_summary()["AP"], Evaluation(data).coco_summary()["APs"]) == (0, None)


def test_curve_points_raw_and_interpolated():
    curve = class_curves(Evaluation(ranked("TFFTT", 4)).matching(0.5))
    assert curve.counts.recall == approx([0.25, 0.25, 0.25, 0.5, 0.75])
    assert curve.counts.precision == approx([1, 1 / 2, 1 / 3, 2 / 4, 3 / 5])
    assert curve.interpolated_precision == approx([1, 1, 1, 3 / 5, 3 / 5])


def test_a_long_chain_of_overlaps():
    # Each prediction prefers the object that the one before it takes, and so must settle for its own.
    objects = [obj((i * 2, 0, 10, 10)) for i in range(3000)]
    predictions = [det((i * 2 - 1.5, 0, 10, 10), 1 - i / 4000) for i in range(3000)]
    point = Evaluation(dataset(objects, predictions)).at(0.7, 0)
    assert point.matched_object.tolist() == list(range(3000))


@pytest.mark.parametrize("iou", [0, 0.04, 0.96, 50, float("nan")])
def test_an_iou_out_of_range_is_refused(iou):
    with pytest.raises(InputError, match="iou= must be"):
        Evaluation(ranked("T", 1)).at(iou)
