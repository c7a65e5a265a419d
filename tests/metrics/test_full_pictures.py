"""Very many boxes on one picture: the same answers as from every pair, from about as much work as boxes."""

import numpy as np
import pytest

from reviewer import Evaluation, InputError
from reviewer.core.geometry import iou
from reviewer.metrics.engine import box_tree, greedy, overlaps
from reviewer.metrics.engine.overlaps import find_overlaps
from reviewer.metrics.engine.repeats import find_repeats
from tests.arrangements import ARRANGEMENTS, arranged, one_picture, piled
from tests.builders import awkward, dataset, det, obj
from tests.metrics.test_against_references import assert_official
from tests.references import plain_voc, pycocotools


@pytest.fixture
def deep_trees(monkeypatch):
    monkeypatch.setattr(box_tree, "LEAF_OBJECTS", 2)
    monkeypatch.setattr(box_tree, "_BLOCK_VISITS", 300)


def assert_every_pair_is_found(data, floor, any_class):
    found, true = data.predictions, data.objects
    pred, obj = np.nonzero(
        (found.image[:, None] == true.image) & ((found.label[:, None] == true.label) | any_class)
    )
    overlap = iou(found.xywh[pred], true.xywh[obj], true.crowd[obj])
    close, pairs = overlap >= floor, find_overlaps(data, floor, False, any_class=any_class)
    assert sorted(zip(pairs.pred, pairs.obj, pairs.iou, strict=True)) == list(
        zip(pred[close], obj[close], overlap[close], strict=True)
    )


@pytest.mark.parametrize("name", ARRANGEMENTS)
def test_the_search_finds_what_trying_every_pair_does(name):
    for floor in (0.05, 0.5):
        assert_every_pair_is_found(arranged(name, 900), floor, True)


@pytest.mark.parametrize("seed", range(20))
def test_a_deep_tree_loses_no_tie_crowd_or_empty_box(deep_trees, seed):
    data = awkward(seed, images=3, most=60, crowds=0.2)
    for floor in (0.05, 0.1, 0.25, 0.5, 0.75):
        assert_every_pair_is_found(data, floor, seed % 3 == 0)


@pytest.mark.parametrize("waves", [0, 1, 3])
@pytest.mark.parametrize("seed", range(6))
def test_it_does_not_matter_where_the_waves_end(deep_trees, monkeypatch, seed, waves):
    monkeypatch.setattr(greedy, "_FREE_WAVES", waves)
    monkeypatch.setattr(greedy, "_LEAST_MEAN_WAVE", 10**9)
    monkeypatch.setattr(greedy, "_WALK_STEP", 7)
    assert_official(awkward(seed, images=5, most=40, difficult=0.1))


@pytest.mark.parametrize("name", ARRANGEMENTS)
def test_a_full_picture_scores_as_the_references_do(name):
    data = arranged(name, 450)
    run = pycocotools(data, iouThrs=np.array([0.3]), maxDets=[1000], areaRng=[[0, 1e10]])
    assert Evaluation(data).at(0.3).ap[0] == pytest.approx(run.eval["precision"][0, :, 0].mean(), abs=1e-12)
    if name in ("column", "chain"):
        assert Evaluation(data, "voc").at(0.3).ap[0] == pytest.approx(plain_voc(data, 0, 0.3, False))


@pytest.mark.parametrize("name", ARRANGEMENTS)
def test_ten_times_the_boxes_make_about_ten_times_the_candidates(monkeypatch, name):
    tried, spans = [], overlaps._spans

    def counting(bounds, size):
        if size == overlaps._BLOCK_CANDIDATES:
            tried[-1] += bounds[-1]
        return spans(bounds, size)

    monkeypatch.setattr(overlaps, "_spans", counting)
    monkeypatch.setattr(box_tree, "LEAF_OBJECTS", 16)
    for count in (2000, 20_000):
        tried.append(0)
        find_overlaps(arranged(name, count), 0.05, False, any_class=True)
    assert 0 < tried[1] < 20 * tried[0]


def test_a_pile_is_refused_by_the_name_of_its_image():
    with pytest.raises(InputError, match=r"image full\.jpg: more than 10,000,000 pairs of boxes overlap"):
        Evaluation(piled(100_000)).at()


def test_the_limit_is_for_each_image(monkeypatch):
    def piles(*sizes):
        images = [image for image, size in enumerate(sizes) for _ in range(size)]
        box = (0, 0, 10, 10)
        return dataset([obj(box, image) for image in images], [det(box, 0.9, image) for image in images])

    monkeypatch.setattr(overlaps, "MOST_PAIRS", 9)
    assert Evaluation(piles(3, 3, 3)).at().tp == 9
    with pytest.raises(InputError, match=r"image 1\.jpg"):
        Evaluation(piles(3, 4, 3)).at()


def test_piles_that_overlap_little_are_refused_only_at_a_low_iou():
    evaluation = Evaluation(piled(5000, apart=0.6))  # an IoU of about 40 / 160
    assert evaluation.at(0.5, 0).fp == 5000
    with pytest.raises(InputError, match="pairs of boxes overlap"):
        evaluation.at(0.2)


@pytest.mark.parametrize("seed", range(4))
def test_a_repeat_is_a_box_that_a_better_one_overlaps(seed):
    data = awkward(seed)
    found = data.predictions
    pairs = find_repeats(data, found, np.arange(len(found)), found.score, 0.5, any_class=True)
    one, other = np.nonzero(found.image[:, None] == found.image)
    worse = (found.score[one] < found.score[other]) | (
        (found.score[one] == found.score[other]) & (one > other)
    )
    repeats = worse & (iou(found.xywh[one], found.xywh[other]) >= 0.5)
    assert sorted(zip(pairs.pred, pairs.obj, strict=True)) == list(
        zip(one[repeats], other[repeats], strict=True)
    )


def test_of_each_heap_only_the_best_is_no_repeat():
    heap = piled(20_000).predictions
    boxes = heap.xywh + np.array([500, 0, 0, 0]) * (np.arange(20_000) % 2)[:, None]
    data = one_picture(boxes[:1], boxes, heap.score)
    pairs = find_repeats(data, data.predictions, np.arange(20_000), heap.score, 0.5, any_class=True)
    best = [2 * heap.score[::2].argmax(), 2 * heap.score[1::2].argmax() + 1]
    assert np.setdiff1d(np.arange(20_000), pairs.pred).tolist() == sorted(best)
