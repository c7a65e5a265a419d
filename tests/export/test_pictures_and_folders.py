"""An export's pictures, their names, and the folder that it goes into."""

import errno
import os
import shutil

import numpy as np
import pytest
import yaml
from PIL import Image, ImageOps

import reviewer
from reviewer import InputError
from reviewer.exporting.plan import ExportPlan
from reviewer.formats.registry import LABEL_FORMATS
from tests.export.datasets import Label, contents, write_coco, write_dataset
from tests.formats.scene import picture, write

CAT = Label("cat", (10, 20, 40, 30))
SPLITS = {"train": {"a.png": [CAT], "b.png": []}, "val": {"c.png": [CAT]}}


@pytest.fixture
def source(tmp_path):
    return write_dataset(tmp_path / "in", "coco", SPLITS, {"cat": 1})


def link(path, target):
    try:
        path.symlink_to(target, target_is_directory=not target.suffix)
    except OSError:
        pytest.skip("this user may make no symbolic links")
    if not path.is_symlink():  # under Wine
        pytest.skip("this system makes no symbolic links")
    return path


@pytest.mark.parametrize("kind", LABEL_FORMATS)
def test_labels_follow_turned_and_resized_pictures(tmp_path, read, kind):
    """The labels state 200 × 100, and are on a white patch of the pixels as stored."""
    names = [f"turned-{orientation}.png" for orientation in (5, 6, 7, 8)]
    marked = CAT._replace(outline=(10, 20, 50, 20, 50, 50, 30, 50, 10, 50))
    write_coco(tmp_path / "in", {"train": {name: [marked] for name in [*names, "half.png"]}}, {"cat": 0})
    (folder := tmp_path / "in/train").mkdir()
    stored = Image.new("L", (200, 100))
    stored.paste(255, (10, 20, 50, 50))
    stored.resize((100, 50), Image.Resampling.NEAREST).save(folder / "half.png")
    for orientation, name in enumerate(names, 5):
        (exif := Image.Exif())[0x0112] = orientation
        stored.save(folder / name, exif=exif)

    result = reviewer.export(tmp_path / "in", to=tmp_path / "out", format=kind)
    found = read(result, kind)[0]["train"]
    assert len(found) == 5
    for name, (label,) in found.items():
        with Image.open(folder / name) as image:
            left, top, right, bottom = ImageOps.exif_transpose(image).getbbox()
        assert label.box == (left, top, right - left, bottom - top)
        assert kind == "voc" or (min(label.outline[::2]), max(label.outline[1::2])) == (left, bottom)
    assert {note.code for note in result.notes} >= (
        {"turned"} if kind == "yolo" else {"turned", "scaled", "exif"}
    )


def test_upright_labels_on_a_rotated_picture_stay_as_they_are(source, tmp_path, read):
    picture(source / "val/c.png", (100, 200), orientation=6)
    for kind in ("coco", "yolo"):
        assert read(reviewer.export(source, to=tmp_path / kind, format=kind), kind)[0] == SPLITS


def test_an_image_without_a_picture_is_left_out_unless_only_labels_are_wanted(source, tmp_path, read):
    write_coco(source, {"val": {"c.png": [CAT], "gone.png": [CAT], "broken.png": [CAT]}}, {"cat": 1})
    write(source / "val/broken.png", "no picture")
    result = reviewer.export(source, to=tmp_path / "out")
    assert read(result, "coco")[0] == SPLITS
    assert [(note.code, note.values["names"]) for note in result.notes] == [
        ("no-picture", ["val/gone.png", "val/broken.png"])
    ]
    result = reviewer.export(source, to=tmp_path / "labels", format="voc", pictures="none")
    assert (result.pictures, len(list(tmp_path.glob("labels/Annotations/*")))) == (0, 5)


@pytest.mark.parametrize("kind", LABEL_FORMATS)
def test_pictures_with_one_name_all_survive_under_names_that_windows_allows(tmp_path, read, kind):
    names = ["a.jpg", "a.png", "a-2.png", "x/A.png", "X/a.png", "x_a.png", "images/a.png", "b.jfif"]
    names += ["nul.png", "c:d?.png", "e .png", "e.png", "../up.png", ".hidden.png"]
    labels = {name: [Label("cat", (nth, 20, 40, 30))] for nth, name in enumerate(names)}
    write_coco(tmp_path / "in", {"train": labels}, {"cat": 0})
    data = reviewer.load(tmp_path / "in")
    for nth in range(len(names)):  # such names cannot all be on one disk
        data.images.paths[nth] = path = tmp_path / f"in/{nth}{os.path.splitext(names[nth])[1]}"  # noqa: PTH122
        Image.new("L", (200, 100), nth).save(path, "PNG")

    result = reviewer.export(data, to=tmp_path / "out", format=kind)
    written, found = contents(tmp_path / "out"), read(result, kind)[0]["train"]
    assert len({name.casefold() for name in written}) == len(written)
    assert not [name for name in written if "/X/" in name]  # on many disks it is the same folder as x
    assert not [name for name in written if set(name) & set(":?") or "/." in name or "/nul." in name]
    assert sorted(label.box[0] for (label,) in found.values()) == list(range(len(names)))
    folder = {"coco": "train", "yolo": "images/train", "voc": "JPEGImages", "dota": "train/images"}[kind]
    for name, (label,) in found.items():
        assert written[f"{folder}/{name}"] == data.images.paths[int(label.box[0])].read_bytes()
    assert found["a-2.png"][0].box[0] == 2
    assert result.renamed[f"{folder}/a-3.png"] == "train/a.png"


def test_voc_splits_share_a_folder_and_so_their_names_must_differ(tmp_path, read):
    splits = {"train": {"1.png": [CAT]}, "val": {"1.png": []}}
    source = write_dataset(tmp_path / "in", "yolo", splits, {"cat": 0})
    found, _ = read(reviewer.export(source, to=tmp_path / "out", format="voc"), "voc")
    assert found == {"train": {"1.png": [CAT]}, "val": {"1-2.png": []}}


def test_one_split_serves_as_both_and_two_numbers_for_a_keypoint_stay_two(tmp_path):
    picture(tmp_path / "in/images/a.png", (200, 100))
    write(tmp_path / "in/labels/a.txt", row := "0 0.5 0.5 0.25 0.25 0.4 0.45\n")
    write(tmp_path / "in/data.yaml", "train: images\nval: images\nnames: ['no']\nkpt_shape: [1, 2]\n")
    written = contents(reviewer.export(tmp_path / "in", to=tmp_path / "out").folder)
    assert yaml.safe_load(written["data.yaml"]) == {
        "train": "images/train",
        "val": "images/train",
        "nc": 1,
        "names": {0: "no"},
        "kpt_shape": [1, 2],
    }
    assert (written["labels/train/a.txt"].decode(), len(written)) == (row, 4)


def test_pictures_are_copied_or_on_request_linked(source, tmp_path, monkeypatch):
    reviewer.export(source, to=tmp_path / "copy")
    reviewer.export(source, to=tmp_path / "link", pictures="link")
    assert [(tmp_path / f"{to}/val/c.png").samefile(source / "val/c.png") for to in ("copy", "link")] == [
        False,
        True,
    ]
    assert not (tmp_path / "link/annotations/instances_val.json").samefile(
        source / "annotations/instances_val.json"
    )

    def refuse(*_):
        raise OSError(errno.EXDEV, "another disk")

    monkeypatch.setattr(os, "link", refuse)
    (note,) = reviewer.export(source, to=tmp_path / "elsewhere", pictures="link").notes
    assert (note.code, note.values["count"]) == ("not-linked", 3)
    assert contents(tmp_path / "elsewhere") == contents(tmp_path / "copy")


def test_no_link_leads_an_export_into_the_users_files(source, tmp_path):
    (source / "val/c.png").rename(tmp_path / "c.png")
    link(source / "val/c.png", tmp_path / "c.png")
    before = contents(source)
    into, nowhere = link(tmp_path / "into", source), link(tmp_path / "nowhere", tmp_path / "absent")
    for target in (into, into / "new", nowhere):
        with pytest.raises(InputError):
            reviewer.export(source, to=target)
    reviewer.export(source, to=tmp_path / "out", pictures="link")
    assert not (tmp_path / "out/val/c.png").is_symlink()
    assert (contents(source), (tmp_path / "absent").exists()) == (before, False)


def test_a_yolo_export_is_refused_among_the_pictures_of_any_split(tmp_path):
    source = write_dataset(tmp_path / "in", "yolo", SPLITS, {"cat": 0})
    with pytest.raises(InputError, match="would be read as part of it"):
        reviewer.export(source / "data.yaml", to=source / "images/train/out")
    assert reviewer.export(source / "data.yaml", to=source / "out").images == 3


def test_a_plan_writes_no_file_twice_and_none_outside(tmp_path):
    original = write(tmp_path / "in/a.png", b"pixels")
    for plan in (
        ExportPlan("coco", 1, 1, {"../up.txt": b""}),
        ExportPlan("coco", 1, 1, {"a.png": b"first"}, {"a.png": original}, link=True),
        ExportPlan(
            "coco", 1, 1, {}, {"a.png": original}, link=True, write_more=lambda d, _: d.write("a.png", b"")
        ),
    ):
        with pytest.raises(InputError):
            plan.write(tmp_path / "out")
    assert contents(tmp_path) == {"in/a.png": b"pixels"}


def test_cancelling_at_any_step_leaves_nothing(source, tmp_path):
    stages = []
    reviewer.export(source, to=tmp_path / "whole", progress=lambda stage, *_: stages.append(stage))
    for last in range(stages.index("Making the labels"), len(stages)):
        steps = iter(range(len(stages)))

        def cancel(*_, steps=steps, last=last):
            if next(steps) == last:
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            reviewer.export(source, to=tmp_path / "new/out", progress=cancel)
        assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "whole"]
    assert stages.count("Copying pictures") == 3


def test_a_picture_that_goes_meanwhile_is_named_and_nothing_is_left(source, tmp_path):
    def remove(stage, *_):
        if stage == "Copying pictures":
            (source / "val/c.png").unlink(missing_ok=True)

    with pytest.raises(InputError, match=r"c\.png: this picture cannot be read"):
        reviewer.export(source, to=tmp_path / "out", progress=remove)
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_the_free_space_is_checked_first_and_links_need_none(source, tmp_path, monkeypatch, run):
    noise = np.random.default_rng(0).integers(0, 256, (100, 200, 3), np.uint8)
    Image.fromarray(noise).save(source / "val/c.png")  # 60 kB
    usage = shutil.disk_usage(tmp_path)._replace(free=40_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    for words in ([], ["--dry-run"]):
        result = run("export", source, "--to", tmp_path / "out", *words)
        assert (result.status, "only 40.0 kB is free" in result.err) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["in"]
    result = run("export", source, "--to", tmp_path / "out", "--pictures", "link")
    assert result.out.splitlines()[1:] == [
        "  train: 2 images, 1 object",
        "  val: 1 image, 1 object",
        "No review was applied.",
    ]
