"""DuckDB, which reads Parquet and writes CSV."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import duckdb
import numpy as np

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


def fetch_columns(table: duckdb.DuckDBPyRelation, expressions: Sequence[str]) -> list[Any]:
    """An array for each SQL expression, with NaN or None for its nulls."""
    named = ", ".join(f"{expression} AS column_{at}" for at, expression in enumerate(expressions))
    return [_unmasked(values) for values in table.project(named).fetchnumpy().values()]


def _unmasked(values: Any) -> Any:
    if not isinstance(values, np.ma.MaskedArray):
        return values
    null: Any = np.nan if values.dtype.kind == "f" else None
    return np.where(values.mask, null, values.data)
