"""`reviewer audit`, on pictures with planted faults and on a real dataset."""

import json
import re
import shutil

import numpy as np
import pytest
from PIL import Image, ImageFilter, ImageOps

import reviewer
from reviewer.cli import main
from reviewer.reports.audit import thumbnails
from tests.builders import one_of_each_error, read_csv
from tests.formats import projects
from tests.formats import projects as p
from tests.formats.scene import write
from tests.formats.writers import table

HOSTILE = "=<b>cat"
ROW = "0 0.25 0.5 0.25 0.5\n"


@pytest.fixture(autouse=True)
def opencv(reference):
    reference("cv2")


def photo(seed):
    blocks = np.random.default_rng(seed).integers(20, 236, (6, 8, 3), np.uint8)
    return Image.fromarray(blocks).resize((320, 240), Image.Resampling.NEAREST)


@pytest.fixture
def planted(tmp_path):
    root = tmp_path / "set"
    pictures = {f"train/{i}": photo(i) for i in range(3)} | {
        "train/copy": photo(2),
        "train/dark": photo(3).point(lambda value: value // 12),
        "train/blurred": photo(4).filter(ImageFilter.GaussianBlur(12)),
        "val/mirror": ImageOps.mirror(photo(0)).resize((640, 480)),
        "val/new": photo(5),
        "val/other": photo(6),
    }
    for name, picture in pictures.items():
        write(root / f"labels/{name}.txt", ROW)
        picture.save(write(root / f"images/{name}.png", b""))
    write(root / "labels/val/mirror.txt", ROW.replace("0.25", "0.75", 1))
    write(root / "labels/train/copy.txt", ROW + "0 0.8 0.5 0.2 0.2\n")
    write(root / "labels/train/broken.txt", ROW)
    write(root / "images/train/broken.png", b"no picture")
    write(root / "labels/train/orphan.txt", ROW)
    return write(root / "data.yaml", f"train: images/train\nval: images/val\nnames: ['{HOSTILE}']\n")


@pytest.fixture
def model(tmp_path):
    """It finds the leaked image's object and one of the two others."""
    rows = [("mirror.png", HOSTILE, 0.9, 400, 120, 560, 360), ("new.png", HOSTILE, 0.9, 40, 60, 120, 180)]
    return table(tmp_path / "model.csv", "image,class,score,xmin,ymin,xmax,ymax", rows)


def test_each_planted_fault_is_found(planted, model, capsys):
    assert main(["audit", str(planted), str(model), "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert [(row["name"], row["images"], row["objects"]) for row in figures["splits"]] == [
        ("train", 7, 8),
        ("val", 3, 3),
    ]
    assert figures["classes"][0]["objects"] == {"train": 8, "val": 3}
    groups = [[tuple(image.values()) for image in group["images"]] for group in figures["duplicates"]]
    assert groups == [
        [("train", "0.png", False, None), ("val", "mirror.png", True, None)],
        [("train", "2.png", False, None), ("train", "copy.png", False, f"1 more {HOSTILE}")],
    ]
    problems = {kind for kind, count in figures["problems"].items() if count == 1}
    assert problems == {"unreadable", "no_picture", "dark", "blurred"}
    assert sum(figures["problems"].values()) == 4
    assert figures["findings"][0]["kind"] == "leak"
    assert [figures["model"][part]["recall"] for part in ("all", "without_leaked")] == [2 / 3, 1 / 2]
    assert figures == reviewer.audit(planted, model).to_dict()


def test_the_terminal_and_the_gate(planted, model, capsys):
    met = [
        "problems.tiny_box==0",
        "splits.val.images>=3",
        "*:objects.train==8",
        "model.without_leaked.recall==0.5",
    ]
    assert (
        main(["audit", str(planted), str(model), *(f"--require={test}" for test in [*met, "leaked==0"])]) == 1
    )
    out, err = capsys.readouterr()
    assert [line for line in err.splitlines() if "not met" in line] == ["leaked==0 is not met: leaked is 1"]
    assert re.search(r"Without the leaked +2 +1 +0 +1 ", out)
    assert "1 of the 3 images in val has a twin in train" in out


def test_the_reports(planted, model, tmp_path):
    reviewer.audit(planted, model, csv=tmp_path / "csv", html=tmp_path / "audit.html")
    problems = read_csv(tmp_path / "csv/audit_problems.csv")
    assert [(row["problem"], row["image"]) for row in problems] == [
        ("unreadable", "broken.png"),
        ("no_picture", ""),
        ("dark", "dark.png"),
        ("blurred", "blurred.png"),
    ]
    assert problems[1]["file"].endswith("orphan.txt")
    assert [row["remark"] for row in read_csv(tmp_path / "csv/audit_duplicates.csv")] == [
        "",
        "leaked",
        "",
        "repeated",
    ]
    assert read_csv(tmp_path / "csv/audit_classes.csv")[0]["class"] == f"'{HOSTILE}"
    page = (tmp_path / "audit.html").read_text(encoding="utf-8")
    assert HOSTILE not in page
    assert set(re.findall(r'href="(?!data:)#?([^"]*)', page)) - set(re.findall(r' id="([^"]*)', page)) == {
        "closed"
    }
    link = re.search(r'Dark pictures</td>\s*<td><a href="#(\w+)">1<', page)[1]
    sheet = re.search(rf'id="{link}".*?</section>', page, re.DOTALL)[0]
    assert (re.findall(r'title="(.*?)"', sheet), sheet.count("<use")) == (["dark.png"], 1)


def test_twins_get_their_thumbnails_first(planted, tmp_path, monkeypatch):
    monkeypatch.setattr(thumbnails, "MOST_THUMBNAILS", 2)
    reviewer.audit(planted, html=tmp_path / "audit.html")
    assert re.findall(r'<symbol id="(.*?)"', (tmp_path / "audit.html").read_text("utf-8")) == ["i0-0", "i1-0"]


def test_no_report_overwrites_another_splits_picture(planted):
    with pytest.raises(reviewer.InputError, match="never overwritten"):
        reviewer.audit(planted, html=planted.parent / "images/train/0.png")


@pytest.mark.parametrize("name", ["data.yaml", "labels/train/0.txt"])
def test_no_report_overwrites_a_file_that_was_found_in_the_given_folder(planted, monkeypatch, name):
    before = (file := planted.parent / name).read_bytes()
    monkeypatch.chdir(planted.parent)
    for folder in (planted.parent, "."):
        with pytest.raises(reviewer.InputError, match="never overwritten"):
            reviewer.audit(folder, html=name)
    assert file.read_bytes() == before


def test_a_report_replaces_an_earlier_report_but_not_the_labels_beside_it(tmp_path):
    labels = projects.coco(tmp_path / "set/truth.json", ["a"])
    for _ in range(2):
        reviewer.audit(labels.parent, html=labels.parent / "audit.html")
    with pytest.raises(reviewer.InputError, match="never overwritten"):
        reviewer.audit(labels.parent, html=labels)


def test_one_folder_as_train_and_val_is_said_once(planted, model):
    write(planted, planted.read_text().replace("images/train", "images/val"))
    result = reviewer.audit(planted, model)
    assert [finding.kind for finding in result.findings] == ["same_split", "rare_class"]
    assert (result.leaked, result.model["without_leaked"], result.to_dict()["images"]) == (3, None, 3)


def test_what_cannot_be_looked_for_passes_no_gate(planted, model):
    shutil.rmtree(planted.parent / "images/train")
    result = reviewer.audit(planted, model, require="leaked==0")
    assert result.unmet == ["leaked==0 is not met: leaked is undefined"]
    assert result.model["without_leaked"] is None
    assert "no-pictures" in [note.code for note in result.notes]


def test_a_dataset_needs_no_validation_split(tmp_path):
    root = p.coco_folders(tmp_path, {"train": ["a", "b"], "test": ["c"]})
    assert reviewer.audit(root).splits["images"].tolist() == [2, 1]


def test_boxes_from_memory(tmp_path):
    result = reviewer.audit(one_of_each_error(), html=tmp_path / "audit.html", csv=tmp_path)
    assert (result.to_dict()["objects"], result.model["all"]["tp"]) == (7, 2)


@pytest.mark.parametrize("option", ["--train-size=0", "--require=leaks==0", "--split=night"])
def test_bad_options(planted, option, tmp_path):
    assert main(["audit", str(planted), option, "--csv", str(tmp_path / "csv")]) == 2
    assert not (tmp_path / "csv").exists()


def test_pictures_are_decoded_only_when_asked_for(planted, model, model_cache, tmp_path):
    project = reviewer.evaluate(planted, model, csv=tmp_path / "csv").project
    assert not project.audit(pictures=False).measured
    assert "brightness" not in project.slicings()
    assert not model_cache.exists()
    assert project.audit() is project.audit() is project.with_nms(0.5).audit()
    assert {"brightness", "contrast", "sharpness"} <= set(project.slicings())


def test_poor_pictures_have_slices_of_their_own(planted):
    project = reviewer.open_project(planted, split="train")
    names = project.models[0].data.images.names
    for title, word in (("brightness", "dark"), ("sharpness", "blurred")):
        slicing = project.slicings(pictures=True)[title]()
        slices = dict(zip(names, (slicing.names[each] for each in slicing.images), strict=True))
        assert [name for name in names if slices[name] == word] == [f"{word}.png"]
        assert slices["broken.png"] == "not measured"


def test_the_known_leaks_of_deeplabscan(public):
    figures = reviewer.audit(public / "deeplabscan-splits/valid/labels").to_dict()
    assert [(row["images"], row["objects"]) for row in figures["splits"]] == [(144, 316), (19, 41), (19, 44)]
    groups = [{image["name"][:8] for image in group["images"]} for group in figures["duplicates"]]
    for pair in ({"DSC_0404", "DSC_0405"}, {"DSC_0411", "DSC_0412"}, {"IMG_0256", "IMG_0257"}):
        assert any(pair <= group for group in groups[: figures["leaked"]])
    assert not any({"DSC_0451", "DSC_0405"} <= group for group in groups)
