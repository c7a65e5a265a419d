import os
import pickle

import numpy as np
import pytest

from reviewer.core.source import Source
from reviewer.formats import GT_FORMATS, PRED_FORMATS, load_source, load_sources
from reviewer.formats.spec import Spec
from tests.formats import scene, writers
from tests.formats.scene import OBJECTS, PREDICTIONS, codes, load, objects, predictions, refusal, write


@pytest.mark.parametrize("pred_form", writers.PREDICTION_FORMS)
@pytest.mark.parametrize("truth_form", writers.TRUTH_FORMS)
def test_every_pairing_is_recognised_and_gives_the_same_boxes(tmp_path, truth_form, pred_form):
    scene.pictures(tmp_path / "images")
    data = load(truth_form(tmp_path / "truth", OBJECTS), pred_form(tmp_path / "model", PREDICTIONS))
    assert objects(data) == sorted(OBJECTS)
    assert predictions(data) == sorted(PREDICTIONS)
    assert list(data.images.names) == ["a.jpg", "b.jpg", "c.jpg"]
    assert all(path.is_file() for path in data.images.paths)
    assert set(codes(data)) <= {"layout"}
    for boxes in (data.objects, data.predictions):
        assert boxes.xywh.flags.c_contiguous
        assert boxes.xywh.dtype == np.float64


@pytest.mark.parametrize("truth_form", [writers.coco, writers.yolo_yaml, writers.darknet, writers.yolo])
def test_ultralytics_run_folder(tmp_path, truth_form):
    scene.pictures(tmp_path / "images")
    data = load(truth_form(tmp_path / "truth", OBJECTS), writers.ultralytics(tmp_path / "run", PREDICTIONS))
    assert predictions(data) == sorted(PREDICTIONS)
    assert data.load_info.class_pairs == (("1", "dog"), ("2", "cat"), ("3", "bird"))
    assert data.load_info.pred_format == "Ultralytics predictions.json"


@pytest.mark.parametrize("form", writers.TRUTH_FORMS)
def test_the_folder_of_a_dataset_opens_it_and_stays_untouched(tmp_path, form):
    scene.pictures(tmp_path / "images")
    form(tmp_path / "truth", OBJECTS)
    paths = [tmp_path, *tmp_path.rglob("*")]
    before = {path: path.stat().st_mtime_ns for path in paths}
    for path in paths:
        path.chmod(0o555)
    try:
        data = load(tmp_path / "truth")
    finally:
        for path in paths:
            path.chmod(0o755)
    assert objects(data) == sorted(OBJECTS)
    assert len(data.predictions) == 0
    assert {path: path.stat().st_mtime_ns for path in [tmp_path, *tmp_path.rglob("*")]} == before


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("coco", writers.coco),
        ("yolo", writers.yolo),
        ("yolo", writers.yolo_yaml),
        ("darknet", writers.darknet),
        ("text:xyxy", writers.text),
        ("kitti", writers.kitti),
        ("voc", writers.voc),
        ("cvat", writers.cvat),
        ("labelme", writers.labelme),
        ("createml", writers.createml),
        ("label-studio", writers.label_studio),
        ("csv", writers.retinanet),
        ("parquet", writers.parquet),
        ("jsonl", writers.json_lines),
        ("lvis", writers.coco),
    ],
)
def test_a_format_can_be_named(tmp_path, name, form):
    scene.pictures(tmp_path / "images")
    assert name in GT_FORMATS
    assert objects(load(form(tmp_path / "truth", OBJECTS), gt_format=name)) == sorted(OBJECTS)


def test_a_named_format_reads_a_file_with_any_ending(tmp_path):
    path = writers.tensorflow_csv(tmp_path, OBJECTS).rename(tmp_path / "boxes.dat")
    assert "gt_format=" in str(refusal(path))
    assert objects(load(path, gt_format="csv")) == sorted(OBJECTS)


def test_every_listed_format_parses():
    for truth, listed in ((True, GT_FORMATS), (False, PRED_FORMATS)):
        for value in listed:
            assert Spec.parse(value, truth).name == value.partition(":")[0]


@pytest.mark.parametrize(
    ("value", "cause"),
    [("cocoa", "does not know 'cocoa'"), ("xyxy,xywh", "cannot be both"), ("by-id", "to pred_format")],
)
def test_a_wrong_format_option_is_explained(tmp_path, value, cause):
    assert cause in str(refusal(writers.coco(tmp_path), gt_format=value))


@pytest.mark.parametrize("empty", ["list", "lines", "folder", "table"])
def test_no_predictions_at_all(tmp_path, empty):
    path = {
        "list": lambda: write(tmp_path / "p.json", "[]"),
        "lines": lambda: write(tmp_path / "p.jsonl", ""),
        "folder": lambda: scene.folder(tmp_path / "p", {}),
        "table": lambda: write(tmp_path / "p.csv", "image,class,score,xmin,ymin,xmax,ymax\n"),
    }[empty]()
    data = load(writers.coco(tmp_path), path)
    assert (len(data.images), len(data.objects), len(data.predictions)) == (3, 5, 0)
    assert data.predictions.scored


def test_results_and_errors_cross_processes(tmp_path):
    data = load(writers.coco(tmp_path), writers.yolo(tmp_path / "model", PREDICTIONS))
    copy = pickle.loads(pickle.dumps(data))
    assert (predictions(copy), copy.notes, copy.source) == (sorted(PREDICTIONS), data.notes, data.source)
    error = refusal(tmp_path / "absent.json")
    assert (
        str(pickle.loads(pickle.dumps(error)))
        == f"{tmp_path}{os.sep}absent.json: there is no such file or folder"
    )


def test_progress_is_reported_through_a_folder(tmp_path):
    truth = scene.folder(tmp_path, {f"{number}.txt": "cat 50 50 10 10" for number in range(450)})
    steps = []
    load_source(Source(truth), lambda stage, done, total: steps.append((done, total)))
    assert len({done for done, total in steps if total == 450}) > 1


def test_several_splits_in_a_folder(tmp_path):
    for split, boxes in (("train2017", OBJECTS[:1]), ("val2017", OBJECTS[1:3])):
        write(tmp_path / f"annotations/instances_{split}.json", writers.coco_document(boxes))
        write(tmp_path / f"annotations/captions_{split}.json", {"images": [], "annotations": []})
    assert objects(load(tmp_path)) == sorted(OBJECTS[1:3])
    assert objects(load(tmp_path, split="train")) == OBJECTS[:1]
    error = refusal(tmp_path, split="test")
    assert "no split 'test'" in str(error)
    assert [len(load(tmp_path, **each.options).objects) for each in error.readings] == [1, 2]


def test_two_formats_in_one_folder_are_not_guessed_between(tmp_path):
    writers.voc(tmp_path, OBJECTS[:2])
    writers.labelme(tmp_path, OBJECTS[2:4])
    found = [objects(load(tmp_path, **each.options)) for each in refusal(tmp_path).readings]
    assert sorted(found) == [sorted(OBJECTS[:2]), sorted(OBJECTS[2:4])]


def test_each_of_several_sources_gives_its_dataset_or_its_error_and_the_truth_is_read_once(tmp_path):
    truth, good = writers.coco(tmp_path), writers.ultralytics(tmp_path / "model", scene.PREDICTIONS)

    def remove_truth(stage, done, total):
        if stage == "Reading the predictions":
            truth.unlink(missing_ok=True)

    error, data = load_sources([Source(truth, tmp_path / "gone.json"), Source(truth, good)], remove_truth)
    assert error.path == tmp_path / "gone.json"
    assert (scene.objects(data), scene.predictions(data)) == (
        sorted(scene.OBJECTS),
        sorted(scene.PREDICTIONS),
    )
