"""The grid search over a dataset, against the dense rule on every anchor."""

import math
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import reviewer
from reviewer.anchors.coverage import Assignment, Coverage
from reviewer.anchors.sets import PRESETS, AnchorSet, Level
from reviewer.anchors.suggest import suggest
from tests.anchors.plain import dense_iou, dense_rule, laid_out, scope, sized, xyxy
from tests.builders import obj

UNKNOWN = (math.nan, math.nan)
# Four squares of 32 that tile the input.
TILES = AnchorSet("stretch", (64, 64), "centre", (Level(32, shapes=((32, 32),)),))


def check_against_dense(coverage, threshold, images):
    data = coverage.data
    found = coverage.assigned(np.flatnonzero(np.isin(coverage.image, images)), threshold)
    for image in images:
        mine = np.flatnonzero(coverage.image == image)
        anchors, scale = laid_out(coverage.anchors, *data.images.sizes[image])
        overlaps = dense_iou(xyxy(data.objects.xywh[coverage.rows[mine]] * scale), anchors)
        expected = dense_rule(overlaps, threshold)
        positive, pairs = np.flatnonzero(expected >= 0), found[np.isin(found.obj, mine)]
        assert pairs.anchor.tolist() == positive.tolist()
        assert pairs.obj.tolist() == mine[expected[positive]].tolist()
        np.testing.assert_array_equal(
            xyxy(coverage.grid.boxes(coverage.image[pairs.obj], pairs.anchor)), anchors[positive]
        )
        np.testing.assert_allclose(coverage.best_iou[mine], overlaps.max(axis=0), atol=1e-12)
        given = [overlaps[expected == i, i] for i in range(len(mine))]
        fits = [
            Assignment.NO_ANCHOR
            if not len(g)
            else Assignment.MATCHED
            if g.max() >= threshold
            else Assignment.FORCED_ONLY
            for g in given
        ]
        assert coverage.fit(threshold)[mine].tolist() == fits


@pytest.mark.parametrize("seed", range(120))
def test_random_sets_and_awkward_objects(seed):
    """Objects pile up, repeat, leave the picture and have no area; a coarse set runs out of anchors."""
    rng = np.random.default_rng(seed)
    levels = tuple(
        Level(
            int(stride),
            tuple(rng.integers(3, 70, rng.integers(1, 3)).tolist()),
            (0.5, 1, 3)[: rng.integers(1, 4)],
        )
        for stride in rng.choice([4, 7, 16, 40, 128], rng.integers(1, 4))
    )
    anchors = AnchorSet(("fit", "stretch")[seed % 2], (64, 128), ("corner", "centre")[seed // 2 % 2], levels)
    # Powers of two keep the scaling exact, and so the ties.
    sizes = 2 ** rng.integers(5, 9, (4, 2))
    draw = rng.integers if seed % 3 else rng.uniform
    objects = []
    for image, size in enumerate(sizes):
        for _ in range(rng.integers(1, 15)):
            box = (*draw(-8, size + 4), *draw(0, size // rng.choice([1, 4, 12]) + 1))
            objects += [obj(box, image)] * rng.choice([1, 1, 1, 2, 9])
    rng.shuffle(objects)
    check_against_dense(
        Coverage(scope(objects, sizes), anchors), rng.choice([0.05, 0.25, 0.5, 0.75]), range(4)
    )


@pytest.mark.parametrize("name", PRESETS)
def test_the_presets_on_coco(name, public):
    data = reviewer.load(public / "coco-100" / "instances_val2014_100.json")
    coverage = Coverage(reviewer.Evaluation(data).scope, PRESETS[name])
    assert len(coverage) == 839 - 9
    check_against_dense(coverage, PRESETS[name].iou, np.unique(coverage.image)[:5])


def test_a_large_dataset_is_split_between_images():
    """In each image five objects want the same tile. They overlap only it, so one gets it."""
    objects = [obj((0, 0, 32, 32 - i), image) for i in range(5) for image in range(1000)]
    coverage = Coverage(scope(objects, [(64, 64)] * 1000), TILES)
    assert coverage.fit(0.5).tolist() == [Assignment.MATCHED, *[Assignment.NO_ANCHOR] * 4] * 1000


def test_crowds_and_difficult_objects_take_no_anchor():
    tile = (0, 0, 32, 32)
    objects = [obj(tile, crowd=True), obj(tile, difficult=True), obj((0, 0, 32, 8)), obj((40, 40, 0, 9))]
    coverage = Coverage(scope(objects, [(64, 64)]), TILES)
    assert (coverage.rows.tolist(), coverage.own_iou.tolist()) == ([2, 3], [0.25, 0])
    assert coverage.fit(0.5).tolist() == [Assignment.FORCED_ONLY, Assignment.NO_ANCHOR]
    assert "2 objects" in coverage.notes[0].message


def test_an_unknown_size_is_never_guessed():
    objects = [obj((0, 0, 64, 64), 0), obj((0, 0, 64, 64), 1)]
    partly = scope(objects, [UNKNOWN, (128, 128)])
    coverage = Coverage(partly, TILES)
    assert (coverage.rows.tolist(), coverage.notes[0].code) == ([1], "anchors-unknown-size")
    assert Coverage(partly, TILES, image_size=(256, 128)).best_iou.tolist() == [0.5, 1]
    with pytest.raises(reviewer.InputError, match="image_size="):
        Coverage(scope(objects, [UNKNOWN] * 2), TILES)


def test_a_size_comes_from_the_picture_when_no_file_states_it(tmp_path):
    Image.new("RGB", (256, 128)).save(tmp_path / "0.png")
    data = sized([obj((0, 0, 128, 64))], [UNKNOWN])
    data = replace(data, images=replace(data.images, paths=[tmp_path / "0.png"]))
    assert Coverage(reviewer.Evaluation(data).scope, TILES, image_size=(9, 9)).best_iou.tolist() == [1]


def test_fractions_can_be_stretched_but_not_fitted_without_a_size():
    fractions = scope([obj((0, 0, 0.5, 0.25))], [UNKNOWN], relative=True)
    assert Coverage(fractions, TILES).xywh.tolist() == [[0, 0, 32, 16]]
    assert Coverage(fractions, PRESETS["retinanet"], (500, 400)).xywh.tolist() == [[0, 0, 500, 200]]
    with pytest.raises(reviewer.InputError, match="known size"):
        Coverage(fractions, PRESETS["retinanet"])


def test_the_suggestion_finds_the_shapes_that_the_objects_have():
    objects = [obj(box, image) for image in range(9) for box in ((1, 14, 30, 4), (45, 38, 6, 20))]
    before = Coverage(scope(objects, [(64, 64)] * 9), TILES)
    after = suggest(before, 0.5, per_cell=2)
    assert set(after.anchors.levels[0].shapes) == {(30, 4), (6, 20)}
    assert set(before.best_iou) == {120 / 1024}
    assert set(after.best_iou) == {1}
    assert suggest(before, 0.5).grid.counts.tolist() == [4] * 9


def test_a_level_that_serves_no_object_keeps_its_shapes():
    before = Coverage(scope([obj((100, 100, 30, 30))], [(800, 800)]), PRESETS["faster-rcnn"])
    assert set(suggest(before, 0.7).anchors.levels[-1].shapes) == {(724, 362), (512, 512), (362, 724)}
