"""The user may name any host. A file may not."""

import os
from pathlib import PureWindowsPath

import pytest

import reviewer
from reviewer.formats.io.files import exists, written_exists
from reviewer.formats.io.network import may_follow
from tests.formats import scene, writers
from tests.formats.scene import OBJECTS, PREDICTIONS, load, objects, predictions, refusal, write
from tests.shares import on_share, posix_only


@pytest.mark.parametrize(
    ("written", "from_disk", "from_share"),
    [
        (r"D:\data", True, True),
        (r"images\val", True, True),
        (r"\\?\D:\data", True, True),
        (r"\\nas\share\data", False, True),
        ("//NAS/second/data", False, True),
        (r"\\?\UNC\nas\share\data", False, True),
        (r"\\nas\share\data\..\more", False, True),
        (r"\\other\share", False, False),
        (r"\\nas.other\share", False, False),
        (r"\\nas@8080\share", False, False),
        (r"\\?\UNC\other\share", False, False),
        (r"\??\UNC\other\share", False, False),
        (r"\\.\UNC\nas\..\other\share", False, False),
        (r"\\.\C:\..\UNC\other\share", False, False),
        (r"\\other\share\..\..\nas\share", False, False),
        (r"\\?\GLOBALROOT\Device\Mup\other\share", False, False),
        (r"\\.\pipe\name", False, False),
    ],
)
def test_which_paths_a_file_may_name(written, from_disk, from_share):
    files = (r"C:\set\data.yaml", r"\\nas\share\set\data.yaml", r"\\?\UNC\nas\share\data.yaml")
    allowed = [may_follow(PureWindowsPath(written), PureWindowsPath(file)) for file in files]
    assert allowed == [from_disk, from_share, from_share]


@posix_only
def test_only_a_file_on_a_share_may_name_it(tmp_path):
    share = on_share(tmp_path)
    assert (exists(share), exists(share / "none"), exists(share / "\0")) == (True, False, False)
    assert (written_exists(share, share), written_exists(share, tmp_path)) == (True, False)


@posix_only
@pytest.mark.parametrize(
    ("truth_form", "pred_form"),
    [(form, writers.json_lines) for form in writers.TRUTH_FORMS]
    + [(writers.coco, form) for form in writers.PREDICTION_FORMS],
)
def test_every_form_opens_from_a_share(tmp_path, truth_form, pred_form):
    root = tmp_path / "set [1]"
    scene.pictures(root / "images")
    truth, pred = truth_form(root / "truth", OBJECTS), pred_form(root / "model", PREDICTIONS)
    for named, images in ((truth, None), (root / "truth", root / "images")):
        data = load(on_share(named), on_share(pred), images=images and on_share(images))
        assert (objects(data), predictions(data)) == (sorted(OBJECTS), sorted(PREDICTIONS))
        assert list(data.images.names) == ["a.jpg", "b.jpg", "c.jpg"]
        assert all(path.is_file() for path in data.images.paths)


@posix_only
def test_arrays_find_their_pictures_on_a_share(tmp_path):
    picture = on_share(scene.picture(tmp_path / "a.jpg", (9, 9)))
    assert reviewer.from_arrays([{}], images=[picture]).images.paths == [picture]


def _config(tmp_path, store):
    scene.pictures(store / "images/val")
    writers.yolo(store / "labels/val", OBJECTS)
    return write(tmp_path / "a/b/c/data.yaml", f"path: /{store}\nval: images/val\nnames: [dog, cat, bird]")


def _coco(tmp_path, store):
    document = writers.coco_document()
    for image in document["images"]:
        image["file_name"] = f"/{scene.pictures(store)}/{image['file_name']}"
    return write(tmp_path / "a/b/c/truth.json", document)


@posix_only
@pytest.mark.parametrize("form", [_config, _coco])
def test_a_file_on_a_share_may_hold_full_paths_to_it(tmp_path, form):
    data = load(on_share(form(tmp_path, tmp_path / "store")))
    assert (len(data.objects), [path.name for path in data.images.paths]) == (5, ["a.jpg", "b.jpg", "c.jpg"])


@posix_only
def test_a_local_file_never_makes_us_look_at_a_share(tmp_path, monkeypatch):
    config, coco = (form(tmp_path, tmp_path / "store") for form in (_config, _coco))
    touched = []

    def watched(call):
        return lambda path, **more: touched.append(str(path)) or call(path, **more)

    for name in ("stat", "lstat", "scandir"):
        monkeypatch.setattr(os, name, watched(getattr(os, name)))
    assert "not followed to another computer" in refusal(config).message
    assert list(load(coco).images.paths) == [None] * 3
    assert str(coco) in touched
    assert not [path for path in touched if path.startswith("//")]
