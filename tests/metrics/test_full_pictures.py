"""Very many boxes on one picture: the same answers as from every pair, from about as much work as boxes."""

from dataclasses import replace

import numpy as np
import pytest

from reviewer import Evaluation, InputError
from reviewer.core.geometry import iou
from reviewer.metrics.geometries.base import Geometry
from reviewer.metrics.overlaps import search
from reviewer.metrics.overlaps.box_tree import LEAF_BOXES, BoxTree
from reviewer.metrics.overlaps.repeats import find_repeats
from reviewer.metrics.overlaps.search import find_overlaps
from tests.arrangements import ARRANGEMENTS, arranged, one_picture, piled
from tests.builders import awkward, dataset, det, obj
from tests.references import plain_voc, pycocotools


def awkward_picture(seed, images, **options):
    """The boxes of so many awkward images, all on the first."""
    data = awkward(seed, images, **options)
    objects, predictions = (replace(side, image=side.image * 0) for side in (data.objects, data.predictions))
    return replace(data, objects=objects, predictions=predictions)


def assert_every_pair_is_found(data, floor, any_class):
    found, true = data.predictions, data.objects
    pred, obj = np.nonzero(
        (found.image[:, None] == true.image) & ((found.label[:, None] == true.label) | any_class)
    )
    overlap = iou(found.xywh[pred], true.xywh[obj], true.crowd[obj])
    close = overlap >= floor
    pairs = find_overlaps(found, true, Geometry(data), floor, any_class=any_class, crowd=true.crowd)
    pairs = pairs[np.lexsort((pairs.obj, pairs.pred))]
    assert np.array_equal([pairs.pred, pairs.obj, pairs.iou], [pred[close], obj[close], overlap[close]])


@pytest.mark.parametrize("name", ARRANGEMENTS)
def test_the_search_finds_what_trying_every_pair_does(name):
    for floor in (0.05, 0.5):
        assert_every_pair_is_found(arranged(name, 900), floor, True)


@pytest.mark.parametrize("seed", range(6))
def test_the_tree_loses_no_tie_crowd_or_empty_box(seed):
    data = awkward_picture(seed, 200, classes=1, crowds=0.2)
    assert len(data.objects) > 2 * LEAF_BOXES
    data = replace(data, predictions=data.predictions.take(slice(200)))
    for floor in (0.05, 0.1, 0.25, 0.5, 0.75):
        assert_every_pair_is_found(data, floor, seed % 3 == 0)


def test_any_two_tables_can_be_searched():
    boxes = [det((0, 0, 10, 10), 0.9), det((0, 0, 10, 5), 0.9, label=1), det((0, 0, 10, 10), 0.9, image=1)]
    one, other = dataset([], boxes), dataset([], [det((0, 0, 10, 8), 0.9)])

    def found(least_iou, plus_one=False, **options):
        pairs = find_overlaps(
            one.predictions, other.predictions, Geometry(one, plus_one), least_iou, **options
        )
        return dict(zip(pairs.pred.tolist(), pairs.iou.tolist(), strict=True))

    assert found(0.5) == found(0.7, any_class=True) == {0: 80 / 100}
    assert found(0.5, any_class=True) == {0: 80 / 100, 1: 50 / 80}
    assert found(0.9, any_class=True, crowd=np.array([True])) == {1: 1}
    assert found(0.5, any_class=True, among=(np.array([False, True, True]), None)) == {1: 50 / 80}
    assert found(0.5, plus_one=True) == {0: 99 / 121}


@pytest.mark.parametrize("source", [*ARRANGEMENTS, 0, 2, 5])
@pytest.mark.parametrize("count", [50, 3000])
def test_looking_up_one_box_finds_what_comparing_every_box_finds(source, count):
    data = arranged(source, count) if source in ARRANGEMENTS else awkward(source, count // 13)
    boxes, rows = data.predictions.xywh, np.arange(len(data.predictions)) * 2
    tree = BoxTree(boxes, rows)
    for box in boxes[:: count // 25]:
        for floor in (0.05, 0.5, 0.8):
            assert np.array_equal(tree.overlapping(box, floor)[0], rows[iou(box[None], boxes) >= floor])
        for moved in (box - 0.09, box + 0.09):
            assert np.array_equal(tree.equal_to(moved, 0.1)[0], rows[abs(boxes - moved).max(axis=1) <= 0.1])


@pytest.mark.parametrize("seed", range(4))
def test_long_chains_of_matches_with_ties_crowds_and_difficult_objects(seed):
    data = awkward_picture(seed, 60, classes=1, difficult=0.1)
    run = pycocotools(data, iouThrs=np.array([0.05, 0.3]), maxDets=[10_000], areaRng=[[0, 1e10]])
    cell = run.evalImgs[0]
    for least, partners in zip((0.05, 0.3), cell["dtMatches"], strict=True):
        matched = Evaluation(data).at(least, 0).matched_object
        assert np.array_equal(matched[np.array(cell["dtIds"]) - 1], partners - 1)


def test_a_long_chain_at_ten_ious_at_once():
    data = arranged("chain", 400)
    data = replace(data, objects=replace(data.objects, difficult=np.arange(400) % 7 == 0))
    precision = pycocotools(data, maxDets=[1000], areaRng=[[0, 1e10]]).eval["precision"]
    assert Evaluation(data).map50_95 == pytest.approx(precision[:, :, 0].mean(), abs=1e-12)


@pytest.mark.parametrize("name", ARRANGEMENTS)
def test_a_full_picture_scores_as_the_references_do(name):
    data = arranged(name, 450)
    run = pycocotools(data, iouThrs=np.array([0.3]), maxDets=[1000], areaRng=[[0, 1e10]])
    assert Evaluation(data).at(0.3).ap[0] == pytest.approx(run.eval["precision"][0, :, 0].mean(), abs=1e-12)
    if name in ("column", "chain"):
        assert Evaluation(data, "voc").at(0.3).ap[0] == pytest.approx(plain_voc(data, 0, 0.3, False))


@pytest.mark.parametrize("name", ARRANGEMENTS)
def test_a_box_visits_few_leaves_however_many_there_are(name):
    data, count = arranged(name, 60_000), 60_000
    tree = BoxTree(data.objects.xywh, crowd=data.objects.crowd)
    visits = tree.leaves(np.arange(count), data.predictions.xywh, np.zeros(count, int), 0.5)
    rows = np.concatenate([rows for rows, _, _ in visits])
    assert np.bincount(tree.leaf).max() <= LEAF_BOXES  # so there are 150 leaves or more
    assert len(rows) < 10 * count
    if name != "heap":  # where a prediction is not near the object of its own row
        assert np.isin(np.flatnonzero(iou(data.predictions.xywh, data.objects.xywh) >= 0.5), rows).all()


def test_a_pile_is_refused_by_the_name_of_its_image():
    with pytest.raises(InputError, match=r"image full\.jpg: more than 10,000,000 pairs of boxes overlap"):
        Evaluation(piled(100_000)).at()


def test_the_limit_is_for_each_image(monkeypatch):
    def piles(*sizes):
        images = [image for image, size in enumerate(sizes) for _ in range(size)]
        box = (0, 0, 10, 10)
        return dataset([obj(box, image) for image in images], [det(box, 0.9, image) for image in images])

    monkeypatch.setattr(search, "MOST_PAIRS", 9)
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
    pairs = find_repeats(found, Geometry(data), found.score, 0.5, any_class=True)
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
    pairs = find_repeats(data.predictions, Geometry(data), heap.score, 0.5, any_class=True)
    best = [2 * heap.score[::2].argmax(), 2 * heap.score[1::2].argmax() + 1]
    assert np.setdiff1d(np.arange(20_000), pairs.pred).tolist() == sorted(best)
