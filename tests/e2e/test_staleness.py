"""No view keeps rows, answers or the keyboard that belong to data which is no longer on show."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialog

from reviewer.ui.shell.docks import DOCKS
from reviewer.ui.widgets.table import DataTable
from tests.builders import dataset, det, obj

# In each of six images, a missed object of its own class and a confident prediction far from it.
LARGER = dataset(
    [obj((0, 0, 10, 10), i, i) for i in range(6)], [det((50, 50, 10, 10), 0.9, i, i) for i in range(6)]
)
SMALLER = dataset([obj((0, 0, 10, 10))], [], ["only.jpg"], ["only"])


def test_a_covered_table_gives_up_the_keyboard(start):
    user = start(LARGER)
    user.click_cell("images", 3, 0)
    user.press(Qt.Key.Key_N)
    user.settle()
    user.window.start(SMALLER)
    user.press(Qt.Key.Key_Down)
    assert QApplication.focusWidget() is user.find("canvas")
    assert (user.state.image, user.counts()) == (0, (0, 0, 1))


@pytest.mark.parametrize("how", ["covered", "closed", "floating"])
def test_no_dock_or_page_keeps_the_rows_of_other_data(start, how):
    user = start(LARGER)
    for page in ("gallery", "confusion", "thresholds", "picture"):
        user.command(page)
    for name in DOCKS:
        user.dock(name)
    for dock in user.window.docks.docks.values():
        if how == "closed":
            dock.close()
        elif how == "floating":
            dock.setFloating(True)
    user.window.start(SMALLER)
    user.settle()
    for dock in user.window.docks.docks.values():
        dock.grab()
    cells = {
        cell for table in user.window.findChildren(DataTable) for row in user.rows(table) for cell in row
    }
    assert not cells & {*LARGER.classes, *LARGER.images.names}
    assert user.find("gallery").count == 0
    user.dock("images")
    assert user.rows("images") == [["only.jpg", "0", "1", "1"]]


def test_an_answer_about_other_data_never_arrives(start):
    """An answer is delivered by the event loop, which does not turn between these steps."""
    user = start(LARGER)
    user.window.keyboard.go_to_page("thresholds")
    user.window.start(SMALLER)
    user.settle()
    assert user.rows("class_thresholds") == []


@pytest.mark.parametrize("command", ["choose_class", "write_note", "verdicts", "protocols"])
def test_a_dialog_about_other_data_closes(start, command):
    user = start(LARGER)

    def open_dialogs():
        return sum(dialog.isVisible() for dialog in user.window.findChildren(QDialog))

    user.command("next_suspect")
    user.command(command)
    assert open_dialogs() == 1
    user.window.start(SMALLER)
    user.settle()
    assert open_dialogs() == 0


def test_another_protocol_leaves_the_keyboard_and_the_tables_where_they_are(start):
    user = start(dataset([obj((0, 0, 10, 10), label=label) for label in range(80)], []))
    scrolled = user.find("classes").verticalScrollBar()
    scrolled.setValue(30)
    user.find("protocol").setFocus()
    user.choose("protocol", "VOC")
    assert user.state.evaluation.protocol.name == "voc"
    assert (user.window.focusWidget(), scrolled.value()) == (user.find("protocol"), 30)


def test_a_checked_image_leaves_the_unreviewed_list(start):
    user = start(LARGER)
    user.command("unreviewed")
    checked = user.state.data.images.names[user.state.image]
    user.command("check_image")
    assert sorted(row[0] for row in user.rows("images")) == sorted(set(LARGER.images.names) - {checked})


def test_every_dock_follows_the_corrected_labels_and_other_data_does_not(start):
    user = start(LARGER)
    for name in DOCKS:
        user.dock(name)
    session = user.state.project.review
    user.window.reviewing.runner.run(session.judge, ("object", 0), "wrong_class", fixed_class="new")
    user.window.reviewing.runner.run(session.add, 0, "drawn", (20, 20, 10, 10))
    user.window.store.select(session.added()["box"][0])
    user.command("corrected_labels")
    user.dock("classes")
    assert ({"new", "drawn"} <= {row[0] for row in user.rows("classes")}, user.counts()) == (True, (0, 6, 7))
    user.window.start(SMALLER)
    user.settle()
    assert (user.state.project.labels_used, user.state.selected, user.counts()) == ("original", (), (0, 0, 1))
    assert not user.find("corrected_labels").isVisible()


def test_corrected_labels_of_other_data_never_arrive(start):
    user = start(LARGER)
    user.window.reviewing.runner.run(user.state.project.review.judge, ("object", 0), "not_an_object")
    user.window.menus.actions["corrected_labels"].trigger()
    user.qtbot.waitUntil(lambda: user.window.reviewing.switcher.busy or not user.state.is_behind_labels)
    user.window.start(SMALLER)
    user.settle()
    assert (user.state.data.images.names, user.counts()) == (["only.jpg"], (0, 0, 1))
