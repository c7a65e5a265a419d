"""The figures here are the ones published with each set, or pycocotools' on the same boxes."""

import json

import pytest

import reviewer

TRUTHS = [
    "coco_format_v1",
    "coco_format_v2",
    "cvat_format",
    "imagenet_format",
    "labelme_format",
    "openimages_format",
    "pascalvoc_format",
    "yolo_format",
]


def counts(evaluation):
    point = evaluation.at(iou=0.5, conf=0.25)
    return point.tp, point.fp, point.fn


@pytest.mark.parametrize("pred", ["abs_xywh", "abs_xyx2y2", "coco_format", "rel_xywh"])
@pytest.mark.parametrize("truth", TRUTHS)
def test_every_form_of_voc100_agrees(public, truth, pred):
    root = public / "padilla-voc100"
    data = reviewer.load(
        root / "gts" / truth, root / "dets" / pred, pred_names=root / "voc.names", count_difficult=True
    )
    evaluation = reviewer.Evaluation(data)
    summary = evaluation.coco_summary()
    rounded = truth in ("yolo_format", "openimages_format") or pred == "rel_xywh"
    assert (len(data.images), len(data.objects), len(data.predictions)) == (100, 273, 452)
    assert None not in data.images.paths
    assert counts(evaluation) == (226, 226, 47)
    assert summary["AP"] == pytest.approx(0.346958, abs=0.003 if rounded else 1e-6)
    assert summary["AP50"] == pytest.approx(0.610030, abs=1e-6)
    assert not any(note.repair for note in data.notes)


@pytest.mark.parametrize(("protocol", "expected"), [("voc", 0.613875), ("voc07", 0.607511)])
def test_difficult_objects_are_ignored(public, protocol, expected):
    root = public / "padilla-voc100"
    data = reviewer.load(root / "gts/pascalvoc_format", root / "dets/abs_xywh", names=root / "voc.names")
    assert data.objects.difficult.sum() == 38
    assert reviewer.Evaluation(data, protocol).at(iou=0.5).map == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("truth", ["coco_format_v1", "yolo_format"])
def test_another_list_of_classes_is_diagnosed(public, truth):
    root = public / "padilla-voc100"
    first = reviewer.load(root / "gts" / truth, root / "dets/abs_xywh").notes[0]
    assert first.code == "classes-disagree"
    assert "pred_names=" in first.message


def test_cartucho(public):
    data = reviewer.load(public / "cartucho-map/ground-truth", public / "cartucho-map/detection-results")
    assert counts(reviewer.Evaluation(data)) == (266, 228, 420)
    assert reviewer.Evaluation(data, "voc").at(iou=0.5).map == pytest.approx(0.3105, abs=5e-5)
    assert {path.parent.name for path in data.images.paths} == {"images-optional"}


def test_padilla_example(public):
    data = reviewer.load(public / "padilla-example/groundtruths", public / "padilla-example/detections")
    assert reviewer.Evaluation(data, "voc").at(iou=0.3).map == pytest.approx(0.245687, abs=1e-6)


@pytest.mark.parametrize("truth", ["data.yaml", ".", "valid", "valid/labels", "valid/images"])
def test_deeplabscan_from_any_of_its_paths(public, truth):
    root = public / "deeplabscan"
    data = reviewer.load(root / "data/raw" / truth, root / "runs/detect/val3")
    evaluation = reviewer.Evaluation(data)
    assert data.classes[0] == "fiber_cable"
    assert counts(evaluation) == (31, 10, 10)
    assert evaluation.coco_summary()["AP"] == pytest.approx(0.467417, abs=1e-6)


@pytest.mark.parametrize("export", ["coco", "createml", "yolov9"])
def test_sharks_hold_sixty_objects(public, export):
    root = public / f"format-samples/roboflow/sharks-tiny-{export}"
    splits = [reviewer.load(root, split=split) for split in ("train", "val", "test")]
    assert sum(len(data.objects) for data in splits) == 60
    assert {name for data in splits for name in data.classes} == {"fish", "primary", "shark"}
    assert all(None not in data.images.paths for data in splits)


def test_chess(public):
    root = public / "format-samples/roboflow/chess"
    data = reviewer.load(root)
    assert len(data.objects) == sum(path.read_text().count("<object>") for path in root.glob("*.xml"))
    assert data.images.paths[0].name == "0AF.jpg"


def test_lvis(public):
    path = public / "format-samples/lvis-val-100/lvis_val_100.json"
    document, data = json.loads(path.read_text()), reviewer.load(path)
    names = {each["id"]: each["name"] for each in document["categories"]}
    assert len(data.objects) == len(document["annotations"])
    assert {(data.images.names[image], data.classes[label]) for image, label in data.federated.negative} == {
        (image["file_name"], names[key]) for image in document["images"] for key in image["neg_category_ids"]
    }
    assert data.federated.frequency == {each["name"]: each["frequency"] for each in document["categories"]}


@pytest.mark.parametrize(
    ("export", "images", "count"),
    [("for_images/export_project", 6, 6), ("for_images/export_task", 2, 1), ("for_video", 4, 1)],
)
def test_cvat(public, export, images, count):
    data = reviewer.load(public / "format-samples/cvat" / export)
    assert (len(data.images), len(data.objects)) == (images, count)
    assert "shapes-left-out" in [note.code for note in data.notes]


def test_label_studio(public):
    paths = sorted(public.glob("format-samples/label-studio/*/data*.json"))
    assert len(paths) == 5
    for path in paths:
        last = [
            task["annotations"][-1]["result"] for task in json.loads(path.read_text()) if task["annotations"]
        ]
        regions = [each for result in last for each in result if each["type"].endswith("labels")]
        assert len(reviewer.load(path).objects) == len(regions)
