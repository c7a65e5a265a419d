"""Published and reference figures of real datasets, from just their two paths."""

import pytest

import reviewer
from tests.references import pycocotools

COCO_100 = ("coco-100/instances_val2014_100.json", "coco-100/instances_val2014_fakebbox100_results.json")


def counts(figures):
    return figures["tp"], figures["fp"], figures["fn"]


def test_cartucho(run, public):
    paths = (public / "cartucho-map/ground-truth", public / "cartucho-map/detection-results")
    assert run("evaluate", *paths, "--json", "--protocol", "voc").json["map"] == pytest.approx(
        0.3105, abs=5e-5
    )
    figures = run("evaluate", *paths, "--json").json
    assert (figures["coco"]["AP"], figures["coco"]["AP50"]) == pytest.approx((0.149298, 0.311953), abs=1e-6)
    assert (figures["images"], figures["objects"], figures["predictions"]) == (85, 686, 494)
    assert counts(figures) == (266, 228, 420)


@pytest.mark.parametrize(("protocol", "expected"), [("voc", 0.245687), ("voc07", 0.268398)])
def test_padilla(run, public, protocol, expected):
    paths = (public / "padilla-example/groundtruths", public / "padilla-example/detections")
    figures = run("evaluate", *paths, "--json", "--iou", 0.3, "--protocol", protocol).json
    assert figures["map"] == pytest.approx(expected, abs=1e-6)
    assert "coco" not in figures


def test_coco(run, public):
    paths = [public / name for name in COCO_100]
    figures = run("evaluate", *paths, "--json").json
    published = "0.504581 0.696973 0.572982 0.585626 0.519400 0.501398 "
    published += "0.386813 0.593680 0.595353 0.639811 0.566421 0.564291"
    assert list(figures["coco"].values()) == pytest.approx([float(x) for x in published.split()], abs=1e-6)
    assert list(figures["coco"].values()) == pytest.approx(
        list(pycocotools(reviewer.load(*paths)).stats), abs=1e-9
    )
    assert (counts(figures), figures["objects"], figures["ignored_objects"]) == ((493, 61, 337), 839, 9)


@pytest.mark.parametrize(
    ("name", "ap", "ap50", "expected", "yolov5"),
    [
        ("val", 0.422286, 0.663835, (3, 0, 38), 0.6603),
        ("val2", 0.410174, 0.723651, (23, 4, 18), 0.7095),
        ("val3", 0.467417, 0.773471, (31, 10, 10), 0.7679),
        ("val4", 0.448911, 0.825388, (32, 5, 9), 0.8215),
    ],
)
def test_deeplabscan(run, public, name, ap, ap50, expected, yolov5):
    paths = (
        public / "deeplabscan/data/raw/data.yaml",
        public / f"deeplabscan/runs/detect/{name}/predictions.json",
    )
    figures = run("evaluate", *paths, "--json").json
    assert (figures["coco"]["AP"], figures["coco"]["AP50"]) == pytest.approx((ap, ap50), abs=1e-6)
    assert counts(figures) == expected
    by_protocol = {row["protocol"]: row for row in run("protocols", *paths, "--json").json["protocols"]}
    assert by_protocol["yolov5"]["map50"] == pytest.approx(yolov5, abs=0.002)
    assert "lvis" not in by_protocol
