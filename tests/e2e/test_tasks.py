"""The window's end of a task, and what it leaves of its host's interpreter."""

import gc
import os
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path

import pytest
from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QMessageBox

import reviewer
from reviewer.core.setup import Setup
from reviewer.core.source import Source
from reviewer.ui.tasks.runner import TaskRunner
from tests import faults
from tests.builders import one_of_each_error, saved
from tests.core import task_work


@pytest.fixture
def user(start):
    return start(one_of_each_error())


@pytest.mark.parametrize("process", [False, True])
def test_parts_and_then_the_result_arrive_on_the_windows_thread(user, process):
    runner, heard, threads = TaskRunner(user.window), [], set()
    runner.streamed.connect(lambda parts: (heard.extend(parts), threads.add(threading.current_thread())))
    runner.run(partial(task_work.squares, 200), heard.append, process=process)
    user.settle()
    assert (heard, threads) == ([*(n * n for n in range(200)), "all squared"], {threading.main_thread()})


def test_only_the_newest_answers(user):
    runner, heard, reports = TaskRunner(user.window), [], []
    runner.progress.connect(lambda *report: reports.append(report))
    runner.run(task_work.report_for_ever, heard.append)
    user.qtbot.waitUntil(lambda: ("Waiting", 1, 2) in reports)
    for number in range(3):
        runner.run(lambda _, number=number: number, heard.append)
    user.settle()
    assert heard == [2]


def test_a_process_that_dies_gives_a_message(user):
    TaskRunner(user.window).run(faults.killed, pytest.fail, process=True)
    user.settle()
    assert "stopped early" in user.window.findChild(QMessageBox).text()


def test_a_busy_task_pauses_until_the_window_has_caught_up(user):
    """Here the window never does, so each pause lasts its longest, and the work cannot end in time."""
    ended = threading.Event()

    def work(progress):
        for _ in range(5):
            sum(range(4_000_000))
            progress("Counting", 1, 2)
        ended.set()

    TaskRunner(user.window).run(work, lambda _: None)
    assert not ended.wait(0.45)
    user.qtbot.waitUntil(ended.is_set)


def test_cycles_are_freed_during_a_long_task_and_only_on_the_windows_thread(user):
    freed_on, made = [], threading.Event()

    def work(progress):
        made.wait()
        while True:
            gc.collect()
            progress("Collecting", 0, 0)
            threading.Event().wait(0.2)

    TaskRunner(user.window).run(work, pytest.fail)
    cycle = QObject()
    cycle.itself = cycle
    cycle.destroyed.connect(
        lambda *_: freed_on.append(threading.current_thread()), Qt.ConnectionType.DirectConnection
    )
    del cycle
    made.set()
    user.qtbot.waitUntil(lambda: bool(freed_on), timeout=30_000)
    assert freed_on == [threading.main_thread()]


def interpreter():
    return gc.isenabled(), gc.get_threshold(), gc.get_freeze_count(), sys.getswitchinterval()


def test_a_hosts_interpreter_is_left_alone(qtbot):
    before, callbacks, seen = interpreter(), list(gc.callbacks), []
    window = reviewer.show(one_of_each_error())
    qtbot.addWidget(window)
    seen.append(interpreter())
    TaskRunner(window).run(lambda _: interpreter(), seen.append)
    qtbot.waitUntil(lambda: len(seen) == 2)
    window.close()
    assert [*seen, interpreter()] == [before] * 3
    assert (gc.callbacks, gc.get_debug(), gc.garbage) == (callbacks, 0, [])


_SCRIPT = """
import gc, sys, threading, reviewer
from PySide6.QtCore import QCoreApplication, QMetaObject, Qt
from tests.builders import one_of_each_error

def quit_once_tuned():
    while sys.getswitchinterval() > 0.001:
        threading.Event().wait(0.05)
    QMetaObject.invokeMethod(QCoreApplication.instance(), "quit", Qt.ConnectionType.QueuedConnection)

if sys.argv[1:]:
    gc.freeze()
sys.setswitchinterval(0.5)
gc.set_threshold(1234)
threading.Thread(target=quit_once_tuned).start()
reviewer.show(one_of_each_error())
print(gc.isenabled(), gc.get_threshold()[0], sys.getswitchinterval(), gc.get_freeze_count() > 1000)
"""


def printed_by(script, *arguments):
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    command = [sys.executable, "-c", script, *arguments]
    ended = subprocess.run(command, env=environment, capture_output=True, timeout=120, check=True)
    assert b"Traceback" not in ended.stderr
    return ended.stdout.decode().split()


@pytest.mark.parametrize("frozen", [[], ["frozen"]])
def test_an_application_of_our_own_puts_the_interpreter_back(frozen):
    assert printed_by(_SCRIPT, *frozen) == ["True", "1234", "0.5", str(bool(frozen))]


_LEFT_OPEN = """
import time, reviewer.core.tasks  # before Qt, whose exit handler then runs first
from PySide6.QtWidgets import QApplication
from reviewer.ui.tasks.runner import TaskRunner
from tests.builders import one_of_each_error

app = QApplication([])
runner = TaskRunner(reviewer.show(one_of_each_error()))
runner.run(lambda _: (time.sleep(1), print("ended")), print)
time.sleep(0.2)
runner.run(lambda _: None, print)
"""


def test_a_script_may_end_with_the_window_open_and_busy():
    assert printed_by(_LEFT_OPEN) == ["ended"]


def test_a_frozen_program_opens_its_files(start, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", "Detection Reviewer.exe")
    assert start(Setup((Source(*saved(one_of_each_error(), tmp_path / "in")),))).counts() == (2, 5, 5)
