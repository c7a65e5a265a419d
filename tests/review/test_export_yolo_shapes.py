"""YOLO exports hold polygons, rotated boxes and poses, by the rules of Ultralytics."""

import math

import numpy as np
import pytest
import yaml

import reviewer
from reviewer.core.shapes.rle import Rle
from reviewer.core.shapes.shape import Shape
from tests.formats.scene import picture, write
from tests.review.label_rules import yolo_boxes
from tests.review.shaped import (
    HEIGHT,
    TRIANGLE,
    WEDGE,
    WIDTH,
    annotations,
    around,
    assert_same_corners,
    coco,
    drawn,
    exported,
    flat,
    masked,
    pixels,
    polygons,
    reshaped,
    ring_and_dot,
    stating,
    turned,
    yolo,
    yolo_rows,
)

pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation")  # of pycocotools


def yolo_pixels(coco_masks, row):
    return pixels(coco_masks, [flat(np.reshape(row, (-1, 2)) * [WIDTH, HEIGHT])])


def test_an_rle_with_a_hole_and_an_island_becomes_one_short_polygon(tmp_path, coco_masks, reference):
    data, mask = yolo(tmp_path, "0 0.05 0.10 0.25 0.10 0.05 0.40\n"), ring_and_dot()
    assert exported(tmp_path, data, [drawn(Shape(rle=Rle.of(mask)))]) == ""
    assert (tmp_path / "out/labels/a.txt").read_text().startswith("0 0.05 0.10 0.25 0.10 0.05 0.40\n")
    row = yolo_rows(tmp_path)[1]
    assert (yolo_pixels(coco_masks, row) ^ mask).sum() < 0.015 * mask.sum()
    assert around(np.reshape(row, (-1, 2)) * [WIDTH, HEIGHT]) == pytest.approx([80, 14, 106, 67])
    corners = np.count_nonzero(np.diff(np.diff(mask.astype(int), axis=0), axis=1))
    assert len(row) / 2 < corners / 2
    assert len(yolo_boxes(tmp_path / "out/labels/a.txt", 2)) == 2


@pytest.mark.parametrize("second", [WEDGE, [20, 5, 60, 25, 15, 35]], ids=["apart", "overlapping"])
def test_several_polygons_become_one_with_the_same_pixels(tmp_path, coco_masks, second):
    record = {"bbox": around(TRIANGLE + second), "segmentation": [TRIANGLE, second]}
    exported(tmp_path, coco(tmp_path, record), kind="yolo")
    expected = pixels(coco_masks, [TRIANGLE, second])
    assert (yolo_pixels(coco_masks, yolo_rows(tmp_path)[0]) ^ expected).sum() <= (
        0 if second is WEDGE else 15
    )


def test_polygons_are_cut_to_the_picture_for_yolo(tmp_path):
    data = coco(tmp_path, masked([180, 20, 220, 20, 180, 60]), masked([210, 20, 240, 20, 210, 60]))
    notes = exported(tmp_path, data, kind="yolo")
    assert yolo_rows(tmp_path) == [[0.9, 0.2, 1, 0.2, 1, 0.4, 0.9, 0.6]]
    assert "0 to 1: 1 object. Left out for lying outside the picture: 1 object" in notes


def test_a_rotated_box_may_overhang_as_far_as_ultralytics_takes_it(tmp_path):
    slightly, mostly = (190, 50, 40, 10, 30), (205, 50, 60, 10, 30)
    data = coco(tmp_path, stating("obb", *slightly), stating("obb", *mostly))
    assert exported(tmp_path, data, kind="yolo").endswith("0 to 1: 1 object.")
    kept, cut = (np.reshape(row, (4, 2)) * [WIDTH, HEIGHT] for row in yolo_rows(tmp_path))
    assert_same_corners(kept, turned(*slightly))
    assert math.degrees(math.atan2(*(cut[1] - cut[0])[::-1])) == pytest.approx(30)
    assert len(yolo_boxes(tmp_path / "out/labels/a.txt", 1)) == 2


def test_yolo_obb_rows_keep_four_corners(tmp_path):
    data = yolo(tmp_path, "0 0.2 0.1 0.3 0.3 0.2 0.5 0.1 0.3\n")
    entries = [reshaped(data, 0, Shape(turned(60, 50, 50, 10, 30))), drawn(box=(100, 20, 40, 10))]
    assert "written as its four corners" in exported(tmp_path, data, entries)
    moved, added = yolo_rows(tmp_path)
    assert moved == pytest.approx(flat(np.divide(turned(60, 50, 50, 10, 30), [WIDTH, HEIGHT])), abs=1e-7)
    assert added == [0.5, 0.2, 0.7, 0.2, 0.7, 0.3, 0.5, 0.3]


@pytest.mark.parametrize(
    ("size", "before", "after", "added"),
    [
        (3, "0.10 0.20 1 0.3 0.3 2 0 0 0", "0.10 0.20 1 0 0 0 0.25 0.4 2", "0.55 0.3 2 0 0 0 0.6 0.25 1"),
        (2, "0.10 0.20 0.3 0.3 -1 -1", "0.10 0.20 -0.005 -0.005 0.25 0.4", "0.55 0.3 -0.005 -0.005 0.6 0.25"),
    ],
)
def test_yolo_poses_change_only_in_the_points_that_were_moved(tmp_path, size, before, after, added):
    data = yolo(tmp_path, f"1 0.20 0.30 0.30 0.40 {before}\n", f"kpt_shape: [3, {size}]\nflip_idx: [0, 2, 1]")
    entries = [
        reshaped(data, 0, Shape(keypoints=((20, 20, 1 if size == 3 else 2), (0, 0, 0), (50, 40, 2)))),
        drawn(Shape(keypoints=((110, 30, 2), (0, 0, 0), (120, 25, 1))), (100, 20, 40, 20)),
    ]
    assert exported(tmp_path, data, entries) == ""
    lines = (tmp_path / "out/labels/a.txt").read_text().splitlines()
    assert lines == [f"1 0.20 0.30 0.30 0.40 {after}", f"0 0.6 0.3 0.2 0.2 {added}"]
    config = yaml.safe_load((tmp_path / "out/data.yaml").read_text())
    assert (config["kpt_shape"], config["flip_idx"]) == ([3, size], [0, 2, 1])


def test_a_coco_skeleton_becomes_a_data_yaml(tmp_path):
    names = ["nose", "left_ear", "right_ear"]
    record = masked(TRIANGLE) | {"keypoints": [20, 20, 2, 0, 0, 0, 230, 20, 1], "num_keypoints": 2}
    category = {"keypoints": names, "skeleton": [[1, 2], [1, 3]], "sigmas": [0.1, 0.2, 0.2]}
    notes = exported(tmp_path, coco(tmp_path, record, category=category), kind="yolo")
    assert yolo_rows(tmp_path) == [[0.15, 0.25, 0.2, 0.3, 0.1, 0.2, 2, 0, 0, 0, 0, 0, 0]]
    assert yaml.safe_load((tmp_path / "out/data.yaml").read_text()) == {
        "train": None,
        "val": "images",
        "names": {0: "cat"},
        "kpt_shape": [3, 3],
        "flip_idx": [0, 2, 1],
        "kpt_oks_sigmas": [0.1, 0.2, 0.2],
        "kpt_names": {0: names},
    }
    assert all(said in notes for said in ("picture: 1 keypoint", "without its outline", "the bones"))


def test_a_data_yaml_becomes_a_coco_skeleton(tmp_path):
    config = (
        "kpt_shape: [2, 2]\nflip_idx: [1, 0]\nkpt_oks_sigmas: [0.1, 0.2]\nkpt_names: {0: [port, starboard]}"
    )
    data = yolo(tmp_path, "0 0.2 0.3 0.3 0.4 0.1 0.2 -1 -1\n", config)
    assert exported(tmp_path, data, kind="coco") == ""
    (record,) = annotations(tmp_path)
    assert (record["keypoints"], record["num_keypoints"]) == ([20, 20, 2, 0, 0, 0], 1)
    assert record["area"] == pytest.approx(0.53 * 60 * 40)
    skeleton = reviewer.load(tmp_path / "out").skeletons["cat"]
    assert (skeleton.names, skeleton.sigmas, skeleton.mirror) == (("port", "starboard"), (0.1, 0.2), (1, 0))


def test_shapes_measured_before_an_exif_rotation_are_turned_for_yolo(tmp_path):
    picture(tmp_path / "in/a.jpg", (WIDTH, HEIGHT), orientation=6)
    path = coco(tmp_path, masked(TRIANGLE)).source.gt
    write(path, path.read_text().replace("a.png", "a.jpg"))
    exported(tmp_path, reviewer.load(path), kind="yolo")
    assert yolo_rows(tmp_path) == [[0.9, 0.05, 0.9, 0.25, 0.6, 0.05]]  # a quarter turn clockwise


def test_a_new_outline_does_not_turn_a_truth_of_poses_into_one_of_masks(tmp_path):
    data = coco(tmp_path, masked(TRIANGLE) | {"keypoints": [20, 20, 2]})
    exported(tmp_path, data, [drawn(polygons(WEDGE))], "yolo")
    assert yolo_rows(tmp_path) == [[0.15, 0.25, 0.2, 0.3, 0.1, 0.2, 2], [0.65, 0.5, 0.3, 0.6, 0, 0, 0]]


def test_new_rows_have_the_line_ends_of_their_file(tmp_path):
    data = yolo(tmp_path, b"0 .1 .1 .2 .1 .1 .2\r\n")
    exported(tmp_path, data, [drawn(polygons(WEDGE))])
    assert (
        tmp_path / "out/labels/a.txt"
    ).read_bytes() == b"0 .1 .1 .2 .1 .1 .2\r\n0 0.5 0.2 0.8 0.2 0.65 0.8\r\n"
