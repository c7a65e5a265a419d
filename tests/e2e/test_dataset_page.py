"""The Dataset page, on a dataset whose every number is counted in `two_splits.py`."""

import threading
from dataclasses import replace

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QWidget

from reviewer.core.setup import Setup
from reviewer.health.audit.audit import Audit
from reviewer.metrics.box_refs import BoxRef
from reviewer.ui.dataset.measuring import Measuring
from tests.builders import dataset, obj, read_csv, spaced
from tests.e2e.test_accessible_names import controls, nameless
from tests.e2e.two_splits import two_splits

Key = Qt.Key


@pytest.fixture
def setup(tmp_path):
    return two_splits(tmp_path / "pets")


@pytest.fixture
def user(start, setup):
    user = start(setup)
    user.press(Key.Key_8, Qt.KeyboardModifier.ControlModifier)
    user.settle()
    return user


def section(user, name):
    user.click(f"dataset_{name}")
    user.settle()


def rows(user, table):
    return [[cell.strip() for cell in row] for row in user.rows(table)]


def tiles(user, grid="tiles"):
    user.settle()
    shown = user.find(grid).tiles
    return [(shown[place].title, shown[place].remark) for place in range(len(shown))]


def test_the_overview_counts_each_split_and_leads_with_the_leak(user):
    assert [row[:6] for row in rows(user, "splits")] == [
        ["train", "4", "5", "1", "0", "0"],
        ["val", "3", "4", "0", "1", "0"],
    ]
    card = user.find("audit_findings").cards[0]
    assert card.sentence.text().startswith("1 of the 3 images in val has a twin in train")
    user.click(card)
    assert tiles(user) == [("val · v0.png", "1 object")]


def test_a_number_of_another_split_opens_its_boxes_and_esc_comes_back(user):
    section(user, "classes")
    assert rows(user, "classes_by_split")[1] == [
        *["dog", "2", "22.2%", "2", "2", "0", "0"],
        "absent from val; rare in train",
    ]
    user.click_cell("classes_by_split", 1, 3)
    assert tiles(user) == [("dog  96 × 72", "train · t0.png"), ("dog  1 × 0", "train · t2.png")]
    for key in (Key.Key_Return, Key.Key_Right):
        user.press(key)
    user.settle()
    canvas = user.find("tile_canvas")
    assert (canvas.isVisible(), canvas.picture.pixels.shape, canvas.scene.selected) == (
        True,
        (240, 320, 3),
        1,
    )
    for page in ("tiles", "dataset"):
        user.press(Key.Key_Escape)
        assert user.state.page == page
    assert user.find("classes_by_split").hasFocus()


@pytest.mark.parametrize(
    ("name", "table"), [("overview", "splits"), ("classes", "classes_by_split"), ("problems", "problems")]
)
def test_every_count_opens_as_many_as_it_says(user, name, table):
    section(user, name)
    counts = [
        (row, column, int(cell))
        for row, cells in enumerate(rows(user, table))
        for column, cell in enumerate(cells)
        if cell.isdigit()
    ]
    assert sum(count > 0 for _, _, count in counts) >= 6
    for row, column, count in counts:
        user.click_cell(table, row, column)
        assert (user.find("tiles").count if user.state.page == "tiles" else 0) == count
        if count:
            user.window.grab()
            user.press(Key.Key_Escape)


def test_problems_follow_the_training_size(user):
    section(user, "problems")
    found = {row[0]: row[2:4] for row in rows(user, "problems")}
    assert (found["Dark pictures"], found["Labels without a picture"]) == (["1", "0"], ["0", "1"])
    assert found["Tiny boxes"] == ["1", "0"]
    user.find("train_size").setValue(16000)  # at which the small dog is 32 by 24
    user.settle()
    assert {row[0]: row[1] for row in rows(user, "problems")}["Tiny boxes"] == "0"


def test_a_bar_opens_by_mouse_and_by_keyboard(user):
    section(user, "plots")
    plot = user.find("objects_per_image")
    in_val_with_two = plot.getViewBox().mapViewToScene(QPointF(2.7, 0.1))
    user.click(plot.viewport(), plot.mapFromScene(in_val_with_two))
    assert tiles(user) == [("val · v2.png", "2 objects")]
    user.press(Key.Key_Escape)
    plot.setFocus()
    user.press(Key.Key_Left)
    assert user.find("bar_count").text() == "Objects per image 2: 2 images, 50.0% of train"
    user.press(Key.Key_Return)
    assert [title for title, _ in tiles(user)] == ["train · t0.png", "train · t2.png"]


def test_twins_are_side_by_side_and_the_figures_leave_out_the_leak(user):
    section(user, "duplicates")
    assert rows(user, "duplicates") == [["t0.png", "train + val", "2", "differ"]]
    (first, _), (second, remark) = tiles(user, "twins")
    assert (first, second, "dog" in remark) == ("train · t0.png", "val · v0.png", True)
    assert user.find("twins").cell_rect(0).top() == user.find("twins").cell_rect(1).top()
    assert [row[1:7] for row in rows(user, "leak_effect")] == [
        ["3", "2", "0", "2", "100.0%", "50.0%"],
        ["2", "1", "0", "2", "100.0%", "33.3%"],
    ]
    user.window.store.set_conf(0.95)
    assert rows(user, "leak_effect") == []
    user.settle()
    assert [row[4] for row in rows(user, "leak_effect")] == ["4", "3"]
    user.click_cell("leak_effect", 1, 4)
    assert user.find("gallery_count").text() == "3 boxes"


def test_another_split_is_reviewed_and_the_model_comes_back(user):
    user.window.store.set_conf(0.4)
    section(user, "classes")
    user.click_cell("classes_by_split", 1, 3)
    user.press(Key.Key_End)
    user.click("review_tiles")
    user.settle()
    state = user.state
    assert (state.project.mode, state.page, len(state.selection)) == ("labels", "gallery", 2)
    assert state.data.images.names[state.image_of(state.box)] == "t2.png"
    assert user.find("way_back").text() == "‹ Back to val"
    user.command("not_an_object")
    assert len(user.state.review.entries) == 1
    user.click("way_back")
    user.settle()
    assert len(user.state.review.entries) == 0
    assert (user.state.page, user.state.conf, user.state.point.tp) == ("dataset", 0.4, 2)
    assert not user.find("way_back").isVisible()
    user.window.store.change_listing(search="v1")
    section(user, "overview")
    user.click_cell("splits", 0, 6)
    user.settle()
    assert (user.state.page, len(user.state.image_order), len(user.state.review.entries)) == ("picture", 4, 1)


def test_labels_show_while_the_pictures_are_measured_and_cancel_lasts(start, setup, monkeypatch):
    gate, measure = threading.Event(), Audit.measure

    def held(audit, progress):
        while not gate.wait(0.01):
            progress("Measuring", 0, 0)
        return measure(audit, progress)

    monkeypatch.setattr(Audit, "measure", held)
    user = start(setup)
    user.window.store.show_page("dataset")
    progress = user.window.findChild(Measuring).progress
    user.qtbot.waitUntil(
        lambda: progress.isVisible() and user.window.findChild(QWidget, "splits") is not None
    )
    assert rows(user, "splits")[1][:6] == ["val", "3", "4", "0", "–", "–"]
    user.click(progress.cancel)
    user.command("summary")  # which would wait for ever if it measured them
    kinds = [card.entry.finding.kind for card in user.find("findings").on_show]
    assert ("too-little-data" in kinds, "leak" in kinds) == (True, False)
    user.command("dataset")
    gate.set()
    user.click("measure_for_audit")
    user.settle()
    assert (rows(user, "splits")[1][4], user.find("measure_for_audit").isVisible()) == ("1", False)


def test_the_reports_are_at_the_thresholds_and_the_training_size_on_show(user, answer, tmp_path):
    user.window.store.set_conf(0.95)
    user.find("train_size").setValue(16000)
    html, csv = user.find("audit_report").menu().actions()
    for action, name in ((html, "audit.html"), (csv, "audit")):
        answer(tmp_path / name)
        action.trigger()
        user.settle()
    assert "has a twin in train" in (tmp_path / "audit.html").read_text("utf-8")
    assert [row["fn"] for row in read_csv(tmp_path / "audit" / "audit_model.csv")] == ["4", "3"]
    assert "tiny_box" not in [row["kind"] for row in read_csv(tmp_path / "audit" / "audit_findings.csv")]


def test_splits_that_are_read_in_a_process_are_the_same(start, setup, monkeypatch):
    monkeypatch.setattr("reviewer.api.auditing._FEW_OBJECTS", 0)
    user = start(setup)
    user.command("dataset")
    assert [row[1:3] for row in rows(user, "splits")] == [["4", "5"], ["3", "4"]]


def test_a_box_is_found_among_corrected_labels(user):
    store = user.window.store
    first_of_v2 = user.state.data.objects_by_image.rows(user.state.data.images.names.index("v2.png"))[0]
    store.inspect(BoxRef(True, int(first_of_v2)))
    user.command("not_an_object")
    user.press(Key.Key_L, Qt.KeyboardModifier.ControlModifier)
    user.command("dataset")
    assert len(user.state.data.objects) == 3
    user.click_cell("splits", 1, 2)
    user.press(Key.Key_End)
    user.click("review_tiles")
    state = user.state
    assert (len(state.selection), state.data.objects.xywh[state.box.row, 0]) == (3, pytest.approx(0.6 * 320))


def test_the_page_follows_the_switch_in_every_split(user, tmp_path):
    def objects():
        user.settle()
        return [row[2] for row in rows(user, "splits")], user.find("audited_labels").text()

    def review_the_last_dog():
        section(user, "classes")
        user.click_cell("classes_by_split", 1, 3)
        user.press(Key.Key_End)
        user.click("review_tiles")
        user.settle()

    review_the_last_dog()  # the tiny one in train, which has no predictions
    user.command("not_an_object")
    user.command("dataset")
    section(user, "overview")
    assert objects() == (["5", "4"], "These are the labels without your corrections.")
    user.command("corrected_labels")
    assert objects() == (["4", "4"], "Corrections applied to these labels: 1 in train, 0 in val.")

    user.click("way_back")
    assert (objects()[0], user.state.mode, user.state.corrected) == (["4", "4"], "scored", True)
    review_the_last_dog()
    state = user.state
    assert (state.data.images.names[state.image_of(state.box)], len(state.data.objects)) == ("t0.png", 4)
    user.command("not_an_object")
    user.press(Key.Key_Escape)
    assert user.state.page == "dataset"
    section(user, "overview")
    assert objects()[0] == ["3", "4"]
    user.window.exports.audit_html(tmp_path / "audit.html")
    user.settle()
    report = (tmp_path / "audit.html").read_text("utf-8")
    assert ("7 objects" in report, "original labels" in report) == (True, False)


def test_tiles_do_not_outlive_their_data(user, setup):
    user.click_cell("splits", 0, 1)
    (setup.sources[0].gt.parent / "images" / "train" / "t3.png").unlink()
    user.command("reload")
    user.settle()
    assert (user.state.page, rows(user, "splits")[0][1]) == ("dataset", "3")


def test_labels_alone_have_the_page_too(start, setup):
    user = start(Setup((replace(setup.sources[0], pred=None),)))
    user.command("dataset")
    seen = set()
    for name in ("overview", "classes", "plots", "problems", "duplicates"):
        section(user, name)
        seen |= controls(user.window.centre)
    assert (len(rows(user, "duplicates")), user.find("leak_effect").isVisible()) == (1, False)
    user.click_cell("duplicates", 0, 2)
    assert nameless(seen | controls(user.window.centre)) == []


def test_many_classes_can_be_searched(start):
    names = [f"kind {i}" for i in range(1203)]
    user = start(dataset([obj(spaced(i), label=i) for i in range(1200)], [], classes=names))
    user.command("dataset")
    section(user, "classes")
    user.find("class_search").setText("KIND 120")
    assert [(row[0], row[-1]) for row in rows(user, "classes_by_split")] == [
        ("kind 120", "rare"),
        *((f"kind 120{i}", "in no split") for i in range(3)),
    ]
    section(user, "duplicates")
    assert user.find("duplicates").empty == "There are no pictures to compare."
