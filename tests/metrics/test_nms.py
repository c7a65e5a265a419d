"""NMS against a plain loop, and its figures against pycocotools on what that loop keeps."""

from dataclasses import replace

import numpy as np
import pytest
from pycocotools import mask as coco
from pycocotools.cocoeval import Params

from reviewer import Evaluation, InputError
from reviewer.metrics.nms import piles, suppressor
from reviewer.metrics.overlaps import search
from reviewer.metrics.protocols import PROTOCOLS
from tests import random_shapes
from tests.builders import awkward, dataset, det, obj
from tests.references import plain_iou, plain_nms, pycocotools


def kept(data, causes):
    rows = np.setdiff1d(np.arange(len(data.predictions)), list(causes))
    return replace(data, predictions=data.predictions.take(rows))


def assert_as_plain(evaluation, causes):
    assert np.flatnonzero(evaluation.suppression.mask).tolist() == sorted(causes)
    assert {row: evaluation.suppression.cause(row)[0] for row in list(causes)[:30]}.items() <= causes.items()


@pytest.fixture(params=["pairs", "piles"])
def either_way(request, monkeypatch):
    if request.param == "piles":
        monkeypatch.setattr(suppressor, "_BATCH_PAIRS", 100)
        monkeypatch.setattr(suppressor, "_KEPT_PAIRS", 10)
        monkeypatch.setattr(piles, "_FEW_PREDICTIONS", 3)
        monkeypatch.setattr(piles, "_FEW_PAIRS", 0)


@pytest.mark.parametrize("seed", range(4))
def test_boxes_are_suppressed_as_by_a_plain_loop(seed, either_way):
    data = awkward(seed)
    evaluation = Evaluation(data)
    for any_class in (False, True):
        for iou in (0.5, 0.75, 0.25, 0.05):  # many overlaps are exactly these, and many scores are equal
            evaluation = evaluation.with_nms(iou, any_class)
            assert_as_plain(evaluation, plain_nms(data, iou, any_class))


def _oks(worse, better):
    gaps = np.reshape(worse["keypoints"], (-1, 3)) - np.reshape(better["keypoints"], (-1, 3))
    area, sigmas = 0.53 * better["bbox"][2] * better["bbox"][3], Params("keypoints").kpt_oks_sigmas
    return np.exp(-(gaps[:, 0] ** 2 + gaps[:, 1] ** 2) / (8 * sigmas**2 * area)).mean()


_OVERLAPS = {
    "mask": lambda worse, better: coco.iou([worse["segmentation"]], [better["segmentation"]], [0])[0, 0],
    "rotated": lambda worse, better: random_shapes.rotated_iou(worse, better | {"iscrowd": 0}),
    "keypoints": _oks,
}


@pytest.mark.parametrize("geometry", _OVERLAPS)
def test_shapes_are_suppressed_in_the_geometry_that_is_matched(geometry, tmp_path, either_way):
    truth, results = random_shapes.scene(geometry, 1, most_predictions=7)
    data = random_shapes.load(tmp_path, truth, results)
    for iou, any_class in (0.7, False), (0.3, True):
        causes = plain_nms(data, iou, any_class, lambda a, b: _OVERLAPS[geometry](results[a], results[b]))
        assert causes.keys() != plain_nms(data, iou, any_class).keys()
        evaluation = Evaluation(data, geometry=geometry, nms=iou, nms_any_class=any_class)
        assert_as_plain(evaluation, causes)
        left = [each for row, each in enumerate(results) if row not in causes]
        figures = [-1 if value is None else value for value in evaluation.coco_summary().values()]
        assert figures == pytest.approx(random_shapes.pycocotools(geometry, truth, left).stats)


def test_a_suppressed_box_suppresses_nothing_however_long_the_chain():
    chain = [det((4 * i, 0, 10, 10), 1 - i / 1000) for i in range(301)]  # neighbours overlap by 6/14
    mask = Evaluation(dataset([], chain), nms=0.4).suppression.mask
    assert mask.tolist() == [i % 2 == 1 for i in range(301)]


def pile(count, objects=1):
    rng = np.random.default_rng(0)
    boxes = np.array([100, 100, 200, 200]) + rng.normal(0, 20, (count, 4))
    return dataset([obj(box) for box in boxes[:objects]], [det(box, rng.random()) for box in boxes])


def test_a_pile_with_more_pairs_than_could_be_listed():
    data = pile(6000)
    assert_as_plain(Evaluation(data, nms=0.6), plain_nms(data, 0.6))


def test_raw_output_that_is_too_much_to_match_can_be_matched_after_nms(monkeypatch):
    monkeypatch.setattr(search, "MOST_PAIRS", 100_000)
    data = pile(3000, objects=100)
    with pytest.raises(InputError, match="too many to match"):
        Evaluation(data).prepare()
    evaluation = Evaluation(data, nms=0.5)
    evaluation.prepare()
    assert evaluation.map50_95 == pytest.approx(pycocotools(kept(data, plain_nms(data, 0.5))).stats[0])


def test_too_many_predictions_on_an_image_are_refused(monkeypatch):
    monkeypatch.setattr(suppressor, "MOST_PREDICTIONS", 10)
    with pytest.raises(InputError, match=r"image 0\.jpg: NMS takes at most 10 .* has 11"):
        Evaluation(pile(11), nms=0.5).at()


@pytest.mark.parametrize("prepared", [False, True])
def test_it_comes_before_cocos_cap(prepared):
    data = awkward(2, images=3, classes=1, most=200)
    plain = Evaluation(data)
    if prepared:
        plain.prepare()
    figures = [-1 if value is None else value for value in plain.with_nms(0.8).coco_summary().values()]
    assert plain.ranking.place.max() > 100
    assert figures == pytest.approx(pycocotools(kept(data, plain_nms(data, 0.8))).stats)


@pytest.mark.parametrize(
    ("protocol", "max_dets"), [("coco", None), ("coco", 2), ("voc", None), ("capped", 4)]
)
def test_every_figure_is_that_of_the_predictions_that_are_left(protocol, max_dets, monkeypatch):
    monkeypatch.setitem(PROTOCOLS, "capped", replace(PROTOCOLS["voc"], name="capped", image_cap=12))
    data = awkward(1, images=3, most=30, difficult=0.1)
    plain = Evaluation(data, protocol, max_dets)
    plain.prepare()
    for iou in (0.9, 0.4):
        ours, left = plain.with_nms(iou), Evaluation(kept(data, plain_nms(data, iou)), protocol, max_dets)
        assert ours.map50_95 == left.map50_95
        assert [n for n in ours.notes if n.code != "nms"] == left.notes
        for match_iou in (0.07, 0.3, 0.6):
            one, other = ours.at(match_iou, 0.1), left.at(match_iou, 0.1)
            assert (one.tp, one.fp, one.errors) == (other.tp, other.fp, other.errors)
            assert one.images.fp.tolist() == other.images.fp.tolist()


def test_it_says_from_which_iou_nothing_changes():
    boxes = [(0, 0, 100, 100), (0, 0, 100, 61.5), (0, 0, 100, 80)]
    data = dataset([], [det(boxes[0], 0.9), det(boxes[1], 0.8), det(boxes[2], 0.7, label=1)])
    assert plain_iou(boxes[0], boxes[2]) == 0.8
    assert [Evaluation(data).suppressor.no_effect_from(across) for across in (False, True)] == [0.62, 0.8]


def test_nothing_to_suppress():
    evaluation = Evaluation(dataset([obj((0, 0, 5, 5))], []), nms=0.5)
    assert evaluation.at().fn == 1
    assert "can only suppress further" in evaluation.notes[0].message


@pytest.mark.parametrize(
    "options",
    [
        {"nms": 0},
        {"nms": 50},
        {"nms": "0.5"},
        {"nms": True},
        {"nms_any_class": True},
        {"nms_any_class": "no"},
    ],
)
def test_misuse_is_refused(options):
    with pytest.raises(InputError, match="nms"):
        Evaluation(pile(2), **options)
