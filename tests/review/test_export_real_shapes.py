"""Real truths with shapes are corrected from their models' predictions, and exported in each format."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import yaml

import reviewer
from reviewer import Evaluation, Outcome
from reviewer.exporting.corrected_labels import write_labels
from reviewer.review.judging.corrected import corrected
from tests.review.label_rules import coco_scores, dota_objects, yolo_boxes

TINY = "tiny-models/{0}/data.yaml", "tiny-models/runs/{0}/predictions.json"
SETS = {
    "brain": ("brain-masks/test/_annotations.coco.json", "brain-masks/output/coco_instances_results.json"),
    "people": tuple(f"coco-keypoints/annotations/example_coco_{side}.json" for side in ("val", "preds")),
    "aerial": ("dota-example/example/labelTxt", "dota-example/example_split/merged_dets"),
    **{task: tuple(each.format(task) for each in TINY) for task in ("segment", "obb", "pose")},
}
GEOMETRY = {"brain": "mask", "segment": "mask", "aerial": "rotated", "obb": "rotated"}


def reviewed(public, tmp_path, name):
    """A label is removed, some take the shapes of their matches, and some false alarms are added."""
    gt, pred = (public / each for each in SETS[name])
    geometry = GEOMETRY.get(name, "keypoints")
    review = reviewer.open_project(gt, pred, review=tmp_path / "a.review", geometry=geometry).review
    matched = np.flatnonzero(review.point.object_outcome == Outcome.TP)[1::3][:15].tolist()
    false = np.flatnonzero(review.point.prediction_outcome == Outcome.FP)[:10].tolist()
    review.judge([("object", row) for row in matched], "bad_box", as_suspects=False)
    review.judge([("prediction", row) for row in false], "missing_label", as_suspects=False)
    review.judge(("object", 0), "not_an_object")
    return review, geometry


def in_order(data, kept):
    """The rows by image, and the image and class of each."""
    stems = np.array([Path(name).stem if "." in name[-5:] else name for name in data.images.names])
    rows = np.flatnonzero(kept)
    rows = rows[np.argsort(stems[data.objects.image[rows]], kind="stable")]
    return rows, [(stems[data.objects.image[row]], data.classes[data.objects.label[row]]) for row in rows]


@pytest.mark.parametrize(
    ("name", "kind", "least"),
    [
        ("brain", "coco", 1),
        ("brain", "yolo", 0.97),  # the model's RLEs become polygons
        ("people", "coco", 1),
        ("people", "yolo", 1),
        ("aerial", "dota", 0.85),  # corners are rounded, as the source's are
        ("aerial", "coco", 1),
        ("segment", "yolo", 0.97),
        ("segment", "coco", 1),
        ("obb", "yolo", 1),
        ("obb", "coco", 1),
        ("obb", "dota", 1),
        ("pose", "yolo", 1),
        ("pose", "coco", 1),
    ],
)
def test_an_export_is_read_back_with_the_corrected_shapes(public, tmp_path, reference, name, kind, least):
    review, geometry = reviewed(public, tmp_path, name)
    in_process = (name, kind) == ("brain", "coco")  # as the window does it
    write_labels(corrected(review.review), out := tmp_path / "out", kind, process=in_process)
    fixed = review.corrected()
    pictures = next((path.parent for path in fixed.images.paths if path), None)
    if name == "brain" and kind == "yolo":  # its pictures are absent, and are all of one size
        again = reviewer.load(out)
        shapes = again.objects.shapes.moved(lambda points, _: points * fixed.images.sizes[0])
        again = replace(again, objects=replace(again.objects, shapes=shapes))
    else:
        again = reviewer.load(out, images=pictures)

    is_written = ~(fixed.objects.crowd | fixed.objects.difficult) | (kind != "yolo")
    (rows, labels), (others, written) = (
        in_order(fixed, is_written),
        in_order(again, [True] * len(again.objects)),
    )
    assert written == labels
    own = fixed.objects.take(rows)
    theirs = replace(own, shapes=again.objects.shapes.take(others))
    each = np.arange(len(own))
    if geometry == "keypoints":
        points, labelled = theirs.shapes.keypoints, own.shapes.keypoints[..., 2] > 0
        assert np.array_equal(points[..., 2] > 0, labelled)
        assert points[labelled] == pytest.approx(own.shapes.keypoints[labelled], abs=1e-4)
    else:
        overlaps = Evaluation(fixed, geometry=geometry).geometry.pair_iou(theirs, each, own, each)
        assert overlaps.min() >= least - 1e-5

    if kind == "dota":
        assert sum(len(dota_objects(path)) for path in out.glob("labelTxt/*")) == len(own)
    elif kind == "yolo":
        is_pose = geometry == "keypoints"
        pose = yaml.safe_load((out / "data.yaml").read_text())["kpt_shape"] if is_pose else (0, 0)
        assert sum(len(yolo_boxes(path, len(fixed.classes), pose)) for path in out.glob("labels/*")) == len(
            own
        )
    elif name != "aerial":  # pycocotools needs the sizes of its pictures
        kinds = {"people": ["segm", "keypoints"], "pose": ["keypoints"]}.get(name, ["segm"])
        assert set(coco_scores(next(out.iterdir()), reference, "bbox", *kinds)) == {1}
