"""What the commands say about masks, rotated boxes and keypoints."""

import csv

import pytest

import reviewer
from reviewer.metrics.geometries.masks import MaskGeometry
from tests import shape_scenes as scenes

ONE_OF_THREE = 34 / 101  # recall levels 0 to 0.33 have precision 1


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def sentences(result):
    return result.explained["why"]


def test_boxes_alone_gain_only_their_own_geometry(run, files, tmp_path):
    figures = run("evaluate", *files, "--json", "--csv", tmp_path / "out").json
    assert figures["geometries"] == {"box": {key: figures[key] for key in ("map50", "map50_95")}}
    assert "shape_errors" not in figures
    assert not (tmp_path / "out" / "shapes.csv").exists()
    assert list(rows_of(tmp_path / "out" / "boxes.csv")[0])[-3:] == ["reason", "verdict", "cause"]
    assert "Geometry" not in run("evaluate", *files).out


def test_each_geometry_has_its_map(run, public):
    files = [public / "brain-masks" / name for name in ("test/_annotations.coco.json", "output")]
    figures = run("evaluate", files[0], next(files[1].glob("*.json")), "--json").json
    assert figures["geometry"] == "box"
    maps = {name: each["map50_95"] for name, each in figures["geometries"].items()}
    assert maps == pytest.approx({"box": 0.352546, "mask": 0.346895}, abs=1e-6)


def test_a_chosen_geometry_is_the_only_one(run, tmp_path):
    files = scenes.mask_files(tmp_path)
    figures = run("evaluate", *files, "--geometry", "mask", "--json").json
    assert figures["geometries"] == {"mask": pytest.approx({"map50": ONE_OF_THREE, "map50_95": ONE_OF_THREE})}
    assert ["Masks", "0.337", "0.337", "--geometry", "mask"] in map(
        str.split, run("evaluate", *files).out.splitlines()
    )
    assert run("evaluate", *files, "--require", "geometries.mask.map50>=0.5").status == 1


def test_masks_are_measured_only_when_asked_for_and_a_pair_only_once(tmp_path, monkeypatch):
    measured, runs = [], MaskGeometry.runs
    monkeypatch.setattr(MaskGeometry, "runs", lambda self, *sides: measured.append(1) or runs(self, *sides))
    result = reviewer.evaluate(*scenes.mask_files(tmp_path))
    assert (result.map50, result.coco["AP50"], measured) == (1, 1, [])
    assert result.shape_errors["box_only"] == 2
    measured.clear()
    assert (len(result.evaluation.at(0.4, 0.75).shape_errors.box_only), measured) == (0, [])
    assert len(result.evaluation.at(0.45, 0.75).shape_errors.box_only) == 1


@pytest.mark.parametrize("chosen", [(), ("--geometry", "box")])
def test_a_broken_mask_does_not_stop_the_boxes(run, tmp_path, chosen):
    files = scenes.broken_mask_files(tmp_path)
    outputs = "--json", "--csv", tmp_path / "out", "--html", tmp_path / "report.html"
    figures = run("evaluate", *files, *chosen, *outputs).json
    assert (figures["tp"], figures["shape_errors"]) == (3, None)
    assert figures["geometries"].get("mask") == (None if chosen else {"map50": None, "map50_95": None})
    (note,) = [note["message"] for note in figures["notes"] if note["code"] == "unmeasured-shapes"]
    refusal = run("evaluate", *files, "--geometry", "mask")
    assert refusal.status == 2
    assert "predictions.json, " in note
    assert note.partition("left out. ")[2] in refusal.err


def test_a_wrong_number_of_keypoints_does_not_stop_the_boxes(tmp_path):
    box = {"bbox": [0, 0, 50, 50]}
    files = scenes.saved_scene(
        tmp_path, [box | {"keypoints": [5, 5, 2] * 3}], [box | {"keypoints": [5, 5, 1] * 2, "score": 0.9}] * 2
    )
    result = reviewer.evaluate(*files)
    assert (result.tp, result.geometries["keypoints"]["map50"], len(sentences(result))) == (1, None, 1)
    assert any("has 2 keypoints" in note.message for note in result.notes)


@pytest.mark.parametrize("geometry", [None, "mask"])
def test_a_box_among_polygons_is_mentioned(run, tmp_path, geometry):
    objects, predictions = scenes.mask_records()
    del objects[0]["segmentation"]
    chosen = ("--geometry", geometry) if geometry else ()
    said = run("evaluate", *scenes.saved_scene(tmp_path, objects, predictions), *chosen).err
    assert "1 box has no mask, so the whole rectangle counts" in said


@pytest.mark.parametrize(
    ("geometry", "column", "ious"), [("box", "mask_iou", [1, 0.41, 0.05]), ("mask", "box_iou", [1, 0.82])]
)
def test_the_box_fits_but_the_mask_does_not(run, tmp_path, geometry, column, ious):
    files, out = scenes.mask_files(tmp_path), tmp_path / "out"
    figures = run(
        "evaluate", *files, "--geometry", geometry, "--json", "--csv", out, "--html", tmp_path / "r.html"
    ).json
    assert figures["shape_errors"]["box_only"] == 2
    assert rows_of(out / "shapes.csv")[0]["box_only"] == "2"
    assert [float(row[column]) for row in rows_of(out / "boxes.csv")[: len(ious)]] == pytest.approx(ious)
    assert "The box fits, but the mask does not: <b>2</b>" in (tmp_path / "r.html").read_text("utf-8")


def test_the_sentences_on_masks(tmp_path):
    loose, astray = (
        f"the box fits ({b}) but the mask does not ({m})" for b, m in (("0.82", "0.41"), ("1.00", "0.05"))
    )
    result = reviewer.evaluate(*scenes.mask_files(tmp_path), geometry="mask")
    assert sentences(result) == [loose, astray, loose, astray]
    stricter = reviewer.evaluate(*scenes.mask_files(tmp_path), geometry="mask", iou=0.9)
    assert (sentences(stricter)[0], stricter.shape_errors["box_only"]) == ("overlap 0.41; needs 0.90", 1)


def test_confusion_slices_and_comparison_follow_the_geometry(tmp_path):
    truth, loose = scenes.mask_files(tmp_path)
    objects = scenes.mask_records()[0]
    exact = scenes.saved_scene(tmp_path / "exact", objects, [each | {"score": 0.9} for each in objects])[1]
    for geometry, gained in (("box", 0), ("mask", 2)):
        compared = reviewer.compare(truth, loose, exact, geometry=geometry, resamples=0)
        assert (compared.objects["only_b"], len(compared.changed_boxes("gone")["iou"])) == (gained, gained)
        assert compared.a.confusion["count"][0] == compared.a.slices["tp"].max() == 3 - gained


def test_angle_errors(tmp_path):
    result = reviewer.evaluate(*scenes.rotated_files(tmp_path))
    errors = result.shape_errors
    assert (result.geometry, result.tp, errors["box_only"]) == ("rotated", 3, 1)
    assert (errors["mean_angle_error"], errors["median_angle_error"]) == pytest.approx((14 / 3, 4))
    assert result.shapes["tp"].tolist() == [0, 2, 1, 0, 0, 0]
    first = result.boxes.rows()[0]
    keys = ("rotated_x", "rotated_y", "rotated_width", "rotated_height", "rotated_angle", "angle_error")
    assert [first[key] for key in keys] == pytest.approx([150, 200, 200, 80, 33, 3])
    assert sentences(result)[0].startswith("it fits upright (1.00) but not rotated (0.05); turned by 90.0°")
    as_boxes = reviewer.evaluate(*scenes.rotated_files(tmp_path), geometry="box")
    assert as_boxes.shapes["tp"].tolist() == [0, 2, 1, 0, 0, 1]


def test_rotated_boxes_are_sliced_by_their_own_sides(tmp_path):
    rows = reviewer.evaluate(*scenes.rotated_files(tmp_path)).slices.rows()
    objects = {row["slice"]: row["objects"] for row in rows if row["slicing"] in ("aspect ratio", "angle")}
    assert objects == {
        "squarish (under 3:2)": 1,
        "long": 2,
        "very long (from 3:1)": 1,
        "upright (under 5°)": 1,
        "5° to 15°": 1,
        "diagonal (from 30°)": 2,
    }


@pytest.mark.parametrize(("geometry", "tp"), [("keypoints", 2), ("box", 4)])
def test_each_keypoint_and_the_swaps(tmp_path, geometry, tp):
    result = reviewer.evaluate(*scenes.pose_files(tmp_path), geometry=geometry)
    errors, table = result.shape_errors, result.shapes
    assert (result.tp, errors["swapped_poses"], errors["failed_by_swap"]) == (tp, 3, 2)
    assert table["labelled"].tolist() == [3, 4, 4, 4, 4]
    assert table["accuracy"].tolist() == [1, 0.25, 0.25, 0.5, 0.5]
    assert table["swapped"].tolist() == [0, 3, 3, 2, 2]
    assert table["distance"].tolist() == [0, 75, 75, 50, 50]


def test_keypoints_are_spoken_of_by_oks(run, tmp_path):
    files = scenes.pose_files(tmp_path)
    result = reviewer.evaluate(*files, geometry="keypoints")
    swapped = [
        f"left and right are swapped: OKS {oks}, and 1.00 with them exchanged" for oks in ("0.20", "0.00")
    ]
    assert sentences(result) == swapped * 2  # the false alarms, and then the objects that they miss
    printed = run("evaluate", *files, "--geometry", "keypoints", "--html", tmp_path / "report.html").out
    page = (tmp_path / "report.html").read_text("utf-8")
    for text in (printed, page, str(result), run("thresholds", *files, "--geometry", "keypoints").out):
        assert "OKS 0.50" in text
        assert "IoU" not in text
    assert "AR75" in printed
    assert "AR75" in page


@pytest.mark.parametrize(
    ("task", "chosen", "said"),
    [
        ("obb", (), "prints an mAP50–95 of 0.79 for these boxes, where their IoU gives 0.61"),
        ("pose", ("--geometry", "keypoints"), "0.53 of its box"),
        ("segment", ("--geometry", "mask"), "cannot be had from saved files"),
        ("segment", (), "see those with --geometry mask"),
    ],
)
def test_why_ultralytics_prints_another_map(run, public, task, chosen, said):
    models = public / "tiny-models"
    assert (
        said
        in run(
            "protocols", models / task / "data.yaml", models / "runs" / task / "predictions.json", *chosen
        ).out
    )
