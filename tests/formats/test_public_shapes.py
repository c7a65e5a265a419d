"""Real masks, rotated boxes and keypoints. The figures are published ones, or pycocotools' and shapely's."""

from dataclasses import replace

import pytest

import reviewer
from reviewer.metrics.protocols import PROTOCOLS
from tests.formats.test_public_data import counts


def near(figures):
    return pytest.approx(figures, abs=1e-6)


def summary(evaluation):
    return list(evaluation.coco_summary().values())


def test_cocos_own_masks(public):
    root = public / "coco-100"
    data = reviewer.load(root / "instances_val2014_100.json", next(root.glob("*fakesegm100_results.json")))
    masks = reviewer.Evaluation(data)
    precision = [0.319545, 0.562288, 0.298927, 0.387374, 0.310183, 0.326934]
    assert summary(masks) == near([*precision, 0.268230, 0.415449, 0.416839, 0.469450, 0.376759, 0.381472])
    assert counts(masks) == (430, 124, 400)
    assert summary(reviewer.Evaluation(data, geometry="box"))[0] == near(0.482892)


def test_a_mask_rcnn(public):
    data = reviewer.load(public / "brain-masks/test/_annotations.coco.json", public / "brain-masks/output")
    masks = reviewer.Evaluation(data, geometry="mask")
    assert (summary(masks)[:2], counts(masks)) == (near([0.346895, 0.527452]), (57, 99, 0))
    assert summary(reviewer.Evaluation(data))[0] == near(0.352546)


def test_cocos_keypoints(public):
    root = public / "coco-keypoints/annotations"
    data = reviewer.load(root / "example_coco_val.json", root / "example_coco_preds.json")
    points = reviewer.Evaluation(data, geometry="keypoints")
    figures = [0.860890, 0.993145, 0.910891, 0.775578, 0.937252, 0.875, 1, 0.916667, 0.78, 0.942857]
    assert (summary(points), counts(points)) == (near(figures), (12, 1, 0))


@pytest.mark.parametrize("truth", ["example/labelTxt", "example"])
def test_dota(public, monkeypatch, truth):
    data = reviewer.load(public / "dota-example" / truth, public / "dota-example/example_split/merged_dets")
    assert (len(data.images), len(data.objects), len(data.predictions)) == (9, 1022, 857)
    assert (data.objects.difficult.sum(), data.images.paths.count(None)) == (67, 6)
    voc, voc07 = (reviewer.Evaluation(data, protocol=name) for name in ("voc", "voc07"))
    assert [voc.at(iou=0.5).map, voc07.at(iou=0.5).map] == near([0.569249, 0.570063])
    assert counts(voc) == (670, 138, 285)
    monkeypatch.setitem(PROTOCOLS, "voc", replace(voc.protocol, plus_one=False))  # the reference adds none
    boxes = reviewer.Evaluation(data, protocol="voc", geometry="box")
    assert [voc.at(iou=0.75).map, boxes.at(iou=0.75).map] == near([0.355434, 0.444699])


@pytest.mark.parametrize(
    ("run", "geometry", "reference", "its_own"),
    [
        ("detect", None, 0.689009, 0.6895),
        ("detect-nms", None, 0.684918, 0.6857),
        ("detect-end2end", None, 0.663614, 0.6642),
        ("segment", None, 0.691722, 0.6922),
        ("segment", "mask", 0.590794, None),  # it compares masks at a size that its files do not keep
        ("obb", None, 0.607021, 0.7915),
        ("pose", None, 0.728017, 0.7290),
        ("pose", "keypoints", 0.836112, 0.8365),
    ],
)
def test_ultralytics_runs(public, run, geometry, reference, its_own):
    root = public / "tiny-models"
    data = reviewer.load(root / run.partition("-")[0] / "data.yaml", root / "runs" / run)
    assert summary(reviewer.Evaluation(data, geometry=geometry))[0] == near(reference)
    if its_own:
        evaluation = reviewer.Evaluation(data, protocol="ultralytics", geometry=geometry)
        assert evaluation.map50_95 == pytest.approx(its_own, abs=0.005)
