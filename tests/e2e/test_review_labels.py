"""Reviewing labels from the keyboard. The counts are worked out by hand from `pets`."""

import json
import sqlite3
from contextlib import closing
from unittest.mock import patch

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QDialog, QMessageBox, QPushButton

import reviewer
from reviewer.cli import main
from reviewer.core.setup import Setup
from reviewer.core.source import Source
from reviewer.metrics.box_refs import BoxRef
from reviewer.review.judging.corrected import corrected
from reviewer.review.storage.file import read_review
from tests.review import pets as p
from tests.review.frame_sets import save_set

Key, Modifier = Qt.Key, Qt.KeyboardModifier
CTRL, SHIFT = Modifier.ControlModifier, Modifier.ShiftModifier
RIGHT_KEYS = {
    BoxRef(True, p.MISNAMED): Key.Key_3,
    BoxRef(True, p.LOOSE): Key.Key_4,
    BoxRef(True, p.PHANTOM): Key.Key_5,
    BoxRef(True, p.TWIN): Key.Key_5,
    BoxRef(False, p.UNLABELLED): Key.Key_2,
    BoxRef(False, p.FALSE): Key.Key_1,
}


@pytest.fixture
def setup(tmp_path):
    return Setup((Source(*p.write_coco(tmp_path / "pets")),))


@pytest.fixture
def user(start, setup):
    user = start(setup)
    user.dock("review")
    return user


def figures(user, side="reviewed"):
    user.settle()
    return tuple(int(user.find(f"{side}_{name}").text()) for name in ("tp", "fp", "fn"))


def judge(user, box, key):
    user.window.store.select(box)
    user.press(key)


def saved(user):
    return list(read_review(user.state.project.review.path).entries.values())


def dialog(user, kind=QDialog):
    user.settle()
    (shown,) = [each for each in user.window.findChildren(kind) if each.isVisible()]
    return shown


def answer(user, field, text):
    user.qtbot.keyClicks(user.find(field), text)
    user.qtbot.keyClick(user.find(field), Key.Key_Return)
    user.settle()


def drag(user, start, end):
    canvas = user.find("canvas")
    start, end = (canvas.transform.map(QPointF(*point)).toPoint() for point in (start, end))
    user.qtbot.mousePress(canvas, Qt.MouseButton.LeftButton, pos=start)
    user.qtbot.mouseMove(canvas, end)
    user.qtbot.mouseRelease(canvas, Qt.MouseButton.LeftButton, pos=end)


def test_the_queue_is_cleared_with_one_key_each(user, tmp_path):
    user.press(Key.Key_N)
    assert not (tmp_path / "user-data").exists()
    for given in range(1, 7):
        user.press(RIGHT_KEYS[user.state.box])
        assert len(saved(user)) == given
    assert user.find("suspects_progress").text() == "6 of 6 suspects reviewed"
    assert user.find("message").text() == "Every suspect has a verdict"
    assert (user.counts(), figures(user, "original"), figures(user)) == ((2, 4, 4), (2, 4, 4), (5, 1, 0))
    user.find("confidence").setValue(0.82)
    assert (figures(user, "original"), figures(user)) == ((1, 2, 5), (3, 0, 2))

    user.window.reviewing.sharing.export_labels("coco", tmp_path / "fixed")
    user.settle()
    assert [each["id"] for each in json.loads((tmp_path / "fixed/gt.json").read_text())["annotations"]] == [
        100,
        101,
        102,
        105,
        106,
    ]


def test_outside_the_queue_a_verdict_goes_on_to_the_next_error_that_has_none(user):
    judge(user, BoxRef(False, p.ON_MISNAMED), Key.Key_3)
    assert user.state.box == BoxRef(False, p.ON_LOOSE)
    user.press(Key.Key_4)
    assert user.state.box == BoxRef(
        False, p.UNLABELLED
    )  # both objects were dealt with through their predictions
    assert figures(user) == (4, 2, 2)


def test_a_change_of_mind_replaces_the_verdict(user):
    judge(user, BoxRef(False, p.ON_MISNAMED), Key.Key_3)
    judge(user, BoxRef(False, p.ON_MISNAMED), Key.Key_1)
    assert ([entry.verdict for entry in saved(user)], figures(user)) == (["model_error"], (2, 4, 4))
    judge(user, BoxRef(False, p.ON_MISNAMED), Key.Key_0)
    assert saved(user) == []


def test_only_a_verdict_that_changes_a_label_is_matched_again(user):
    with patch("reviewer.api.review.applied.corrected", wraps=corrected) as matched:
        judge(user, BoxRef(False, p.FALSE), Key.Key_1)
        assert (figures(user), matched.call_count) == ((2, 4, 4), 0)
        judge(user, BoxRef(True, p.PHANTOM), Key.Key_5)
        judge(user, BoxRef(False, p.UNLABELLED), Key.Key_1)  # perhaps while the last is still being matched
        assert (figures(user), matched.call_count) == ((2, 4, 3), 1)
        judge(user, BoxRef(True, p.PHANTOM), Key.Key_1)
        assert (figures(user), matched.call_count) == ((2, 4, 4), 1)


def test_undo_and_redo_are_saved_too(user):
    judge(user, BoxRef(True, p.PHANTOM), Key.Key_5)
    judge(user, BoxRef(True, p.PHANTOM), Key.Key_1)
    user.press(Key.Key_Z, CTRL)
    assert ([entry.verdict for entry in saved(user)], user.state.box) == (
        ["not_an_object"],
        BoxRef(True, p.PHANTOM),
    )
    user.press(Key.Key_Z, CTRL)
    assert (saved(user), figures(user)) == ([], (2, 4, 4))
    user.press(Key.Key_Z, CTRL | SHIFT)
    assert figures(user) == (2, 4, 3)


def test_a_class_is_asked_for_when_no_prediction_offers_one(user):
    judge(user, BoxRef(True, p.PHANTOM), Key.Key_3)
    answer(user, "class_search", "CA")
    judge(user, BoxRef(False, p.UNLABELLED), Key.Key_C)
    answer(user, "class_search", "<b>fox")
    assert [entry.summary for entry in saved(user)] == ["wrong class: cat", "missing label: <b>fox"]
    assert figures(user) == (2, 4, 5)


def test_an_edge_can_be_dragged_or_nudged(user):
    judge(user, BoxRef(True, p.LOOSE), Key.Key_B)
    drag(user, (450, 250), (450, 110))
    user.press(Key.Key_1)  # no verdict is given while a box is being adjusted
    user.press(Key.Key_Left)
    user.press(Key.Key_Return)
    ((left, top, width, height),) = [entry.fixed_box for entry in saved(user)]
    assert (396 < left < 400, top, left + width, height) == (
        True,
        0,
        pytest.approx(500),
        pytest.approx(110, abs=2),
    )
    assert figures(user) == (3, 3, 3)
    judge(user, BoxRef(True, p.RIGHT), Key.Key_B)
    user.press(Key.Key_Escape)
    assert (len(saved(user)), user.window.reviewing.editor.active) == (1, False)


def test_an_object_that_both_sides_missed_is_drawn_and_can_be_removed(user):
    user.press(Key.Key_X)
    drag(user, (780, 380), (700, 300))
    answer(user, "class_search", "dog")
    (entry,) = saved(user)
    assert (entry.label, entry.xywh) == ("dog", pytest.approx((700, 300, 80, 80), abs=2))
    assert figures(user) == (2, 4, 5)
    user.command("verdicts")
    user.click_cell("verdicts", 0, 0)
    user.click(next(each for each in dialog(user).findChildren(QPushButton) if each.text() == "&Remove"))
    assert saved(user) == []
    dialog(user).reject()


def test_a_note_is_no_verdict_and_outlasts_one(user):
    judge(user, BoxRef(True, p.PHANTOM), Key.Key_F2)
    answer(user, "note", "12 spots")
    assert user.find("suspects_progress").text() == "0 of 6 suspects reviewed"
    user.press(Key.Key_5)
    assert [(entry.verdict, entry.note) for entry in saved(user)] == [("not_an_object", "12 spots")]
    user.window.store.select(BoxRef(True, p.PHANTOM))
    assert any(row[-1].startswith("✓ not an object  “12 spots”") for row in user.rows("boxes"))


def test_several_crops_take_one_verdict_and_leave_the_unreviewed(user):
    user.command("see_fp")
    grid = user.find("gallery")
    user.press(Key.Key_U)
    user.click(grid.viewport(), grid.cell_rect(0).center())
    user.press(Key.Key_Right, SHIFT)
    user.click(grid.viewport(), grid.cell_rect(2).center(), CTRL)
    user.press(Key.Key_6)
    assert (figures(user), user.find("gallery_count").text()) == ((2, 1, 4), "1 box")
    assert user.state.boxes == (BoxRef(False, p.FALSE),)
    user.press(Key.Key_Z, CTRL)
    assert (saved(user), user.find("gallery_count").text()) == ([], "4 boxes")


def test_a_box_that_a_slider_has_hidden_gets_no_verdict(user):
    user.window.store.select(BoxRef(False, p.FALSE))
    user.find("confidence").setValue(0.5)
    user.press(Key.Key_2)
    user.press(Key.Key_A, CTRL)
    assert len(user.state.boxes) == 3
    user.find("confidence").setValue(0.9)
    assert (len(user.state.boxes), user.state.review.entries) == (1, {})


def test_space_checks_an_image_and_goes_on(user):
    user.window.store.show_image(0)
    user.press(Key.Key_Space)
    assert (user.state.image, user.find("review_progress").text()) == (1, "1 of 2 images checked")
    assert user.find("suspects_progress").text() == "2 of 6 suspects reviewed"
    user.dock("images")
    assert sorted(row[0] for row in user.rows("images")) == ["b.jpg", "✓ a.jpg"]
    user.press(Key.Key_U)
    assert [row[0] for row in user.rows("images")] == ["b.jpg"]


def test_a_review_is_found_again_with_another_model_and_changed_truth(user, start, setup, tmp_path):
    judge(user, BoxRef(False, p.UNLABELLED), Key.Key_2)
    judge(user, BoxRef(True, p.PHANTOM), Key.Key_5)
    user.window.close()
    gt, dt = p.write_coco(tmp_path / "pets", [box for box in p.OBJECTS if box["xywh"][0] != 600])
    (other := tmp_path / "other.json").write_text(json.dumps(json.loads(dt.read_text())[:1]))
    again = start(Setup((Source(gt, other), Source(gt, dt))))
    assert (figures(again), again.find("unfit").text()) == ((1, 0, 5), "1 verdict no longer fits")
    again.press(Key.Key_M)
    assert figures(again) == (3, 3, 3)
    again.click("unfit")
    assert again.rows("verdicts")[0] == [
        "b.jpg",
        "dog at 600, 0",
        "not an object",
        "",
        "the truth has no such object",
    ]
    dialog(again).reject()


def test_arrays_have_a_review_too(start):
    judge(first := start(p.pets()), BoxRef(True, p.PHANTOM), Key.Key_5)
    first.window.close()
    assert figures(start(p.pets())) == (2, 4, 3)


def test_a_named_review_resumes_after_its_folder_is_moved(user, start, tmp_path, monkeypatch):
    user.find("iou").setValue(0.6)
    user.press(Key.Key_N)
    user.press(Key.Key_1)
    user.window.reviewing.sharing.keep_in(tmp_path / "pets" / "mine")
    user.press(Key.Key_1)
    user.window.store.change_setup(protocol="voc")
    user.settle()
    user.find("confidence").setValue(0.4)
    waiting = user.state.box
    user.window.close()
    (tmp_path / "pets").rename(tmp_path / "moved")

    users = []
    monkeypatch.setattr("reviewer.ui.launch.launch", lambda what, allowed: users.append(start(what)))
    for options in ([], ["--iou", "0.5"]):
        assert main([str(tmp_path / "moved/mine.review"), *options]) == 0
    assert users[0].state.evaluation.protocol.name == "voc"
    assert [(each.state.iou, each.state.conf) for each in users] == [(0.6, 0.4), (0.5, 0.4)]
    assert (users[0].state.box, users[0].find("suspects_progress").text()) == (
        waiting,
        "2 of 5 suspects reviewed",
    )


def test_python_and_the_window_carry_on_each_others_review(start, setup, tmp_path):
    review = reviewer.open_project(setup.sources[0].gt, setup.sources[0].pred).review
    review.judge(("object", p.PHANTOM), "not_an_object")
    user = start(setup)
    assert figures(user) == (2, 4, 3)
    user.find("confidence").setValue(0.5)
    user.press(Key.Key_N)
    judge(user, BoxRef(False, p.UNLABELLED), Key.Key_2)
    assert review.summary()["tp"] == 3
    waiting = user.state.box
    user.window.close()

    resumed = reviewer.open_project(review.path).review
    assert (resumed.summary()["conf"], resumed.verdicts()["verdict"]) == (
        0.5,
        ["not_an_object", "missing_label"],
    )
    resumed.note(("object", p.RIGHT), "fine")
    again = start(Setup())
    again.window.opener.resume(review.path)
    again.settle()
    assert (figures(again), again.state.box, len(again.state.review.entries)) == ((3, 2, 3), waiting, 3)


def test_undo_outlasts_a_reload(user):
    judge(user, BoxRef(True, p.PHANTOM), Key.Key_5)
    user.command("reload")
    user.command("undo")
    assert saved(user) == []
    user.command("undo")
    assert user.find("message").text() == "There is nothing to undo"


def test_two_windows_share_one_review(user, start, setup):
    other = start(setup)
    other.dock("review")
    judge(user, BoxRef(True, p.PHANTOM), Key.Key_5)
    judge(other, BoxRef(False, p.UNLABELLED), Key.Key_2)
    user.qtbot.waitUntil(lambda: len(user.state.review.entries) == 2)
    assert figures(user) == figures(other) == (3, 3, 3)
    judge(other, BoxRef(True, p.PHANTOM), Key.Key_1)
    user.press(Key.Key_Z, CTRL)  # must not undo the other window's verdict
    assert [entry.verdict for entry in saved(user)] == ["missing_label", "model_error"]


def test_a_failed_write_is_told_at_once_and_loses_nothing(user, tmp_path):
    judge(user, BoxRef(True, p.PHANTOM), Key.Key_5)
    path = user.state.project.review.path
    with closing(sqlite3.connect(path)) as db:
        db.execute("BEGIN EXCLUSIVE")
        judge(user, BoxRef(False, p.UNLABELLED), Key.Key_2)
        assert "not saved" in dialog(user, QMessageBox).text()
    dialog(user, QMessageBox).accept()
    assert (user.state.box, figures(user), len(saved(user))) == (BoxRef(False, p.UNLABELLED), (2, 4, 3), 1)

    path.unlink()
    user.press(Key.Key_2)
    dialog(user, QMessageBox).accept()
    user.window.reviewing.sharing.keep_in(tmp_path / "rescued.review")
    user.settle()
    user.press(Key.Key_2)
    assert len(read_review(tmp_path / "rescued.review").entries) == 2


def test_a_damaged_review_does_not_keep_the_data_from_opening(user, start, setup):
    judge(user, BoxRef(True, p.PHANTOM), Key.Key_5)
    user.window.close()
    (path := user.state.project.review.path).write_bytes(b"damaged" * 100)
    again = start(setup)
    for _ in range(2):
        assert "damaged" in dialog(again, QMessageBox).text()
        dialog(again, QMessageBox).accept()
        judge(again, BoxRef(True, p.PHANTOM), Key.Key_5)
    dialog(again, QMessageBox).accept()
    again.window.close()
    assert (again.counts(), path.read_bytes()) == ((2, 4, 4), b"damaged" * 100)


def test_a_colleagues_verdicts_are_merged_and_conflicts_shown(user, start, setup, tmp_path):
    judge(user, BoxRef(True, p.PHANTOM), Key.Key_5)
    judge(user, BoxRef(False, p.UNLABELLED), Key.Key_2)
    user.window.reviewing.sharing.export_verdicts(tmp_path / "theirs.csv")
    user.settle()

    mine = start(Setup(setup.sources, review=tmp_path / "mine.review"))
    judge(mine, BoxRef(True, p.PHANTOM), Key.Key_1)
    mine.window.reviewing.sharing.merge(tmp_path / "theirs.csv")
    buttons = {each.text(): each for each in dialog(mine).findChildren(QPushButton)}
    assert mine.rows("conflicts") == [["b.jpg", "dog at 600, 0", "model error", "not an object"]]
    assert figures(mine) == (3, 3, 4)
    mine.click(buttons["Take &all of the file's"])
    assert (mine.rows("conflicts"), figures(mine)) == ([], (3, 3, 3))
    dialog(mine).reject()

    third = start(Setup(setup.sources, review=tmp_path / "third.review", verdicts=(tmp_path / "theirs.csv",)))
    assert figures(third) == (3, 3, 3)
    assert start(setup).state.project.review.path == user.state.project.review.path


def test_cars_do_not_pass_to_fish_that_are_saved_in_their_place(start, tmp_path):
    user = start(Setup((Source(*save_set(tmp_path / "set")),)))
    user.dock("review")
    judge(user, BoxRef(False, 2), Key.Key_2)
    assert figures(user) == (13, 5, 0)
    save_set(tmp_path / "set", seed=1, names=("fish", "eel"))
    user.command("reload")
    assert (figures(user), user.state.review.entries) == ((12, 6, 0), {})
    assert any("starts a review of its own" in note.message for note in user.state.notes)
    save_set(tmp_path / "set")
    user.command("reload")
    assert figures(user) == (13, 5, 0)


def test_a_verdict_on_a_changed_picture_is_shown_and_can_be_counted_again(start, tmp_path):
    user = start(Setup((Source(*save_set(tmp_path / "set")),)))
    user.dock("review")
    judge(user, BoxRef(False, 2), Key.Key_2)
    with (tmp_path / "set/images/val/frame0.png").open("ab") as file:
        file.write(b"saved again")
    user.command("reload")
    assert (figures(user), user.find("message").text()[:20]) == ((12, 6, 0), "Set aside: 1 verdict")
    user.click("unfit")
    assert user.rows("verdicts")[0][-1] == "the picture's file has changed"
    user.click_cell("verdicts", 0, 0)
    user.click("count_again")
    assert figures(user) == (13, 5, 0)
    user.click_cell("verdicts", 0, 0)
    user.qtbot.waitUntil(dialog(user).isActiveWindow)
    user.qtbot.keyClick(user.find("verdicts"), Key.Key_Backspace)  # a Mac's delete key
    assert saved(user) == []
    dialog(user).reject()
