"""Pictures and label files whose names are awkward."""

import json

import pytest

from reviewer.formats.image_names import match_names
from tests.formats.scene import codes, load, note, picture, write


def yolo_project(root, names):
    """The nth picture is 100 * n wide."""
    for nth, name in enumerate(names, 1):
        picture(root / "images/val" / name, (100 * nth, 100))
        write(root / "labels/val" / f"{name.rpartition('.')[0]}.txt", "0 0.5 0.5 0.2 0.2\n")
    return write(root / "data.yaml", "val: images/val\nnames: [cat]\n")


def test_a_name_may_have_spaces_around_it(tmp_path):
    data = load(yolo_project(tmp_path, [" a .jpg", "b.jpg"]))
    assert [path.name for path in data.images.paths] == [" a .jpg", "b.jpg"]
    assert data.objects.xywh[:, 2].round().tolist() == [20, 40]


def test_folders_that_differ_only_by_case_are_told_apart():
    assert match_names(["x/1.jpg", "y/1.jpg", "X/1.jpg"], ["X/1", "x/1", "y/1"]).found == [1, 2, 0]
    assert match_names(["Xx/1.jpg"], ["XX/1", "xx/1"]).found == [-1]


def test_a_picture_that_is_left_out_for_its_name_is_named(tmp_path):
    data = load(yolo_project(tmp_path / "two", ["a.jpg", "a.png", "b.png"]))
    assert [path.name for path in data.images.paths] == ["a.jpg", "b.png"]
    assert "1 picture is left out" in str(note(data, "namesakes"))
    assert "a.png" in str(note(data, "namesakes"))
    assert "namesakes" not in codes(load(yolo_project(tmp_path / "one", ["a.jpg", "b.png"])))


@pytest.mark.parametrize("written", ["C:\\Users\\me\\a.jpg", "/home/me/a.jpg"])
def test_a_path_of_another_computer_finds_its_picture_beside_the_labels(tmp_path, written):
    picture(tmp_path / "a.jpg", (200, 100))
    document = {
        "images": [{"id": 1, "file_name": written}],
        "annotations": [{"image_id": 1, "category_id": 1, "bbox": [1, 2, 30, 40]}],
    }
    assert list(load(write(tmp_path / "labels.json", json.dumps(document))).images.paths) == [
        tmp_path / "a.jpg"
    ]
