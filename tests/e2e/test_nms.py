"""NMS in the window. The counts are worked out by hand from `doubled`."""

import threading
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox

from reviewer.core.setup import Setup
from reviewer.core.source import Source
from reviewer.metrics.box_refs import BoxRef
from reviewer.metrics.outcomes import Outcome
from reviewer.metrics.overlaps import search
from tests.builders import dataset, det, doubled, obj, saved

REPEAT = BoxRef(False, 1)


@pytest.fixture
def setup(tmp_path):
    return Setup((Source(*saved(doubled(), tmp_path / "in")),))


@pytest.fixture
def user(start, setup):
    user = start(setup)
    user.click("nms_button")
    user.settle()
    return user


def slide(user, hundredths):
    user.find("nms_slider").setValue(hundredths)
    user.settle()


def test_the_figures_follow_the_slider(user):
    assert (user.counts(), user.find("nms_button").text()) == ((3, 2, 0), "NMS off")
    assert "only suppress further" in user.find("nms_limit").text()
    assert "By class, it changes nothing from 0.80 up" in user.find("nms_limit").text()
    user.find("nms_slider").setValue(70)
    assert (user.counts(), user.find("nms_button").text()) == ((3, 1, 0), "NMS 0.70")  # in the same frame
    user.choose("nms_scope", "Across classes")
    assert (user.counts(), "from 0.90 up" in user.find("nms_limit").text()) == ((3, 0, 0), True)
    slide(user, 30)
    assert user.counts() == (2, 0, 1)
    slide(user, 100)
    assert (user.counts(), user.find("nms_scope").currentText()) == ((3, 2, 0), "Off")


def test_the_best_setting_is_plotted_and_can_be_used(user):
    settings, f1 = user.find("f1_against_nms").plotItem.listDataItems()[1].getData()
    assert dict(zip(settings, f1, strict=True)).items() >= {1: 6 / 8, 0.85: 6 / 7, 0.5: 1, 0.4: 4 / 5}.items()
    assert user.find("nms_advice").text().startswith("Use NMS 0.75 across classes")
    user.click("use_nms")
    assert (user.counts(), user.find("use_nms").isEnabled()) == ((3, 0, 0), False)


def test_suppressed_boxes_can_be_seen(user):
    assert not user.find("show_suppressed").isVisible()
    slide(user, 70)
    row = user.rows("boxes")[-1]
    assert (row[0], row[-1]) == ("suppressed", "suppressed by cat 0.90, overlap 0.80")
    canvas = user.find("canvas")
    assert Outcome.SUPPRESSED in canvas.scene.rows.outcome[canvas.scene.drawn]
    user.click("show_suppressed")
    assert Outcome.SUPPRESSED not in canvas.scene.rows.outcome[canvas.scene.drawn]
    assert user.find("suppressed").text() == "1 suppressed"
    user.click("suppressed")
    assert user.find("gallery").entries.row.tolist() == [1]
    slide(user, 30)
    assert user.find("gallery").entries.row.tolist() == [1, 4]
    user.window.store.set_conf(0.65)
    assert (user.find("suppressed").text(), user.find("gallery").count) == ("1 suppressed", 1)


def test_verdicts_hold_and_the_reviewed_figures_follow(user):
    def reviewed():
        return tuple(int(user.find(f"reviewed_{name}").text()) for name in ("tp", "fp", "fn"))

    user.dock("review")
    for box, key in (REPEAT, Qt.Key.Key_1), (BoxRef(True, 2), Qt.Key.Key_5):  # a model error; not an object
        user.window.centre.take_focus()
        user.window.store.select(box)
        user.press(key)
        user.settle()
    assert reviewed() == (2, 3, 0)
    slide(user, 30)
    assert (user.counts(), reviewed(), user.state.review.unfit) == ((2, 1, 1), (2, 1, 0), [])
    user.command("nms_turn_off")
    assert (reviewed(), user.state.review.on_box(*REPEAT).verdict) == ((2, 3, 0), "model_error")


def test_it_outlasts_a_reload_and_another_protocol(user):
    slide(user, 70)
    user.command("reload")
    user.choose("protocol", "Ultralytics")
    assert (user.counts(), user.find("nms").value()) == ((3, 1, 0), 0.7)


def test_it_is_saved_and_loaded_with_the_thresholds(user, answer, monkeypatch, tmp_path):
    slide(user, 70)
    user.command("thresholds")
    answer(path := tmp_path / "thresholds.json")
    user.command("thresholds_save")
    user.command("nms_turn_off")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
    user.command("load_thresholds")
    assert user.find("nms_button").text() == "NMS 0.70"
    user.command("nms_turn_off")
    user.command("reload")
    assert (user.find("nms_button").text(), user.state.setup.thresholds) == ("NMS off", path)


def test_on_large_data_the_last_setting_follows_the_one_in_hand(user):
    user.window.store.pending.large, gate = 0, threading.Event()
    user.hold_up(user.dock("nms").changer, gate)
    for hundredths in (30, 50, 70):
        user.find("nms_slider").setValue(hundredths)
    assert (user.counts(), user.find("nms").value()) == ((3, 2, 0), 0.7)
    gate.set()
    user.settle()
    assert (user.counts(), user.find("nms").value()) == ((3, 1, 0), 0.7)


def test_raw_output_that_is_too_much_to_match_opens_with_nms(start, tmp_path, monkeypatch):
    monkeypatch.setattr(search, "MOST_PAIRS", 5000)
    found = [det((i / 100, 0, 100, 100), 0.9 - i / 10_000) for i in range(2000)]
    data = dataset([obj((i, 0, 100, 100)) for i in range(3)], found)
    user = start(Setup((Source(*saved(data, tmp_path)),), nms=0.5))
    user.dock("review")
    user.dock("nms")
    assert user.find("nms_advice").text().startswith("No setting can be suggested")
    slide(user, 80)  # which a shift of 11.12 is just under, so a second box is kept
    assert user.counts() == (2, 0, 1)
    user.command("nms_turn_off")
    assert "too many to match" in user.window.findChild(QMessageBox).text()
    assert (user.counts(), user.find("nms").value()) == ((2, 0, 1), 0.8)


def test_it_fits_a_small_screen_beside_every_other_control(start, setup):
    user = start(replace(setup, sources=setup.sources * 2, nms=0.55, nms_any_class=True))
    user.window.store.set_class_conf({"cat": 0.5})
    user.window.store.change(equal_in="precision")
    panel = user.dock("nms")
    controls = user.find("nms_button").parent()
    assert controls.isVisible()
    assert controls.minimumSizeHint().width() <= controls.width()
    assert (user.window.width(), user.window.height()) == (1366, 740)
    assert panel.layout().totalMinimumHeightForWidth(panel.width()) <= panel.height()
