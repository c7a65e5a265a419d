"""Choosing thresholds and comparing models in the window."""

import json

from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QFileDialog, QLabel, QPushButton

from reviewer.core.setup import Setup
from reviewer.core.source import Source
from reviewer.ui.widgets.settings import recent
from tests.builders import dataset, det, obj, ranked, saved, spaced


def press_button(user, text):
    user.click(next(button for button in user.window.findChildren(QPushButton) if button.text() == text))


def test_solving_for_a_goal_keeps_every_digit(start):
    score = 0.4567891234567
    user = start(dataset([obj(spaced(0))], [det(spaced(0), score), det(spaced(3), 0.456789)]))
    user.command("thresholds")
    assert f"use confidence {score}" in user.find("threshold_answer").text()
    press_button(user, "Use for all classes")
    user.find("confidence").setFocus()
    user.press(Qt.Key.Key_Return)
    assert (user.state.conf, user.counts()) == (score, (1, 0, 0))


def test_per_class_thresholds_apply_everywhere_and_are_saved(start, tmp_path, monkeypatch):
    objects = [obj(spaced(0)), obj(spaced(1), label=1)]
    predictions = [det(spaced(0), 0.8), det(spaced(3), 0.5), det(spaced(1), 0.1, label=1)]
    user = start(dataset(objects, predictions, classes=["cat", "dog"]))
    user.command("thresholds")
    user.choose("goal", "Recall at least")
    press_button(user, "Use per class")
    assert (user.counts(), user.rows("images")[0][3]) == ((2, 0, 0), "0")
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "t.json"), ""))
    press_button(user, "Save…")
    assert [row["conf"] for row in json.loads((tmp_path / "t.json").read_text())["classes"]] == [0.8, 0.1]
    user.click("per_class")
    assert user.counts() == (1, 1, 1)
    user.window.store.change_setup(thresholds=tmp_path / "t.json")
    user.settle()
    assert user.counts() == (2, 0, 0)


def test_dragging_the_line_sets_the_confidence(demo):
    demo.command("thresholds")
    plot = demo.find("rates_against_confidence")
    demo.click(plot.viewport(), plot.mapFromScene(plot.getViewBox().mapViewToScene(QPointF(0.7, 0.5))))
    assert abs(demo.state.conf - 0.7) < 0.01


def test_flipping_and_side_by_side_keep_the_zoom(demo):
    demo.command("zoom_in")
    zoomed, first = demo.find("canvas").transform, demo.counts()
    demo.press(Qt.Key.Key_M)
    assert (demo.find("model").currentText(), demo.find("canvas").transform) == ("shape-detector", zoomed)
    assert demo.counts() != first
    demo.command("side")
    left, right = demo.find("canvas"), demo.find("second_canvas")
    right.zoom(2)
    assert left.transform.m11() == right.transform.m11() == 2 * zoomed.m11()
    assert (left.scene.rows.point.tp, right.scene.rows.point.tp) == (first[0], demo.counts()[0])


def test_the_verdict_and_equal_false_alarms(start, tmp_path):
    truth, old = saved(ranked("TTF", 10), tmp_path, "old.json")
    new = saved(ranked("TTFTFTT", 10), tmp_path, "new.json")[1]
    user = start(Setup((Source(truth, old), Source(truth, new))))
    user.command("compare")
    user.qtbot.waitUntil(lambda: "Cannot tell from this data" in user.find("verdict").text())  # one image
    user.press(Qt.Key.Key_M)
    assert user.counts() == (5, 2, 5)
    user.choose("compared_at", "equal false alarms")
    assert user.counts() == (3, 1, 7)


def test_the_table_of_protocols(start):
    user = start(ranked("T", 2))
    user.command("protocols")
    texts = [label.text() for label in user.find("protocols").findChildren(QLabel)]
    for title, expected in {
        "COCO": "0.505",
        "VOC 2007": "0.545",
        "Ultralytics": "0.495",
        "YOLOv5": "0.750",
    }.items():
        assert expected in texts
        assert title in texts


def early_and_steady(folder):
    """Four objects. `early` has the better AP, but `steady` finds the last with fewer false alarms."""
    truth, early = saved(ranked("TTT" + "F" * 13 + "T", 4), folder, "early.json")
    return Setup((Source(truth, early), Source(truth, saved(ranked("FFTTTT", 4), folder, "steady.json")[1])))


def test_picking_the_best_model_for_a_goal(start, tmp_path, answer):
    user = start(early_and_steady(tmp_path))
    user.command("compare")
    user.choose("ranking_goal", "Recall at least")
    assert [[row[0], row[2], *row[4:]] for row in user.rows("models")] == [
        ["early", "★ best", "0.884", "23.5%", "100.0%", "13", "costly"],
        ["steady", "–", "0.895", "66.7%", "100.0%", "2", "★ best"],
    ]
    press_button(user, "Use the best")
    assert (user.state.model, user.state.conf, user.counts()) == (1, 0.895, (4, 2, 0))
    assert "against early" in user.find("ap_baseline").text()
    user.command("thresholds")
    assert user.find("goal").currentText() == "Recall at least"
    answer(tmp_path / "a.html")
    user.command("export_html")
    assert "The goal is recall of at least 0.9" in (tmp_path / "a.html").read_text("utf-8")


def test_each_model_keeps_its_own_class_thresholds(start, tmp_path):
    user = start(early_and_steady(tmp_path))
    user.command("thresholds")
    press_button(user, "Use per class")
    assert user.counts() == (3, 0, 1)
    user.command("next_model")
    assert (user.counts(), user.find("per_class").isVisible()) == ((4, 2, 0), False)
    user.window.store.set_class_conf({"class 0": 0.897})
    user.window.close()
    user = start(recent()[0])
    assert user.counts() == (2, 2, 2)
    user.command("next_model")
    assert user.counts() == (3, 0, 1)
