"""YOLO's segment, OBB and pose rows, on a picture of 200 by 100."""

import numpy as np
import pytest

import reviewer
from tests.formats.scene import folder, load, near, picture, refusal, shapes, write

QUAD, TRIANGLE, BOX = "0 .1 .2 .3 .1 .4 .5 .2 .6", "0 .1 .1 .3 .1 .2 .5", "0 .5 .5 .4 .4"
CORNERS = [[20, 20], [60, 10], [80, 50], [40, 60]]


def dataset(root, rows, config=""):
    picture(root / "images/val/a.jpg", (200, 100))
    write(root / "labels/val/a.txt", "\n".join(rows))
    return write(root / "data.yaml", f"val: images/val\nnames: [cat, dog]\n{config}")


def model(root, *rows):
    return folder(root / "model", {"a.txt": "\n".join(rows)})


@pytest.mark.parametrize("ending", [" 0.75", " 0.75 12"])
def test_rows_of_four_points_are_rotated_boxes(tmp_path, ending):
    data = load(dataset(tmp_path, [QUAD]), model(tmp_path, QUAD + ending))
    assert data.objects.shapes.corners == near([CORNERS])
    assert data.predictions.shapes.corners == near([CORNERS])
    assert (data.predictions.score.tolist(), reviewer.Evaluation(data).geometry.name) == ([0.75], "rotated")


def test_other_outlines_are_masks(tmp_path):
    data = load(dataset(tmp_path, [TRIANGLE, BOX, QUAD]), model(tmp_path, f"{TRIANGLE} 0.5", f"{QUAD} 0.4"))
    triangle, box, quad = shapes(data.objects)
    assert np.array(triangle.polygons) == near([[[20, 10], [60, 10], [40, 50]]])
    assert (np.array(quad.polygons), bool(box)) == (near([CORNERS]), False)
    assert shapes(data.predictions) == [triangle, quad]
    assert reviewer.Evaluation(data).geometry.name == "mask"


@pytest.mark.parametrize("truth", ["data.yaml", "labels/val"])
def test_the_config_describes_the_keypoints(tmp_path, truth):
    config = "kpt_shape: [3, 2]\nflip_idx: [0, 2, 1]\nkpt_oks_sigmas: [.1, .2, .3]\n"
    names = "kpt_names:\n  0: [nose, port, starboard]\n  1: [a, b, c]"
    dataset(tmp_path, [f"{BOX} .4 .6 0 0 -1 -1", f"1{BOX[1:]} .4 .6 .4 .6 .5 .5"], config + names)
    data = load(tmp_path / truth)
    points = data.objects.shapes.keypoints[0]
    assert (points[:2], points[2, 2]) == (near([[80, 60, 2], [0, 0, 2]]), 0)
    cat, dog = data.skeleton(0, 3), data.skeleton(1, 3)
    assert (cat.names, cat.sigmas, cat.mirror) == (("nose", "port", "starboard"), (0.1, 0.2, 0.3), (0, 2, 1))
    assert dog.names == ("a", "b", "c")


@pytest.mark.parametrize(
    ("count", "size", "row", "found"),
    [
        (2, 3, ".4 .6 .5 .6 .4 .55", [[80, 60, 0.5], [120, 40, 0.55]]),
        (3, 2, ".4 .6 .5 .6 .4 .55", [[80, 60, 1], [100, 60, 1], [80, 55, 1]]),
    ],
)
def test_predictions_have_as_many_keypoints_as_the_truth(tmp_path, count, size, row, found):
    truth = dataset(tmp_path, [f"{BOX} .4 .6 1 .6 .4 1"], f"kpt_shape: [{count}, {size}]")
    data = load(truth, model(tmp_path, f"{BOX} {row} 0.9"))
    assert (data.predictions.shapes.keypoints, data.predictions.own_boxes) == (near([found]), True)


def test_visibility_shows_the_size_of_a_point_without_a_config(tmp_path):
    picture(tmp_path / "a.jpg", (200, 100))
    truth = folder(tmp_path, {"a.txt": f"{BOX} .4 .6 2 0 0 0"})
    assert load(truth).objects.shapes.keypoints == near([[[80, 60, 2], [0, 0, 0]]])
    assert load(truth, gt_format="pose,points-xy").objects.shapes.keypoints.shape == (1, 3, 3)


@pytest.mark.parametrize("config", ["kpt_shape: [3, 3]", ""])
def test_a_pose_that_lacks_a_keypoint(tmp_path, config):
    pose = f"{BOX} .4 .6 2 .6 .4 1"
    error = refusal(dataset(tmp_path, [f"{pose} 0 0 0", pose, f"{pose} 0 0 0"], config))
    assert (error.code, error.place) == ("keypoint-count", "line 2")


@pytest.mark.parametrize(
    ("config", "place"),
    [
        ("kpt_shape: [1, 4]", "at kpt_shape"),
        ("kpt_shape: [1, 3]\nkpt_oks_sigmas: [1, 2]", "at kpt_oks_sigmas"),
    ],
)
def test_a_faulty_config(tmp_path, config, place):
    error = refusal(dataset(tmp_path, [f"{BOX} .4 .6 2"], config))
    assert (error.code, error.place) == ("bad-config", place)
