"""Which verdicts, classes and images go into an exported dataset."""

import json
import shutil

import pytest

import reviewer
from reviewer.api.exporting import plan_export
from reviewer.metrics.outcomes import Selection
from reviewer.metrics.subset import Subset
from tests import unlabelled_scene
from tests.export.datasets import Label, contents, write_coco, write_dataset
from tests.formats.scene import write

LEFT, RIGHT, DRAWN = (10, 10, 40, 20), (100, 50, 20, 30), (150, 10, 20, 20)
CAT, DOG, FOX = Label("cat", LEFT), Label("dog", RIGHT), Label("fox", LEFT)
SPLITS = {
    "train": {"a.png": [CAT, DOG], "b.png": [FOX], "c.png": []},
    "val": {"d.png": [CAT, DOG], "e.png": [DOG]},
}
NUMBERS = {"fox": 0, "cat": 1, "dog": 2}
KINDS = ("yolo", "coco", "voc")


@pytest.fixture
def source(tmp_path):
    return write_dataset(tmp_path / "in", "yolo", SPLITS, NUMBERS)


def review_both(source, **options):
    train = reviewer.open_project(source, split="train", **options).review
    train.judge(("object", 0), "wrong_class", fixed_class="owl")
    train.add("c.png", "dog", DRAWN)
    val = reviewer.open_project(source, **options).review
    val.judge(("object", 1), "not_an_object")
    val.add("e.png", "bat", DRAWN)
    return train, val


CORRECTED = {
    "train": {"a.png": [Label("owl", LEFT), DOG], "b.png": [FOX], "c.png": [Label("dog", DRAWN)]},
    "val": {"d.png": [CAT], "e.png": [DOG, Label("bat", DRAWN)]},
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_split_gets_its_own_review_and_new_classes_one_number(tmp_path, read, kind):
    source = write_dataset(tmp_path / "in", kind, SPLITS, NUMBERS)
    train, val = review_both(source)
    for target in KINDS:
        result = reviewer.export(source, to=tmp_path / target, format=target)
        found, numbers = read(result, target)
        assert found == CORRECTED
        assert "voc" in (kind, target) or numbers == NUMBERS | {"owl": 3, "bat": 4}
        assert result.reviews == [("train", train.path, 2), ("val", val.path, 2)]
    log = (result.folder / "CHANGES.md").read_text("utf-8")
    assert "`train`: 3 images, 4 objects (1 added, 1 given another class)" in log
    assert "`val`: 2 images, 3 objects (1 added, 1 removed)" in log
    assert read(reviewer.export(source, to=tmp_path / "plain", reviews=False), kind)[0] == SPLITS


def test_one_split_alone_is_numbered_as_the_whole_is(source, tmp_path, read):
    review_both(source)
    found, numbers = read(reviewer.export(source, to=tmp_path / "out", split="val"), "yolo")
    assert (found, numbers["bat"]) == ({"val": CORRECTED["val"]}, 4)


def test_a_project_that_shows_corrected_labels_applies_them_once(source, tmp_path, read):
    review_both(source)
    plan_export(reviewer.open_project(source).with_corrected_labels(), process=True).write(tmp_path / "out")
    assert read(tmp_path / "out", "yolo")[0] == CORRECTED


@pytest.mark.parametrize("option", ["review", "verdicts"])
def test_a_named_file_goes_to_its_own_split_though_another_has_the_same_names(tmp_path, read, option):
    splits = {"train": {"1.png": [CAT]}, "val": {"1.png": [DOG]}}
    source = write_dataset(tmp_path / "in", "yolo", splits, NUMBERS)
    review = reviewer.open_project(source, split="train", review=tmp_path / "r.review").review
    review.judge(("object", 0), "not_an_object")
    review.add("1.png", "fox", DRAWN)
    review.export_verdicts(tmp_path / "v.csv")
    file = tmp_path / ("r.review" if option == "review" else "v.csv")
    result = reviewer.export(source, to=tmp_path / "out", **{option: file})
    assert read(result, "yolo")[0] == {"train": {"1.png": [Label("fox", DRAWN)]}, "val": splits["val"]}
    assert result.reviews == [("train", file, 2)]


def test_a_review_is_not_taken_for_that_of_another_split_with_the_same_names(tmp_path, read):
    splits = {"train": {"1.png": [CAT]}, "val": {"1.png": [DOG]}}
    source = write_dataset(tmp_path / "in", "yolo", splits, NUMBERS)
    reviewer.open_project(source).review.add("1.png", "fox", DRAWN)
    found, _ = read(reviewer.export(source, to=tmp_path / "out"), "yolo")
    assert found == {"train": splits["train"], "val": {"1.png": [DOG, Label("fox", DRAWN)]}}


def test_verdicts_that_conflict_or_no_longer_fit_are_not_applied_and_are_noted(source, tmp_path, read):
    own, other = (reviewer.open_project(source, review=path).review for path in (None, tmp_path / "r.review"))
    own.judge([("object", 0), ("object", 2)], "not_an_object")
    other.judge(("object", 0), "wrong_class", fixed_class="fox")
    write(source / "labels/val/e.txt", "")
    result = reviewer.export(source, to=tmp_path / "out", verdicts=other.path)
    assert read(result, "yolo")[0]["val"] == {"d.png": [CAT, DOG], "e.png": []}
    assert [note.code for note in result.notes] == ["verdicts-conflict", "verdicts-unfit"]


def test_splits_that_number_their_classes_differently_follow_the_first(tmp_path, read):
    source = write_dataset(tmp_path / "in", "coco", SPLITS, {"cat": 1, "dog": 2, "fox": 5})
    write_coco(source, {"val": SPLITS["val"]}, {"dog": 1, "bat": 2, "cat": 3})
    result = reviewer.export(source, to=tmp_path / "out")
    assert read(result, "coco") == (SPLITS, {"cat": 1, "dog": 2, "fox": 5, "bat": 6})
    assert [note.code for note in result.notes] == ["class-numbers"]
    result = reviewer.export(source, to=tmp_path / "yolo", format="yolo", renumber=True)
    assert read(result, "yolo") == (SPLITS, {"cat": 0, "dog": 1, "fox": 2, "bat": 3})


def test_a_list_of_names_orders_classes_that_have_no_numbers(tmp_path, read):
    source = write_dataset(tmp_path / "in", "voc", SPLITS, NUMBERS)
    result = reviewer.export(source, to=tmp_path / "a", format="yolo")
    assert read(result, "yolo")[1] == {"cat": 0, "dog": 1, "fox": 2}
    names = write(tmp_path / "mine.names", "fox\nbat\ndog\ncat\n")
    result = reviewer.export(source, to=tmp_path / "b", format="yolo", names=names)
    assert read(result, "yolo") == (SPLITS, {"fox": 0, "bat": 1, "dog": 2, "cat": 3})


@pytest.mark.parametrize("kind", KINDS)
def test_the_class_map_is_applied_unless_that_is_turned_off(tmp_path, read, kind):
    source = write_dataset(tmp_path / "in", kind, SPLITS, NUMBERS)
    class_map = write(tmp_path / "map.json", {"fox": "dog", "cat": None})
    review = reviewer.open_project(source, class_map=class_map, split="train").review
    review.judge(("object", 1), "bad_box", fixed_box=DRAWN)
    review.add("c.png", "dog", RIGHT)

    found, numbers = read(reviewer.export(source, to=tmp_path / "mapped", class_map=class_map), kind)
    assert found == {
        "train": {"a.png": [DOG], "b.png": [Label("dog", DRAWN)], "c.png": [DOG]},
        "val": {"d.png": [DOG], "e.png": [DOG]},
    }
    assert kind == "voc" or numbers["dog"] == 2
    result = reviewer.export(source, to=tmp_path / "own", class_map=class_map, apply_class_map=False)
    found, numbers = read(result, kind)
    assert found == SPLITS | {"train": {"a.png": [CAT, DOG], "b.png": [Label("fox", DRAWN)], "c.png": [DOG]}}
    assert kind == "voc" or numbers == NUMBERS


def test_a_format_keeps_its_own_records_whole(tmp_path):
    source = write_dataset(tmp_path / "coco", "coco", SPLITS, NUMBERS)
    document = json.loads((file := source / "annotations/instances_val.json").read_bytes())
    document |= {"info": {"year": 2020}, "licenses": [{"id": 1}]}
    for key in ("images", "annotations", "categories"):
        document[key] = [each | {"attributes": {"by": key}} for each in document[key]]
    write(file, document)
    written = contents(reviewer.export(source, to=tmp_path / "a").folder)
    assert json.loads(written["annotations/instances_val.json"]) == document

    source = write_dataset(tmp_path / "voc", "voc", SPLITS, NUMBERS)
    assert contents(source).items() <= contents(reviewer.export(source, to=tmp_path / "b").folder).items()


def test_bare_numbers_take_the_models_names_in_every_split(tmp_path, read):
    source = write_dataset(tmp_path / "in", "yolo", SPLITS, NUMBERS)
    write(source / "data.yaml", "train: images/train\nval: images/val\n")
    write(tmp_path / "found/d.txt", "1 0.15 0.2 0.2 0.2 0.9\n")
    names = write(tmp_path / "other/model.names", "fox\ncat\ndog\n")
    assert read(reviewer.export(source, tmp_path / "found", to=tmp_path / "a", pred_names=names), "yolo") == (
        SPLITS,
        NUMBERS,
    )


def test_where_keeps_the_images_that_hold_such_a_box_with_all_their_labels(source, tmp_path, run, read):
    found = [
        {"image_id": image, "category_id": NUMBERS[name], "category_name": name, "bbox": box, "score": 0.9}
        for image, name, box in (("d", "cat", LEFT), ("e", "dog", RIGHT), ("e", "dog", DRAWN))
    ]
    pred, train = write(tmp_path / "found.json", found), reviewer.open_project(source, split="train").review
    train.tag_images("c.png", "glare")
    train.judge(("object", 2), "wrong_class", fixed_class="cat")

    def images(*paths, where):
        options = [word for each in where for word in ("--where", each)]
        folder = run("export", *paths, "--to", tmp_path / str(where), "--json", *options).json["to"]
        splits = read(folder, "yolo")[0]
        assert all(labels == SPLITS["val"][name] for name, labels in splits.get("val", {}).items())
        return "".join(sorted(name[0] for each in splits.values() for name in each))

    assert images(source, where=["class=cat"]) == "abd"
    assert images(source, where=["tag=Glare"]) == "c"
    assert images(source, where=["objects per image=1 object"]) == "be"
    assert images(source, pred, where=["outcome=fn"]) == "d"
    assert images(source, pred, where=["outcome=FN", "outcome=FP"]) == "de"
    assert images(source, pred, where=["class=dog", "outcome=TP"]) == "e"
    assert images(source, pred, where=["reason=background", "size=small"]) == "e"


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--where", "class"], "takes KEY=VALUE"),
        (["--where", "colour=red"], "has no key 'colour'"),
        (["--where", "class=cow"], "no class 'cow'; there are fox, cat, dog"),
        (["--where", "outcome=FN"], "only where predictions are scored"),
        (["--where", "class=fox", "--split", "val"], "no labelled image is in the selection class=fox"),
        (["--split", "test"], "there is no split 'test'"),
        (["--review", "absent.review"], "no such file"),
    ],
)
def test_a_mistake_gets_a_message_and_writes_nothing(source, tmp_path, run, words, said):
    result = run("export", source, "--to", tmp_path / "out", *words)
    assert (result.status, said in result.err, (tmp_path / "out").exists()) == (2, True, False), result.err


def test_the_windows_subset_is_of_the_open_split(source, tmp_path, read):
    project = reviewer.open_project(source)
    subset = Subset("mine", project.models[0].data.objects.image[2:], Selection())
    plan_export(project, subset=subset, format="coco").write(tmp_path / "out")
    assert read(tmp_path / "out", "coco") == ({"val": {"e.png": [DOG]}}, NUMBERS)


def test_a_review_of_several_splits_at_once_reaches_each_image_once(tmp_path, read):
    source = write_dataset(tmp_path / "in", "voc", SPLITS, NUMBERS)
    write(source / "ImageSets/Main/trainval.txt", "a\nb\nc\nd\ne\n")
    project = reviewer.open_project(source, split="trainval")
    project.review.add("c.png", "dog", RIGHT)
    project.review.judge(("object", 5), "not_an_object")
    plan_export(project).write(tmp_path / "out")
    expected = {"train": SPLITS["train"] | {"c.png": [DOG]}, "val": SPLITS["val"] | {"e.png": []}}
    assert read(tmp_path / "out", "voc")[0] == expected
    assert read(reviewer.export(source, to=tmp_path / "again"), "voc")[0] == expected


def test_of_unlabelled_pictures_only_the_checked_are_written(tmp_path, read):
    paths = unlabelled_scene.pictures(tmp_path / "new"), unlabelled_scene.results(tmp_path / "found.json")
    review = reviewer.open_project(*paths).review
    review.judge([("prediction", 0), ("prediction", 3)], "missing_label")
    review.check("a.png")
    review.check("d.png")
    result = reviewer.export(*paths, to=tmp_path / "out", format="yolo")
    found, numbers = read(result, "yolo")
    assert found == {"train": {"a.png": [CAT], "d.png": []}}
    assert (numbers["dog"], numbers["cat"]) == (0, 2)
    assert {"unchecked-images", "unchecked-labels"} <= {note.code for note in result.notes}


def test_leaks_leave_training_and_of_repeats_the_best_labelled_stays(tmp_path, read, reference):
    reference("cv2")
    splits = {"train": {"a.png": [CAT], "b.png": [], "c.png": [DOG]}, "val": SPLITS["val"]}
    source = write_dataset(tmp_path / "in", "yolo", splits, NUMBERS)
    photos = unlabelled_scene.pictures(tmp_path / "photos", "xyz")
    for name, photo in {"train/a": "x", "val/d": "x", "train/b": "y", "train/c": "y", "val/e": "z"}.items():
        write(source / f"images/{name}.png", (photos / f"{photo}.png").read_bytes())

    def images(**options):
        found, _ = read(reviewer.export(source, to=tmp_path / "-".join(options), **options), "yolo")
        return "".join(sorted(name[0] for each in found.values() for name in each))

    assert images(without_leaked=True) == "bcde"
    assert images(without_repeated=True) == "acde"
    assert images(without_leaked=True, without_repeated=True) == "cde"
    assert images(without_leaked=True, split="val") == "e"
    assert "`train/a.png`: another split has its twin" in (tmp_path / "without_leaked/CHANGES.md").read_text(
        "utf-8"
    )


def test_a_faulty_split_stops_the_export_and_an_absent_one_is_noted(source, tmp_path):
    write(source / "labels/train/a.txt", "1 0.5 0.5 wide 0.2\n")
    with pytest.raises(reviewer.InputError, match=r"the split train cannot be read: .*a\.txt, line 1"):
        reviewer.export(source, to=tmp_path / "out")
    with pytest.raises(reviewer.InputError, match="the split train cannot be read"):  # it may hold the twins
        reviewer.export(source, to=tmp_path / "val", split="val", without_leaked=True)
    assert reviewer.export(source, to=tmp_path / "val", split="val").images == 2
    for folder in ("images", "labels"):
        shutil.rmtree(source / folder / "train")
    assert reviewer.export(source, to=tmp_path / "out").notes[0].code == "absent-split"
