"""What someone needs to name a table's columns: the names to choose from, and the table's first rows."""

import glob
from pathlib import Path

from reviewer.core.notes import InputError
from reviewer.core.progress import no_progress
from reviewer.core.source import Source
from reviewer.formats.discovery.table_files import locate_table
from reviewer.formats.io.files import absolute, suffix_of
from reviewer.formats.io.helpers import Helpers
from reviewer.formats.labels import Request
from reviewer.formats.readers.shared.headers import COLUMN_NAMES, SKIP
from reviewer.formats.readers.tables import delimited
from reviewer.formats.readers.tables.csv_table import NOT_TABLES
from reviewer.formats.readers.tables.plan import given_names, plan_of
from reviewer.formats.spec import Spec
from reviewer.formats.splits import SplitChoice

__all__ = ["COLUMN_NAMES", "SKIP", "first_rows", "names_in_use"]


def first_rows(source: Source, truth: bool) -> list[list[str]]:
    """A few rows of one side, all with equally many cells. The first is the header, if there is one.

    Empty if that side is neither a table nor text rows, or cannot be read.
    """
    path = source.gt if truth else source.pred
    if path is None:
        return []
    try:
        spec, split = Spec(truth), SplitChoice(source.split)
        path, folder, files, kind = locate_table(path, spec, split)
        if kind.name == "parquet":
            return _parquet_rows(path)
        if not files or suffix_of(files[0]) in NOT_TABLES:
            return []
        return delimited.first_rows(Request(path, folder, files, spec, split, None, no_progress, Helpers()))
    except InputError:
        return []


def names_in_use(source: Source, truth: bool, rows: list[list[str]]) -> list[str]:
    """For each column of `first_rows`, the name that the user or its header gives it, or `SKIP`."""
    first, given = rows[0] if rows else [], given_names(source.gt_columns if truth else source.pred_columns)
    if given:
        return (given + [SKIP] * len(first))[: len(first)]
    plan = plan_of(first, truth)
    return plan.names() if plan else [SKIP] * len(first)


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
