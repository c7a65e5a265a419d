"""Folders that are links, or junctions on Windows."""

import os
import sys
from itertools import pairwise, permutations

import pytest

from reviewer.formats.io.files import walk
from tests.formats import scene, writers
from tests.formats.scene import OBJECTS, folder, load, objects, refusal


@pytest.fixture
def link():
    def link(path, target):
        path.parent.mkdir(parents=True, exist_ok=True)
        if sys.platform == "win32":  # a symbolic link needs a privilege there
            import _winapi

            try:
                _winapi.CreateJunction(str(target), str(path))
            except OSError as error:
                pytest.skip(f"this file system has no junctions: {error}")
        else:
            path.symlink_to(target)

    return link


@pytest.fixture
def listed(monkeypatch):
    """The real folders that were listed. Too many end the test, which would otherwise hang."""
    calls, scandir = [], os.scandir

    def counting(path):
        calls.append(os.path.realpath(path))
        assert len(calls) < 1000
        return scandir(path)

    monkeypatch.setattr(os, "scandir", counting)
    return calls


def test_folders_that_all_link_to_one_another_are_listed_once(tmp_path, link, listed):
    folders = [folder(tmp_path / name, {f"{name}.txt": "0 0.5 0.5 0.2 0.2"}) for name in "abcdefghijkl"]
    for one, other in permutations(folders, 2):
        link(one / f"to_{other.name}", other)
    listed.clear()
    assert walk(tmp_path) == [f"{name}/{name}.txt" for name in "abcdefghijkl"]
    assert len(listed) == len(set(listed)) == 13
    assert len(load(tmp_path).objects) == len(load(folders[0]).objects) == 12


def test_links_that_fork_at_every_level_do_not_double(tmp_path, link, listed):
    levels = [folder(tmp_path / str(level), {}) for level in range(15)]
    for upper, lower in pairwise(levels):
        link(upper / "left", lower)
        link(upper / "right", lower)
    folder(levels[-1], {"a.txt": ""})
    found = walk(levels[0])
    assert (found[0], len(found)) == ("left/" * 14 + "a.txt", 15)


def test_a_folder_keeps_its_own_name_and_linked_folders_are_entered(tmp_path, link):
    top = folder(tmp_path / "top", {"z/deep/a.txt": ""})
    link(top / "a_shortcut", top / "z/deep")
    link(top / "more", folder(tmp_path / "store", {"inner/b.txt": ""}))
    link(tmp_path / "store/back", top)
    assert walk(top) == ["more/inner/b.txt", "z/deep/a.txt"]


def test_two_sets_of_pictures_may_share_their_labels(tmp_path, link):
    labels = writers.yolo(tmp_path / "store", OBJECTS)
    for name in ("day", "night"):
        scene.pictures(tmp_path / "set/images" / name)
        link(tmp_path / "set/labels" / name, labels)
    data = load(tmp_path / "set")
    assert list(data.images.names) == [f"{time}/{name}.jpg" for time in ("day", "night") for name in "abc"]
    assert len(data.objects) == 10


def test_a_link_upwards_does_not_bring_in_the_neighbours(tmp_path, link):
    truth = writers.voc(tmp_path / "truth", OBJECTS)
    writers.voc(tmp_path / "other", OBJECTS)
    link(truth / "up", tmp_path)
    assert objects(load(truth)) == sorted(OBJECTS)


@pytest.mark.parametrize("name", ["labels", "annotations", "val"])
def test_a_usual_folder_that_leads_back_is_not_searched_again(tmp_path, link, listed, name):
    one, other = folder(tmp_path / "images", {}), folder(tmp_path / "other", {})
    link(one / name, other)
    link(other / name, one)
    link(tmp_path / "labels", one)
    assert "no label files" in refusal(one).message


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links")
def test_links_that_lead_only_to_each_other_hide_no_files(tmp_path):
    truth = writers.voc(tmp_path, OBJECTS)
    (truth / "one").symlink_to(truth / "other")
    (truth / "other").symlink_to(truth / "one")
    assert objects(load(truth)) == sorted(OBJECTS)
