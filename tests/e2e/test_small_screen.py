"""What must be legible in the default layout at 1366x768, also with long names."""

import pytest
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractButton, QListWidget, QScrollArea

from reviewer.core.setup import Setup
from reviewer.core.source import Source
from reviewer.imaging.decode import Picture
from reviewer.ui.canvas.backdrop import render
from reviewer.ui.canvas.overlay import BLANK
from reviewer.ui.canvas.scene import Scene
from tests.builders import dataset, det, obj, saved, spaced

LONG = "六角螺栓（不锈钢）" * 3 + "_with_a_flange_and_a_long_thread" * 2


def test_every_reason_and_its_meaning_is_in_sight(demo):
    def cut_texts():
        fits = table.fontMetrics().horizontalAdvance
        cells = [(text, table.columnWidth(i)) for row in demo.rows(table) for i, text in enumerate(row)]
        return [text for text, width in cells if fits(text) > width - 10]

    table = demo.dock("errors").table
    assert len(demo.rows(table)) == 10
    assert (table.verticalScrollBar().maximum(), table.horizontalScrollBar().maximum()) == (0, 0)
    assert cut_texts() == []
    for row in reversed(range(10)):
        demo.click_cell(table, row, 1)
    demo.settle()
    assert len(demo.rows(table)) > 10
    assert (cut_texts(), table.horizontalScrollBar().maximum()) == ([], 0)
    duplicate = next(i for i, row in enumerate(demo.rows(table)) if row[1].startswith("duplicate"))
    assert "its object was already found" in table.model().index(duplicate, 4).data(
        Qt.ItemDataRole.ToolTipRole
    )
    demo.window.resizeDocks([demo.window.docks.docks["errors"]], [620], Qt.Orientation.Horizontal)
    demo.settle()
    assert demo.rows(table)[duplicate][-1] == "its object was already found"


def test_the_classes_need_no_scrolling_with_their_own_confidences(demo):
    demo.window.store.set_class_conf({"nut": 0.5})
    demo.settle()
    assert demo.find("classes").horizontalScrollBar().maximum() == 0


@pytest.mark.parametrize("class_conf", [None, {"fiber_cable": 0.5}])
def test_a_comparison_leaves_room_for_class_names_and_errors(start, tmp_path, class_conf):
    data = dataset([obj(spaced(0))], [det(spaced(0), 0.9)], classes=["fiber_cable"])
    user = start(Setup(tuple(Source(*saved(data, tmp_path, f"{name}.json")) for name in "ab")))
    user.window.store.set_class_conf(class_conf)
    user.settle()
    table = user.find("classes")
    assert table.horizontalScrollBar().maximum() == 0
    assert table.fontMetrics().horizontalAdvance("fiber_cable") <= table.columnWidth(0) - 10


def test_a_long_model_name_leaves_room_for_its_confidence(start, tmp_path):
    data = dataset([obj(spaced(0))], [det(spaced(0), 0.9)])
    sources = tuple(Source(*saved(data, tmp_path, f"{name}.json")) for name in (LONG, "b"))
    user = start(Setup(sources))
    user.command("side")
    canvas = user.find("canvas")
    assert canvas.shown_caption().endswith("confidence 0.25")
    assert canvas.fontMetrics().horizontalAdvance(canvas.shown_caption()) < canvas.width()


def test_long_classes_are_chosen_without_scrolling_sideways(start):
    user = start(dataset([obj(spaced(0))], [], classes=[LONG, "b"]))
    user.command("next_error")
    user.command("choose_class")
    names = user.find("class_dialog").findChild(QListWidget)
    assert not names.horizontalScrollBar().isVisible()
    assert names.visualItemRect(names.item(0)).width() <= names.viewport().width()


def test_no_intervals_are_promised_without_an_answer(start):
    user = start(dataset([obj(spaced(0))], []))
    user.command("thresholds")
    assert user.find("threshold_answer").text().endswith("there are no predictions.")


def test_a_label_stays_inside_a_picture_drawn_at_twice_the_scale(start):
    user = start(dataset([obj((270, 100, 28, 40))], [], classes=["washers"]))
    user.command("next_error")
    image = render(
        Picture((300, 200)), Scene(user.state.rows, selected=0), user.window.font(), QSize(600, 400), 2
    )
    # The name is wider than its box, so it must begin left of the box in order to end at the edge.
    assert image.pixelColor(2 * 262, 2 * 97) != QColor(BLANK)


def test_the_open_dialogs_picture_needs_no_scrolling(start, tmp_path):
    user = start(Setup((Source(*saved(dataset([obj(spaced(0))], [det(spaced(0), 0.9)]), tmp_path)),)))
    user.command("open")
    dialog = user.find("open_dialog")
    next(each for each in dialog.findChildren(QAbstractButton) if each.text() == "&More options").click()
    dialog.resize(940, 480)
    user.settle()
    cards = dialog.findChild(QScrollArea)
    assert (cards.verticalScrollBar().isVisible(), cards.horizontalScrollBar().isVisible()) == (False, False)
    dialog.reject()
