"""The predictions choose the split, and the paths that lead to one."""

import shutil

import pytest

import reviewer
from reviewer.core.source import Source
from reviewer.formats import load_source
from tests.formats import projects as p
from tests.formats.scene import codes, load, note, refusal, write

TRAIN, VAL, TEST = p.named("a", 12), p.named("v", 6), p.named("t", 4)
SPLITS = {"train": TRAIN, "val": VAL, "test": TEST}
LAYOUTS = [
    p.data_yaml,
    p.obj_data,
    p.picture_lists,
    p.yolo_folders,
    p.coco_files,
    p.coco_folders,
    p.voc,
    p.cvat,
]


def counts(data):
    return p.counts(reviewer.Evaluation(data))


@pytest.fixture
def model(tmp_path):
    return lambda names, file="model.csv": p.model_table(tmp_path / "out" / file, names)


@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_split_that_the_predictions_fit_is_taken(tmp_path, model, layout, split):
    data = load(layout(tmp_path / "set", SPLITS), model(SPLITS[split]))
    assert counts(data) == (2 * len(SPLITS[split]), 0, 0)
    assert split == "val" or split in note(data, "split").message
    assert split in data.load_info.split
    assert load_source(data.source).images.names == data.images.names
    assert len(load(data.source.gt, split=data.source.split).objects) == len(data.objects)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_option_decides(tmp_path, model, layout):
    truth = layout(tmp_path / "set", SPLITS)
    assert refusal(truth, model(TEST), split="val").code == "no-shared-images"


@pytest.mark.parametrize("names", [VAL, VAL[:2], VAL + TRAIN, TEST])
def test_the_training_labels_are_not_read_if_another_split_fits(tmp_path, model, names):
    truth, totals = p.data_yaml(tmp_path / "set", SPLITS), set()
    data = load_source(Source(truth, model(names)), lambda stage, done, total: totals.add(total))
    assert len(data.images) == len(TEST if names == TEST else VAL)
    assert totals & {len(VAL), len(TRAIN)} == {len(VAL)}


@pytest.mark.parametrize(
    ("names", "images"),
    [(VAL, 6), (TRAIN, 12), (TRAIN + VAL, 18), (TRAIN[:9], 12), (TRAIN[6:] + VAL[:1], 18)],
)
def test_of_nested_lists_the_smallest_that_holds_the_predictions(tmp_path, model, names, images):
    assert len(load(p.voc(tmp_path, SPLITS | {"trainval": TRAIN + VAL}), model(names)).images) == images


def test_no_split_is_named_where_all_of_the_truth_is_read(tmp_path):
    assert load(p.cvat(tmp_path / "set", SPLITS)).load_info.split is None
    assert (
        load(write(tmp_path / "t.csv", "image,class,xmin,ymin,xmax,ymax\na,cat,1,2,30,40")).load_info.split
        is None
    )


def test_a_test_set_whose_labels_are_withheld_has_no_labels(tmp_path):
    root = p.voc(tmp_path / "voc", SPLITS)
    for name, code in zip(TEST, ["listed-but-missing"] * 3 + ["no-labels"], strict=True):
        next(root.rglob(f"{name}.xml")).unlink()
        assert refusal(root, split="test").code == code
    images = {"images": [{"id": 1, "file_name": "t.jpg"}], "categories": [{"id": 1, "name": "cat"}]}
    assert refusal(write(tmp_path / "instances_test.json", images)).code == "no-labels"


def test_a_list_within_val(tmp_path, model):
    assert counts(load(p.voc(tmp_path, SPLITS | {"minival": VAL[:3]}), model(VAL[:3]))) == (6, 0, 0)


@pytest.mark.parametrize("split", SPLITS)
def test_boxes_tell_splits_with_the_same_ids_apart(tmp_path, split):
    data = load(p.coco_folders(tmp_path / "set", SPLITS), p.model_results(tmp_path / "r.json", SPLITS[split]))
    assert counts(data) == (2 * len(SPLITS[split]), 0, 0)


def test_ids_alone_do_not_overrule_val(tmp_path):
    data = load(
        p.coco_folders(tmp_path / "set", SPLITS), p.model_results(tmp_path / "r.json", p.named("x", 12))
    )
    assert (len(data.images), codes(data)[0]) == (6, "nothing-matches")


def test_several_splits_that_fit_are_asked_about(tmp_path, model):
    truth, pred = p.data_yaml(tmp_path / "set", SPLITS), model(TRAIN + TEST)
    readings = refusal(truth, pred).readings
    assert sorted(len(load(truth, pred, **each.options).images) for each in readings) == [4, 12]


def test_a_file_for_each_class_chooses_the_split_too(tmp_path):
    rows = [f"{name} 0.9 {x} {y} {x + w} {y + h}\n" for name in TEST for x, y, w, h in p.cats(name)]
    pred = write(tmp_path / "results/cat.txt", "".join(rows)).parent
    assert counts(load(p.voc(tmp_path / "set", SPLITS), pred)) == (8, 0, 0)


def test_predictions_choose_where_val_is_absent(tmp_path, model):
    truth = p.data_yaml(tmp_path / "set", SPLITS)
    for kind in ("images", "labels"):
        shutil.rmtree(tmp_path / "set" / kind / "val")
    assert counts(load(truth, model(TEST))) == (8, 0, 0)
    assert refusal(truth, model(VAL)).code == "path-not-found"


def test_a_further_key_of_a_data_yaml_is_a_split(tmp_path, model):
    truth = p.data_yaml(tmp_path / "set", {"valid": VAL, "val_night": TEST})
    assert (len(load(truth).images), len(load(truth, model(TEST)).images)) == (6, 4)


def test_models_end_on_one_split(tmp_path, model):
    truth = p.voc(tmp_path, SPLITS | {"trainval": TRAIN + VAL})

    def images(*predicted):
        paths = [model(names, f"{number}.csv") for number, names in enumerate(predicted)]
        return [len(each.data.images) for each in reviewer.open_project(truth, *paths).models]

    assert images(TEST, TEST[:1], []) == [4, 4, 4]
    assert images(TRAIN + VAL, VAL) == [6, 6]
    with pytest.raises(reviewer.InputError, match=r"different splits.*val, test"):
        images(VAL, TEST)


@pytest.mark.parametrize(
    ("lists", "line"),
    [
        ("ImageSets", "{}"),
        ("ImageSets/Segmentation", "{}"),
        ("splits", "{}.jpg"),
        (".", "C:\\data\\JPEGImages\\{}.jpg"),
        (".", "JPEGImages/{0}.jpg Annotations/{0}.xml"),
    ],
)
def test_voc_lists_outside_main(tmp_path, model, lists, line):
    truth = p.voc(tmp_path / "set", SPLITS, lists, line)
    for names in (VAL, TEST, TRAIN + VAL + TEST):
        assert counts(load(truth, model(names))) == (2 * len(names), 0, 0)


def test_a_list_of_other_things_is_no_split(tmp_path):
    write(p.voc(tmp_path, {"notes": VAL}, "elsewhere") / "val.txt", "accuracy was good\n")
    assert len(load(tmp_path).images) == 6


def test_a_list_is_a_truth(tmp_path, model):
    listed = p.picture_lists(tmp_path / "yolo", SPLITS) / "test.txt"
    assert counts(load(listed, model(TEST))) == (8, 0, 0)
    (tmp_path / "yolo/classes.txt").rename(tmp_path / "yolo/labels/classes.txt")
    assert load(listed).classes == ["cat"]
    listed = p.voc(tmp_path / "voc", SPLITS) / "ImageSets/Main/test.txt"
    assert counts(load(listed, model(TEST))) == (8, 0, 0)
    assert refusal(listed, model(VAL)).code == "no-shared-images"


@pytest.mark.parametrize("config", ["val: sets/pets/images/val", "path: sets/pets\nval: images/val"])
@pytest.mark.parametrize("place", ["project/data", "project/cfg/datasets", "far/from/it"])
def test_paths_from_the_projects_root_or_the_current_folder(tmp_path, monkeypatch, config, place):
    p.yolo_split(tmp_path / "project/sets/pets", VAL, "val")
    monkeypatch.chdir(tmp_path / "project" if place.startswith("far") else tmp_path)
    assert len(load(write(tmp_path / place / "pets.yaml", f"{config}\nnames: [cat]")).objects) == 12


def test_a_path_near_the_file_outranks_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(p.yolo_split(tmp_path / "other", TEST, "val"))
    assert len(load(p.data_yaml(tmp_path / "set", {"val": VAL})).images) == 6


def test_the_current_folder_is_the_last_resort(tmp_path, monkeypatch):
    p.yolo_split(tmp_path / "elsewhere/dataset", TEST, "val")
    monkeypatch.chdir(tmp_path / "elsewhere")
    root = p.yolo_split(tmp_path / "renamed", VAL, "val")
    for config in ("val: dataset/images/val", "path: dataset\nval: images/val"):
        assert len(load(write(root / "data.yaml", f"{config}\nnames: [cat]")).images) == 6


def test_a_file_three_folders_below_the_project_opens_from_anywhere(tmp_path):
    p.yolo_split(tmp_path / "sets/pets", VAL, "val")
    config = write(tmp_path / "code/cfg/datasets/pets.yaml", "val: sets/pets/images/val\nnames: [cat]")
    assert len(load(config).images) == 6


@pytest.mark.parametrize("layout", [p.data_yaml, p.yolo_folders, p.coco_folders, p.voc])
def test_a_folder_around_the_dataset(tmp_path, model, layout):
    write(layout(tmp_path / "project/data/pets-1", SPLITS).parents[1] / "README.md", "")
    assert counts(load(tmp_path / "project", model(TEST))) == (8, 0, 0)


@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize("sizes", [(60, 20, 20), (60, 22, 20), (60, 20, 10)])
def test_the_same_ids_and_objects_that_overlap_by_chance(tmp_path, split, sizes):
    splits = {name: p.named(f"portrait-{name}", size) for name, size in zip(SPLITS, sizes, strict=True)}
    data = load(p.coco_folders(tmp_path / "set", splits), p.model_results(tmp_path / "r.json", splits[split]))
    assert sorted(data.images.names) == sorted(f"{name}.jpg" for name in splits[split])


def test_val_stays_where_the_boxes_fit_two_splits_alike(tmp_path):
    splits = {name: p.named(f"portrait-{name}", 20) for name in ("val", "test")}
    pred = p.model_results(tmp_path / "r.json", p.named("portrait", 20))
    assert load(p.coco_folders(tmp_path / "set", splits), pred).source.split is None


def test_predictions_on_every_picture_are_not_of_the_largest_list(tmp_path, model):
    train = p.named("a", 40)
    truth = p.voc(tmp_path / "set", {"train": train, "val": VAL, "test": TEST, "trainval": train + VAL})
    assert len(load(truth, model(train + VAL + TEST)).images) == 6


def test_a_model_that_finds_less_on_val_than_on_train(tmp_path, model):
    splits = {"train": p.named("a", 50), "val": p.named("v", 10)}
    assert counts(load(p.data_yaml(tmp_path / "set", splits), model(splits["train"][:35] + VAL[:4]))) == (
        8,
        0,
        12,
    )


def test_background_pictures_do_not_count_against_a_split(tmp_path, model):
    train = p.named("a", 60)
    truth = p.data_yaml(tmp_path / "set", {"train": train, "val": VAL})
    p.yolo_split(tmp_path / "set", [], "val", pictures=p.named("empty", 30))
    data = load(truth, model(train + VAL))
    assert (len(data.images), counts(data)) == (36, (12, 0, 0))
    assert not any(each.is_diagnosis for each in data.notes)


def test_swapped_coco_files(tmp_path):
    truth, pred = p.coco(tmp_path / "truth.json", VAL), p.model_results(tmp_path / "r.json", VAL)
    assert refusal(pred, truth).code == "swapped-sides"


def test_a_split_that_cannot_be_read_is_named_when_no_other_fits(tmp_path, model):
    write(p.voc(tmp_path, SPLITS) / "ImageSets/Main/test.txt", "\n".join([*TEST, "deleted"]))
    assert "no annotation file for 'deleted'" in refusal(tmp_path, model(TEST)).message


def test_a_devkit_with_two_years_is_asked_about(tmp_path, model):
    p.voc(tmp_path / "VOCdevkit/VOC2007", {"trainval": TRAIN, "test": TEST})
    p.voc(tmp_path / "VOCdevkit/VOC2012", {"val": VAL})
    first, _ = refusal(tmp_path / "VOCdevkit", model(TEST)).readings
    assert counts(load(first.options["gt"], model(TEST))) == (8, 0, 0)


def test_lists_beside_the_folder_of_labels_that_is_given(tmp_path, model):
    labels = p.picture_lists(tmp_path / "set", SPLITS) / "labels"
    assert counts(load(labels, model(TEST))) == (8, 0, 0)
    assert len(load(labels).images) == 22


def test_lists_beside_a_folder_with_pictures_and_labels(tmp_path, model):
    root = p.picture_lists(tmp_path / "set", SPLITS)
    shutil.copytree(root / "labels", root / "images", dirs_exist_ok=True)
    shutil.rmtree(root / "labels")
    assert counts(load(root, model(TEST))) == (8, 0, 0)


@pytest.mark.parametrize(("place", "line"), [("lists", "/content/pets/images/{}.jpg"), (".", "{}.jpg")])
def test_other_ways_to_list_pictures(tmp_path, model, place, line):
    root = p.picture_lists(tmp_path / "set", SPLITS)
    listed = write(root / place / "mine.txt", "\r\n".join(map(line.format, TEST)))
    assert counts(load(listed, model(TEST))) == (8, 0, 0)


def test_a_project_from_another_computer_with_its_settings_in_a_subfolder(tmp_path, model):
    p.yolo_split(tmp_path / "data/pets", VAL)
    write(tmp_path / "data/valid.txt", "".join(f"/home/kim/net/data/pets/images/{n}.jpg\n" for n in VAL))
    config = write(tmp_path / "cfg/pets.data", "valid = /home/kim/net/data/valid.txt")
    assert len(load(config).objects) == 12
    p.yolo_split(tmp_path, TEST, "val")  # `images/val` alone could be any dataset
    config = write(tmp_path / "cfg/dogs.yaml", "val: /home/kim/dogs/images/val\nnames: [dog]")
    assert refusal(config).code == "path-not-found"
