"""A Parquet table with a box on each row, or with an image and its objects on each."""

import glob
import re
from functools import partial
from typing import Any

import duckdb
import numpy as np

from reviewer.core.notes import InputError
from reviewer.core.provenance import Provenance
from reviewer.formats.io.database import Connection, connect, fetch_columns, run_queries
from reviewer.formats.io.files import absolute, check_file
from reviewer.formats.labels import Labels, Request
from reviewer.formats.readers.records import from_parquet
from reviewer.formats.readers.records.from_parquet import as_json, box_parts
from reviewer.formats.readers.tables.cells import cell_labels
from reviewer.formats.readers.tables.plan import Plan, plan_columns

_NUMERIC = re.compile(r"FLOAT|DOUBLE|DECIMAL\(.*\)|\w*INT(EGER)?")


def read(request: Request) -> Labels:
    path = request.path
    check_file(path)
    try:
        with connect() as connection:
            report = partial(request.progress, f"Reading {request.spec.side}", 0, 0)
            return run_queries(connection, partial(_labels, connection, request), report)
    except (duckdb.Error, UnicodeError) as error:
        cause = str(error).splitlines()[0].partition("Error: ")[2] or "it is damaged"
        raise InputError(
            "bad-parquet", "this cannot be read as Parquet: {cause}", path, cause=cause
        ) from error


def _labels(connection: Connection, request: Request) -> Labels:
    # DuckDB would take `*` and `[` in a path as a pattern, and `a=b` in it as a column.
    file = glob.escape(str(absolute(request.path)))
    table = connection.read_parquet(file, hive_partitioning=False)
    if (by_image := from_parquet.read(request, connection, table, file)) is not None:
        return by_image
    numeric = [column for column, kind in enumerate(table.types) if _NUMERIC.fullmatch(str(kind))]
    plan = plan_columns(table.columns, request, numeric=numeric)
    cells = _fetch(table, plan)
    provenance = Provenance.in_order(request.path, "row {number}", len(cells[plan.box[0]]))
    return cell_labels(request, plan, cells, provenance)


def _fetch(table: duckdb.DuckDBPyRelation, plan: Plan) -> dict[int, Any]:
    parts = {}  # the SQL for each column: one expression, or four for a box
    for column in plan.texts + plan.numbers:
        field = f"#{column + 1}"
        if column in plan.shapes and str(table.types[column]).endswith(("]", ")")):
            parts[column] = [as_json(field)]
        elif not str(table.types[column]).endswith("]"):
            parts[column] = [field]
        else:
            parts[column] = box_parts(field) if plan.box == [column] else [f"{field}::VARCHAR"]
    fetched = iter(fetch_columns(table, [part for each in parts.values() for part in each]))
    cells = {
        column: np.column_stack([next(fetched) for _ in each]) if len(each) > 1 else next(fetched)
        for column, each in parts.items()
    }
    return cells | {column: cells[column].tolist() for column in plan.texts}
