"""Ultralytics' own exports, against the scores of what its `val` wrote with them."""

import json

import pytest

import reviewer

REFERENCES = {
    "detect": {"box": 0.689009},
    "detect-dynamic": {"box": 0.689009},
    "detect-nms": {"box": 0.684918},
    "detect-end2end": {"box": 0.663614},
    "segment": {"box": 0.691722, "mask": 0.590794},
    "obb": {"rotated": 0.607021},
    "pose": {"box": 0.728017, "keypoints": 0.836112},
}


@pytest.mark.parametrize("name", REFERENCES)
def test_a_model_and_its_saved_predictions_come_near_the_reference(tiny, tmp_path, name):
    truth, model = tiny / name.partition("-")[0] / "data.yaml", tiny / "models" / f"{name}.onnx"
    figures = reviewer.evaluate(truth, model).to_dict()["geometries"]
    for geometry, expected in REFERENCES[name].items():
        assert figures[geometry]["map50_95"] == pytest.approx(
            expected, abs=0.03 if geometry == "mask" else 0.01
        )
    saved = reviewer.predict(model, truth, out=tmp_path / "found.json")
    assert (saved.pictures, saved.from_cache) == (25, 25)
    assert reviewer.evaluate(truth, saved).to_dict()["geometries"] == figures


def test_a_folder_of_pictures_gives_the_boxes_that_val_wrote(tiny, tmp_path, run):
    out = tmp_path / "found.json"
    assert run("predict", tiny / "models/detect.onnx", tiny / "detect/images/val", "--out", out).status == 0
    ours, theirs = (
        [each for each in json.loads(path.read_bytes()) if each["score"] > 0.25]
        for path in (out, tiny / "runs/detect/predictions.json")
    )
    ours, theirs = (
        sorted(side, key=lambda each: (each["image_id"], -each["score"])) for side in (ours, theirs)
    )
    keys = ("image_id", "file_name", "category_id")
    assert [[each[key] for key in keys] for each in ours] == [[each[key] for key in keys] for each in theirs]
    for one, other in zip(ours, theirs, strict=True):
        assert one["bbox"] == pytest.approx(other["bbox"], abs=1)
