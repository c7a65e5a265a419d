"""DuckDB, which reads Parquet and writes CSV."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import duckdb

from reviewer.core.tasks import Task

T = TypeVar("T")
Connection = duckdb.DuckDBPyConnection

# No extension may be fetched or loaded, so nothing can reach the network, and nothing is spilt to disk.
_OFFLINE: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "temp_directory": "",
}


@contextmanager
def connect() -> Iterator[Connection]:
    """Running out of memory raises `MemoryError`, so that no file is blamed for it."""
    try:
        with duckdb.connect(config=_OFFLINE) as connection:
            yield connection
    except duckdb.OutOfMemoryException as error:
        raise MemoryError from error


def run_queries(connection: Connection, queries: Callable[[], T], report: Callable[[], None]) -> T:
    """Calls `report` until the queries end. If it raises they are stopped, as they are by Ctrl+C.

    Left to DuckDB, Ctrl+C would wait for whatever its workers have begun.
    """
    connection.execute("SET enable_progress_bar = false")
    report()
    return Task(lambda _: queries(), interrupt=connection.interrupt).start().result(lambda *_: report())
