"""DuckDB, which reads Parquet and writes CSV."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import duckdb

# No extension may be fetched or loaded, so nothing can reach the network, and nothing is spilt to disk.
_OFFLINE: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "temp_directory": "",
}


@contextmanager
def database() -> Iterator[duckdb.DuckDBPyConnection]:
    with duckdb.connect(config=_OFFLINE) as connection:
        connection.execute("SET enable_progress_bar = false")
        try:
            yield connection
        except RuntimeError as error:
            if str(error) != "Query interrupted":  # which is how DuckDB reports Ctrl+C
                raise
            connection.interrupt()
            raise KeyboardInterrupt from error
