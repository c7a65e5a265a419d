"""Every split of a dataset is found from the path of any one, with its own pictures."""

import shutil

import pytest

from reviewer.core.notes import InputError
from reviewer.core.source import Source
from reviewer.formats.every_split import load_splits
from tests.formats import projects as p
from tests.formats.scene import load, picture, write

SPLITS = {"train": p.named("a", 5), "val": p.named("v", 3), "test": p.named("t", 2)}
SIZES = [("train", 5), ("val", 3), ("test", 2)]


def sizes(splits):
    return [(split.name, len(split.data.images)) for split in splits]


def picture_folders(splits):
    return [{path and path.parent.name for path in split.data.images.paths} for split in splits]


@pytest.mark.parametrize(
    ("layout", "named"),
    [
        (p.data_yaml, "data.yaml"),
        (p.data_yaml, "labels"),
        (p.data_yaml, "labels/val"),
        (p.data_yaml, "images/test"),
        (p.obj_data, "obj.data"),
        (p.picture_lists, "."),
        (p.picture_lists, "val.txt"),
        (p.yolo_folders, "val"),
        (p.yolo_folders, "train/labels"),
        (p.coco_files, "."),
        (p.coco_files, "annotations/instances_val.json"),
        (p.coco_folders, "val/_annotations.coco.json"),
        (p.voc, "Annotations"),
        (p.voc, "ImageSets/Main/test.txt"),
        (p.cvat, "annotations.xml"),
    ],
)
def test_any_path_leads_to_every_split(tmp_path, layout, named):
    layout(tmp_path / "set", SPLITS)
    splits = load_splits(Source(tmp_path / "set" / named))
    assert sizes(splits) == SIZES
    assert [split.role for split in splits] == list(SPLITS)
    assert not splits.notes
    assert not any(split.stray_pictures or split.without_label_file or split.same_as for split in splits)
    assert [len(load(each.data.source.gt, split=each.data.source.split).images) for each in splits] == [
        5,
        3,
        2,
    ]


def test_another_year_or_task_is_no_sibling(tmp_path):
    for name in ("instances_val2017", "instances_train2017", "instances_test2014", "captions_test2017"):
        p.coco(tmp_path / f"{name}.json", [name])
    splits = load_splits(Source(tmp_path / "instances_val2017.json"))
    assert sizes(splits) == [("train2017", 1), ("val2017", 1)]


def test_a_file_named_after_its_folder(tmp_path):
    for split, names in SPLITS.items():
        p.coco(tmp_path / split / f"{split}.json", names)
    assert sizes(load_splits(Source(tmp_path / "val/val.json"))) == SIZES


def test_a_split_on_its_own_is_the_whole(tmp_path):
    assert sizes(load_splits(Source(p.coco(tmp_path / "val/truth.json", ["a"])))) == [("all", 1)]


def test_trainval_only_joins_the_others(tmp_path):
    root = p.voc(tmp_path, SPLITS | {"trainval": SPLITS["train"] + SPLITS["val"]})
    for named in (root, root / "ImageSets/Main/trainval.txt"):
        assert sizes(load_splits(Source(named))) == SIZES


def test_absent_and_faulty_splits_are_noted(tmp_path):
    config = p.data_yaml(tmp_path, SPLITS)
    for kind in ("images", "labels"):
        shutil.rmtree(tmp_path / kind / "test")
    write(tmp_path / "labels/train/a0.txt", "0 0.5 nonsense 0.1 0.1\n")
    splits = load_splits(Source(config))
    absent, faulty = splits.notes
    assert sizes(splits) == [("val", 3)]
    assert absent.message == "The files of the split test are not there."
    assert (faulty.code, "a0.txt" in faulty.message) == ("unreadable-split", True)


def test_one_folder_under_two_names(tmp_path):
    p.yolo_split(tmp_path, SPLITS["val"], "all")
    config = write(tmp_path / "data.yaml", "train: images/all\nval: images/all\nnames: [cat]\n")
    splits = load_splits(Source(config))
    assert ([split.same_as for split in splits], splits.distinct) == ([None, "train"], [0])
    assert splits.position_of(load(config)) == 1


def test_images_in_no_list_are_noted(tmp_path):
    root = p.picture_lists(tmp_path, SPLITS)
    (root / "test.txt").unlink()
    (note,) = load_splits(Source(root)).notes
    assert (note.code, note.values["names"]) == ("unlisted-images", ["t0", "t1"])


def test_the_split_option_hides_no_other(tmp_path):
    config = p.data_yaml(tmp_path, SPLITS | {"night": ["n"]})
    assert sizes(load_splits(Source(config, split="test"))) == SIZES
    assert sizes(load_splits(Source(config, split="night"))) == [*SIZES, ("night", 1)]
    with pytest.raises(InputError, match="no split 'day'"):
        load_splits(Source(config, split="day"))


@pytest.mark.parametrize(
    ("folders", "given", "expected"),
    [
        (["far/train", "far/val"], "far/val", [{"train"}, {"val"}]),
        (["far/train", "far/val"], "far", [{"train"}, {"val"}]),
        (["far/mine"], "far/mine", [{None}, {"mine"}]),
        (["a/b/set/train", "far/mine"], "far/mine", [{"train"}, {"mine"}]),
    ],
)
def test_given_pictures_go_to_no_split_that_only_numbers_its_own_alike(tmp_path, folders, given, expected):
    root = p.coco_folders(tmp_path / "a/b/set", {"train": ["1", "2"], "val": ["1", "2"]})
    for folder in folders:
        for name in "12":
            picture(tmp_path / folder / f"{name}.jpg", (8, 8))
    for named in (root, root / "val/_annotations.coco.json"):
        splits = load_splits(Source(named, images=tmp_path / given))
        assert picture_folders(splits) == expected


def test_one_given_folder_may_hold_every_split(tmp_path):
    root = p.coco_files(tmp_path / "a/b/set", SPLITS)
    for name in (name for names in SPLITS.values() for name in names):
        picture(tmp_path / f"far/{name}.jpg", (8, 8))
    splits = load_splits(Source(root, images=tmp_path / "far"))
    assert picture_folders(splits) == [{"far"}] * 3
    assert not any(split.stray_pictures for split in splits)


def test_labels_and_pictures_that_lack_one_another(tmp_path):
    config = p.data_yaml(tmp_path, SPLITS)
    (tmp_path / "images/train/a1.jpg").unlink()
    (tmp_path / "labels/train/a2.txt").unlink()
    write(tmp_path / "labels/train/a3.txt", "")  # background, on purpose
    for named in (config, tmp_path / "labels/val"):
        train = load_splits(Source(named))[0]
        assert train.stray_labels == [tmp_path / "labels/train/a1.txt"]
        assert [train.data.images.names[row] for row in train.without_label_file] == ["a2.jpg"]


def test_a_picture_that_no_entry_names(tmp_path):
    truth = p.coco(tmp_path / "truth.json", ["a"])
    stray = [picture(tmp_path / f"images/{name}.jpg", (8, 8)) for name in "ab"][1:]
    assert load_splits(Source(truth))[0].stray_pictures == stray
