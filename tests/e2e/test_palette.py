"""Finding commands by typing, and starting with no console."""

import sys

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from reviewer.cli import no_console, tuning
from reviewer.ui.shell.search_words import SEARCH_WORDS


def search(user, text):
    user.press(Qt.Key.Key_K, Qt.KeyboardModifier.ControlModifier)
    field = user.find("command_search")
    user.qtbot.keyClicks(field, text)
    return field, [field.results.item(i).text() for i in range(field.results.count())]


def test_a_command_is_found_by_its_words_in_any_order_and_run(demo):
    field, listed = search(demo, "NEGATIVES see")
    assert listed == ["Analyse › See the false negatives"]
    demo.qtbot.keyClick(field, Qt.Key.Key_Return)
    demo.settle()
    assert (demo.state.page, demo.state.focus.title) == ("gallery", "false negatives")


def test_everyday_words_lead_to_their_command(demo):
    wanted = {
        "duplicates": "Analyse › Dataset › Duplicates and leaks",
        "leak": "Analyse › Dataset › Duplicates and leaks",
        "threshold": "View › Thresholds",
        "convert to YOLO": "File › Export › Dataset, crops or files…",
        "export": "File › Export › Dataset, crops or files…",
        "brightness": "View › Adjust brightness…",
        "find blurry pictures": "Analyse › Dataset › Problems in pictures and labels",
        "best checkpoint": "View › Compare",
        "fix labels": "Go › Panel › Review",
        "errors": "Go › Panel › Errors",
        "dark mode": "View › Theme › Dark",
        "shortcuts": "Help › Keys",
    }
    demo.click("find_command")
    field, first = demo.find("command_search"), {}
    for typed in wanted:
        field.setText(typed)
        first[typed] = field.results.item(0).text().split("  ")[0]
    assert first == wanted
    field.setText("leaks")
    demo.qtbot.keyClick(field, Qt.Key.Key_Return)
    demo.settle()
    assert (demo.state.page, demo.find("dataset_duplicates").isChecked()) == ("dataset", True)
    assert SEARCH_WORDS.keys() <= demo.window.menus.actions.keys()


def test_what_cannot_be_used_is_not_offered(demo):
    field, listed = search(demo, "verdicts as csv")  # there are none yet
    assert listed == []
    demo.qtbot.keyClick(field, Qt.Key.Key_Return)
    demo.settle()
    assert demo.state.page == "picture"


def test_without_a_console_a_failure_is_a_dialog(qtbot, monkeypatch, tmp_path):
    shown = []
    monkeypatch.setattr(QMessageBox, "exec", lambda box: shown.append(box.text()))
    monkeypatch.setattr(tuning, "for_window", lambda: None)
    for name, value in {"argv": ["gui", str(tmp_path / "gone.json")], "stdout": None, "stderr": None}.items():
        monkeypatch.setattr(sys, name, value)
    assert no_console.main() == 2
    assert "gone.json" in shown[0]
