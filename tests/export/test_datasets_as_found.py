"""Datasets that are untidy in the ways that real ones are."""

import json
import shutil
from xml.etree import ElementTree

import pytest

import reviewer
from reviewer import InputError
from reviewer.exporting.plan import ExportPlan
from tests.export.datasets import Label, contents, write_coco, write_dataset
from tests.formats.scene import picture, write

CAT = Label("cat", (10, 20, 40, 20))
SPLITS = {"train": {"a.png": [CAT], "b.png": []}, "val": {"c.png": [CAT]}}


def dataset(tmp_path, kind, splits=SPLITS, numbers=None):
    return write_dataset(tmp_path / "in", kind, splits, numbers or {"cat": 0})


def noted(result):
    return {note.code: note.values.get("names") for note in result.notes}


def yolo_lists(tmp_path):
    root = dataset(tmp_path, "yolo", {"all": {name: [CAT] for name in ("a.png", "c.png", "extra.png")}})
    write(root / "train.txt", "./images/all/a.png\n")
    write(root / "val.txt", "./images/all/c.png\n")
    write(root / "labels/all/notes.txt", "no labels")
    write(root / "data.yaml", "train: train.txt\nval: val.txt\nnames: [cat]\n")
    return root, root / "images/all"


def voc_lists(tmp_path):
    root = dataset(tmp_path, "voc", SPLITS | {"trainval": {"extra.png": [CAT]}})
    return root, root / "JPEGImages"


@pytest.mark.parametrize("make", [yolo_lists, voc_lists])
def test_labels_in_no_list_are_noted_and_a_picture_without_any_counts_once(tmp_path, make):
    root, pictures = make(tmp_path)
    picture(pictures / "unlabelled.png", (200, 100))
    assert noted(reviewer.export(root, to=tmp_path / "out"))["unlisted-images"] == ["extra"]
    audit = reviewer.open_project(root).audit(pictures=False)
    (problem,) = (each for each in audit.problems if each.kind == "no_labels")
    assert [path.name for paths in problem.part.files.values() for path in paths] == ["unlabelled.png"]


def test_the_given_pictures_may_be_the_folder_above_each_splits_own(tmp_path, read):
    splits = {"train": {"1.png": [CAT]}, "val": {"1.png": [CAT, CAT]}}
    root = dataset(tmp_path, "coco", splits)
    for split in splits:
        shutil.move(root / split, tmp_path / "far" / split)
    assert read(reviewer.export(root, to=tmp_path / "out", images=tmp_path / "far"), "coco")[0] == splits


@pytest.mark.parametrize(
    ("kind", "labels", "pictures"), [("coco", "annotations", "val"), ("voc", "Annotations", "JPEGImages")]
)
def test_no_pictures_are_copied_among_the_sources_own(tmp_path, kind, labels, pictures):
    root = dataset(tmp_path, kind)
    for format in ("yolo", "cvat"):
        with pytest.raises(InputError) as caught:
            reviewer.export(root / labels, to=root / pictures / "out", format=format)
        assert caught.value.code == "inside-source"


def test_an_export_may_go_beside_a_file_of_labels_and_its_pictures(tmp_path):
    root = dataset(tmp_path, "coco", {"val": SPLITS["val"]})
    labels = (root / "annotations/instances_val.json").rename(root / "val/labels.json")
    assert reviewer.export(labels, to=root / "val/out").pictures == 1
    assert reviewer.export(labels, to=tmp_path / "again").pictures == 1


def test_a_dry_run_finds_that_a_file_is_in_the_way(tmp_path):
    with pytest.raises(InputError, match="file is a file"):
        reviewer.export(dataset(tmp_path, "yolo"), to=write(tmp_path / "file", "") / "out", dry_run=True)


def test_a_label_file_is_named_as_its_picture_is(tmp_path):
    root = dataset(tmp_path, "voc", {"train": {"shot.png": [CAT]}})
    (root / "JPEGImages/shot.png").unlink()
    picture(root / "JPEGImages/SHOT.png", (200, 100))
    reviewer.export(root, to=tmp_path / "out", format="yolo", pictures="none")
    assert [path.name for path in (tmp_path / "out/labels/train").iterdir()] == ["SHOT.txt"]


def test_two_records_of_one_picture_both_name_a_file_that_is_there(tmp_path):
    root = dataset(tmp_path, "coco", {"train": {"a.png": [CAT], "b.png": [CAT]}})
    file = root / "annotations/instances_train.json"
    write(file, file.read_text().replace("b.png", "a.png"))
    for pictures, names in {"none": ["a.png", "a.png"], "copy": ["a.png", "a-2.png"]}.items():
        result = reviewer.export(root, to=tmp_path / pictures, pictures=pictures)
        document = json.loads((result.folder / "annotations/instances_train.json").read_bytes())
        assert [image["file_name"] for image in document["images"]] == names


def test_the_only_split_is_for_training_whatever_its_name(tmp_path):
    root = dataset(tmp_path, "voc", {"default": SPLITS["train"]})
    assert [split.name for split in reviewer.export(root, to=tmp_path / "out").splits] == ["train"]


def test_a_split_of_several_folders_keeps_no_folder_called_labels(tmp_path, read):
    for part in ("day", "night"):
        write_dataset(tmp_path / "in" / part, "yolo", {"train": {"1.png": [CAT]}}, {"cat": 0})
    config = write(tmp_path / "in/data.yaml", "train: [day/images/train, night/images/train]\nnames: [cat]\n")
    found, _ = read(reviewer.export(config, to=tmp_path / "out"), "yolo")
    assert found == {"train": {"day/train/1.png": [CAT], "night/train/1.png": [CAT]}}


def test_the_change_log_lists_labels_without_a_picture_and_counts_no_crowd_as_added(tmp_path):
    root = dataset(tmp_path, "yolo")
    (root / "images/train/a.png").unlink()
    found = write(tmp_path / "found/c.txt", "0 0.8 0.8 0.1 0.1 0.9\n").parent
    reviewer.open_project(root, found).review.judge(("prediction", 0), "ignore")
    log = (reviewer.export(root, to=tmp_path / "out").folder / "CHANGES.md").read_text("utf-8")
    assert "- `train/a`: no picture" in log
    assert "- `val`: 1 image, 1 object (1 to be ignored)" in log


def test_a_class_number_too_large_for_yolo_can_be_renumbered(tmp_path):
    root = dataset(tmp_path, "coco", numbers={"cat": 10**9})
    with pytest.raises(InputError, match="renumber"):
        reviewer.export(root, to=tmp_path / "out", format="yolo")
    assert reviewer.export(root, to=tmp_path / "out", format="yolo", renumber=True).classes == {0: "cat"}


def test_leaks_are_not_passed_over_in_silence_for_want_of_pictures(tmp_path, reference):
    reference("cv2")
    root = dataset(tmp_path, "coco")
    shutil.rmtree(root / "train")
    assert "no-pictures" in noted(reviewer.export(root, to=tmp_path / "some", without_leaked=True))
    shutil.rmtree(root / "val")
    with pytest.raises(InputError, match="duplicates are found by their pictures"):
        reviewer.export(root, to=tmp_path / "none", without_leaked=True)


def test_a_size_means_the_same_in_every_split(tmp_path):
    """The training split's objects are all small, so by itself it is cut into thirds."""
    many = {f"{side}.png": [Label("cat", (0, 0, side, side))] for side in range(5, 30)}
    write_coco(tmp_path / "in", {"train": many, "val": SPLITS["val"]}, {"cat": 1})
    result = reviewer.export(tmp_path / "in", to=tmp_path / "out", where="size=small")
    assert [split.images for split in result.splits] == [25, 1]
    with pytest.raises(InputError, match="not every split can be searched for size=smaller"):
        reviewer.export(tmp_path / "in", to=tmp_path / "other", where="size=smaller")


def test_a_split_whose_sizes_are_unknown_is_not_passed_over(tmp_path):
    root = dataset(tmp_path, "yolo")
    assert reviewer.export(root, to=tmp_path / "out", where="size=small").images == 2
    write(root / "images/train/a.png", "no picture")
    with pytest.raises(InputError, match="not every split"):
        reviewer.export(root, to=tmp_path / "other", where="size=small")


def test_only_coco_keeps_what_lvis_has_looked_for(public, tmp_path):
    for kind in ("coco", "voc"):
        result = reviewer.export(
            public / "format-samples/lvis-val-100", to=tmp_path, format=kind, dry_run=True
        )
        assert ("not-federated" in noted(result)) == (kind == "voc")


@pytest.mark.parametrize(("kind", "numbers"), [("coco", (10, 20, 40, 20)), ("voc", (10, 20, 50, 40))])
def test_boxes_in_another_layout_are_written_in_the_formats_own(tmp_path, read, kind, numbers):
    """`numbers` are those in the files, which are opened as a centre and a size."""
    root, (x, y, width, height) = dataset(tmp_path, kind, {"val": {"a.png": [CAT, CAT]}}), numbers
    box = (x - width / 2, y - height / 2, width, height)
    result = reviewer.export(root, to=tmp_path / "out", gt_format="cxcywh")
    assert read(result, kind)[0] == {"val": {"a.png": [Label("cat", box)] * 2}}

    review = reviewer.open_project(root, gt_format="cxcywh").review
    review.judge(("object", 0), "bad_box", fixed_box=(1, 2, 30, 40))
    review.export_labels(tmp_path / "labels")
    assert reviewer.load(tmp_path / "labels").objects.xywh.tolist() == [[1, 2, 30, 40], list(box)]


@pytest.mark.parametrize("kind", ["coco", "voc"])
def test_a_box_drawn_from_its_far_corner_is_put_in_order(tmp_path, kind):
    root = dataset(tmp_path, kind, {"val": {"a.png": [Label("cat", (50, 40, -40, -20)), CAT]}})
    out = reviewer.export(root, to=tmp_path / "out").folder
    if kind == "coco":
        records = json.loads((out / "annotations/instances_val.json").read_bytes())["annotations"]
        assert [each["bbox"] for each in records] == [[10, 20, 40, 20]] * 2
    else:
        boxes = ElementTree.parse(out / "Annotations/a.xml").iter("bndbox")
        assert [[side.text for side in box] for box in boxes] == [["10", "20", "50", "40"]] * 2


@pytest.mark.parametrize(
    "fields",
    [
        {"bbox": ["10", "20", "40", "20"], "area": "800", "iscrowd": "0"},
        {"segmentation": [[10, 20, 50, 20, 50, 40, 10, 40]]},
        {"segmentation": [[10, 20, 50, 20, 50, 40, 10, 40]], "bbox": [], "iscrowd": None},
    ],
)
def test_every_coco_record_gets_the_numbers_that_trainers_read(tmp_path, fields):
    root = dataset(tmp_path, "coco", {"val": {"a.png": []}})
    document = json.loads((file := root / "annotations/instances_val.json").read_bytes())
    record = {"id": 1, "image_id": 100, "category_id": 0, "note": "mine"}
    write(file, document | {"annotations": [record | fields]})
    out = reviewer.export(root, to=tmp_path / "out").folder
    (written,) = json.loads((out / "annotations/instances_val.json").read_bytes())["annotations"]
    assert written == record | fields | {"bbox": [10, 20, 40, 20], "area": 800, "iscrowd": 0}


@pytest.mark.parametrize("kind", ["coco", "voc", "dota"])
def test_classes_that_are_read_as_one_are_written_as_one(tmp_path, read, kind):
    cat = CAT._replace(outline=(10, 20, 50, 20, 50, 40, 10, 40))
    root = dataset(tmp_path, kind, {"val": {"a.png": [cat, cat._replace(name="dog")]}}, {"cat": 0, "dog": 1})
    found, _ = read(reviewer.export(root, to=tmp_path / "out", gt_format="one-class"), kind)
    assert [label.name for label in found["val"]["a.png"]] == ["object", "object"]


@pytest.mark.parametrize("kind", ["coco", "voc"])
def test_an_empty_split_does_not_stop_the_others(tmp_path, kind):
    result = reviewer.export(dataset(tmp_path, kind, SPLITS | {"test": {}}), to=tmp_path / "out")
    assert [split.name for split in result.splits] == ["train", "val"]
    assert noted(result)["absent-split"] == [{"coco": "instances_test.json", "voc": "test"}[kind]]


def test_a_picture_that_shares_its_label_file_is_not_left_out_in_silence(tmp_path):
    root = dataset(tmp_path, "yolo", {"train": SPLITS["train"]})
    picture(root / "images/train/a.jpg", (200, 100))
    assert noted(reviewer.export(root, to=tmp_path / "out"))["namesakes"] == ["a.png"]


def test_many_label_files_are_written_whole_or_not_at_all(tmp_path):
    files = {f"labels/{nth % 7}/{nth}.txt": b"%d" % nth for nth in range(600)}
    ExportPlan("yolo", 600, 0, files).write(tmp_path / "out")
    assert contents(tmp_path / "out") == files
    with pytest.raises(InputError, match="not a name within"):
        ExportPlan("yolo", 600, 0, {"a": b"", "../up": b""} | files).write(tmp_path / "other")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_the_export_repeats_what_reading_has_made_of_a_region(tmp_path):
    rest = "1 1 1 1 1 1 1\n"
    write(tmp_path / "in/a.txt", f"Car 0 0 0 10 20 50 40 {rest}DontCare -1 -1 -10 60 20 90 40 {rest}")
    assert "dont-care" in noted(reviewer.export(tmp_path / "in", to=tmp_path / "out"))


def test_a_misspelt_class_in_the_map_is_noted_once(tmp_path):
    class_map = write(tmp_path / "map.yaml", "cta: pet\n")
    result = reviewer.export(dataset(tmp_path, "yolo"), to=tmp_path / "out", class_map=class_map)
    assert [note.values["classes"] for note in result.notes if note.code == "class-map-unused"] == [["cta"]]


def test_a_class_that_is_a_number_can_be_asked_for_as_one(tmp_path):
    root = dataset(tmp_path, "yolo")
    (root / "data.yaml").unlink()
    assert reviewer.export(root, to=tmp_path / "out", where={"class": 0}).images == 2
