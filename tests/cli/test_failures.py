"""Exit status 3: a failure that is neither bad input nor an unmet requirement."""

import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import duckdb
import pytest

from reviewer import Project
from reviewer.core.tasks import Task
from tests import faults

MAIN = Path(__file__).parents[2] / "main.py"


@pytest.fixture(autouse=True)
def no_traceback(monkeypatch):
    monkeypatch.delenv("REVIEWER_TRACEBACK", raising=False)


def assert_one_message(result, text):
    assert (result.status, result.out, result.err.count("\n")) == (3, "", 1)
    assert result.err.startswith("reviewer: ")
    assert text in result.err


@pytest.mark.parametrize(
    ("fault", "text"), [(faults.out_of_memory, "out of memory"), (faults.bug, "KeyError")]
)
@pytest.mark.parametrize("command", ["evaluate", "thresholds", "compare", "protocols", "anchors", "", "demo"])
def test_every_command(run, files, monkeypatch, command, fault, text):
    monkeypatch.setattr(Project, "__init__", fault)
    monkeypatch.setitem(sys.modules, "reviewer.ui.launch", SimpleNamespace(launch=fault))
    paths = {"compare": (*files, files[1]), "demo": ()}.get(command, files)
    assert_one_message(run(*command.split(), *paths), text)


@pytest.mark.parametrize(
    ("work", "text"),
    [(faults.killed, "stopped early"), (faults.out_of_memory, "ran out of memory"), (faults.bug, "KeyError")],
)
def test_a_helper_process(run, files, monkeypatch, work, text):
    monkeypatch.setattr(Project, "__init__", lambda *_, **__: Task(work, process=True).start().result())
    assert_one_message(run("evaluate", *files), text)


def test_the_traceback_is_given_on_request(run, files, monkeypatch):
    monkeypatch.setattr(Project, "__init__", faults.bug)
    assert "REVIEWER_TRACEBACK=1" in run("evaluate", *files).err
    monkeypatch.setenv("REVIEWER_TRACEBACK", "1")
    result = run("evaluate", *files)
    assert (result.status, "faults.py" in result.err) == (3, True)


def test_a_database_without_memory_does_not_blame_the_file(run, files, tmp_path, monkeypatch):
    rows = "SELECT repeat('a', 9999999) AS image, 'cat' AS class, 1 AS x1, 1 AS y1, 9 AS x2, 9 AS y2"
    duckdb.sql(rows).write_parquet(str(tmp_path / "p.parquet"))
    connect = duckdb.connect
    monkeypatch.setattr(duckdb, "connect", lambda config: connect(config=config | {"memory_limit": "1MB"}))
    assert_one_message(run("evaluate", files[0], tmp_path / "p.parquet"), "out of memory")


def started(words, **streams):
    return subprocess.run([sys.executable, MAIN, *words], text=True, **{"stderr": subprocess.PIPE} | streams)


@pytest.mark.parametrize("options", [["--json"], ["--require", "map50>=1"], ["--help"]])
def test_standard_output_that_cannot_be_written(files, options):
    with files[0].open() as read_only:
        result = started(["evaluate", *files, *options], stdout=read_only)
    assert (result.returncode, result.stderr.count("reviewer: "), "Traceback" in result.stderr) == (
        3,
        1,
        False,
    )
    assert result.stderr.splitlines()[-1].startswith("reviewer: standard output cannot be written")


def test_the_status_holds_when_standard_error_cannot_be_written(files):
    with files[0].open() as read_only:
        assert started(["evaluate", "none.json", files[1]], stderr=read_only).returncode == 2


@pytest.mark.skipif(os.name != "posix", reason="Windows does not tell a closed pipe from other failures")
def test_a_reader_that_has_left_is_no_unmet_requirement(files):
    reading, writing = os.pipe()
    os.close(reading)
    result = started(["evaluate", *files], stdout=writing)
    os.close(writing)
    assert (result.returncode, "reviewer: " in result.stderr) == (141, False)
