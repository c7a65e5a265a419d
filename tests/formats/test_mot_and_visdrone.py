"""MOTChallenge and VisDrone, with their ignored regions."""

import pytest

import reviewer
from tests.formats.scene import codes, folder, load, objects, picture, predictions, refusal, write

# A pedestrian in two frames, a static person, a car and a non-motorised vehicle.
MOT_TRUTH = """1,1,10,20,30,60,1,1,0.8
2,1,12,20,30,60,1,1,1
1,2,100,20,30,60,0,7,1
1,3,200,20,60,30,0,3,1
1,4,300,20,60,30,0,6,1
"""
MOT_DETECTIONS = "".join(
    f"1,-1,{box},0.9,-1,-1,-1\n" for box in ("10,20,30,60", "100,20,30,60", "200,20,60,30", "300,20,60,30")
)


def counts(truth, pred):
    result = reviewer.evaluate(truth, pred).to_dict()
    return tuple(result[key] for key in ("tp", "fp", "fn"))


def sequence(root):
    for frame in (1, 2, 3):
        picture(root / f"img1/{frame:06d}.jpg", (400, 100))
    info = "[Sequence]\nimWidth=400\nimHeight=100\n"
    return folder(root, {"gt/gt.txt": MOT_TRUTH, "det/det.txt": MOT_DETECTIONS, "seqinfo.ini": info})


@pytest.mark.parametrize(("name", "false"), [("MOT17-02", 2), ("MOT20-01", 1)])
def test_distractors_excuse_a_detection_and_cars_do_not(tmp_path, name, false):
    root = sequence(tmp_path / name)
    assert counts(root / "gt/gt.txt", root / "det/det.txt") == counts(root, root) == (1, false, 1)


def test_frames_pair_with_their_pictures(tmp_path):
    root = sequence(tmp_path / "walk")
    data = load(root, folder(tmp_path / "model", {"000002.txt": "0 0.5 0.5 0.1 0.2 0.7"}))
    assert [path.name for path in data.images.paths] == ["000001.jpg", "000002.jpg", "000003.jpg"]
    assert predictions(data) == [("000002", "pedestrian", 180, 40, 40, 20, 0.7)]


def test_sequences_keep_their_frames_apart(tmp_path):
    for name in ("one", "two"):
        sequence(tmp_path / "train" / name)
    results = folder(
        tmp_path / "results", {"one.txt": MOT_DETECTIONS, "two.txt": "2,5,12,20,30,60,0.8,-1,-1,-1"}
    )
    assert counts(tmp_path / "train", results) == (2, 2, 2)
    assert counts(tmp_path / "train", tmp_path / "train") == (2, 4, 2)
    paths = load(tmp_path / "train").images.paths
    assert [path.parts[-3] for path in paths] == ["one"] * 3 + ["two"] * 3


def test_mot15_has_no_classes_and_detections_of_seven_values(tmp_path):
    truth = write(tmp_path / "gt.txt", "1,1,10,20,30,60,1,-4.1,-7.3,0\r\n1,2,100,20,30,60,0,3.5,2.1,0\r\n")
    pred = write(tmp_path / "det.txt", "1,-1,10.5,20,30,60,2.31\n1,-1,100,20,30,60,1.2\n")
    assert counts(truth, pred) == (1, 0, 0)
    assert list(load(truth, pred).classes) == ["pedestrian"]


def test_a_trackers_minus_one_is_no_score(tmp_path):
    pred = write(tmp_path / "p.txt", "1,1,10,20,30,60,-1,-1,-1,-1")
    assert "no-scores" in codes(load(write(tmp_path / "gt.txt", MOT_TRUTH), pred))


def test_an_annotation_tools_own_classes(tmp_path):
    rows = "1,1,10,20,30,60,1,1,1.0\n1,2,100,20,30,60,1,2,1.0"
    truth = folder(tmp_path, {"gt/gt.txt": rows, "gt/labels.txt": "cow\nsheep\n"})
    assert [box[1] for box in objects(load(truth))] == ["cow", "sheep"]


def test_visdrone(tmp_path):
    truth = [
        "10,10,20,20,1,4,0,0",
        "100,100,80,80,0,0,0,0",  # an ignored region
        "110,110,20,20,1,1,0,1,",  # and a pedestrian in it
        "200,10,20,20,0,11,0,0",
        "300,10,20,20,1,10,1,2",
    ]
    found = [
        "10,10,20,20,0.9,4",
        "150,150,9,9,0.8,9",
        "200,10,20,20,0.7,5",
        "50,50,9,9,0.6,4",
        "9,90,9,9,0.6,11",
    ]
    truth = folder(tmp_path / "annotations", {"a.txt": "\n".join(truth), "b.txt": ""})
    pred = folder(tmp_path / "results", {"a.txt": "".join(f"{row},-1,-1\n" for row in found)})
    assert counts(truth, pred) == (1, 1, 1)
    data = load(truth, pred)
    assert [data.classes[each] for each in data.objects.label[~data.objects.crowd]] == ["car", "motor"]
    assert len(data.images) == 2


def test_visdrone_results_beside_yolo_labels(tmp_path):
    picture(tmp_path / "images/a.jpg", (100, 100))
    truth = folder(
        tmp_path / "labels", {"a.txt": "1 0.2 0.2 0.2 0.2", "classes.txt": "pedestrian\npeople\nbicycle"}
    )
    assert counts(truth, folder(tmp_path / "results", {"a.txt": "10,10,20,20,0.9,2,-1,-1"})) == (1, 0, 0)


@pytest.mark.parametrize(
    "row", ["10.0,10.0,20.0,20.0,1.0,4.0,0.0,0.0", '"10","10","20","20","1","4","0","0"']
)
def test_visdrone_as_spreadsheets_save_it(tmp_path, row):
    assert objects(load(write(tmp_path / "a.txt", f"\ufeff{row}\r\n\r\n"))) == [("a", "car", 10, 10, 20, 20)]


def test_corners_in_pixels_are_not_taken_for_mot(tmp_path):
    path = write(tmp_path / "a.txt", "3,10,40,50,40,50,1,10,1\n3,60,40,90,40,90,20,60,20\n")
    assert refusal(path).code == "unknown-columns"
