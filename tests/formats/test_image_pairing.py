import unicodedata

import pytest

from tests.formats import scene, writers
from tests.formats.scene import (
    OBJECTS,
    PREDICTIONS,
    codes,
    folder,
    load,
    note,
    picture,
    predictions,
    refusal,
    write,
)

HERE = [60, 50, 20, 20]


def truth_of(root, names, ids=None, boxes=None):
    """COCO ground truth with a cat on each image."""
    ids = ids or range(101, 101 + len(names))
    return write(
        root / "truth.json",
        {
            "images": [{"id": key, "file_name": name} for key, name in zip(ids, names, strict=True)],
            "categories": [{"id": 1, "name": "cat"}],
            "annotations": [
                {"image_id": key, "category_id": 1, "bbox": box}
                for key, box in zip(ids, boxes or [HERE] * len(names), strict=True)
            ],
        },
    )


def table_of(root, names):
    return writers.table(
        root / "model.csv",
        "image,class,score,x1,y1,x2,y2",
        [(name, "cat", 0.5, 60, 50, 80, 70) for name in names],
    )


def results_of(root, ids, boxes=None):
    boxes = boxes or [HERE] * len(ids)
    records = [
        {"image_id": key, "category_id": 1, "bbox": box, "score": 0.5}
        for key, box in zip(ids, boxes, strict=True)
    ]
    return write(root / "model.json", records)


def landed(data):
    return [data.images.names[image] for image in data.predictions.image]


@pytest.mark.parametrize(
    "stem", ["a.b.c", "frame.001", "my photo (2)", "shot[1]", "0007", "фото", "写真", "a#1", "test", "labels"]
)
@pytest.mark.parametrize("suffix", [".jpg", ".PNG"])
def test_awkward_names_pair_across_labels_predictions_and_pictures(tmp_path, stem, suffix):
    root = tmp_path / "set [1]"
    path = picture(root / "images" / f"{stem}{suffix}", (200, 100))
    picture(root / "images/other.jpg", (50, 50))
    truth = folder(root / "labels", {f"{stem}.txt": "0 0.5 0.5 0.2 0.2", "other.txt": ""})
    data = load(truth, folder(root / "model", {f"{stem}.txt": "0 0.5 0.5 0.2 0.2 0.9"}))
    assert landed(data) == [path.name]
    assert data.images.paths[data.objects.image[0]] == path
    assert data.predictions.xywh.tolist() == [[80, 40, 40, 20]]


@pytest.mark.parametrize(
    ("truth", "pred"),
    [
        ("0AF.jpg", "0af"),
        ("a.PNG", "a.png"),
        ("a.png", "a.jpg"),
        ("x/a.jpg", "C:\\data\\x\\a.jpg"),
        ("x\\a.jpg", "./x/a.jpg"),
        ("000123.jpg", "123"),
        ("1f3a9c0b-a.jpg", "a.jpg"),
        ("a.jpg", "1f3a9c0b-a.jpg"),
        ("1f3a9c0b-my_photo_2.jpg", "my photo (2).jpg"),
        ("x/a.jpg", "x_a"),
        (unicodedata.normalize("NFD", "café.jpg"), "café.jpg"),
    ],
)
def test_two_spellings_of_one_image(tmp_path, truth, pred):
    data = load(truth_of(tmp_path, ["other.jpg", truth]), table_of(tmp_path, [pred]))
    assert landed(data) == [truth.replace("\\", "/")]


@pytest.mark.parametrize(
    "names",
    [
        ["7.jpg", "007.jpg"],
        ["a.jpg", "A.jpg"],
        ["a.jpg", "a.png"],
        ["a.1.jpg", "a.2.jpg"],
        ["x/a.jpg", "y/a.jpg"],
    ],
)
def test_similar_names_stay_apart(tmp_path, names):
    assert landed(load(truth_of(tmp_path, names), table_of(tmp_path, names[::-1]))) == names[::-1]


@pytest.mark.parametrize(
    ("truth", "stranger"), [("20240101-a.jpg", "20240102-a.jpg"), ("x/a.jpg", "y/a.jpg")]
)
def test_a_similar_name_is_not_taken_for_an_image_without_predictions(tmp_path, truth, stranger):
    data = load(truth_of(tmp_path, [truth, "y/b.jpg"]), table_of(tmp_path, [stranger, "y/b.jpg"]))
    assert landed(data) == ["y/b.jpg"]
    assert data.load_info.unpaired_images == (stranger,)


def test_one_stem_in_two_folders(tmp_path):
    truth = truth_of(tmp_path, ["day/1.jpg", "night/1.jpg"])
    assert landed(load(truth, table_of(tmp_path, ["/mnt/night/1.jpg", "/mnt/day/1.jpg"]))) == [
        "night/1.jpg",
        "day/1.jpg",
    ]
    assert "day/1.jpg, night/1.jpg" in str(refusal(truth, table_of(tmp_path, ["1.jpg"])))


def test_the_folder_of_the_ground_truth_tells_two_splits_apart(tmp_path):
    data = load(truth_of(tmp_path / "val", ["1.jpg"]), table_of(tmp_path, ["train/1.jpg", "val/1.jpg"]))
    assert data.load_info.unpaired_images == ("train/1.jpg",)


def test_one_image_written_in_two_ways_in_one_file(tmp_path):
    assert (
        landed(load(truth_of(tmp_path, ["x/a.jpg"]), table_of(tmp_path, ["x/a.jpg", "x\\a.jpg"])))
        == ["x/a.jpg"] * 2
    )


@pytest.mark.parametrize(
    ("ids", "written"),
    [([7, 8], ["7", 7, 7.0]), (["7", "8"], [7, 7, 7]), ([2**53 + 1, 2**53], [2**53 + 1] * 3)],
)
def test_ids_as_numbers_or_text(tmp_path, ids, written):
    assert (
        landed(load(truth_of(tmp_path, ["a.jpg", "b.jpg"], ids), results_of(tmp_path, written)))
        == ["a.jpg"] * 3
    )


@pytest.mark.parametrize(
    ("count", "by_stem", "expected"), [(6, False, "6.jpg"), (6, True, "1.jpg"), (4, True, "4.jpg")]
)
def test_stems_that_are_the_ids_of_other_images_need_many_boxes(tmp_path, count, by_stem, expected):
    ids = list(range(1, count + 1))
    boxes = [[30 * key, 0, 20, 20] for key in ids]
    truth = truth_of(tmp_path, [f"{key}.jpg" for key in ids[::-1]], ids, boxes)
    data = load(truth, results_of(tmp_path, ids, boxes[::-1] if by_stem else boxes))
    assert landed(data)[0] == expected
    assert "image-pairing" in codes(data)


def test_ids_stand_when_the_boxes_cannot_tell(tmp_path):
    truth, pred = truth_of(tmp_path, ["2.jpg", "1.jpg"], [1, 2]), results_of(tmp_path, [1, 2])
    data = load(truth, pred)
    assert landed(data) == ["2.jpg", "1.jpg"]
    assert 'pred_format="by-name"' in note(data, "image-pairing").message
    assert landed(load(truth, pred, pred_format="by-name")) == ["1.jpg", "2.jpg"]


def test_stems_win_when_one_is_no_id(tmp_path):
    truth = truth_of(tmp_path, ["0000.jpg", "0001.jpg"], [1, 2])
    assert landed(load(truth, results_of(tmp_path, [0, 1]))) == ["0000.jpg", "0001.jpg"]


def test_a_file_name_in_a_result_outranks_its_id(tmp_path):
    record = {"image_id": 1, "file_name": "1.jpg", "category_id": 1, "bbox": HERE, "score": 0.5}
    assert landed(
        load(truth_of(tmp_path, ["2.jpg", "1.jpg"], [1, 2]), write(tmp_path / "p.json", [record]))
    ) == ["1.jpg"]


def test_no_image_in_common_names_some_of_each_side(tmp_path):
    message = str(refusal(truth_of(tmp_path, ["left.jpg"]), table_of(tmp_path, ["right.jpg"])))
    assert "left.jpg" in message
    assert "right.jpg" in message


def test_predictions_beyond_a_complete_list_of_images_are_left_out_with_a_note(tmp_path):
    truth, pred = truth_of(tmp_path, ["a.jpg"]), table_of(tmp_path, ["a.jpg", "z.jpg", "z.jpg"])
    data = load(truth, pred)
    assert (landed(data), data.load_info.unpaired_images) == (["a.jpg"], ("z.jpg",))
    assert "1 image with 2 predictions" in note(data, "unknown-images").message
    assert landed(load(truth, pred, pred_format="keep-unknown")) == ["a.jpg", "z.jpg", "z.jpg"]


@pytest.mark.parametrize("form", [writers.text, writers.voc, writers.tensorflow_csv])
def test_an_image_without_a_label_file_has_no_objects(tmp_path, form):
    truth, pred = form(tmp_path / "truth", OBJECTS[:4]), writers.voc(tmp_path / "model", PREDICTIONS)
    data = load(truth, pred)
    assert predictions(data) == sorted(PREDICTIONS)
    assert "background-images" in codes(data)
    # Once the pictures show that there is no such image, it belongs to another set.
    (scene.pictures(tmp_path / "images") / "c.jpg").unlink()
    assert predictions(load(truth, pred)) == sorted(PREDICTIONS[:5])


def test_mostly_unknown_images_are_asked_about(tmp_path):
    truth, pred = writers.voc(tmp_path / "truth", OBJECTS[:1]), table_of(tmp_path, list("awxyz"))
    assert [len(load(truth, pred, **each.options).images) for each in refusal(truth, pred).readings] == [5, 1]


@pytest.mark.parametrize("entry", ["data.yaml", "labels/val"])
def test_yolo_background_pictures_are_images(tmp_path, entry):
    writers.yolo_yaml(tmp_path, OBJECTS[2:4])
    data = load(tmp_path / entry)
    assert list(data.images.names) == ["a.jpg", "b.jpg", "c.jpg"]
    assert data.objects.image.tolist() == [1, 1]


@pytest.mark.parametrize(("ids", "expected"), [([10, 9, 100], "bac"), (["10", "9", "100"], "acb")])
def test_coco_images_are_in_the_order_of_their_ids(tmp_path, ids, expected):
    assert "".join(load(truth_of(tmp_path, list("abc"), ids)).images.names) == expected


def test_repeated_file_names_stay_separate_images(tmp_path):
    truth = truth_of(tmp_path, ["a.jpg", "a.jpg"])
    assert len(set(load(truth, results_of(tmp_path, [101, 102])).images.names)) == 2
    assert "cannot tell which image" in str(refusal(truth, table_of(tmp_path, ["a.jpg"])))


@pytest.mark.parametrize(
    ("labels", "right", "wrong"),
    [
        ("annotations/instances_val2017.json", "val2017", "train2017"),
        ("annotations/instances_val2017.json", "images/val2017", "images/train2017"),
        ("valid/_annotations.coco.json", "valid", "train"),
        ("labels.json", "images", "other"),
        ("gts/one/labels.json", "images", "gts/other"),
    ],
)
def test_pictures_are_found_in_usual_places(tmp_path, labels, right, wrong):
    scene.pictures(tmp_path / wrong)
    expected = sorted(scene.pictures(tmp_path / right).glob("*.jpg"))
    assert list(load(write(tmp_path / labels, writers.coco_document())).images.paths) == expected


def test_voc_pictures_by_stem_and_then_by_filename(tmp_path):
    body = writers.voc_object("cat", (1, 1, 9, 9))
    files = {
        "a.xml": writers.voc_file(body, filename="wrong.jpg"),
        "b.xml": writers.voc_file(body, filename="z.jpg"),
    }
    a, _, z = (picture(tmp_path / f"JPEGImages/{stem}.jpg", (9, 9)) for stem in ("a", "wrong", "z"))
    assert list(load(folder(tmp_path / "Annotations", files)).images.paths) == [a, z]


def test_the_images_option(tmp_path):
    truth, elsewhere = writers.coco(tmp_path / "truth"), scene.pictures(tmp_path / "x/y/z")
    (elsewhere / "b.jpg").unlink()
    data = load(truth, images=tmp_path / "x")
    assert list(data.images.paths) == [elsewhere / "a.jpg", None, elsewhere / "c.jpg"]
    assert "b.jpg" in note(data, "missing-pictures").message
    assert "images=" in str(refusal(truth, images=tmp_path / "absent"))
