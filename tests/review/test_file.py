"""The review file loses nothing, and refuses what it does not understand."""

import json
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from reviewer import InputError
from reviewer.core.setup import Setup
from reviewer.core.source import Source
from reviewer.review.evidence import Evidence, NotedLabel
from reviewer.review.storage.bookmark import Bookmark
from reviewer.review.storage.file import ReviewFile, read_review, saved_setup
from reviewer.review.verdicts import BoxKey, Entry
from tests.shares import on_share, posix_only

HERE = Bookmark(Setup())
VERSION_1 = Path(__file__).with_name("version-1.review")


def entry(name, verdict="model_error", **fields):
    return Entry(BoxKey(name, "object", "cat", (1.0, 2.0, 3.0, 4.0)), verdict, **fields)


def names(path):
    return [key.image for key in read_review(path).entries]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a 100% ?odd# name.review".replace("?", "" if sys.platform == "win32" else "?")


def test_version_1_is_read(tmp_path):
    (tmp_path / "gt.json").touch()
    file = read_review(Path(shutil.copy(VERSION_1, tmp_path)))
    square = (0, 0, 100, 100)
    assert list(file.entries.values()) == [
        Entry(BoxKey("a.jpg", "object", "cat", (200, 0, 100, 100)), "wrong_class", "dog"),
        Entry(BoxKey("a.jpg", "object", "cat", (400, 0, 100, 250)), "bad_box", "", (400, 0, 100, 100.5)),
        Entry(BoxKey("b.jpg", "object", "dog", square, "1 of 2"), "not_an_object"),
        Entry(BoxKey("b.jpg", "prediction", "cat", (200, 200, 100, 100)), "missing_label", note="猫, asleep"),
        Entry(BoxKey("b.jpg", "drawn", "bird", (5, 6, 7, 8)), "missing_label"),
        Entry(BoxKey("a.jpg", "image"), "checked"),
    ]
    source = Source(tmp_path / "gt.json", Path("/pets/dt.json"), count_difficult=True)
    assert file.bookmark == Bookmark(
        Setup((source,), 0.6, 0.4, "voc", 50, class_conf={"cat": 0.3}), BoxKey("b.jpg", "image"), True
    )


def test_version_2_is_read(tmp_path):
    file = read_review(Path(shutil.copy(VERSION_1.with_name("version-2.review"), tmp_path)))
    cat = BoxKey("a.jpg", "object", "cat", (200, 0, 100, 100))
    assert list(file.entries.values()) == [
        Entry(cat, "wrong_class", "dog", note="猫", tags=("glare", "night")),
        Entry(cat._replace(generation=1), "bad_box", fixed_box=(1, 2, 3, 4.5), fixed_shape='{"corners":[]}'),
        Entry(BoxKey("b.jpg", "image"), "checked"),
    ]
    own, dog = NotedLabel("a.jpg", "cat", cat.xywh), NotedLabel("b.jpg", "dog", (0, 0, 100, 100))
    assert [entry.evidence for entry in file.entries.values()] == [
        Evidence("0123456789abcdef", (800, 400), (own,), (own, dog), "dog", (dog,)),
        Evidence(frame=(1600, 800)),
        Evidence(unknown=True),
    ]
    assert file.bookmark == Bookmark(Setup(iou=0.6), cat._replace(generation=1), in_queue=True)


def test_a_bookmark_is_stored_as_every_release_reads_it(tmp_path):
    bookmark = Bookmark(Setup(model=1, class_conf={"cat": 0.3}), BoxKey("b.jpg", "image"), True)
    stored = json.loads(bookmark.to_json(tmp_path))
    assert (stored["setup"]["model"], stored.pop("setup")["class_conf"]) == (0, None)
    place = ["b.jpg", "image", "", [0, 0, 0, 0], "", 0]
    assert stored == {
        "place": place,
        "model": 1,
        "class_conf": {"cat": 0.3},
        "in_queue": True,
        "labels": None,
    }
    assert Bookmark.from_json(bookmark.to_json(tmp_path), tmp_path) == bookmark


def test_a_write_takes_version_1_to_2_and_keeps_every_entry(path):
    shutil.copy(VERSION_1, path)
    before = list(read_review(path).entries.values())
    ReviewFile(path).write([entry("new", tags=("glare",))], HERE)
    after = read_review(path)
    assert (after.version, list(after.entries.values())) == (2, [*before, entry("new", tags=("glare",))])


@posix_only
def test_a_review_on_a_network_path_is_written_and_read(tmp_path):
    ReviewFile(on_share(tmp_path) / "a.review").write([entry("a")], HERE)
    assert names(on_share(tmp_path) / "a.review") == names(tmp_path / "a.review") == ["a"]


def test_reading_makes_no_file(path):
    assert ReviewFile(path).catch_up() == []
    assert not list(path.parent.iterdir())


def test_the_last_word_on_a_place_holds(path):
    file, odd = ReviewFile(path), "'); DROP TABLE log; --"
    file.write([entry("a"), entry("b"), entry(odd, note=odd)], HERE)
    file.write([entry("a", "ignore"), entry("b", "")], HERE)
    assert list(read_review(path).entries.values()) == [entry(odd, note=odd), entry("a", "ignore")]
    assert list(path.parent.iterdir()) == [path]


_WRITER = """
import sys
from pathlib import Path
from reviewer.core.setup import Setup
from reviewer.review.storage.bookmark import Bookmark
from reviewer.review.storage.file import ReviewFile
from reviewer.review.verdicts import BoxKey, Entry

file = ReviewFile(Path(sys.argv[1]))
file.catch_up()
print("ready", flush=True)
for step in range(int(sys.argv[3])):
    name = f"{sys.argv[2]}-{step}"
    halves = [Entry(BoxKey(name + half, "image"), "checked", note="x" * 900) for half in "ab"]
    file.write(halves, Bookmark(Setup()))
    print(name, flush=True)
"""


def writer(path, name, steps):
    command = [sys.executable, "-c", _WRITER, path, str(name), str(steps)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=Path(__file__).parents[2])


def test_no_acknowledged_verdict_is_lost_over_100_hard_kills(path):
    rng, acknowledged = random.Random(0), set()
    for kill in range(100):
        with writer(path, kill, 10**6) as child:
            assert child.stdout.readline() == "ready\n"
            said = [child.stdout.readline() for _ in range(kill % 3)]
            time.sleep(rng.random() * 0.004)
            child.kill()
            acknowledged |= {line.strip() for line in [*said, *child.stdout] if line.endswith("\n")}
        if kill % 2:  # or else the next writer is the one to find the wreck
            kept = names(path) if path.exists() else []
            first, second = ({name[:-1] for name in kept if name[-1] == half} for half in "ab")
            assert acknowledged <= first == second
    assert len(acknowledged) >= 99


def test_two_processes_can_start_and_write_one_review_at_once(path):
    children = [writer(path, name, 40) for name in "xy"]
    for child in children:
        child.communicate()
        assert child.returncode == 0
    assert sorted(names(path)) == sorted(f"{n}-{i}{half}" for n in "xy" for i in range(40) for half in "ab")


def test_an_unseen_verdict_is_not_written_over(path):
    one, other = ReviewFile(path), ReviewFile(path)
    one.write([entry("a")], HERE)
    with pytest.raises(InputError, match="another window"):
        other.write([entry("b"), entry("a", "ignore")], HERE)
    assert other.catch_up() == [entry("a")]
    other.write([entry("a", "ignore")], HERE)
    assert one.write([entry("c")], HERE) == [entry("a", "ignore"), entry("c")]


def test_a_full_disk_fails_the_write_and_keeps_the_rest(path):
    resource = pytest.importorskip("resource")
    file = ReviewFile(path)
    file.write([entry("a")], HERE)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, limits[1]))
    try:
        with pytest.raises(InputError, match="cannot be written"):
            file.write([entry("b", note="x" * 100_000)], HERE)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert list(file.entries.values()) == [entry("a")]
    file.write([entry("c")], HERE)
    assert names(path) == ["a", "c"]


def test_a_deleted_review_is_not_quietly_begun_again(path):
    file = ReviewFile(path)
    file.write([entry("a")], HERE)
    path.unlink()
    with pytest.raises(InputError, match="no such file"):
        file.write([entry("b")], HERE)
    assert not path.exists()


def run_sql(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute(statement)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: run_sql(path, "PRAGMA user_version = 3"), "version 3"),
        (lambda path: run_sql(path, "PRAGMA application_id = 0"), "damaged"),
        (lambda path: run_sql(path, "UPDATE log SET verdict = 'maybe' WHERE id = 1"), "damaged"),
        (lambda path: run_sql(path, "UPDATE log SET width = NULL WHERE id = 1"), "damaged"),
        (lambda path: run_sql(path, "PRAGMA user_version = 2"), "damaged"),
        (lambda path: run_sql(path, "UPDATE bookmark SET json = '{'"), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:4096] + b"\xff" * 8192), "damaged"),
        (lambda path: path.write_text('{"images": []}'), "damaged"),
    ],
)
def test_a_newer_or_damaged_file_is_refused_and_left_untouched(path, spoil, message):
    shutil.copy(VERSION_1, path)
    spoil(path)
    before = path.read_bytes()
    for use in (ReviewFile(path).catch_up, lambda: ReviewFile(path).write([entry("a")], HERE)):
        with pytest.raises(InputError, match=message):
            use()
    assert path.read_bytes() == before


def test_paths_follow_a_moved_folder_and_stay_for_a_moved_review(tmp_path):
    old, new, elsewhere = tmp_path / "old", tmp_path / "deep" / "new", tmp_path / "dt.json"
    (old / "labels").mkdir(parents=True)
    new.parent.mkdir()
    elsewhere.touch()
    ReviewFile(old / "a.review").write([], Bookmark(Setup((Source(old / "labels", elsewhere),), iou=0.7)))
    old.rename(new)
    assert saved_setup(new / "a.review") == Setup(
        (Source(new / "labels", elsewhere),), iou=0.7, review=new / "a.review"
    )
