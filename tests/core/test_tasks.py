"""A task that fails to end makes its test hang, which pytest's `faulthandler_timeout` reports."""

import _thread
import os
import signal
import subprocess
import sys
import threading
import time
import venv
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
import pytest

from reviewer.core.notes import InputError, WorkStopped
from reviewer.core.tasks import Cancelled, Task
from tests import faults
from tests.core import task_work as work

ROOT = Path(__file__).parents[2]


@pytest.fixture(params=["thread", "process", "frozen"])
def start(request, monkeypatch):
    """Starts a task each way. A frozen program asks for a process, but its executable is not Python."""
    if request.param == "frozen":
        monkeypatch.setattr(sys, "frozen", True, raising=False)
        monkeypatch.setattr(sys, "executable", "Detection Reviewer.exe")
    return lambda work, **options: Task(work, process=request.param != "thread", **options).start()


def in_process(work, **options):
    return Task(work, process=True, **options).start()


def until(condition):
    while not condition():
        time.sleep(0.01)


def has_ended(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


def test_parts_come_in_order_and_then_the_result(start):
    task = start(partial(work.squares, 1000), backlog=3)
    assert list(task.stream()) == [number * number for number in range(1000)]
    assert (task.result(), task.progress) == ("all squared", ("Squaring", 999, 1000))


def test_an_error_follows_the_parts_before_it(start):
    parts = []
    with pytest.raises(InputError, match=r"a\.json: only 3") as raised:
        parts.extend(start(work.refuse).stream())
    assert (parts, raised.value.code) == ([1], "too-few")


@pytest.mark.parametrize("ctrl_c", [False, True])
def test_a_waiting_caller_hears_progress_and_can_cancel(start, request, ctrl_c):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background process ignores it
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))

    def progress(*report):
        if report == ("Waiting", 1, 2):
            _thread.interrupt_main() if ctrl_c else 1 / 0

    task = start(work.report_for_ever)
    with pytest.raises(KeyboardInterrupt if ctrl_c else ZeroDivisionError):
        task.result(progress)
    assert (task.done, type(task.error)) == (True, Cancelled)


def test_work_pauses_until_its_parts_are_taken(start, tmp_path):
    made = tmp_path / "made"
    made.touch()
    with start(partial(work.count_on_disk, made, 2**21), backlog=2) as task:
        until(lambda: made.stat().st_size >= 3)
        assert not task.wait(0.3)
        assert made.stat().st_size < 12  # a backlog and a message on each side of the pipe
        assert len(list(zip(range(30), task.stream(), strict=False))) == 30


def test_a_blocking_call_is_interrupted():
    entered, released = threading.Event(), threading.Event()
    task = Task(lambda _: (entered.set(), released.wait(), 1 / 0), interrupt=released.set).start()
    entered.wait()
    task.cancel()
    with pytest.raises(Cancelled):
        task.result()


def test_work_past_its_last_report_gives_its_result_though_cancelled():
    entered, released = threading.Event(), threading.Event()
    task = Task(lambda _: (entered.set(), released.wait(), "written")[-1]).start()
    entered.wait()
    task.cancel()
    released.set()
    assert task.result() == "written"


def test_of_a_burst_of_requests_only_the_first_and_last_run():
    entered, released, ran, ended = threading.Event(), threading.Event(), [], []

    def first(progress):
        entered.set()
        released.wait()
        ran.append("first")
        progress("Going on", 0, 0)

    tasks = [Task(first, on_end=ended.append).start()]
    entered.wait()
    for number in range(2000):
        tasks.append(Task(lambda _, n=number: ran.append(n), on_end=ended.append).start(replacing=tasks[-1]))
    released.set()
    tasks[-1].result()
    assert (ran, ended) == (["first", 1999], tasks)
    assert {type(task.error) for task in tasks[:-1]} == {Cancelled}


def test_a_process_is_killed_by_its_replacement():
    old = in_process(work.one_part_then_wait)
    pid = next(parts := old.stream())
    assert Task(work.process_id, process=True).start(replacing=old).result() not in (pid, os.getpid())
    with pytest.raises(Cancelled):
        next(parts)
    assert has_ended(pid)


def test_a_process_that_is_cancelled_as_it_starts_leaves_nothing():
    before = psutil.Process().children()
    in_process(work.one_part_then_wait).stop()
    assert psutil.Process().children() == before


@pytest.mark.parametrize(
    ("fault", "error", "text"),
    [
        (faults.killed, WorkStopped, "stopped early"),
        (faults.out_of_memory, MemoryError, None),
        (faults.bug, RuntimeError, r"(?s)KeyError in a helper process.*faults\.py"),
        (work.give_a_lock, RuntimeError, "cannot pickle"),
    ],
)
def test_a_child_that_fails_says_how(fault, error, text, capfd):
    with pytest.raises(error, match=text):
        in_process(fault).result()
    assert capfd.readouterr() == ("", "")


def test_a_child_imports_numpy_and_keeps_its_standard_streams_apart():
    assert in_process(work.add_with_numpy).result() == (10, b"")


def test_a_child_can_start_a_child():
    assert len({os.getpid(), *in_process(work.through_another_child).result()}) == 3


def test_a_script_is_not_run_again_and_ends_though_its_tasks_have_not(tmp_path):
    lines = [
        f"import sys; sys.path.insert(0, {str(ROOT)!r})",
        "from reviewer.core.tasks import Task",
        "slow = {'numpy', 'subprocess', 'dataclasses', 'logging'} & set(sys.modules)",
        "from tests.core import task_work as work",
        "open(sys.argv[0] + '.runs', 'a').write(f'once {slow}')",
        "Task(work.process_id, process=True).start().result()",
        "Task(work.one_part_then_wait, process=True).start()",
        "Task(work.report_for_ever).start()",
    ]
    (script := tmp_path / "script.py").write_text("\n".join(lines), encoding="utf-8")
    ended = subprocess.run([sys.executable, "-S", script], capture_output=True, check=True)
    assert (ended.stderr, (tmp_path / "script.py.runs").read_bytes()) == (b"", b"once set()")


@pytest.mark.parametrize("in_venv", [False, True], ids=["this Python", "a venv"])
def test_a_child_ends_when_its_parent_is_killed(tmp_path, in_venv):
    python, prefix = sys.executable, Path(sys.prefix).name
    if in_venv:  # on Windows its python.exe is a launcher, which runs Python as a second process
        venv.create(tmp_path / (prefix := "private"), symlinks=sys.platform != "win32")
        python = tmp_path / prefix / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    script = f"import sys; sys.path[:] = {sys.path!r}; import tests.core.task_work as w; w.be_a_parent()"
    with subprocess.Popen([python, "-c", script], text=True, stdout=subprocess.PIPE) as started:
        parent, child, childs_parent, childs_prefix = started.stdout.readline().strip().split(maxsplit=3)
        os.kill(int(parent), getattr(signal, "SIGKILL", signal.SIGTERM))
    until(lambda: has_ended(int(child)))
    assert (childs_parent, childs_prefix) == (parent, prefix)
