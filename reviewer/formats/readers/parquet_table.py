"""A Parquet table with a box on each row."""

import glob
import re
from functools import partial
from typing import Any

import duckdb
import numpy as np

from reviewer.core.notes import InputError
from reviewer.core.provenance import Provenance
from reviewer.formats.io.database import Connection, connect, run_queries
from reviewer.formats.io.files import absolute, check_file
from reviewer.formats.labels import Labels, Request
from reviewer.formats.readers.cells import cell_labels
from reviewer.formats.readers.tables import Plan, plan_columns

_NUMERIC = re.compile(r"FLOAT|DOUBLE|DECIMAL\(.*\)|\w*INT(EGER)?")


def read(request: Request) -> Labels:
    path = request.path
    check_file(path)
    try:
        with connect() as connection:
            report = partial(request.progress, f"Reading {request.spec.side}", 0, 0)
            plan, cells = run_queries(connection, partial(_cells, connection, request), report)
    except (duckdb.Error, UnicodeError) as error:
        cause = str(error).splitlines()[0].partition("Error: ")[2] or "it is damaged"
        raise InputError(
            "bad-parquet", "this cannot be read as Parquet: {cause}", path, cause=cause
        ) from error
    return cell_labels(
        request, plan, cells, Provenance.in_order(path, "row {number}", len(cells[plan.box[0]]))
    )


def _cells(connection: Connection, request: Request) -> tuple[Plan, dict[int, Any]]:
    # DuckDB would take `*` and `[` in a path as a pattern, and `a=b` in it as a column.
    table = connection.read_parquet(glob.escape(str(absolute(request.path))), hive_partitioning=False)
    numeric = [column for column, kind in enumerate(table.types) if _NUMERIC.fullmatch(str(kind))]
    plan = plan_columns(table.columns, request, numeric=numeric)
    return plan, _fetch(table, plan)


def _fetch(table: duckdb.DuckDBPyRelation, plan: Plan) -> dict[int, Any]:
    wanted = plan.texts + plan.numbers
    is_list = [str(kind).endswith("]") for kind in table.types]
    parts = []
    for column in wanted:
        field = f"#{column + 1}"
        if plan.box == [column] and is_list[column]:
            fits = f"coalesce(len({field}), 0) IN (0, 4)"
            check = f"CASE WHEN {fits} THEN {field} ELSE error('a box needs 4 numbers') END"
            parts += [f"({check})[{place}]::DOUBLE AS c{column}_{place}" for place in range(1, 5)]
        else:
            parts.append(f"{field}::VARCHAR AS c{column}" if is_list[column] else f"{field} AS c{column}")
    fetched = {
        name: _unmasked(values) for name, values in table.project(", ".join(parts)).fetchnumpy().items()
    }
    cells = {column: fetched.get(f"c{column}") for column in wanted}
    if cells[plan.box[0]] is None:
        cells[plan.box[0]] = np.column_stack([fetched[f"c{plan.box[0]}_{place}"] for place in range(1, 5)])
    return cells | {column: fetched[f"c{column}"].tolist() for column in plan.texts}


def _unmasked(values: Any) -> Any:
    """A column with NaN or None for its nulls."""
    if not isinstance(values, np.ma.MaskedArray):
        return values
    null: Any = np.nan if values.dtype.kind == "f" else None
    return np.where(values.mask, null, values.data)
