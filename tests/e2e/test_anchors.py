"""The Anchors panel, on a picture of 128x128 that is halved onto four anchors of 32x32."""

import math

import pytest
from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QDialog, QFileDialog, QMessageBox

from reviewer.anchors.sets import AnchorSet, Level
from reviewer.metrics.box_refs import BoxRef
from reviewer.ui.anchors.overlay import FORCED
from reviewer.ui.tasks.runner import TaskRunner
from tests.anchors.plain import sized
from tests.builders import det, obj

Key = Qt.Key
TILES = AnchorSet("stretch", (64, 64), "centre", (Level(32, shapes=((32, 32),)),), name="tiles")
# Their best IoUs are 1, 0.25, 0.75 and 0. The model finds the first, and at a low confidence the second.
OBJECTS = [
    obj((0, 0, 64, 64)),
    obj((64, 0, 64, 16)),
    obj((0, 64, 48, 64), label=1),
    obj((90, 90, 0, 0), label=1),
]
PREDICTIONS = [det((0, 0, 64, 64), 0.9), det((64, 0, 64, 16), 0.1)]


def scene(size=(128, 128)):
    return sized(
        [*OBJECTS, obj((64, 64, 64, 64), crowd=True)], [size], PREDICTIONS, classes=["cat", "<b>dog"]
    )


@pytest.fixture
def user(start):
    user = start(scene())
    user.dock("anchors").use(TILES)
    user.settle()
    return user


def opened(user):
    """The object rows in the gallery."""
    rows = user.state.selection.objects.tolist()
    assert user.state.page == "gallery"
    assert user.find("gallery_count").text().split()[0] == str(len(rows))
    return rows


def click_plot(user, name, x, y):
    plot = user.find(name)
    user.click(plot.viewport(), plot.mapFromScene(plot.getViewBox().mapViewToScene(QPointF(x, y))))


def more(user, title):
    next(
        action
        for action in user.find("anchor_menu").menu().actions()
        if action.text().replace("&", "") == title
    ).trigger()
    user.settle()


def select(user, box):
    user.window.store.select(box)
    user.settle()
    return user.find("anchor_status").text()


def forced_is_drawn_at(user, x, y):
    canvas = user.find("canvas")
    image, at = canvas.grab().toImage(), canvas.transform.map(QPointF(x, y)).toPoint()
    return QColor(FORCED).rgb() in {image.pixel(at.x(), at.y() + dy) for dy in range(-2, 3)}


def test_it_starts_closed_and_works_on_the_demo(demo):
    assert not demo.find("anchors_dock").isVisible()
    assert demo.find("anchors_dock").widget() is None
    demo.dock("anchors")
    demo.choose("anchor_set", "Faster R-CNN FPN")
    assert demo.find("anchor_iou").value() == 0.7
    demo.click("forced_only")
    assert len(opened(demo)) == int(demo.find("forced_only").text().split()[0]) > 0


def test_the_forced_count_follows_the_threshold_and_the_classes(user):
    assert user.find("forced_only").text() == "1 forced (25.0%)"
    user.find("anchor_iou").setValue(0.8)
    assert user.find("forced_only").text() == "2 forced (50.0%)"
    user.window.store.change(labels=(1,))
    assert user.find("forced_only").text() == "1 forced (50.0%)"
    user.click("forced_only")
    assert opened(user) == [2]


def test_table_cells_open_their_boxes(user):
    user.choose("anchor_view", "By class")
    assert user.rows("anchors_by_class") == [
        ["cat", "2", "1", "50.0%", "0", "0.625", "1"],
        ["<b>dog", "2", "0", "0.0%", "1", "0.375", "1"],
    ]
    for row, column, expected in ((0, 1, [0, 1]), (0, 2, [1]), (1, 4, [3])):
        user.click_cell("anchors_by_class", row, column)
        assert opened(user) == expected
    user.choose("anchor_view", "By size")
    user.click_cell("anchors_by_size_at_input", 1, 1)
    assert opened(user) == [1, 2]


def test_plots_open_their_boxes_by_mouse(user):
    click_plot(user, "anchor_spread", 0.75, 0.5)
    assert opened(user) == [2]
    user.choose("anchor_view", "Shapes")
    click_plot(user, "anchor_shapes", math.log2(38 / 2) / 10, math.log2(9.5 / 2) / 10)
    assert opened(user) == [1]


def test_recall_follows_the_confidence_and_opens_by_keyboard(user):
    user.choose("anchor_view", "Recall")
    user.window.activateWindow()
    user.qtbot.waitUntil(user.window.isActiveWindow)
    user.find("anchor_recall").setFocus()
    user.press(Key.Key_Right)
    assert user.find("anchor_status").text() == "0.2 to 0.3: 1 object, recall 0.0%"
    user.find("confidence").setValue(0.05)
    assert user.find("anchor_status").text() == "0.2 to 0.3: 1 object, recall 100.0%"
    user.press(Key.Key_Return)
    assert opened(user) == [1]


def test_the_selected_objects_anchor_is_drawn_only_while_the_panel_shows(user):
    assert select(user, BoxRef(False, 0)) == "1 anchor, best IoU 1.000"
    assert select(user, BoxRef(True, 3)) == "No anchor: none overlaps it"
    assert select(user, BoxRef(True, 4)) == "This object is left out"
    assert select(user, BoxRef(True, 1)) == "1 forced anchor, IoU 0.250"
    assert forced_is_drawn_at(user, 120, 64)
    for leave in (lambda: user.dock("curve"), user.find("anchors_dock").hide):
        leave()
        assert not forced_is_drawn_at(user, 120, 64)
        user.dock("anchors")
        assert forced_is_drawn_at(user, 120, 64)
    user.find("anchor_iou").setValue(0.25)
    user.settle()
    assert user.find("anchor_status").text() == "1 anchor, best IoU 0.250"
    assert not forced_is_drawn_at(user, 120, 64)


def test_a_hidden_panel_starts_no_work_and_catches_up(user):
    panel, started = user.dock("anchors"), []
    user.dock("curve")
    for runner in panel.findChildren(TaskRunner):
        runner.busy_changed.connect(started.append)
    user.window.store.change_setup(protocol="voc")
    select(user, BoxRef(True, 1))
    user.find("confidence").setValue(0.05)
    assert not any(started)
    user.dock("anchors")
    assert user.find("anchor_status").text() == "1 forced anchor, IoU 0.250"


def test_a_suggestion_is_compared_and_used(start):
    """Nine objects of 32x8 sit in the centre of a tile."""
    user = start(sized([obj((0, 24, 64, 16), image) for image in range(9)], [(128, 128)] * 9))
    user.dock("anchors").use(TILES)
    user.choose("anchor_view", "Suggest")
    assert user.rows("anchor_suggestion") == [
        ["current", "9", "9", "100.0%", "0.250", "0"],
        ["suggested", "9", "0", "0.0%", "1.000", "9"],
    ]
    assert "Stride 32: 32×8" in user.find("suggested_shapes").toPlainText()
    user.click_cell("anchor_suggestion", 1, 2)
    assert opened(user) == []
    user.click("use_anchors")
    user.settle()
    assert user.find("anchor_set").currentText() == "tiles, suggested"
    assert user.find("forced_only").text() == "0 forced (0.0%)"
    user.choose("anchor_view", "Recall")
    assert user.find("anchor_message").text() == "Recall needs predictions"


def test_the_dialog_explains_a_mistake_and_supplies_a_missing_size(start):
    user = start(scene((math.nan, math.nan)))
    user.dock("anchors")
    assert "no image here has a known size" in user.find("anchor_message").text()
    more(user, "Edit anchors…")
    dialog = user.find("anchor_dialog", QDialog)
    for name, text in {"input_size": "64x64", "strides": "32, 64", "sizes": "32", "ratios": "1"}.items():
        user.find(f"anchor_{name}").setText(text)
    user.find("anchor_image_size").setText("128x128")
    user.find("placement").setCurrentIndex(1)
    dialog.accept()
    assert dialog.isVisible()
    assert "The strides make 2 levels" in user.find("anchor_problem").text()
    user.find("anchor_strides").setText("32")
    dialog.accept()
    user.settle()
    assert user.find("forced_only").text() == "1 forced (25.0%)"


def test_sets_and_targets_go_to_and_from_files(user, tmp_path, monkeypatch):
    def through(title, name):
        for dialog in ("getSaveFileName", "getOpenFileName"):
            monkeypatch.setattr(QFileDialog, dialog, lambda *_: (str(tmp_path / name), ""))
        more(user, title)

    through("Export training targets…", "targets.csv")
    assert len((tmp_path / "targets.csv").read_text(encoding="utf-8").splitlines()) == 1 + 3
    through("Save anchor set…", "mine.json")
    user.choose("anchor_set", "SSD300")
    through("Open anchor set…", "mine.json")
    assert user.find("anchor_set").currentText() == "mine.json"
    through("Open anchor set…", "targets.csv")
    assert "targets.csv" in user.window.findChild(QMessageBox).text()
    assert user.find("forced_only").text() == "1 forced (25.0%)"


def test_a_set_that_was_opened_is_never_written_over(user, tmp_path, monkeypatch):
    path = tmp_path / "mine.json"
    for dialog in ("getSaveFileName", "getOpenFileName"):
        monkeypatch.setattr(QFileDialog, dialog, lambda *_: (str(path), ""))
    more(user, "Save anchor set…")
    saved = path.read_bytes()
    more(user, "Open anchor set…")
    user.window.store.change_setup(sizes=(16.0, 64.0))  # which makes a new project
    user.settle()
    more(user, "Export training targets…")
    assert "mine.json" in user.window.findChild(QMessageBox).text()
    assert path.read_bytes() == saved


def test_the_anchors_tag_leaves_a_note_legible(user):
    store, canvas = user.window.store, user.find("canvas")
    runner = user.window.reviewing.runner
    runner.run(runner.session.note, ("object", 0), "look at this again")
    store.select(BoxRef(True, 0))
    user.settle()
    corner = canvas.transform.map(QPointF(0, 64)).toPoint()
    note = QRect(corner.x() + 3, corner.y() + 5, 90, 10)
    with_anchors = canvas.grab(note).toImage()
    assert user.find("anchor_status").text() == "1 anchor, best IoU 1.000"
    user.window.docks.toggle("anchors")
    user.settle()
    assert canvas.grab(note).toImage() == with_anchors


def test_a_mistyped_field_takes_the_focus(user):
    user.dock("anchors").edit()
    user.find("anchor_strides").setText("many")
    user.find("anchor_dialog").accept()
    assert user.find("anchor_dialog").focusWidget() is user.find("anchor_strides")
    assert user.find("anchor_strides").selectedText() == "many"
