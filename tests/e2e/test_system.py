"""Starting on a real X server, and saying why where that cannot be done."""

import importlib
import os
import pkgutil
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QDialog

import reviewer.ui
from reviewer import InputError
from reviewer.core.setup import Setup
from reviewer.core.source import Source
from reviewer.ui import system_check
from reviewer.ui.shell import crashes
from reviewer.ui.shell.centre import PAGES
from reviewer.ui.widgets.settings import recent
from tests.shape_scenes import mask_files

ROOT = Path(__file__).parents[2]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")


def environment(**changes):
    kept = {
        k: v
        for k, v in os.environ.items()
        if k not in ("DISPLAY", "WAYLAND_DISPLAY") and not k.startswith("QT_")
    }
    return kept | changes


@linux_only
@pytest.mark.parametrize(
    ("changes", "cause"), [({}, "DISPLAY is not set"), ({"DISPLAY": ":4093"}, "does not answer")]
)
def test_no_display_gives_its_cause(need, changes, cause):
    result = subprocess.run(
        [sys.executable, ROOT / "main.py", "demo"], env=environment(**changes), capture_output=True, text=True
    )
    need("libraries for the window are missing" not in result.stderr, "Qt's X11 libraries are not installed")
    assert (result.returncode, cause in result.stderr, "Traceback" in result.stderr) == (2, True, False)


@linux_only
def test_a_missing_library_gives_its_package(monkeypatch):
    monkeypatch.setitem(system_check.GRAPHICS_LIBRARIES, "libnowhere.so.1", "libnowhere1")
    with pytest.raises(InputError, match=r"sudo apt install libnowhere1\n"):
        system_check.check_system()


@linux_only
def test_the_demo_starts_on_a_real_x_server(need):
    need(shutil.which("xvfb-run"), "xvfb-run is not installed")
    command = ["xvfb-run", "-a", sys.executable, ROOT / ".ci/start_window.py"]
    result = subprocess.run(
        command, env=environment(PYTHONPATH=str(ROOT)), capture_output=True, text=True, timeout=120
    )
    assert result.returncode == 0, result.stderr
    assert "xcb" in result.stdout


def test_an_unexpected_error_is_shown_and_loses_nothing(demo, monkeypatch):
    before = demo.counts()
    monkeypatch.setattr(sys, "excepthook", lambda *_: None)
    with crashes.shown_in(demo.window):
        QTimer.singleShot(0, lambda: 1 / 0)
        QTimer.singleShot(0, lambda: [][0])
        demo.qtbot.waitUntil(lambda: demo.window.findChild(QDialog, "crash") is not None)
        demo.settle()
    (dialog,) = demo.window.findChildren(QDialog, "crash")
    demo.click("copy_details")
    assert "ZeroDivisionError" in QApplication.clipboard().text()
    assert dialog.isVisible()
    assert demo.counts() == before


def test_a_fault_in_painting_is_shown_once_and_the_window_carries_on(demo, monkeypatch):
    faults = []
    monkeypatch.setattr(sys, "excepthook", lambda kind, *_: faults.append(kind))
    demo.window.store.decorations.append(lambda *_: 1 / 0)
    with crashes.shown_in(demo.window):
        demo.find("canvas").update()
        demo.qtbot.waitUntil(lambda: demo.window.findChild(QDialog, "crash") is not None)
        (dialog,) = demo.window.findChildren(QDialog, "crash")
        dialog.close()
        image = demo.state.image
        demo.command("next_image")
        demo.window.grab()
        demo.settle()
        demo.window.store.decorations.pop()
    assert (faults, demo.state.image != image) == ([ZeroDivisionError], True)
    assert not any(each.isVisible() for each in demo.window.findChildren(QDialog, "crash"))


def test_every_class_that_handles_events_is_guarded():
    unguarded = [
        f"{module.name}.{cls.__name__}.{name}"
        for module in pkgutil.walk_packages(reviewer.ui.__path__, "reviewer.ui.")
        for cls in vars(importlib.import_module(module.name)).values()
        if isinstance(cls, type) and cls.__module__ == module.name
        for name, member in vars(cls).items()
        if re.fullmatch("paint|event|eventFilter|[a-z].*Event", name) and not hasattr(member, "__wrapped__")
    ]
    assert unguarded == []


def test_thresholds_given_as_numpy_numbers_are_remembered(start, tmp_path):
    user = start(Setup((Source(*mask_files(tmp_path)),)))
    user.window.store.set_iou(np.float64(0.6))
    user.window.store.set_conf(np.float32(0.75))
    user.window.close()
    assert (recent()[0].iou, recent()[0].conf) == (0.6, 0.75)


def test_no_key_has_two_meanings(demo):
    keys = [key.toString() for action in demo.window.menus.actions.values() for key in action.shortcuts()]
    assert len(keys) == len(set(keys)) > 30


def test_the_default_layout_fits_a_small_screen(demo):
    for name in PAGES:
        demo.command(name)
    assert (demo.window.width(), demo.window.height()) == (1366, 740)
