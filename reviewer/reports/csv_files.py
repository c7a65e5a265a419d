"""Tables as CSV files that a spreadsheet opens safely."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from reviewer.core.files import replacing
from reviewer.core.progress import Progress, no_progress
from reviewer.core.spreadsheet import guarded
from reviewer.reports.columns import Table, Text


def write_tables(
    folder: Path, files: Mapping[str, Table], inputs: Sequence[Path] = (), progress: Progress = no_progress
) -> None:
    """Writes all the files or none."""
    import duckdb

    from reviewer.formats.io.database import connect, run_queries

    with replacing([folder / name for name in files], inputs) as drafts, connect() as db:
        for done, (draft, (name, table)) in enumerate(zip(drafts, files.items(), strict=True)):
            report = partial(progress, f"Writing {name}", done, len(files))
            try:
                run_queries(db, partial(_write, db, draft.absolute(), table), report)
            except duckdb.IOException as error:
                raise OSError(str(error).rpartition(": ")[2]) from error
        progress("Saving", 0, 0)  # the last chance to cancel


def write_table(
    path: Path, table: Table, inputs: Sequence[Path] = (), progress: Progress = no_progress
) -> None:
    write_tables(path.parent, {path.name: table}, inputs, progress)


def _write(db: Any, path: Path, table: Table) -> None:
    arrays, fields = {}, []
    for i, (name, column) in enumerate(table.items()):
        value = f"c{i}"
        if isinstance(column, Text):
            arrays[value] = column.codes.astype(np.int64) + 1
            # One string, split in the database: a list of thousands of parameters is slow to bind.
            joined = "\0".join(guarded(text.replace("\0", "")) for text in column.names)
            db.execute(f"SET VARIABLE names{i} = string_split(?, chr(0))", [joined])
            value = f"nullif(getvariable('names{i}')[{value}], '')"
        else:
            arrays[value] = np.ascontiguousarray(column)
        # The byte order mark tells Excel that the file is UTF-8.
        fields.append(f'{value} AS "{"" if i else chr(0xFEFF)}{name}"')
    db.register("source", arrays)
    db.sql(f"SELECT {', '.join(fields)} FROM source").write_csv(str(path), header=True, compression="none")
