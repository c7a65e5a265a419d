"""Checks against ultralytics, transformers and torchvision themselves. They need PyTorch and the network.

pytest does not collect this file by itself: `.ci/trainers` runs it.
"""

import json
import os
import shutil

import numpy as np
import onnxruntime
import pytest
import torch
from PIL import Image

import reviewer

DETR = "facebook/detr-resnet-50"
# By the ending of a model's name, its dataset and the field that places a record.
TASKS = {
    "": ("detect", "bbox"),
    "-seg": ("segment", "bbox"),
    "-obb": ("obb", "poly"),
    "-pose": ("pose", "keypoints"),
}
os.environ.update(YOLO_OFFLINE="true", YOLO_AUTOINSTALL="false")


def records(path):
    return json.loads(path.read_bytes())


def share_found(theirs, ours, key, pixels, score):
    """The share of their records for which we have one with that picture, class, place and score."""

    def place(record):
        """A rotated box may start at any corner."""
        return np.sort(np.reshape(record[key], (4, 2)), axis=0) if key == "poly" else np.array(record[key])

    def is_found(record):
        return any(
            (each["file_name"], each["category_id"]) == (record["file_name"], record["category_id"])
            and abs(each["score"] - record["score"]) <= score
            and np.abs(place(each) - place(record)).max() <= pixels
            for each in ours
        )

    assert len(theirs) > 20
    return np.mean([is_found(record) for record in theirs])


def random_checkpoint(config, data, path):
    """Its layers are scaled on the pictures, so that scores differ by more than their rounding."""
    from ultralytics import RTDETR, YOLO

    torch.manual_seed(0)
    model = (RTDETR if "rtdetr" in config else YOLO)(f"{config}.yaml")
    points = {"data_kpt_shape": (3, 3)} if model.task == "pose" else {}
    network = type(model.model)(f"{config}.yaml", nc=3, verbose=False, **points)
    network.names, network.kpt_shape = dict(enumerate(["rod", "leaf", "wedge"])), (3, 3)
    for layer in network.eval().modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.train().momentum = 1
    pictures = sorted(data.parent.glob("images/val/*"))
    batch = np.array([Image.open(each).convert("RGB").resize((320, 320)) for each in pictures])
    with torch.no_grad():
        network(torch.from_numpy(batch).permute(0, 3, 1, 2) / 255)
    torch.save({"model": network.eval(), "train_args": {"imgsz": 320, "task": model.task}}, path)
    return type(model)


@pytest.mark.parametrize(
    ("config", "export"),
    [
        *((f"yolo11n{task}", None) for task in TASKS),
        *((f"yolo11n{task}", {"nms": True, "conf": 0.001}) for task in TASKS if task),
        *((f"yolo26n{task}", {"nms": False}) for task in TASKS if task),
        ("yolo26n", None),
        ("yolo11n", {"batch": 2}),
        ("rtdetr-l", {}),
    ],
    ids=str,
)
def test_a_model_finds_what_ultralytics_validation_does(tiny, tmp_path, monkeypatch, config, export):
    """The checkpoint itself, or with `export` its ONNX file. It is validated on a copy of the data."""
    monkeypatch.chdir(tmp_path)
    task, key = TASKS[next((each for each in TASKS if each and config.endswith(each)), "")]
    data = shutil.copytree(tiny / task, tmp_path / "data") / "data.yaml"
    for picture in sorted(data.parent.glob("images/val/*"))[6:]:
        picture.unlink()
    load = random_checkpoint(config, data, model := "best.pt")
    if export is not None:
        model = load(model).export(format="onnx", **export)
    options = {"data": data, "project": tmp_path, "plots": False, "batch": 1, "imgsz": 320}
    saved = load(model).val(save_json=True, **options).save_dir / "predictions.json"
    ours = records(reviewer.predict(model, data, tmp_path / "ours.json").out)
    theirs = [each for each in records(saved) if min(each.get("bbox", [1] * 4)[2:]) > 0]
    theirs = theirs[:: len(theirs) // 200 + 1]
    assert share_found(theirs, ours, key, 1 if key == "poly" else 0.1, 0.0001) > 0.95


@pytest.fixture(scope="module")
def detr():
    from transformers import AutoImageProcessor, AutoModelForObjectDetection

    return AutoModelForObjectDetection.from_pretrained(DETR).eval(), AutoImageProcessor.from_pretrained(DETR)


@pytest.fixture(scope="module")
def photos(public, tmp_path_factory):
    """The first of padilla-voc100's. `PHOTOS=100` takes them all."""
    folder = tmp_path_factory.mktemp("photos")
    for path in sorted((public / "padilla-voc100/images").iterdir())[: int(os.environ.get("PHOTOS", "4"))]:
        shutil.copy(path, folder)
    return folder


@pytest.fixture(scope="module")
def by_transformers(detr, photos):
    (model, processor), found = detr, []
    for path in photos.iterdir():
        with Image.open(path) as image, torch.no_grad():
            outputs = model(**processor(images=image.convert("RGB"), return_tensors="pt"))
        (own,) = processor.post_process_object_detection(outputs, 0.01, [image.size[::-1]])
        for box, label, score in zip(
            *(own[key].tolist() for key in ("boxes", "labels", "scores")), strict=True
        ):
            left, top, right, bottom = np.clip(box, 0, image.size * 2).tolist()
            box = [left, top, right - left, bottom - top]
            found.append({"file_name": path.name, "category_id": label, "bbox": box, "score": score})
    return found


def test_a_model_from_the_hub_finds_what_transformers_does(photos, by_transformers, tmp_path):
    ours = records(reviewer.predict(f"hf:{DETR}", photos, tmp_path / "ours.json").out)
    assert share_found(by_transformers, ours, "bbox", 0.05, 0.001) == 1
    assert sum(each["score"] > 0.01 for each in ours) == len(by_transformers)
    assert {each["category_name"] for each in ours if each["category_id"] == 1} == {"person"}


def test_its_export_needs_no_options_beside_its_configuration(detr, photos, by_transformers, tmp_path):
    model, processor = detr
    model.config.save_pretrained(tmp_path), processor.save_pretrained(tmp_path)
    torch.onnx.export(
        model,
        torch.rand(1, 3, 256, 320),
        tmp_path / "model.onnx",
        input_names=["pixel_values"],
        output_names=["logits", "pred_boxes"],
        dynamic_axes={"pixel_values": {2: "height", 3: "width"}},
        dynamo=False,
    )
    ours = records(reviewer.predict(tmp_path / "model.onnx", photos, tmp_path / "ours.json").out)
    assert share_found(by_transformers, ours, "bbox", 1, 0.02) > 0.95


def test_torchvisions_export_is_recognised_without_names_for_its_outputs(photos, tmp_path):
    from torchvision.models.detection import fasterrcnn_mobilenet_v3_large_320_fpn as faster_rcnn

    torch.manual_seed(0)
    model = faster_rcnn(weights_backbone=None, num_classes=3)
    for layer in model.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1
    with torch.no_grad():
        model.backbone(torch.randn(2, 3, 320, 320))
    model.eval()

    def function(pixels):
        outputs = session.run(None, {"image": pixels.transpose(2, 0, 1) / np.float32(255)})
        return dict(zip(("boxes", "labels", "scores"), outputs, strict=True))

    exported, axes = tmp_path / "model.onnx", {"image": {1: "height", 2: "width"}}
    torch.onnx.export(
        model, ([torch.rand(3, 300, 400)],), exported, input_names=["image"], dynamic_axes=axes, dynamo=False
    )
    session = onnxruntime.InferenceSession(exported)
    theirs = records(reviewer.predict(function, photos, tmp_path / "theirs.json").out)
    ours = reviewer.predict(exported, photos, tmp_path / "ours.json", model_resize="none", model_pixels="0-1")
    assert share_found(theirs, records(ours.out), "bbox", 0.05, 0.001) > 0.99
