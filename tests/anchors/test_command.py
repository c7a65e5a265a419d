"""`reviewer anchors`, on a picture of 128x128 that is halved onto four anchors of 32x32."""

import csv
import json
import math

import pytest

from reviewer.cli import main

TILES = [
    "--input-size",
    "64x64",
    "--strides",
    "32",
    "--sizes",
    "32",
    "--ratios",
    "1",
    "--placement",
    "centre",
]
# Their best IoUs are 1, 0.25, 0.75 and 0.
BOXES = [(1, [0, 0, 64, 64]), (1, [64, 0, 64, 16]), (2, [0, 64, 48, 64]), (2, [90, 90, 0, 0])]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    objects = [{"id": i, "image_id": 1, "category_id": c, "bbox": box} for i, (c, box) in enumerate(BOXES, 1)]
    truth = {
        "images": [{"id": 1, "file_name": "a.jpg", "width": 128, "height": 128}],
        "categories": [{"id": 1, "name": "cat"}, {"id": 2, "name": "=dog"}],
        "annotations": objects,
    }
    (tmp_path / "gt.json").write_text(json.dumps(truth))
    (tmp_path / "dt.json").write_text(json.dumps([objects[0] | {"score": 0.9}]))

    def run(*words, status=0):
        assert main(["anchors", "gt.json", *words]) == status
        printed = capsys.readouterr()
        return printed.err if status else json.loads(printed.out) if "--json" in words else printed.out

    return run


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def test_json_needs_no_predictions(run):
    result = run(*TILES, "--json")
    counts = {"objects": 4, "matched": 2, "forced_only": 1, "no_anchor": 1}
    assert result["overall"] == counts | {"mean_best_iou": 0.5, "forced_share": 0.25}
    assert (result["anchors_per_image"], result["recall_at"]) == (4, None)
    assert [(row["name"], row["forced_share"]) for row in result["classes"]] == [("cat", 0.5), ("=dog", 0)]
    assert [row["objects"] for row in result["sizes"]] == [1, 2, 1, 0, 0, 0, 0]
    assert [row["objects"] for row in result["best_iou"]] == [1, 0, 1, 0, 0, 0, 0, 1, 0, 1]
    assert run(*TILES, "--json", "--iou", "0.8")["overall"]["forced_only"] == 2


def test_predictions_add_recall(run):
    bands = run("dt.json", *TILES, "--json")["best_iou"]
    assert [row["recall"] for row in bands] == [0, None, 0, None, None, None, None, 0, None, 1]
    assert run("dt.json", *TILES, "--json", "--conf", "0.95")["overall"]["recall"] == 0


def test_the_table(run):
    lines = [line.split() for line in run(*TILES).splitlines()]
    assert ["all", "4", "0.500", "2", "1", "1", "25.0%"] in lines
    assert any(line[:1] == ["suggested"] for line in lines)
    assert "suggested" not in run(*TILES, "--shapes", "0")


def test_a_preset_brings_its_threshold(run):
    assert run("--preset", "faster-rcnn", "--json")["iou"] == 0.7


def test_csv_files(run, tmp_path):
    run("dt.json", *TILES, "--csv", "out", "--targets", "targets.csv")
    fits = [(row["class"], row["fit"]) for row in rows(tmp_path / "out" / "anchor_objects.csv")]
    assert fits == [("cat", "matched"), ("cat", "forced_only"), ("'=dog", "matched"), ("'=dog", "no_anchor")]
    overall = rows(tmp_path / "out" / "anchor_coverage.csv")[0]
    assert (overall["by"], overall["forced_only"], overall["recall"]) == ("overall", "1", "0.25")
    assert list(rows(tmp_path / "out" / "anchor_shapes.csv")[0].values()) == ["current", "32", "32.0", "32.0"]

    targets = rows(tmp_path / "targets.csv")
    assert [(row["anchor"], row["forced"]) for row in targets] == [
        ("0", "false"),
        ("1", "true"),
        ("2", "false"),
    ]
    numbers = [float(value) for value in list(targets[1].values())[-8:]]
    assert numbers == pytest.approx([32, 0, 32, 32, 0, (4 - 16) / 32, 0, math.log(8 / 32)])


def test_a_saved_suggestion_gives_the_figures_that_it_promised(run):
    promised = run(*TILES, "--json", "--shapes", "3", "--save", "better.json")["suggested"]["overall"]
    assert run("--anchors", "better.json", "--json")["overall"] == promised
    assert "never overwritten" in run("--anchors", "better.json", "--save", "better.json", status=2)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--targets", "gt.json"], "never overwritten"),
        (["--anchors", "absent.yaml"], "absent.yaml"),
        (["--image-size", "big"], "640x480"),
        (["--preset", "ssd300", "--ratios", "1"], "both sizes and ratios"),
        (["--shapes", "0", "--save", "set.json"], "turns off"),
        (["--shapes", "99"], "from 1 to 64"),
    ],
)
def test_bad_input_gets_one_message(run, words, message):
    (line,) = run(*words, status=2).splitlines()
    assert message in line
