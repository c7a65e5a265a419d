"""Seeded random datasets, full of ties, crowds and boxes exactly on a threshold."""

from dataclasses import replace

import numpy as np
import pytest

from reviewer import Evaluation, Outcome
from reviewer.metrics.curves import PooledCurve, class_curves
from reviewer.metrics.selections import image_counts
from tests.builders import awkward, dataset
from tests.references import plain_voc, pycocotools


def assert_official(data, same_as=None):
    expected = [None if value == -1 else value for value in pycocotools(same_as or data).stats]
    fresh, used = Evaluation(data), Evaluation(data)
    used.at()
    for evaluation in (fresh, used):
        assert list(evaluation.coco_summary().values()) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("seed", range(60))
def test_the_twelve_figures(seed):
    assert_official(awkward(seed, difficult=0.1 * (seed % 3 == 0)))


@pytest.mark.parametrize("seed", range(4))
def test_the_twelve_figures_beyond_the_cap(seed):
    data = awkward(seed, images=4, classes=1, most=150)
    assert np.bincount(data.predictions.image[data.predictions.label == 0]).max() > 100
    assert_official(data)


def test_enough_copies_of_the_images_to_need_chunks_and_threads_score_as_one_copy():
    data, copies = awkward(4, images=10), 1500  # even seeds have no tied scores

    def copied(boxes):
        many = boxes.take(np.tile(np.arange(len(boxes)), copies))
        return replace(many, image=many.image + 10 * np.repeat(np.arange(copies), len(boxes)))

    empty = dataset([], [], [f"{i}.jpg" for i in range(10 * copies)], data.classes)
    assert_official(replace(empty, objects=copied(data.objects), predictions=copied(data.predictions)), data)


@pytest.mark.parametrize("seed", range(8))
def test_counts_per_image_do_not_depend_on_the_confidences_visited_before(seed):
    data, rng = awkward(seed, most=30), np.random.default_rng(seed)
    run = pycocotools(data, iouThrs=np.array([0.5]), maxDets=[1000], areaRng=[[0, 1e10]])
    hit, false = np.zeros((2, len(data.predictions)), bool)
    for cell in filter(None, run.evalImgs):
        rows, matched, counted = (
            np.array(cell["dtIds"], int) - 1,
            cell["dtMatches"][0] > 0,
            cell["dtIgnore"][0] == 0,
        )
        hit[rows], false[rows] = matched & counted, ~matched & counted

    evaluation, found = Evaluation(data), data.predictions
    for conf in (0.5, 0.1, 0.9, *rng.random((3, len(data.classes))), 0, 1.1, 0.3):
        point = evaluation.at(0.5, conf)
        reaches = found.score >= np.broadcast_to(conf, len(data.classes))[found.label]
        for counts, kind in ((point.images.tp, hit), (point.images.fp, false)):
            assert np.array_equal(
                counts, np.bincount(found.image[kind & reaches], minlength=len(data.images))
            )
        assert np.array_equal(point.prediction_outcome == Outcome.TP, hit & reaches)
        assert (point.object_outcome == Outcome.TP).sum() == (hit & reaches).sum()


@pytest.mark.parametrize("seed", range(24))
@pytest.mark.parametrize("iou", [0.05, 0.2, 1 / 3, 0.5, 0.75])
def test_every_box_gets_pycocotools_partner_and_outcome(seed, iou):
    data, cap = awkward(seed, most=30), (1000, 3)[seed % 3 == 0]
    run = pycocotools(data, iouThrs=np.array([iou]), maxDets=[cap], areaRng=[[0, 1e10]])
    partner, outcome = np.full(len(data.predictions), -1), np.full(len(data.predictions), Outcome.UNUSED)
    for cell in filter(None, run.evalImgs):
        rows = np.array(cell["dtIds"], int) - 1
        partner[rows] = cell["dtMatches"][0] - 1
        outcome[rows] = np.select(
            [cell["dtIgnore"][0], partner[rows] >= 0], [Outcome.IGNORED, Outcome.TP], Outcome.FP
        )
    low = data.predictions.score < 0.3
    partner[low], outcome[low] = -1, Outcome.UNUSED

    point = Evaluation(data, max_dets=cap).at(iou, 0.3)
    assert np.array_equal(point.matched_object, partner)
    assert np.array_equal(point.prediction_outcome, outcome)
    assert (point.tp, point.fp) == ((outcome == Outcome.TP).sum(), (outcome == Outcome.FP).sum())
    assert point.fn == (~data.objects.crowd).sum() - point.tp == len(point.false_negatives)
    false_images = data.predictions.image[outcome == Outcome.FP]
    assert np.array_equal(point.images.fp, np.bincount(false_images, minlength=len(data.images)))
    counted = image_counts(point, point.boxes(Outcome.TP, Outcome.FP, Outcome.FN))
    assert all(map(np.array_equal, vars(counted).values(), vars(point.images).values()))
    ap = run.eval["precision"][0, :, :, 0, 0].mean(axis=0)
    assert point.ap == pytest.approx(np.where(ap < 0, np.nan, ap), abs=1e-9, nan_ok=True)


@pytest.mark.parametrize("seed", range(13))
@pytest.mark.parametrize("iou", [0.1, 0.5, 0.8])
@pytest.mark.parametrize("protocol", ["voc", "voc07"])
def test_voc_agrees_with_a_plain_loop(seed, iou, protocol):
    data = awkward(seed, crowds=0, difficult=0.15)
    expected = [plain_voc(data, label, iou, protocol == "voc07") for label in range(len(data.classes))]
    assert Evaluation(data, protocol).at(iou).ap == pytest.approx(np.array(expected, float), nan_ok=True)


@pytest.mark.parametrize("seed", [2, 6, 10, 54, 58, 78, 82, 86])
@pytest.mark.parametrize("iou", [0.1, 0.5, 0.8])
def test_voc_on_a_grid_of_tenths_agrees_once_the_pixel_is_added_in_the_same_order(seed, iou):
    """IoUs that equal the threshold, or one another, on paper come out a float step apart, according to
    whether the pixel is added to the boxes or to their intersection. From seed 54 on, that changes an AP.
    """
    data = awkward(seed, crowds=0, difficult=0.15)
    sides = {"objects": data.objects, "predictions": data.predictions}
    wider = replace(data, **{k: replace(v, xywh=v.xywh + np.array([0, 0, 1, 1])) for k, v in sides.items()})
    expected = np.array([plain_voc(wider, label, iou, False, extra=0) for label in range(4)], float)
    assert Evaluation(data, "voc").at(iou).ap == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("seed", range(4))
def test_every_curve_point_is_an_operating_point(seed):
    evaluation = Evaluation(awkward(seed))
    matching, chosen = evaluation.matching(0.5), np.array([0, 2])
    for curve in (class_curves(matching), pooled := PooledCurve(evaluation.scope, chosen)(matching)):
        assert len(curve.confidence) > 5
        for i, conf in enumerate(curve.confidence):
            totals = evaluation.at(0.5, conf).classes.pooled(chosen if curve is pooled else curve.label[[i]])
            assert (curve.counts.tp[i], curve.counts.fp[i], curve.counts.fn[i]) == (
                totals.tp,
                totals.fp,
                totals.fn,
            )
