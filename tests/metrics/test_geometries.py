"""Matching masks, rotated boxes and keypoints, against pycocotools and shapely."""

import numpy as np
import pytest

from reviewer import Evaluation, InputError
from reviewer.metrics.geometries.choice import default_geometry, shared_geometries
from reviewer.metrics.overlaps.search import find_overlaps
from tests.random_shapes import load, pycocotools, scene

pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation:DeprecationWarning")
SHAPES = ["mask", "rotated", "keypoints"]


def figures(evaluation):
    return [-1 if value is None else value for value in evaluation.coco_summary().values()]


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("geometry", SHAPES)
def test_the_coco_figures_are_those_of_pycocotools(tmp_path, geometry, seed):
    truth, results = scene(geometry, seed, seed % 2 or geometry == "rotated", 25 if seed == 0 else 5)
    ours = figures(Evaluation(load(tmp_path, truth, results), geometry=geometry))
    np.testing.assert_allclose(ours, pycocotools(geometry, truth, results).stats, atol=1e-9, rtol=0)


def test_masks_without_a_bbox_are_scored_as_boxes_as_pycocotools_does(tmp_path):
    truth, results = scene("mask", 2, with_boxes=False)
    ours = figures(Evaluation(load(tmp_path, truth, results), geometry="box"))
    np.testing.assert_allclose(ours, pycocotools("box", truth, results).stats, atol=1e-9, rtol=0)


@pytest.mark.parametrize("least", [0.05, 0.3, 0.6])
@pytest.mark.parametrize("geometry", SHAPES)
def test_the_search_finds_every_pair_that_the_reference_measures(tmp_path, geometry, least):
    truth, results = scene(geometry, 21)
    run, expected = pycocotools(geometry, truth, results), {}
    for key, table in run.ious.items():
        found = sorted(run._dts[key], key=lambda each: -each["score"])
        for (one, other), value in np.ndenumerate(np.reshape(table, (len(table), -1)) if len(table) else []):
            if value >= least:
                expected[found[one]["id"] - 1, run._gts[key][other]["id"] - 1] = value
    data = load(tmp_path, truth, results)
    measure = Evaluation(data, geometry=geometry).geometry
    pairs = find_overlaps(data.predictions, data.objects, measure, least, crowd=data.objects.crowd)
    assert len(expected) > 10
    assert dict(zip(zip(pairs.pred, pairs.obj, strict=True), pairs.iou, strict=True)) == pytest.approx(
        expected, abs=1e-9
    )
    again = measure.pair_iou(data.predictions, pairs.pred, data.objects, pairs.obj, data.objects.crowd)
    assert again == pytest.approx(pairs.iou, abs=1e-12)


def test_sigmas_can_be_given(tmp_path):
    truth, results = scene("keypoints", 3)
    data, sigmas = load(tmp_path, truth, results), np.linspace(0.02, 0.2, 17)
    expected = pycocotools("keypoints", truth, results, kpt_oks_sigmas=sigmas).stats
    np.testing.assert_allclose(
        figures(Evaluation(data, geometry="keypoints", oks_sigmas=sigmas)), expected, atol=1e-9
    )
    with pytest.raises(InputError, match="has 2 numbers, but there are 17 keypoints"):
        Evaluation(data, geometry="keypoints", oks_sigmas=[0.1, 0.1])


def pair(folder, annotation, result, **options):
    key = {"image_id": 1, "category_id": 1}
    truth = {
        "images": [{"id": 1, "file_name": "a.jpg", "width": 200, "height": 100}],
        "annotations": [key | {"id": 1} | annotation],
        "categories": [{"id": 1, "name": "cat"}],
    }
    return load(folder, truth, [key | {"score": 0.9} | result], **options)


def overlap(data, **options):
    return Evaluation(data, **options).at(0.05).hits.iou.item()


BOX, OBB = {"bbox": [10, 10, 40, 20]}, {"obb": [30, 20, 40, 20, 0.1]}
TRIANGLE, FOUR_POINTS = (
    {"segmentation": [[10, 10, 50, 10, 10, 30]]},
    {"segmentation": [[10, 10, 50, 12, 50, 30, 10, 28]]},
)
POINTS = {"keypoints": [10, 10, 2, 50, 30, 2]}


@pytest.mark.parametrize(
    ("annotation", "result", "shared", "default"),
    [
        (BOX, BOX, "box", "box"),
        (BOX | TRIANGLE, BOX, "box", "box"),
        (BOX, TRIANGLE, "box", "box"),
        (BOX, OBB, "box", "box"),
        (BOX | OBB, BOX | OBB, "box rotated", "rotated"),
        (BOX | FOUR_POINTS, OBB, "box rotated mask", "rotated"),
        (BOX | TRIANGLE, OBB, "box mask", "mask"),
        (BOX | TRIANGLE, BOX | TRIANGLE, "box mask", "box"),
        (BOX | TRIANGLE, TRIANGLE, "box mask", "mask"),
        (BOX | TRIANGLE | POINTS, POINTS, "box keypoints", "keypoints"),
        (BOX | TRIANGLE | POINTS, BOX | POINTS, "box keypoints", "box"),
    ],
)
def test_the_default_geometry(tmp_path, annotation, result, shared, default):
    data = pair(tmp_path, annotation, result)
    assert (shared_geometries([data]), default_geometry([data])) == (shared.split(), default)


@pytest.mark.parametrize(
    ("geometry", "message"),
    [
        ("mask", "the predictions have none"),
        ("keypoints", "the ground truth has none"),
        ("rotated", "neither side"),
    ],
)
def test_a_geometry_that_the_data_lacks_is_refused(tmp_path, geometry, message):
    with pytest.raises(InputError, match=message):
        Evaluation(pair(tmp_path, BOX | TRIANGLE, BOX), geometry=geometry)


def test_two_thin_boxes_that_cross_share_only_their_middle(tmp_path):
    data = pair(tmp_path, {"obb": [50, 50, 80, 10, np.pi / 4]}, {"obb": [50, 50, 80, 10, -np.pi / 4]})
    assert (overlap(data), overlap(data, geometry="box")) == pytest.approx((100 / 1500, 1))


def test_an_iou_that_is_exactly_on_the_threshold_matches(tmp_path):
    for angle in np.linspace(0.1, 3, 12):
        data = pair(tmp_path, {"obb": [50, 50, 40, 20, angle]}, {"obb": [50, 50, 40, 10, angle]})
        assert Evaluation(data).at(0.5).tp == 1


def test_prob_iou_of_two_equal_boxes_side_by_side(tmp_path):
    """Bhattacharyya's distance is then d² / (8 variance), and a side of 60 has the variance 300."""
    step = 30 * np.array([np.cos(0.5), np.sin(0.5)])
    data = pair(tmp_path, {"obb": [50, 40, 60, 20, 0.5]}, {"obb": [*np.add([50, 40], step), 60, 20, 0.5]})
    assert overlap(data, protocol="ultralytics") == pytest.approx(
        1 - (1 - np.exp(-900 / 2400)) ** 0.5, abs=1e-6
    )
    assert overlap(data) == pytest.approx(1 / 3)


def test_oks_takes_the_area_from_the_box_unless_the_truth_states_one(tmp_path):
    """Two points have a sigma of 1/2 each, so a point that is 20 away scores exp(-400 / (2 area))."""
    moved = {"keypoints": [10, 30, 1, 50, 30, 1]}
    by_box, stated = (1 + np.exp(-200 / (0.53 * 800))) / 2, (1 + np.exp(-200 / 100)) / 2
    assert overlap(pair(tmp_path, BOX | POINTS, moved)) == pytest.approx(by_box)
    data = pair(tmp_path, BOX | POINTS | {"area": 100}, moved)
    assert (overlap(data), overlap(data, protocol="ultralytics")) == pytest.approx((stated, by_box))


def test_a_box_among_masks_counts_as_its_rectangle(tmp_path):
    truth, results = scene("mask", 5)
    plain = next(each for each in truth["annotations"] if not each["iscrowd"])
    x, y, width, height = plain["bbox"]
    plain["segmentation"] = [[x, y, x + width, y, x + width, y + height, x, y + height]]
    expected = pycocotools("mask", truth, results).stats
    plain["segmentation"] = []
    evaluation = Evaluation(load(tmp_path, truth, results), geometry="mask")
    np.testing.assert_allclose(figures(evaluation), expected, atol=1e-9)
    assert "In the ground truth, 1 box has no mask" in " ".join(note.message for note in evaluation.notes)


def test_masks_need_no_stated_image_sizes(tmp_path):
    truth, results = scene("mask", 6, with_boxes=False)
    expected = pycocotools("mask", truth, results).stats
    for image in truth["images"]:
        del image["width"], image["height"]
    np.testing.assert_allclose(figures(Evaluation(load(tmp_path, truth, results))), expected, atol=1e-9)


def test_a_class_without_keypoints_does_not_count(tmp_path):
    truth, results = scene("keypoints", 7)
    expected = Evaluation(load(tmp_path, truth, results), geometry="keypoints").at().classes
    for record in (*truth["annotations"], *results):
        if record["category_id"] == 2:
            del record["keypoints"]
    point = Evaluation(load(tmp_path, truth, results), geometry="keypoints").at()
    assert expected.fp.all()
    assert (point.tp, point.fp, point.fn) == (expected.tp[0], expected.fp[0], expected.fn[0])
