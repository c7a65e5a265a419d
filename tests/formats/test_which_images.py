"""Which of the truth's images are evaluated, and what an export does with the others."""

import json

import pytest

import reviewer
from tests.formats import projects as p
from tests.formats.scene import codes, load, note, objects, refusal, write

NAMES = p.named("i", 24)
FEW = NAMES[9:14]
HASH, OTHER_HASH = "0f" * 16, "a1" * 16


def counts(data):
    return p.counts(reviewer.Evaluation(data))


@pytest.fixture
def truth(tmp_path):
    return p.coco(tmp_path / "set/truth.json", NAMES)


@pytest.fixture
def model(tmp_path):
    return lambda names, file="model.csv", **more: p.model_table(tmp_path / "out" / file, names, **more)


def test_the_first_note_offers_only_the_predicted_images(truth, model):
    data = load(truth, model(FEW))
    first = data.notes[0]
    assert (counts(data), first.code) == ((10, 0, 38), "few-images")
    assert "5 of the 24" in first.message
    repaired = reviewer.load(truth, model(FEW), **first.repair.options)
    assert (counts(repaired), codes(repaired)[0]) == ((10, 0, 0), "only-predicted")


def test_a_detector_that_finds_little_is_not_offered_it(truth, model):
    path = model(NAMES[:8])
    write(path, "".join(path.read_text().splitlines(keepends=True)[::2]))  # one cat of the two
    assert counts(data := load(truth, path)) == (8, 0, 40)
    assert "few-images" not in codes(data)


def test_empty_files_show_that_the_model_saw_those_images(tmp_path):
    truth, pred = p.data_yaml(tmp_path / "set", {"val": NAMES}), p.model_labels(tmp_path / "model", FEW)
    for name in set(NAMES) - set(FEW):
        write(pred / f"{name}.txt", "")
    assert "few-images" not in codes(load(truth, pred))
    assert counts(load(truth, pred, only_predicted=True)) == (10, 0, 38)


def test_models_are_compared_on_the_images_that_either_predicts(truth, model):
    project = reviewer.open_project(
        truth, model(NAMES[:4], "a.csv"), model(NAMES[3:5], "b.csv"), only_predicted=True
    )
    assert list(map(p.counts, project.models)) == [(8, 0, 2), (4, 0, 6)]


def test_no_predicted_image_is_an_error(truth, model):
    assert refusal(truth, model([]), only_predicted=True).code == "nothing-predicted"


def test_a_name_in_common_by_chance_is_diagnosed(truth, model):
    assert codes(load(truth, model([NAMES[0], *p.named("x", 20)])))[0] == "nothing-matches"


@pytest.mark.parametrize(("right", "diagnosed"), [(1, True), (4, False)])
def test_a_chance_hit_or_two_do_not_silence_the_diagnosis(tmp_path, truth, right, diagnosed):
    pred = p.model_results(tmp_path / "r.json", NAMES[:right] + p.named("x", 24 - right))
    assert ("nothing-matches" in codes(load(truth, pred))) == diagnosed


def corrected_export(project, folder, kind=None):
    """Adds a cat to image i10, removes the first evaluated one, and exports."""
    project.review.add(
        "i10.jpg" if "i10.jpg" in project.models[0].data.images.names else "i10", "cat", (1, 2, 8, 8)
    )
    project.review.judge(("object", 0), "not_an_object")
    return project.review.export_labels(folder, kind)


@pytest.mark.parametrize("kind", ["coco", "yolo", "voc"])
@pytest.mark.parametrize("layout", [p.coco_files, p.data_yaml, p.voc])
def test_corrected_labels_keep_the_images_that_were_not_evaluated(tmp_path, model, layout, kind):
    truth = layout(tmp_path / "set", {"val": p.named("v", 3), "test": NAMES})
    project = reviewer.open_project(truth, model(FEW), only_predicted=True)
    data = project.models[0].data
    removed = (
        data.images.names[data.objects.image[0]].removesuffix(".jpg"),
        "cat",
        *data.objects.xywh[0].round(),
    )
    assert corrected_export(project, tmp_path / "fixed", kind) == []
    expected = {(name, "cat", *box) for name in NAMES for box in p.cats(name)} - {removed}
    pictures = p.yolo_split(tmp_path / "pictures", NAMES) / "images"
    assert objects(load(tmp_path / "fixed", images=pictures)) == sorted(
        {*expected, ("i10", "cat", 1, 2, 8, 8)}
    )


def test_corrected_coco_keeps_its_ids(tmp_path, truth, model):
    corrected_export(reviewer.open_project(truth, model(FEW), only_predicted=True), tmp_path / "fixed")
    (written,) = (tmp_path / "fixed").iterdir()
    assert json.loads(written.read_text())["annotations"][-1]["image_id"] == 10


def test_a_review_of_the_default_split_is_found_from_a_list_that_holds_it(tmp_path, model):
    truth = p.voc(tmp_path / "set", {"val": FEW, "trainval": NAMES})
    pred = model(NAMES)
    reviewer.open_project(truth, pred, split="val").review.judge(("object", 0), "not_an_object")
    assert len(reviewer.open_project(truth, pred).review.corrected().objects) == 47


def pictured(root, pictures):
    p.yolo_split(root, NAMES, "val", pictures)
    return write(root / "data.yaml", "val: images/val\nnames: [cat]")


@pytest.mark.parametrize("entry", ["data.yaml", "labels/val"])
@pytest.mark.parametrize("pictures", [NAMES[:20], FEW])
def test_a_yolo_split_is_its_pictures(tmp_path, model, entry, pictures):
    pictured(tmp_path / "set", pictures)
    data = load(tmp_path / "set" / entry, model(pictures))
    assert counts(data) == (2 * len(pictures), 0, 0)
    assert f"{24 - len(pictures)} images without one" in note(data, "labels-without-pictures").message


@pytest.mark.parametrize("pictures", [FEW, []])
def test_a_few_pictures_are_samples_if_the_model_had_the_others(tmp_path, pictures):
    truth = pictured(tmp_path / "set", pictures)
    assert counts(load(truth, p.model_labels(tmp_path / "model", NAMES[:20]))) == (40, 0, 8)
    assert len(load(truth).images) == 24


def test_a_picture_that_cannot_be_shown_is_a_picture(tmp_path):
    truth = pictured(tmp_path / "set", NAMES[2:])
    write(tmp_path / "set/images/val/i0.HEIC", b"")
    assert load(truth).load_info.without_pictures == ("i1",)


def test_label_files_without_pictures_are_exported_or_counted(tmp_path, model):
    project = reviewer.open_project(pictured(tmp_path / "set", NAMES[4:]), model(NAMES[4:]))
    assert corrected_export(project, tmp_path / "fixed") == []
    for name in NAMES[:4]:
        source = tmp_path / f"set/labels/val/{name}.txt"
        assert (tmp_path / f"fixed/labels/{name}.txt").read_bytes() == source.read_bytes()
    (remark,) = project.review.export_labels(tmp_path / "coco", "coco")
    assert "4 label files" in remark.message


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("{}_jpg.rf." + HASH, "{}"),
        ("{}", "{}_PNG.rf." + HASH),
        ("{}-2-_jpg.rf." + HASH, "{} (2)"),
        ("{}_jpg.rf." + HASH + "_jpg.rf." + OTHER_HASH, "{}"),
        ("{}_jpg.rf." + HASH, "{}_jpg.rf." + OTHER_HASH),
    ],
)
def test_names_pair_across_roboflows_suffix(tmp_path, model, ours, theirs):
    truth = p.coco(tmp_path / "truth.json", [ours.format(name) for name in FEW])
    data = load(truth, model(FEW[::-1], written=theirs + ".jpg"))
    assert data.predictions.image.tolist()[::2] == [4, 3, 2, 1, 0]


def test_a_new_export_of_pictures_of_which_some_came_from_roboflow(tmp_path, model):
    truth = p.coco(tmp_path / "truth.json", ["a", f"b_jpg.rf.{HASH}"])
    data = load(truth, model(["b", "a"], written="{}_jpg.rf." + OTHER_HASH + ".jpg"))
    assert data.predictions.image.tolist() == [1, 1, 0, 0]


def test_augmented_copies_stay_apart(tmp_path, model):
    copies = [f"a_jpg.rf.{HASH}", f"a_jpg.rf.{OTHER_HASH}"]
    both = p.coco(tmp_path / "both.json", copies)
    assert counts(load(both, model(copies[::-1]))) == (4, 0, 0)
    assert refusal(both, model(["a"])).code == "unclear-image"
    data = load(p.coco(tmp_path / "one.json", [copies[0], "b"]), model([copies[1], "b"]))
    assert data.load_info.unpaired_images == (f"{copies[1]}.jpg",)


def test_names_pair_across_joined_subfolders(tmp_path):
    names = ["p", "x/p", "y/p", "x/day/p", "y/day/p", "x/day/cam_1/p", "y/day/cam_1/p"]
    truth = p.data_yaml(tmp_path / "set", {"val": names})
    assert counts(load(truth, p.model_labels(tmp_path / "run/labels", names))) == (14, 0, 0)
