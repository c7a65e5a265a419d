"""What someone needs to name a table's columns: the names to choose from, and the table's first rows."""

import glob
from pathlib import Path

from reviewer.core.notes import InputError
from reviewer.core.progress import no_progress
from reviewer.core.source import Source
from reviewer.formats.discovery.locate import locate
from reviewer.formats.io.files import absolute, suffix_of
from reviewer.formats.labels import Request
from reviewer.formats.readers import delimited
from reviewer.formats.readers.csv_table import NOT_TABLES
from reviewer.formats.readers.headers import COLUMN_NAMES, SKIP
from reviewer.formats.spec import Spec

__all__ = ["COLUMN_NAMES", "SKIP", "first_rows"]


def first_rows(source: Source, truth: bool) -> list[list[str]]:
    """A few rows of one side, all with equally many cells. The first is the header, if there is one.

    Empty if that side is neither a table nor text rows, or cannot be read.
    """
    path = source.gt if truth else source.pred
    if path is None:
        return []
    is_parquet = suffix_of(path.name) in (".parquet", ".pq")
    try:
        if is_parquet:
            return _parquet_rows(path)
        spec = Spec(truth, "csv" if suffix_of(path.name) else "text")
        path, folder, files, _ = locate(path, spec, source.split)
        if not files or suffix_of(files[0]) in NOT_TABLES:
            return []
        return delimited.first_rows(Request(path, folder, files, spec, source.split, None, no_progress, ()))
    except InputError:
        return []


def _parquet_rows(path: Path) -> list[list[str]]:
    import duckdb

    from reviewer.formats.io.database import connect

    try:
        with connect() as connection:
            table = connection.read_parquet(glob.escape(str(absolute(path))), hive_partitioning=False)
            rows = table.limit(delimited.ROWS_TO_SHOW - 1).project("COLUMNS(*)::VARCHAR").fetchall()
            return [table.columns, *([(cell or "")[:200] for cell in row] for row in rows)]
    except (duckdb.Error, UnicodeError):
        return []
