import json

import numpy as np
import pytest
from PIL import Image

import reviewer
from reviewer.cli import main
from reviewer.core.notes import InputError
from tests.builders import read_csv
from tests.handoff.scenes import box, pets, write_coco


@pytest.fixture(autouse=True)
def _opencv(reference):
    reference("cv2")


def crops_in(folder):
    return sorted(each.relative_to(folder).as_posix() for each in folder.rglob("*.jpg"))


def test_a_crop_is_its_box_and_a_margin_at_the_pictures_own_resolution(tmp_path):
    picture = Image.new("RGB", (400, 200))  # twice the size that the labels state
    picture.paste("red", (200, 100, 300, 180))
    (tmp_path / "in/images").mkdir(parents=True)
    picture.save(tmp_path / "in/images/a.png")
    labels = [box((100, 50, 50, 40)), box((190, 90, 50, 50)), box((500, 0, 10, 10))]
    truth, _ = write_coco(tmp_path / "in", ["a.png"], labels)
    result = reviewer.export(truth, to=tmp_path / "out", format="crops")
    assert crops_in(tmp_path / "out") == ["cat/a-1.jpg", "cat/a-2.jpg"]
    with Image.open(tmp_path / "out/cat/a-1.jpg") as crop, Image.open(tmp_path / "out/cat/a-2.jpg") as cut:
        assert (crop.size, cut.size) == ((120, 96), (30, 30))
        assert Image.fromarray(np.array(crop)[..., 0] > 128).getbbox() == (10, 8, 110, 88)
    assert "outside the picture: 1 box" in result.notes[-1].message


def test_no_name_of_a_class_or_a_picture_leads_elsewhere_or_collides(tmp_path):
    classes = ["../up", "Cat", "cat", "=cmd()", "NUL"]
    labels = [box((10, 10, 20, 20), image, label) for image in (1, 2) for label in range(1, 6)]
    truth, _ = write_coco(tmp_path / "in", ["day/a.png", "night/a.png"], labels, classes=classes)
    reviewer.export(truth, to=tmp_path / "out", format="crops")
    rows = read_csv(tmp_path / "out/crops.csv")
    assert len({each.casefold() for each in crops_in(tmp_path / "out")}) == len(crops_in(tmp_path)) == 10
    assert all((tmp_path / "out" / row["file"]).is_file() for row in rows)
    assert len({row["file"].split("/")[1].casefold() for row in rows}) == 5
    assert rows[3]["class"] == "'=cmd()"


def test_crops_by_reason_are_the_errors(tmp_path):
    paths = pets(tmp_path / "pets")
    reviewer.export(*paths, to=tmp_path / "out", format="crops-by-reason")
    assert crops_in(tmp_path / "out") == ["FN-missed/a-1-cat.jpg", "FP-background/b-1-cat.jpg"]
    with pytest.raises(InputError, match="scored against labels"):
        reviewer.export(paths[0], to=tmp_path / "none", format="crops-by-reason")


def test_a_crop_goes_by_its_corrected_class_and_a_removed_label_has_none(tmp_path):
    paths = write_coco(
        tmp_path / "in",
        ["a.png"],
        [box((x, 10, 20, 20)) for x in (0, 50, 100)],
        [box((0, 60, 9, 9), score=1)],
    )
    review = reviewer.open_project(*paths, review=tmp_path / "mine.review").review
    review.judge(("object", 0), "not_an_object")
    review.judge(("object", 2), "wrong_class", fixed_class="dog")
    reviewer.export(*paths, to=tmp_path / "out", format="crops", where="outcome=FN", review=review.path)
    rows = read_csv(tmp_path / "out/crops.csv")
    assert [(row["file"], row["x"]) for row in rows] == [
        ("./cat/a-1-FN.jpg", "50"),
        ("./dog/a-2-FN.jpg", "100"),
    ]


def test_a_list_has_the_files_and_only_the_boxes_that_were_asked_for(tmp_path):
    paths = pets(tmp_path / "pets")
    words = ["--to", str(tmp_path / "out"), "--format", "list", "--where", "outcome=FP"]
    assert main(["export", *map(str, paths), *words]) == 0
    assert (tmp_path / "out/images.txt").read_text(encoding="utf-8") == f"{tmp_path / 'pets/images/b.png'}\n"
    (row,) = read_csv(tmp_path / "out/boxes.csv")
    assert [*row.values()] == [
        "",
        "b.png",
        "cat",
        "prediction",
        "FP",
        "background",
        "0.6",
        "120",
        "10",
        "30",
        "30",
    ]


def test_a_list_of_labels_alone_has_every_split(public, tmp_path):
    reviewer.export(public / "deeplabscan-splits", to=tmp_path / "out", format="list")
    splits = [row["split"] for row in read_csv(tmp_path / "out/boxes.csv")]
    assert [splits.count(name) for name in dict.fromkeys(splits)] == [316, 41, 44]
    assert len((tmp_path / "out/images.txt").read_bytes().splitlines()) == 144 + 19 + 19


def test_evaluate_takes_the_same_conditions(tmp_path, capsys):
    def counts(*words):
        assert main(["evaluate", *map(str, paths), "--json", *words]) == 0
        figures = json.loads(capsys.readouterr().out)
        return [figures[key] for key in ("images", "tp", "fp", "fn")]

    paths = pets(tmp_path / "pets")
    assert counts("--where", "class=dog") == [2, 1, 0, 0]
    assert counts("--where", "outcome=FP") == [1, 1, 1, 0]
    assert counts("--where", "outcome=FP", "--where", "class=cat") == [1, 0, 1, 0]
    with pytest.raises(InputError, match="no image"):
        reviewer.evaluate(*paths, where=["class=dog", "outcome=FN"])
