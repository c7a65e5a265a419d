"""A model in place of predictions, in the window."""

import threading
from pathlib import Path

import pytest
from PySide6.QtWidgets import QLabel, QPushButton

from reviewer.cli import main
from reviewer.core.progress import no_progress
from reviewer.core.setup import Setup
from reviewer.core.source import Source
from reviewer.ui.opening.loading import load
from reviewer.ui.opening.preview import cards_of
from reviewer.ui.widgets import settings
from tests.e2e.test_accessible_names import controls, nameless
from tests.e2e.test_opening import drop_and_open, name_files
from tests.e2e.test_opening_options import read_again
from tests.inference.networks import (
    cats,
    checkpoint_at,
    final,
    picture,
    plain,
    pretend_package,
    pretend_ultralytics,
    truth,
)


@pytest.mark.usefixtures("onnxruntime")
def test_a_dropped_model_is_run_and_compared_with_its_tiles(start, tmp_path):
    labels, model = cats(tmp_path), final(tmp_path / "best.onnx")
    user = start(Setup())
    drop_and_open(user, model, labels)
    user.settle()
    assert user.counts() == (3, 0, 0)
    user.command("open")
    dialog = user.find("open_dialog")
    user.click(next(each for each in controls(dialog) if each.accessibleName() == "Add a model to compare"))
    user.find("model_2_path").setText(str(model))
    user.find("tile").setText("100")
    user.click(dialog.open_button)
    user.qtbot.waitUntil(lambda: user.state.project.names == ["best", "best tiled 100"], timeout=30_000)
    assert [each.tile for each in settings.recent()[0].sources] == [None, 100]


@pytest.mark.usefixtures("onnxruntime")
def test_the_dialog_asks_what_is_open_and_tries_one_picture(start, tmp_path):
    model = plain(tmp_path / "plain.onnx", metadata={"names": ["dog", "cat"]})
    user = start(Setup())
    user.command("open")
    assert not user.find("model_fields").isVisible()
    dialog = name_files(user, cats(tmp_path), model)
    assert (user.find("model_fields").isVisible(), dialog.open_button.isEnabled()) == (True, False)
    assert nameless(controls(dialog)) == []
    choices = [each for each in dialog.findChildren(QPushButton) if each.text() == "Use this reading"]
    assert (
        sum("this picture: 1.00" in each.text() for each in dialog.findChildren(QLabel)) == len(choices) == 8
    )
    user.click(choices[0])
    assert "trial on one picture" in read_again(user)
    assert (user.find("model_resize").currentText(), user.find("model_pixels").currentText()) == (
        "stretch",
        "0-1",
    )
    assert len(dialog.result_so_far.datasets[0].images) == 1
    user.click(dialog.open_button)
    assert not dialog.isVisible()
    user.settle()
    assert (user.counts(), user.state.setup.sources[0].only_predicted) == ((3, 0, 0), False)


@pytest.mark.usefixtures("onnxruntime")
def test_the_reading_that_suits_a_model_comes_first(tmp_path):
    picture(tmp_path / "images/a.png", (128, 64))
    labels = truth(tmp_path, {"a.png": [32, 0, 32, 64]}, (128, 64))  # where a letterbox puts the box
    model = plain(tmp_path / "plain.onnx", metadata={"names": ["dog", "cat"]})
    failure = load(Setup((Source(labels, model, model_pixels="0-1"),)), no_progress, sample=True)
    assert [card.setup.sources[0].model_resize for card in cards_of(failure)] == ["letterbox", "stretch"]


def test_a_checkpoint_is_asked_about_each_time_and_its_crash_leaves_the_window(demo, tmp_path, monkeypatch):
    imported = pretend_package(tmp_path, monkeypatch, "ultralytics", "os._exit(139)")
    model = checkpoint_at(tmp_path / "best.pt")
    setup, before = Setup((Source(cats(tmp_path), model),)), demo.counts()
    demo.window.opener.open(setup)
    demo.settle()
    assert ("can run any code" in read_again(demo), imported.exists()) == (True, False)
    demo.click("allow_model")
    demo.settle()
    assert ("best.pt crashed" in read_again(demo), imported.exists(), demo.counts()) == (True, True, before)
    demo.find("open_dialog").reject()
    imported.unlink()
    demo.window.opener.open(setup)
    demo.settle()
    assert (demo.find("allow_model").isVisible(), imported.exists()) == (True, False)
    demo.find("open_dialog").reject()


def test_consent_to_a_checkpoint_does_not_outlast_its_run(start, tmp_path, monkeypatch):
    imported = pretend_ultralytics(tmp_path, monkeypatch)
    user = start(Setup())
    user.command("open")
    name_files(user, cats(tmp_path), checkpoint_at(tmp_path / "best.pt"))
    assert not imported.exists()
    user.click("allow_model")
    user.settle()
    assert user.counts() == (3, 0, 0)
    imported.unlink()
    opener = user.window.opener
    opener.reload()
    user.settle()
    assert not opener.dialog.isVisible()  # the cache has it all
    for number in range(3):
        picture(tmp_path / f"images/{number}.png", colour=(0, 9, number))
    for again in (opener.reload, opener.ask, lambda: opener.open(settings.recent()[0])):
        again()
        user.settle()
        assert (user.find("allow_model").isVisible(), imported.exists()) == (True, False)
        opener.dialog.reject()


def test_the_command_line_leaves_the_question_to_the_window(start, tmp_path, monkeypatch):
    imported, launched = pretend_package(tmp_path, monkeypatch, "ultralytics", ""), []
    monkeypatch.setattr("reviewer.ui.launch.launch", lambda *arguments: launched.append(arguments))
    assert main([str(cats(tmp_path)), str(checkpoint_at(tmp_path / "best.pt")), "hf:some/model"]) == 0
    setup, allowed = launched[0]
    assert allowed == {Path("hf:some/model")}
    user = start(setup)
    assert (user.find("allow_model").text(), imported.exists()) == ("Run best.pt", False)
    user.find("open_dialog").reject()


def test_the_window_is_usable_during_a_run_which_can_be_cancelled(demo, tmp_path, monkeypatch):
    imported = pretend_package(tmp_path, monkeypatch, "onnxruntime", "import time; time.sleep(60)")
    opener, threads = demo.window.opener, threading.active_count()
    opener.open(Setup((Source(cats(tmp_path), final(tmp_path / "best.onnx")),)))
    demo.qtbot.waitUntil(imported.exists, timeout=30_000)
    demo.window.store.change_setup(max_dets=1)
    demo.qtbot.waitUntil(lambda: demo.state.setup.max_dets == 1 and not opener.runner.busy)
    assert opener.model_runner.busy
    demo.cancel_progress()
    demo.qtbot.waitUntil(lambda: threading.active_count() <= threads)
    assert (opener.model_runner.busy, len(demo.rows("images"))) == (False, 40)
    opener.ask()  # to resume
    dialog = demo.find("open_dialog")
    assert dialog.form.predictions == [tmp_path / "best.onnx"]
    dialog.reject()
