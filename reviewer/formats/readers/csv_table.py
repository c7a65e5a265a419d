"""A CSV or TSV table with a box on each row: any with known headers, or RetinaNet's without one."""

import io
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import compress, count, islice
from pathlib import Path
from typing import Any

import numpy as np

from reviewer.core.arrays import Ints
from reviewer.core.notes import InputError
from reviewer.core.provenance import Provenance, RecordList
from reviewer.formats.io.files import opened
from reviewer.formats.io.small_table import LINES_TO_SEARCH, possible_headers, split_line, table_rows
from reviewer.formats.labels import Labels, Request
from reviewer.formats.readers.cells import cell_labels
from reviewer.formats.readers.coding import as_text
from reviewer.formats.readers.packing import new_codes
from reviewer.formats.readers.tables import Plan, box_columns, numeric_columns, plan_columns, table_labels

_NUMBER = re.compile(r"\s*[-+]?[\d.,]*\d\.?([eE][-+]?\d+)?\s*")


@dataclass(frozen=True)
class _Table:
    path: Path
    delimiter: str
    skip: int  # the lines before the first row
    plan: Plan

    def provenance(self, positions: Ints | range) -> Provenance:
        """`positions` holds the line of each row, counted from 0."""
        return Provenance([RecordList(self.path, "line {number}")], positions)


@contextmanager
def _lines(path: Path) -> Iterator[Iterable[str]]:
    with opened(path) as file:
        yield io.TextIOWrapper(io.BufferedReader(file), "utf-8")  # type: ignore[type-var]


def read(request: Request) -> Labels:
    table = _find_header(request)
    if (labels := _read_clean(request, table)) is not None:
        return labels
    wanted = table.plan.texts + table.plan.numbers
    positions, rows = [], []
    with _lines(table.path) as lines:
        for number, row in table_rows(table.path, lines, table.skip, table.delimiter, table.plan.headers):
            positions.append(number - 1)
            rows.append([row[column] for column in wanted])
    cells = dict(zip(wanted, zip(*rows, strict=True) if rows else [()] * len(wanted), strict=True))
    return cell_labels(request, table.plan, cells, table.provenance(np.array(positions, np.int32)))


def _find_header(request: Request) -> _Table:
    path = request.path
    with _lines(path) as lines:
        start = list(islice(lines, LINES_TO_SEARCH))
    splits = list(possible_headers(start))
    for index, delimiter, cells in splits:
        if len(cells) > 2 and box_columns(cells):
            numeric = numeric_columns(split_line(line, delimiter) for line in start[index + 1 :])
            plan = plan_columns(cells, request, f"line {index + 1}", numeric)
            return _Table(path, delimiter, index + 1, plan)
    for _, delimiter, cells in splits:
        if headers := _retinanet_headers(cells):
            wide = ((index, row) for index, mark, row in splits if mark == delimiter and len(row) >= 6)
            first, row = next((index, row) for index, row in wide if any(row))
            # Four words in place of the corners are a header after all, whose columns may mean anything.
            if not any(row[1:5]) or any(map(_NUMBER.fullmatch, row[1:5])):
                return _Table(path, delimiter, first, plan_columns(headers, request))
    if not "".join(start).strip():
        raise InputError("empty-file", "the file is empty", path)
    index, _, cells = max(splits, key=lambda split: len(split[2]))
    plan_columns(cells, request, f"line {index + 1}")
    raise InputError("missing-column", "the table needs columns for the image, the class and the box", path)


def _retinanet_headers(cells: list[str]) -> list[str] | None:
    """The headers for a row of a path, four corners and a class name, perhaps with a score beside it."""
    numeric = [bool(_NUMBER.fullmatch(cell)) for cell in cells]
    while len(cells) > 6 and not cells[-1].strip():
        cells, numeric = cells[:-1], numeric[:-1]
    endings = {(False,): ["class"], (False, True): ["class", "score"], (True, False): ["score", "class"]}
    ending = endings.get(tuple(numeric[5:])) if len(cells) >= 6 and all(numeric[1:5]) else None
    return ending and ["path", "x1", "y1", "x2", "y2", *ending]


def _read_clean(request: Request, table: _Table) -> Labels | None:
    """The quick way, for a table whose rows are all complete and whose numbers are all plain."""
    plan = table.plan
    if len(plan.box) == 1:
        return None
    codes = {column: new_codes() for column in plan.texts}
    # Unwanted columns go through `len` rather than being skipped, so that a row with too many cells fails.
    converters: dict[Any, Any] = {
        column: len for column in range(len(plan.headers)) if column not in plan.numbers
    }
    converters |= {column: known.__getitem__ for column, known in codes.items()}
    counter = count(1)  # of the lines that are read
    with _lines(table.path) as lines, warnings.catch_warnings(action="ignore"):
        try:
            values = np.loadtxt(
                compress(islice(lines, table.skip, None), counter),
                delimiter=table.delimiter,
                quotechar='"',
                comments=None,
                converters=converters,
                ndmin=2,
            )
        except ValueError:
            return None
    positions: Ints | range = range(table.skip, table.skip + next(counter) - 1)
    if len(positions) != len(values):  # empty lines were passed over
        with _lines(table.path) as lines:
            positions = table.skip + np.flatnonzero(
                [line != "\n" for line in islice(lines, table.skip, None)]
            )
    if (
        not len(values)
        or len(values) != len(positions)
        or values.shape[1] != len(plan.headers)
        or any(re.search(r'^\s+"|\n', text) for known in codes.values() for text in known)
    ):
        return None
    texts = {
        column: as_text(list(known), values[:, column].astype(np.intp)) for column, known in codes.items()
    }
    return table_labels(
        request,
        plan,
        texts,
        {column: values[:, column] for column in plan.numbers},
        table.provenance(positions),
    )
