"""Finding commands by typing, and starting with no console."""

import sys

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from reviewer.cli import no_console, tuning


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
