"""Work in DuckDB stops when it is no longer wanted."""

import _thread
import itertools
import signal
import threading

import duckdb
import numpy as np
import pytest

from reviewer.formats.io.database import connect, run_queries
from reviewer.reports.csv_files import write_tables

# It takes many seconds, but it ends, so that a query that is not stopped fails the test and cannot hang it.
LONG_QUERY = "SELECT sum(hash(range)) FROM range(10_000_000_000)"


@pytest.fixture(autouse=True)
def ctrl_c_is_heard():
    """A process that was started in the background ignores it."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def cancel():
    raise KeyboardInterrupt


@pytest.mark.parametrize("stop", [cancel, _thread.interrupt_main])
@pytest.mark.parametrize("before_the_query", [False, True])
def test_cancel_and_ctrl_c_stop_a_query(stop, before_the_query):
    reports, stopped, endings = itertools.count(), threading.Event(), []

    def report():
        if next(reports) == 2:
            threading.Timer(0.02, stopped.set).start()
            stop()

    def query():
        assert not before_the_query or stopped.wait(30)
        try:
            endings.append(connection.sql(LONG_QUERY).fetchall())
        except duckdb.InterruptException:
            endings.append("interrupted")

    with connect() as connection, pytest.raises(KeyboardInterrupt):
        run_queries(connection, query, report)
    assert endings == ["interrupted"]


def test_an_export_cancelled_during_its_last_file_changes_nothing(tmp_path):
    (tmp_path / "a.csv").write_text("before")

    def cancel_once_begun(stage, done, total):
        if len(list(tmp_path.iterdir())) > 1:
            cancel()

    with pytest.raises(KeyboardInterrupt):
        write_tables(tmp_path, {"a.csv": {"n": np.arange(9)}}, progress=cancel_once_begun)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a.csv": "before"}
