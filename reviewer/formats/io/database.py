"""DuckDB, which reads Parquet and writes CSV."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Any, TypeVar

import duckdb

T = TypeVar("T")
Connection = duckdb.DuckDBPyConnection

# No extension may be fetched or loaded, so nothing can reach the network, and nothing is spilt to disk.
_OFFLINE: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "temp_directory": "",
}
_REPORT_SECONDS = 0.05


@contextmanager
def connect() -> Iterator[Connection]:
    """Running out of memory raises `MemoryError`, so that no file is blamed for it."""
    try:
        with duckdb.connect(config=_OFFLINE) as connection:
            yield connection
    except duckdb.OutOfMemoryException as error:
        raise MemoryError from error


def stoppable(connection: Connection, queries: Callable[[], T], report: Callable[[], None]) -> T:
    """Runs the queries in a thread, and calls `report` until they end. If it raises, they are stopped.

    Ctrl+C stops them too. Left to DuckDB, that would wait for whatever its workers have begun.
    """

    def quietly() -> T:
        connection.execute("SET enable_progress_bar = false")
        return queries()

    report()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(quietly)
        try:
            while wait([running], _REPORT_SECONDS).not_done:
                report()
        finally:
            while not running.done():  # an interrupt between two queries is lost
                connection.interrupt()
                wait([running], _REPORT_SECONDS)
    return running.result()
