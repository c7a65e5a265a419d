"""A child that fails to end makes its test hang, which pytest's `faulthandler_timeout` reports."""

import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from reviewer.core.child import child_process
from tests.core.child_work import add_with_numpy, introduce_and_wait


@pytest.fixture(scope="module")
def venv_python(tmp_path_factory):
    """On Windows this is a launcher, which runs Python as a second process."""
    folder = tmp_path_factory.mktemp("python") / "private"
    venv.create(folder, symlinks=sys.platform != "win32")
    return folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def test_a_child_imports_numpy_and_keeps_its_standard_streams_apart():
    with child_process(add_with_numpy, subprocess.PIPE) as child:
        assert child.stdout.read() == b"10"


def test_leaving_the_block_ends_the_child():
    with child_process(introduce_and_wait, subprocess.PIPE) as child:
        assert int(child.stdout.readline().split()[0]) == child.pid
        assert child.poll() is None
    assert child.returncode not in (None, 0)


@pytest.mark.parametrize("in_venv", [False, True], ids=["this Python", "a venv"])
def test_a_child_ends_when_its_parent_is_killed(venv_python, in_venv):
    python, prefix = (venv_python, "private") if in_venv else (sys.executable, Path(sys.prefix).name)
    script = f"import sys; sys.path[:] = {sys.path!r}; import tests.core.child_work as w; w.be_a_parent()"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([python, "-c", script], text=True, **pipes) as started:
        parent, known_as, child, childs_prefix = started.stdout.readline().strip().split(maxsplit=3)
        os.kill(int(parent), getattr(signal, "SIGKILL", signal.SIGTERM))
        assert started.stderr.read() == ""
    assert (child, childs_prefix) == (known_as, prefix)
