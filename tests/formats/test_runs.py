"""Folders of runs, and a trainer's output folder."""

import pytest

import reviewer
from tests.formats import projects as p
from tests.formats.scene import codes, folder, load, note, refusal, write

VAL, TEST = p.named("v", 6), p.named("t", 4)
TRAINING = {
    "weights/best.pt": b"PK",
    "args.yaml": "epochs: 2",
    "results.csv": "epoch,train/box_loss\n1,0,0,0,0,0\n",
}


@pytest.fixture
def truth(tmp_path):
    return p.data_yaml(tmp_path / "set", {"val": VAL, "test": TEST})


def runs(root, **predicted):
    for name, images in predicted.items():
        p.model_labels(root / name / "labels", images)
    return root


def found(project):
    return {name: p.counts(model)[0] for name, model in zip(project.names, project.models, strict=True)}


@pytest.mark.parametrize("given", ["runs", "runs/detect"])
def test_each_run_is_a_model(tmp_path, truth, given):
    root = runs(tmp_path / "runs/detect", val=VAL, val10=VAL[:4], predict=VAL[:3])
    p.model_table(root / "val2/predictions.csv", VAL[:5])
    folder(root / "train", TRAINING)
    write(root / "predict2/v0.jpg", b"")
    project = reviewer.open_project(truth, tmp_path / given)
    assert list(found(project).items()) == [("predict", 6), ("val", 12), ("val2", 10), ("val10", 8)]

    with pytest.raises(reviewer.InputError, match="4 runs") as caught:
        reviewer.evaluate(truth, tmp_path / given)
    assert [reviewer.evaluate(truth, **each.options).tp for each in caught.value.readings] == [6, 12, 10, 8]


def test_runs_with_names_of_their_own(tmp_path, truth):
    root = runs(tmp_path / "runs", **{"v8.1": VAL, "v8.2": VAL[:4]})
    assert found(reviewer.open_project(truth, root)) == {"v8.1": 12, "v8.2": 8}


def test_runs_of_one_name_in_several_folders(tmp_path, truth):
    root = runs(tmp_path / "runs", **{"detect/exp": VAL, "val/exp": VAL[:4], "val/exp2": VAL[:5]})
    assert found(reviewer.open_project(truth, root)) == {"detect/exp": 12, "val/exp": 8, "val/exp2": 10}


def test_the_only_run_with_predictions_needs_no_question(tmp_path, truth):
    root = runs(tmp_path / "runs", predict=VAL)
    folder(root, {f"train/{name}": content for name, content in TRAINING.items()} | {"val/curve.png": b""})
    assert reviewer.evaluate(truth, root).tp == 12


def test_a_training_run_with_predictions_is_no_split(tmp_path, truth):
    folder(runs(tmp_path / "runs", train=VAL, val=VAL) / "train", TRAINING)
    assert refusal(truth, tmp_path / "runs").code == "which-run"


def test_runs_on_other_images_are_left_out_with_a_note(tmp_path, truth):
    root = runs(tmp_path / "runs", val=VAL, val2=TEST, predict=["bus"])
    with pytest.raises(reviewer.InputError, match="different splits") as caught:
        reviewer.open_project(truth, root)
    projects = [reviewer.open_project(truth, root, **each.options) for each in caught.value.readings]
    assert list(map(found, projects)) == [{"val": 12}, {"val2": 8}]
    assert "predict, val2" in note(projects[0].models[0].data, "runs-left-out").message


@pytest.mark.parametrize("inner", ["", "labels"])
def test_predictions_that_are_kept_by_split(tmp_path, truth, inner):
    for split, names in (("val", VAL), ("test", TEST)):
        p.model_labels(tmp_path / "model" / split / inner, names)
    data = load(truth, tmp_path / "model")
    assert (len(data.predictions), "split" in codes(data)) == (12, True)
    assert len(load(truth, tmp_path / "model", split="test").predictions) == 8


def test_one_models_files_in_several_folders(tmp_path, truth):
    assert reviewer.evaluate(truth, runs(tmp_path / "model", day=VAL[:3], night=VAL[3:])).tp == 12


OUTPUTS = {
    "inference/coco_instances_results.json": {
        "metrics.json": '{"iteration": 19, "loss_box_reg": 0.5}\n{"bbox/AP": NaN, "iteration": 20}\n',
        "log.txt": "[01/02 10:00:00] detectron2 INFO: Rank 0\nSIZES: 32, 64, 128, 256, 512\nLR: 0.1\n",
        "config.yaml": "MODEL: {}",
        "inference/pets_coco_format.json": {"images": [], "annotations": []},
        "inference/instances_predictions.pth": b"PK",
    },
    "test.bbox.json": {
        "test.segm.json": [{"image_id": 0, "category_id": 1, "bbox": [0, 0, 1, 1], "score": 1}],
        "20240101_120000/20240101_120000.json": {"coco/bbox_mAP": 0.5, "time": 0.1},
        "20240101_120000/vis_data/scalars.json": '{"lr": 0.1, "loss_bbox": 1, "step": 1}\n',
    },
    "best_predictions.json": TRAINING | {"results.txt": "  0/299  3.2G  0.1  0.2  0.3  0.4  12  640\n"},
}


@pytest.mark.parametrize("results", OUTPUTS)
def test_a_trainers_output_folder(tmp_path, results):
    p.model_results(folder(tmp_path / "output", OUTPUTS[results]) / results, VAL)
    assert reviewer.evaluate(p.coco(tmp_path / "truth.json", VAL), tmp_path / "output").tp == 12


def test_images_may_be_named_like_logs(tmp_path):
    names = ["log", "log_2", "eval", "metrics"]
    truth = p.data_yaml(tmp_path / "set", {"val": names})
    assert reviewer.evaluate(truth, p.model_labels(tmp_path / "model", names)).tp == 8


def test_several_files_of_results_are_asked_about(tmp_path, truth):
    for name, images in (("a.csv", VAL), ("b.csv", VAL[:4])):
        p.model_table(tmp_path / "output" / name, images)
    readings = refusal(truth, tmp_path / "output").readings
    assert [reviewer.evaluate(truth, **each.options).tp for each in readings] == [12, 8]


@pytest.mark.parametrize("names", [["train"], ["train", "train2"]])
def test_runs_that_saved_no_predictions(tmp_path, truth, names):
    for name in names:
        folder(tmp_path / "runs" / name, TRAINING)
    assert refusal(truth, tmp_path / "runs").code == "no-saved-predictions"


def test_folders_that_the_truth_has_too_are_no_runs(tmp_path):
    for name, images in (("run1", VAL), ("run2", TEST)):
        p.yolo_split(tmp_path / "set", images, name)
        p.model_labels(tmp_path / "model" / name, images)
    for truth in ("set", "set/labels"):
        assert reviewer.evaluate(tmp_path / truth, tmp_path / "model").tp == 20


def test_one_folder_for_both_sides(tmp_path):
    (p.yolo_split(tmp_path / "set", VAL) / "labels").rename(tmp_path / "set/ground-truth")
    p.model_labels(tmp_path / "set/detection-results", VAL[:4])
    assert p.counts(reviewer.Evaluation(load(tmp_path / "set", tmp_path / "set"))) == (8, 0, 4)


def test_darknets_results_among_reports_and_older_results(tmp_path, truth):
    rows = "".join(f"{n} 0.9 {x} {y} {x + w} {y + h}\n" for n in VAL for x, y, w, h in p.cats(n))
    files = {"comp4_det_test_cat.txt": rows, "old/comp4_det_test_cat.txt": rows, "missed.txt": "none at all"}
    assert p.counts(reviewer.Evaluation(load(truth, folder(tmp_path / "results", files)))) == (12, 0, 0)
