"""Changes to a review that are too large to make between two frames."""

import json
import sqlite3
import threading
from contextlib import closing

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from reviewer.api.project import Project
from reviewer.api.review import queue
from reviewer.core.setup import Setup
from reviewer.core.source import Source
from reviewer.metrics.box_refs import BoxRef
from reviewer.review.judging.review import Review
from reviewer.review.storage.bookmark import Bookmark
from reviewer.review.storage.file import ReviewFile, read_review
from reviewer.review.verdicts import BoxKey, Entry

COUNT = 120  # images, each with one object that nothing predicts
REMOVALS = [
    Entry(BoxKey(f"{i}.jpg", "object", "cat", (10, 10, 20, 20)), "not_an_object") for i in range(COUNT)
]


@pytest.fixture
def setup(tmp_path):
    truth = {
        "images": [{"id": i, "file_name": f"{i}.jpg", "width": 99, "height": 99} for i in range(COUNT)],
        "annotations": [
            {"id": i, "image_id": i, "category_id": 1, "bbox": [10, 10, 20, 20]} for i in range(COUNT)
        ],
        "categories": [{"id": 1, "name": "cat"}],
    }
    found = [{"image_id": 0, "category_id": 1, "bbox": [60, 60, 20, 20], "score": 0.9}]
    for name, content in (("truth", truth), ("found", found)):
        (tmp_path / f"{name}.json").write_text(json.dumps(content))
    return Setup((Source(tmp_path / "truth.json", tmp_path / "found.json"),), review=tmp_path / "mine.review")


@pytest.fixture
def user(start, setup):
    return start(setup)


@pytest.fixture
def theirs(tmp_path, setup):
    ReviewFile(path := tmp_path / "theirs.review").write(REMOVALS, Bookmark(setup))
    return path


@pytest.fixture
def during(monkeypatch, qtbot):
    """`during(owner, name, act)` holds up a background call until the waiting dialog shows, then acts."""
    timer, reached, acted = QTimer(interval=10), threading.Event(), threading.Event()

    def during(owner, name, act):
        original = getattr(owner, name)

        def held_up(*arguments):
            if threading.current_thread() is not threading.main_thread():
                reached.set()
                assert acted.wait(30)
            return original(*arguments)

        def look():
            if reached.is_set() and (dialog := QApplication.activeModalWidget()):
                timer.stop()
                try:
                    act(dialog)
                finally:
                    acted.set()

        monkeypatch.setattr(owner, name, held_up)
        timer.timeout.connect(look)
        timer.start()
        return acted

    yield during
    timer.stop()


def counts(user, setup):
    """Of the verdicts in the window, and in the file."""
    return len(user.state.review.entries), len(
        read_review(setup.review).entries if setup.review.exists() else ()
    )


def test_a_large_merge_is_one_step_made_behind_a_dialog(user, setup, theirs, during):
    seen = []
    during(Review, "updated", lambda dialog: seen.append(counts(user, setup)))
    user.window.reviewing.sharing.merge(theirs)
    assert (seen, counts(user, setup)) == ([(0, 0)], (COUNT, COUNT))
    assert QApplication.activeModalWidget() is None
    user.command("undo")
    assert counts(user, setup) == (0, 0)
    user.command("redo")
    assert counts(user, setup) == (COUNT, COUNT)


def test_a_cancelled_merge_changes_nothing(user, setup, theirs, during):
    during(Review, "updated", lambda dialog: user.qtbot.keyClick(dialog, Qt.Key.Key_Escape))
    user.window.reviewing.sharing.merge(theirs)
    assert (counts(user, setup), user.find("message").text()) == ((0, 0), "Cancelled. Nothing was changed")


def test_a_cancelled_undo_can_be_tried_again(user, setup, theirs, during):
    user.window.reviewing.sharing.merge(theirs)
    during(Review, "updated", lambda dialog: user.click(dialog.cancel))
    user.command("undo")
    assert counts(user, setup) == (COUNT, COUNT)
    user.command("undo")
    assert counts(user, setup) == (0, 0)


def test_what_is_written_in_spite_of_cancel_is_shown(user, setup, theirs, during):
    acted = during(ReviewFile, "write", lambda dialog: user.click(dialog.cancel))
    user.window.reviewing.sharing.merge(theirs)
    assert (acted.is_set(), counts(user, setup)) == (True, (COUNT, COUNT))


def test_data_that_is_loaded_meanwhile_waits_for_the_merge(user, setup, theirs, during):
    before, seen = user.state.project, []
    reloaded = Project([model.data for model in before.models], setup).prepare()

    def reload(dialog):
        user.window.opener.runner.run(lambda _: reloaded, user.window.store.open)
        user.qtbot.wait(200)
        seen.append(user.state.project)

    during(ReviewFile, "write", reload)
    user.window.reviewing.sharing.merge(theirs)
    user.qtbot.waitUntil(lambda: user.state.project is not before and counts(user, setup) == (COUNT, COUNT))
    assert seen == [before]


def test_a_large_merge_that_cannot_be_saved_is_not_shown(user, setup, theirs):
    user.window.store.select(BoxRef(True, 0))
    user.press(Qt.Key.Key_5)
    with closing(sqlite3.connect(setup.review, isolation_level=None)) as other:
        other.execute("CREATE TRIGGER refuse BEFORE INSERT ON log BEGIN SELECT RAISE(ABORT, 'no'); END")
    user.window.reviewing.sharing.merge(theirs)
    assert "That was not saved" in user.window.findChild(QMessageBox).text()
    assert counts(user, setup) == (1, 1)


def test_one_verdict_on_many_boxes(user, setup, during):
    user.command("gallery")
    user.window.store.select_several([BoxRef(True, row) for row in range(COUNT)])
    acted = during(Review, "updated", lambda dialog: None)
    user.press(Qt.Key.Key_5)
    assert (acted.is_set(), set(read_review(setup.review).entries.values())) == (True, set(REMOVALS))


def test_another_windows_large_merge_is_read_in_the_background(user, setup, during):
    acted = during(Review, "updated", lambda dialog: None)
    ReviewFile(setup.review).write(REMOVALS, Bookmark(setup))
    user.qtbot.waitUntil(lambda: counts(user, setup) == (COUNT, COUNT))
    assert acted.is_set()


def test_resuming_reads_the_log_in_the_background(start, theirs, monkeypatch):
    user, read, threads = start(Setup()), ReviewFile.catch_up, []

    def watched(file, patient=True):
        if news := read(file, patient):
            threads.append(threading.current_thread())
        return news

    monkeypatch.setattr(ReviewFile, "catch_up", watched)
    user.window.opener.resume(theirs)
    user.settle()
    assert len(user.state.review.entries) == COUNT
    assert {thread is threading.main_thread() for thread in threads} == {False}


def test_resuming_a_damaged_review_leaves_the_open_data(user, theirs):
    before = user.state.project
    theirs.write_text("not a database " * 99)
    user.window.opener.resume(theirs)
    user.settle()
    assert "this review file is damaged" in user.window.findChild(QMessageBox).text()
    assert user.state.project is before


def test_one_verdict_waits_for_a_slow_disk_behind_the_dialog(user, setup, during):
    seen = []
    during(ReviewFile, "write", lambda dialog: seen.append(counts(user, setup)))
    user.window.store.select(BoxRef(True, 0))
    user.press(Qt.Key.Key_5)
    assert (seen, counts(user, setup)) == ([(0, 0)], (1, 1))


@pytest.fixture
def still_ranking(start, setup, monkeypatch):
    """A user, an event that lets the ranking of the suspects end, and the threads that have begun one."""
    rank, allowed, threads = queue.find_suspects, threading.Event(), []

    def slowly(*arguments):
        threads.append(threading.current_thread())
        assert allowed.wait(30)
        return rank(*arguments)

    monkeypatch.setattr(queue, "find_suspects", slowly)
    user = start(Setup())
    user.window.opener.open(setup)
    user.qtbot.waitUntil(lambda: user.window.store.loaded, timeout=60_000)
    user.qtbot.waitUntil(lambda: bool(threads))
    yield user, allowed, threads
    allowed.set()


def test_waiting_for_the_queue_can_be_cancelled(still_ranking):
    user, allowed, _ = still_ranking
    timer = QTimer(interval=10)
    timer.timeout.connect(lambda: (dialog := QApplication.activeModalWidget()) and dialog.cancel.click())
    timer.start()
    user.window.menus.actions["next_suspect"].trigger()
    timer.stop()
    assert (user.state.project.review.queues.is_ranked(0), user.state.box) == (False, None)
    allowed.set()
    user.command("next_suspect")
    assert user.state.box is not None


def test_the_queue_is_never_ranked_on_the_windows_thread(still_ranking):
    user, allowed, threads = still_ranking
    user.window.docks.bring_up("review")
    user.qtbot.waitUntil(lambda: user.find("suspects_progress").text() == "Ranking the suspects…")
    QTimer.singleShot(0, allowed.set)
    user.command("next_suspect")
    assert user.find("suspects_progress").text().startswith("0 of ")
    assert [thread is threading.main_thread() for thread in threads] == [False]
