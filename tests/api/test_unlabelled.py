"""Pictures without labels: opening them, their order, and the labels that a review makes of them."""

import json
import shutil

import numpy as np
import pytest

import reviewer
from reviewer.api.review.labelling import labelled_so_far
from reviewer.core.notes import InputError
from tests.unlabelled_scene import FOUND, pictures, results


@pytest.fixture
def folder(tmp_path):
    return pictures(tmp_path / "site" / "new" / "shots")


@pytest.fixture
def project(folder, tmp_path):
    return reviewer.open_project(folder, results(tmp_path / "found.json"))


def codes(data):
    return [note.code for note in data.notes]


def labels(project):
    """Of each exported image."""
    data = labelled_so_far(project).data
    rows = zip(data.objects.image, data.objects.label, data.objects.xywh.tolist(), strict=True)
    boxes = [(data.images.names[image], data.classes[label], box) for image, label, box in rows]
    return {name: [box[1:] for box in boxes if box[0] == name] for name in data.images.names}


def refusal(call, *arguments, **options):
    with pytest.raises(InputError) as raised:
        call(*arguments, **options)
    return raised.value.code


def test_every_picture_is_an_image_and_the_notes_say_that_none_has_labels(project):
    data = project.models[0].data
    assert (project.mode, list(data.images.names)) == ("unlabelled", ["a.png", "b.png", "c.png", "d.png"])
    assert (len(data.objects), len(data.predictions), codes(data)) == (0, 6, ["unlabelled"])


def test_whatever_gives_figures_refuses_before_a_model_runs(folder, project):
    def model(picture):
        raise AssertionError("it was run")

    for command in (reviewer.evaluate, reviewer.thresholds, reviewer.rank, reviewer.protocols, reviewer.load):
        assert refusal(command, folder, model) == "no-label-files"
    assert refusal(reviewer.compare, folder, model, model) == "no-label-files"
    assert refusal(reviewer.evaluate, folder, model, gt_format="pictures") == "no-label-files"
    assert refusal(reviewer.evaluate, project.models[0].data) == "no-label-files"
    assert refusal(project.review.summary) == "no-label-files"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def test_labels_within_or_in_their_usual_place_are_used_or_refused(tmp_path):
    write(tmp_path / "yolo/labels/a.txt", "0 0.5 0.5 0.2 0.2\n")
    beside = pictures(tmp_path / "yolo/images")
    assert reviewer.open_project(beside).mode == "labels"
    assert reviewer.open_project(beside, gt_format="pictures").mode == "unlabelled"

    write(pictures(tmp_path / "broken") / "a.txt", "0 0.5 half 0.2 0.2\n")
    assert refusal(reviewer.open_project, tmp_path / "broken")
    pictures(tmp_path / "splits/val")  # the split that is opened has none, but another has
    write(pictures(tmp_path / "splits/train") / "a.txt", "0 0.5 0.5 0.2 0.2\n")
    assert refusal(reviewer.open_project, tmp_path / "splits") == "no-label-files"
    assert refusal(reviewer.open_project, pictures(tmp_path / "asked"), gt_format="coco") == "no-label-files"


COCO = {"images": [{"id": 1, "file_name": "b.png"}], "annotations": [], "categories": []}
VOC = "<annotation><filename>a.png</filename></annotation>"


@pytest.mark.parametrize(
    ("shots", "file", "text", "truth"),
    [
        ("JPEGImages", "Annotations/a.xml", VOC, "Annotations"),
        ("images/val", "annotations/all.json", json.dumps(COCO), "annotations/all.json"),
        ("photos", "labels.csv", "image,class,x1,y1,x2,y2\nc.png,cat,1,2,3,4\n", "labels.csv"),
        ("photos", "labels.csv", "image,class,score,x1,y1,x2,y2\nc.png,cat,0.5,1,2,3,4\n", None),
        ("photos", "Annotations/z.xml", VOC.replace("a.png", "z.png"), None),
    ],
)
def test_labels_beside_the_folder_are_offered(tmp_path, shots, file, text, truth):
    write(tmp_path / "set" / file, text)
    data = reviewer.open_project(pictures(tmp_path / "set" / shots, "abc")).models[0].data
    offered = [note.repair.options["gt"] for note in data.notes if note.repair]
    assert offered == ([tmp_path / "set" / truth] if truth else [])


def test_results_among_the_pictures_are_no_labels(folder):
    project = reviewer.open_project(folder, results(folder / "predictions.json"))
    assert (project.mode, len(project.models[0].data.objects)) == ("unlabelled", 0)


def test_classes_keep_the_models_numbers(folder, tmp_path):
    def classes(pred, **options):
        data = reviewer.open_project(folder, pred, **options).models[0].data
        return list(data.classes), data.classes[data.predictions.label[0]]

    write(names := tmp_path / "names.txt", "dog\nfox\ncat\nowl\n")
    write(tmp_path / "rows/a.txt", "2 0.5 0.5 0.2 0.2 0.9\n")
    bare, every = results(tmp_path / "bare.json", named=False), ["dog", "fox", "cat", "owl"]
    assert classes(results(tmp_path / "named.json")) == (["dog", "unused-1", "cat"], "cat")
    assert classes(bare) == classes(tmp_path / "rows") == (["0", "1", "2"], "2")
    assert classes(bare, names=names) == classes(tmp_path / "rows", pred_names=names) == (every, "cat")

    # Plain COCO results count from 0 or from 1, and no label is there to show which.
    record = {"image_id": "a", "category_id": 2, "bbox": [1, 1, 9, 9], "score": 0.9}
    write(plain := tmp_path / "plain.json", json.dumps([record]))
    assert classes(plain) == (["0", "1", "2"], "2")
    assert refusal(classes, plain, names=names) == "which-numbering"
    assert classes(plain, names=names, pred_format="classes-from-1") == (every, "fox")


def test_every_form_of_one_models_predictions_gives_the_same_classes(public):
    root, found = public / "padilla-voc100", []
    for form in sorted((root / "dets").iterdir()):
        data = reviewer.open_project(root / "images", form, pred_names=root / "voc.names").models[0].data
        found.append(np.bincount(data.predictions.label).tolist())
    rows = [
        line
        for path in (root / "dets/abs_xywh").glob("*.txt")
        for line in path.read_text("utf-8").splitlines()
    ]
    assert found == [np.bincount([int(row.split()[0]) for row in rows if row.strip()]).tolist()] * 4


def test_only_accepted_boxes_on_checked_images_are_labels(project, tmp_path):
    review = project.review
    assert refusal(labelled_so_far, project) == "nothing-checked"
    review.judge(("prediction", 0), "missing_label")
    review.judge(("prediction", 1), "wrong_class", fixed_class="cat")
    review.judge(("prediction", 3), "missing_label")  # on b, which is never checked
    review.judge(("prediction", 5), "model_error")
    review.add("a.png", "owl", [0, 0, 10, 10])
    review.check("a.png")
    review.check("c.png")
    made = [("cat", [10, 10, 40, 20]), ("cat", [100, 50, 20, 30]), ("owl", [0, 0, 10, 10])]
    assert labels(project) == {"a.png": made, "c.png": []}

    notes = review.export_labels(tmp_path / "out", "yolo")
    assert [(note.code, note.values["count"]) for note in notes] == [
        ("unchecked-images", 2),
        ("unchecked-labels", 1),
    ]
    written = {path.name: path.read_text("utf-8") for path in (tmp_path / "out").rglob("?.txt")}
    assert written == {
        "a.txt": "2 0.15 0.2 0.2 0.2\n2 0.55 0.65 0.1 0.3\n3 0.025 0.05 0.05 0.1\n",
        "c.txt": "",
    }


def test_a_prediction_without_a_verdict_on_a_checked_image_is_reported_and_not_written(project, tmp_path):
    review = project.review
    review.judge(("prediction", 0), "missing_label")
    review.check("a.png")
    for conf, count in ((0.25, [1]), (0.01, [2]), (0.7, [])):
        review.use(conf=conf)
        for notes in (labelled_so_far(project).data.notes, review.export_labels(tmp_path / str(conf))):
            assert [note.values["count"] for note in notes if note.code == "undecided-predictions"] == count
        assert labels(project) == {"a.png": [("cat", [10, 10, 40, 20])]}


def test_the_rest_are_decided_above_the_confidence_in_one_step(project):
    review = project.review
    review.judge(("prediction", 1), "model_error")
    review.check("c.png")
    review.use(conf=0.45)
    assert [entry.key.xywh for entry in review.decide_rest(True).after] == [
        (10, 10, 40, 20),
        (20, 20, 50, 50),
    ]
    assert labels(project) == {"c.png": []}  # it checks no image, and changes no checked one
    review.undo()
    assert not review.decide_rest(True, classes=["dog"]).after

    review.use(conf=0.25)
    review.decide_rest(False, "b.png", check=True)
    review.decide_rest(True, "a.png", check=True)
    assert labels(project) == {"a.png": [("cat", [10, 10, 40, 20])], "b.png": [], "c.png": []}
    review.undo()
    assert list(labels(project)) == ["b.png", "c.png"]
    assert refusal(review.decide_rest, True, check=True) == "needs-option"
    assert refusal(review.decide_rest, True, classes=["yak"]) == "no-such-class"


def test_of_two_predictions_on_one_object_the_better_is_accepted(folder, tmp_path):
    twins = [("a", "cat", 0.5, [11, 10, 40, 20]), ("a", "cat", 0.9, [10, 10, 40, 20])]
    project = reviewer.open_project(folder, results(tmp_path / "twins.json", twins))
    project.review.decide_rest(True, "a.png", check=True)
    assert labels(project) == {"a.png": [("cat", [10, 10, 40, 20])]}
    assert "undecided-predictions" not in codes(labelled_so_far(project).data)


def test_the_review_resumes_with_another_model_and_more_pictures(project, folder, tmp_path):
    project.review.decide_rest(True, "a.png", check=True)
    pictures(folder, "0e")
    other = [("a", "fox", 0.9, [150, 60, 20, 20]), ("e", "fox", 0.9, [5, 5, 20, 20])]
    again = reviewer.open_project(folder, results(tmp_path / "other.json", other))
    assert labels(again) == {"a.png": [("cat", [10, 10, 40, 20]), ("dog", [100, 50, 20, 30])]}
    assert "undecided-predictions" in codes(labelled_so_far(again).data)

    shutil.copy(folder / "b.png", folder / "a.png")  # another picture under a checked name has no labels
    assert refusal(labelled_so_far, reviewer.open_project(folder)) == "nothing-checked"


def test_a_checked_image_of_a_labelled_dataset_never_becomes_a_background(tmp_path):
    write(pictures(folder := tmp_path / "set") / "a.txt", "0 0.5 0.5 0.2 0.2\n")
    reviewer.open_project(folder).review.check("a.png")
    for bare in (
        reviewer.open_project(folder, gt_format="pictures"),
        reviewer.open_project(pictures(tmp_path / "elsewhere/copies/of")),
    ):
        assert refusal(labelled_so_far, bare) == "nothing-checked"


def test_uncertain_pictures_come_first_and_duplicates_and_checked_ones_are_skipped(project, folder, tmp_path):
    order = project.worth_labelling()
    # Half of the mean of the three largest 1 - |2 * score - 1|. A score of 0.05 is noise.
    assert order["image"] == ["b.png", "a.png", "c.png", "d.png"]
    assert list(order["worth"]) == pytest.approx([(1 + 0.8) / 6, (0.1 + 0.8) / 6, 0, 0])
    assert order["why"][0] == "2 predictions have an uncertain score"

    shutil.copy(folder / "b.png", folder / "e.png")
    twinned = reviewer.open_project(folder, results(tmp_path / "more.json", [*FOUND, ("e", *FOUND[3][1:])]))
    assert "e.png" in twinned.worth_labelling(skip_duplicates=False)["image"]
    assert twinned.worth_labelling()["image"] == order["image"]
    twinned.review.check("e.png")
    assert twinned.worth_labelling()["image"] == ["a.png", "c.png", "d.png"]


def test_disagreement_and_rare_classes_are_reasons(folder, tmp_path):
    cats = [(image, "cat", 1.0, [20 * nth, 0, 10, 10]) for image in "abcd" for nth in range(2)]
    one = results(tmp_path / "one.json", [*cats, ("b", "dog", 1.0, [50, 50, 20, 20])])
    other = results(tmp_path / "other.json", [*cats[:-1], ("b", "dog", 1.0, [51, 50, 20, 20])])
    order = reviewer.open_project(folder, one, other).worth_labelling(skip_duplicates=False)
    assert list(zip(order["image"], order["why"], strict=True))[:3] == [
        ("b.png", "dog is rare, with 1 prediction"),
        ("d.png", "the models disagree on 1 box"),
        ("a.png", "nothing stands out"),
    ]
    assert list(order["worth"]) == pytest.approx([(1 - 1 / 2.25) / 3, 1 / 9, 0, 0])


@pytest.mark.parametrize(("task", "part"), [("segment", "masks"), ("obb", "corners"), ("pose", "keypoints")])
def test_accepted_shapes_outlast_their_model(tiny, tmp_path, task, part):
    (folder := tmp_path / "shots").mkdir()
    shutil.copy(tiny / task / "images/val/v000.jpg", folder)
    project = reviewer.open_project(folder, tiny / "runs" / task / "predictions.json")
    project.review.decide_rest(True, 0, check=True)
    found = project.models[0].data.predictions
    best = found.take(np.argsort(-found.score)[:1])
    objects = labelled_so_far(reviewer.open_project(folder)).data.objects
    assert len(objects) == (found.score >= 0.25).sum()
    assert getattr(objects.shapes, part) is not None
    if part != "masks":
        assert getattr(objects.shapes, part)[0, :, :2] == pytest.approx(getattr(best.shapes, part)[0, :, :2])


@pytest.mark.parametrize("stranger", ["old xml/other.xml", "labels.xml"])
def test_an_unreadable_file_nearby_neither_stops_the_pictures_nor_hides_their_labels(folder, stranger):
    (broken := folder.parent / stranger).parent.mkdir(exist_ok=True)
    broken.write_bytes('<?xml version="1.0" encoding="klingon"?><a>狗</a>'.encode("gbk"))
    assert "unlabelled" in [note.code for note in reviewer.open_project(folder).models[0].data.notes]
    (labels := folder.parent / "truth").mkdir()
    (labels / f"{next(folder.iterdir()).stem}.txt").write_bytes(b"0 0.5 0.5 0.1 0.1\n")
    assert "labels-nearby" in [note.code for note in reviewer.open_project(folder).models[0].data.notes]
