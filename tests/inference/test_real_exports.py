"""Ultralytics' own exports, against the scores of what its `val` wrote with them."""

import json

import numpy as np
import onnx
import pytest
from PIL import Image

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


@pytest.mark.parametrize(("name", "geometry"), [("obb", "rotated"), ("pose", "keypoints")])
def test_an_export_that_has_lost_its_metadata(tiny, tmp_path, name, geometry):
    model = onnx.load(tiny / "models" / f"{name}.onnx")
    del model.metadata_props[:]
    onnx.save(model, tmp_path / "bare.onnx")
    result = reviewer.evaluate(tiny / name / "data.yaml", tmp_path / "bare.onnx", geometry=geometry)
    assert result.map50_95 == pytest.approx(REFERENCES[name][geometry], abs=0.01)


def test_a_truth_that_has_other_words_for_the_classes(tiny, tmp_path):
    truth = tmp_path / "data.yaml"
    content = {"path": str(tiny / "detect"), "val": "images/val", "names": ["Stab", "Blatt", "Keil"]}
    truth.write_text(json.dumps(content), encoding="utf-8")
    result = reviewer.evaluate(truth, tiny / "models/detect.onnx")
    assert result.map50_95 == pytest.approx(REFERENCES["detect"]["box"], abs=0.01)
    assert [note.code for note in result.notes] == ["class-names-unused"]


def test_tiles_find_small_objects_in_a_large_picture(tiny, tmp_path):
    """Sixteen pictures side by side, in which the network sees each object at a quarter of its usual size."""
    sheet, lines = Image.new("RGB", (1280, 1280), (114, 114, 114)), []
    for place in range(16):
        with Image.open(tiny / f"detect/images/val/v{place:03}.jpg") as part:
            part.thumbnail((320, 320))
            left, top = place % 4 * 320, place // 4 * 320
            sheet.paste(part, (left, top))
        for line in (tiny / f"detect/labels/val/v{place:03}.txt").read_text(encoding="utf-8").splitlines():
            label, *box = line.split()
            pixels = np.array(box, float) * (part.size * 2) + (left, top, 0, 0)
            lines.append(" ".join([label, *map(str, pixels / 1280)]))
    for folder in ("images", "labels"):
        (tmp_path / folder).mkdir()
    sheet.save(tmp_path / "images/sheet.jpg", quality=95)
    (tmp_path / "labels/sheet.txt").write_text("\n".join(lines), encoding="utf-8")
    (truth := tmp_path / "data.yaml").write_bytes(b"val: images\nnames: [rod, leaf, wedge]")
    model = tiny / "models/detect.onnx"
    result = reviewer.compare(truth, model, model, tile=384)
    assert result.a.map50 < 0.3
    assert result.b.map50 > 0.75


def test_thresholds_that_were_tuned_on_masks_say_so_on_boxes(tiny, tmp_path, run):
    files, saved = (tiny / "segment/data.yaml", tiny / "models/segment.onnx"), tmp_path / "tuned.json"
    assert run("thresholds", *files, "--geometry", "mask", "--nms", 0.5, "--save", saved).status == 0
    note = "chosen in the mask geometry, but box is matched"
    assert note in run("evaluate", *files, "--thresholds", saved).err
    assert "chosen in" not in run("evaluate", *files, "--thresholds", saved, "--geometry", "mask").err
