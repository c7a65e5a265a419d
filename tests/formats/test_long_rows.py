"""What Ultralytics writes after a polygon, a rotated box or a pose, and rows whose mask was empty."""

import pytest

from tests.formats import scene, writers
from tests.formats.scene import PREDICTIONS, codes, folder, load, note, predictions, refusal


def rotated(box):
    x, y, w, h = scene.centred(box)
    return scene.CLASSES.index(box[1]), x, y - h / 2, x + w / 2, y, x, y + h / 2, x - w / 2, y


def polygon(box):
    return *rotated(box), *rotated(box)[1:3] * (box[1] == "dog")


def pose(box, confidence=(0.97,)):
    x, y, w, h = scene.centred(box)
    points = [(x + w * (k / 5 - 0.45), y + h * (0.4 - k % 2 * 0.8), *confidence) for k in range(5)]
    return *writers.yolo_row(box[:6]), *(value for point in points for value in point)


def flat_pose(box):
    return pose(box, ())


def saved(root, shape, ending):
    """`ending` gives what follows the shape, from a prediction and its place in the list."""
    return writers.text(
        root / "model", PREDICTIONS, lambda box: (*shape(box), *ending(box, PREDICTIONS.index(box)))
    )


@pytest.mark.parametrize("shape", [rotated, polygon, pose, flat_pose])
@pytest.mark.parametrize(
    "ids", [[1, 2, 3, 1, 2, 1], [1] * 6, [14, 80, 33, 95, 80, 14], [201, 305, 7, 201, 7, 7]]
)
def test_a_score_and_then_a_track_id(tmp_path, shape, ids):
    pred = saved(tmp_path, shape, lambda box, place: (box[6], ids[place]))
    data = load(writers.yolo_yaml(tmp_path), pred)
    assert predictions(data) == sorted(PREDICTIONS)


@pytest.mark.parametrize("shape", [rotated, polygon, pose])
def test_a_track_id_without_a_score(tmp_path, shape):
    data = load(writers.yolo_yaml(tmp_path), saved(tmp_path, shape, lambda box, place: [place + 1]))
    assert [box[:6] for box in predictions(data)] == sorted(box[:6] for box in PREDICTIONS)
    assert "no-scores" in codes(data)


def test_frames_that_were_saved_without_ids(tmp_path):
    pred = saved(tmp_path, rotated, lambda box, place: (box[6], place + 1)[: 1 + (box[0] != "b")])
    assert predictions(load(writers.yolo_yaml(tmp_path), pred)) == sorted(PREDICTIONS)


def test_whole_numbers_that_could_be_ids_or_percentages(tmp_path):
    truth, pred = writers.yolo_yaml(tmp_path), saved(tmp_path, rotated, lambda box, place: [90 - 10 * place])
    ids, percentages = (load(truth, pred, **each.options) for each in refusal(truth, pred).readings)
    assert not ids.predictions.scored
    assert percentages.predictions.score.tolist() == [0.9, 0.8, 0.7, 0.6, 0.5, 0.4]


@pytest.mark.parametrize("row", ["2 0.0123", "2", "2 0.5 7"])
def test_an_empty_mask_is_left_out(tmp_path, row):
    pred = folder(tmp_path / "model", {"a.txt": f"{row}\n0 0.1 0.1 0.3 0.1 0.2 0.5 0.75", "b.txt": row})
    data = load(writers.yolo_yaml(tmp_path), pred)
    assert predictions(data) == [("a", "dog", 20, 10, 40, 40, 0.75)]
    assert note(data, "rows-without-box").values["count"] == 2


def test_a_point_is_no_empty_mask(tmp_path):
    error = refusal(folder(tmp_path, {"a.txt": "0 0.1 0.1 0.3 0.1 0.2 0.5\n0 0.5 0.5"}))
    assert (error.code, error.place) == ("row-length", "line 2")


def test_poses_in_pixels(tmp_path):
    data = load(folder(tmp_path, {"a.txt": "0 100 50 40 40 90 40 2 110 60 1"}))
    assert data.objects.xywh.tolist() == [[80, 30, 40, 40]]
