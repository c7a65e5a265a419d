"""The switch to the corrected labels, and drawn boxes. The counts are worked out by hand from `pets`."""

import pytest
from PySide6.QtCore import QPointF

import reviewer
from reviewer.metrics.box_refs import BoxRef
from reviewer.metrics.outcomes import Selection
from reviewer.ui.state.queue import SUSPECTS
from reviewer.ui.state.snapshot import Focus
from tests.builders import read_csv
from tests.e2e.test_review_labels import (  # noqa: F401
    CTRL,
    RIGHT_KEYS,
    Key,
    Modifier,
    answer,
    drag,
    figures,
    judge,
    saved,
    setup,
)
from tests.e2e.test_review_labels import user as reviewing  # noqa: F401
from tests.formats.scene import picture
from tests.review import pets as p
from tests.review.test_corrected_truth import labels
from tests.review.test_export_real_shapes import SETS

DRAWN = (600, 200, 100, 100)


@pytest.fixture
def user(reviewing):  # noqa: F811
    return reviewing


def switch(user):
    user.press(Key.Key_L, CTRL)
    user.settle()


def click_at(user, x, y, modifier=Modifier.NoModifier):
    canvas = user.find("canvas")
    user.click(canvas, canvas.transform.map(QPointF(x, y)).toPoint(), modifier)


def draw(user, name):
    user.window.store.show_image(0)
    user.press(Key.Key_X)
    drag(user, (600, 200), (700, 300))
    answer(user, "class_search", name)


def selected_box(user):
    return user.state.selected_xywh.tolist()


def test_the_switch_appears_with_a_correction_and_keeps_the_place(user):
    judge(user, BoxRef(False, p.FALSE), Key.Key_1)
    assert not user.find("corrected_labels").isVisible()
    judge(user, BoxRef(True, p.RIGHT), Key.Key_5)
    assert user.find("corrected_labels").isVisible()
    user.window.store.change(labels=(0,))
    user.window.store.inspect(BoxRef(True, p.LOOSE))
    zoomed = user.find("canvas").transform

    switch(user)
    assert (user.state.box, user.state.labels) == (BoxRef(True, p.LOOSE - 1), (0,))
    assert (user.counts(), user.find("canvas").transform) == ((0, 3, 2), zoomed)
    assert (figures(user, "original"), figures(user)) == ((1, 2, 2), (0, 3, 2))
    user.click("corrected_labels", user.find("corrected_labels").rect().center())
    user.settle()
    assert (user.state.box, user.counts()) == (BoxRef(True, p.LOOSE), (1, 2, 2))


def test_the_queue_goes_on_with_the_switch_on_and_shows_each_verdict(user, tmp_path):
    judge(user, BoxRef(True, p.PHANTOM), Key.Key_5)
    switch(user)
    user.press(Key.Key_N)
    for _ in range(5):
        state = user.state
        key = state.review.lookup.box_key(*state.box)
        user.press(RIGHT_KEYS[state.review.original.box_of(key)])
        user.settle()
    assert (user.counts(), user.state.focus) == ((5, 1, 0), SUSPECTS)
    assert user.find("suspects_progress").text() == "6 of 6 suspects reviewed"
    assert sorted(row[0] for row in user.rows("suspects")) == [
        f"✓ {verdict}"
        for verdict in ("Bad box", "Missing label", "Model error", *["Not an object"] * 2, "Wrong class")
    ]
    assert {entry.key for entry in saved(user)} == {
        each.key for each in p.every_fix(user.state.applied.review.data)
    }

    user.window.exports.csv(tmp_path / "report")
    user.settle()
    summary = {row["metric"]: row["value"] for row in read_csv(tmp_path / "report/summary.csv")}
    assert (summary["labels"], summary["tp"], "reviewed.tp" in summary) == ("corrected", "5", False)
    user.window.reviewing.sharing.export_labels("coco", tmp_path / "fixed")
    user.settle()
    assert labels(reviewer.load(tmp_path / "fixed/gt.json")) == labels(user.state.data)


def test_the_html_report_names_only_the_labels_that_it_used(user, tmp_path):
    judge(user, BoxRef(True, p.RIGHT), Key.Key_5)
    for used, other in ("original", "corrected"), ("corrected", "original"):
        user.window.exports.html(report := tmp_path / f"{used}.html")
        user.settle()
        assert f"against the {used} labels" in report.read_text("utf-8")
        assert f"{other} labels" not in report.read_text("utf-8")
        switch(user)


def test_the_export_dialog_counts_the_corrections(user):
    judge(user, BoxRef(False, p.FALSE), Key.Key_1)  # which corrects nothing
    judge(user, BoxRef(True, p.RIGHT), Key.Key_5)
    user.command("export_dataset")
    assert "Your review is applied: 1 correction." in user.find("export_notes").text()
    user.click("export_close")


def test_a_rejected_suspect_reads_as_rejected(user):
    judge(user, BoxRef(True, p.MISNAMED), Key.Key_1)
    judge(user, BoxRef(True, p.OTHER_TWIN), Key.Key_5)
    assert {row[0] for row in user.rows("suspects") if "✓" in row[0]} == {"✓ Model error", "✓ Twin removed"}


def test_undo_selects_a_label_that_comes_back(user):
    judge(user, BoxRef(True, p.RIGHT), Key.Key_5)
    switch(user)
    judge(user, BoxRef(True, p.LOOSE - 1), Key.Key_5)
    user.settle()
    user.press(Key.Key_Z, CTRL)
    user.settle()
    assert (selected_box(user), user.counts()) == ([400, 0, 100, 250], (1, 5, 4))


def test_the_labels_wait_for_a_dialog_about_one_of_them(user):
    judge(user, BoxRef(True, p.PHANTOM), Key.Key_5)
    switch(user)
    store, commands = user.window.store, user.window.reviewing
    store.select(BoxRef(True, p.RIGHT))
    commands.give("not_an_object")
    store.select(BoxRef(True, p.MISNAMED))
    commands.choose_class()  # before the event loop has turned, and so before the rows have moved
    user.settle()
    assert user.find("corrected_labels").text() == "Updating labels…"
    assert not user.window.menus.actions["export_html"].isEnabled()
    answer(user, "class_search", "fox")
    user.qtbot.waitUntil(lambda: not user.state.is_behind_labels)
    assert labels(user.state.data)[:2] == [
        (0, "fox", (200, 0, 100, 100), False),
        (0, "cat", (400, 0, 100, 250), False),
    ]

    store.change(labels=(user.state.data.classes.index("fox"),))
    switch(user)
    assert (user.state.labels, user.counts()) == ((), (2, 4, 4))


def test_a_focus_on_certain_objects_keeps_them(user):
    judge(user, BoxRef(True, p.RIGHT), Key.Key_5)
    boxes = Selection(objects=user.state.point.false_negatives[:2])
    user.window.store.drill(Focus("two misses", lambda state: boxes))
    for _ in range(2):
        switch(user)
        shown = user.state.data.objects.xywh[user.state.selection.objects]
        assert shown.tolist() == [[200, 0, 100, 100], [400, 0, 100, 250]]


def test_the_switch_outlasts_another_protocol_and_nms(user):
    judge(user, BoxRef(True, p.MISNAMED), Key.Key_3)
    switch(user)
    user.choose("protocol", "VOC")
    user.command("nms_suppress_more")
    assert (user.state.project.labels_used, user.counts()) == ("corrected", (3, 3, 3))
    switch(user)
    assert (user.counts(), user.state.evaluation.nms is None) == ((2, 4, 4), False)
    assert not user.state.review.unfit


@pytest.mark.parametrize("corrected", [False, True])
def test_a_drawn_box_is_a_box_like_any_other(user, corrected):
    draw(user, "cat")
    if corrected:
        switch(user)
    assert ["FN" if corrected else "drawn", "cat"] in [row[:2] for row in user.rows("boxes")]
    click_at(user, 650, 250)
    assert selected_box(user) == pytest.approx(DRAWN, abs=2)

    def change(*keys, field="", text=""):
        click_at(user, 650, 250)
        for key in keys:
            user.press(*key)
        if field:
            answer(user, field, text)
        user.settle()
        user.window.store.show_image(0)
        user.window.centre.picture.viewport.fit()

    change([Key.Key_C], field="class_search", text="dog")
    change([Key.Key_F2], field="note", text="half hidden")
    change([Key.Key_T, CTRL], field="tag_search", text="glare")
    change([Key.Key_B], *[[Key.Key_Left]] * 3, [Key.Key_Return])
    (entry,) = saved(user)
    assert (entry.label, entry.note, entry.tags) == ("dog", "half hidden", ("glare",))
    assert entry.xywh[0] < entry.key.xywh[0]
    assert figures(user) == (2, 4, 5)

    judge(user, BoxRef(True, p.RIGHT), Key.Key_Delete)  # it is not for the truth's own labels
    change([Key.Key_Delete])
    assert (saved(user), figures(user)) == ([], (2, 4, 4))
    user.press(Key.Key_Z, CTRL)
    user.settle()
    assert (saved(user), selected_box(user)) == ([entry], pytest.approx(entry.xywh))


def test_a_drawn_box_is_selected_from_the_list_and_with_others(user):
    draw(user, "dog")
    user.click_cell("boxes", 0, 1)
    switch(user)
    assert (user.state.selected, selected_box(user)) == ((BoxRef(True, 6),), pytest.approx(DRAWN, abs=2))
    switch(user)
    assert user.find("boxes").selectionModel().isRowSelected(0)
    click_at(user, 450, 200, CTRL)
    user.press(Key.Key_6)
    assert [ignored for *_, ignored in labels(user.state.project.review.corrected())] == [0, 0, 1, 0, 0, 0, 1]


def test_a_box_drawn_on_an_unlabelled_picture_can_be_changed_and_removed(start, tmp_path):
    picture(tmp_path / "new/a.png", p.SIZE)
    user = start(reviewer.open_project(tmp_path / "new"))
    draw(user, "cat")
    click_at(user, 650, 250)
    user.press(Key.Key_3)
    answer(user, "class_search", "dog")
    assert (user.rows("boxes")[0][0], user.find("corrected_labels").isVisible()) == ("dog", False)
    user.press(Key.Key_5)
    assert (user.rows("boxes"), saved(user)) == ([], [])


def test_masks_are_called_masks(start, public):
    user = start(reviewer.open_project(*(public / each for each in SETS["brain"]), geometry="mask"))
    user.dock("review")
    kinds = {row[0] for row in user.rows("suspects")}
    assert ("Bad mask" in kinds, "Bad box" in kinds) == (True, False)
    assert user.find("bad_box").text() == "4  Bad mask"
