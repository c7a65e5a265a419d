"""Parting the lines of a text table into cells, where no known header shows how."""

import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from reviewer.formats.io.files import opened, suffix_of
from reviewer.formats.io.small_table import DELIMITERS, LINES_TO_SEARCH, split_line
from reviewer.formats.labels import Request
from reviewer.formats.readers.shared.text_rows import split_cells

SPACES = " "  # as a delimiter: whatever parts the cells of text rows
_NUMBER = re.compile(r"\s*[-+]?[\d.,]*\d\.?([eE][-+]?\d+)?%?\s*")
_TOTAL = re.compile(r"(?i)\s*((grand )?totals?|sum):?\s*")
_FILES_TO_SEARCH = 200  # for one that has rows
ROWS_TO_SHOW = 8


@contextmanager
def text_lines(path: Path) -> Iterator[Iterator[str]]:
    with opened(path) as file:
        yield io.TextIOWrapper(io.BufferedReader(file), "utf-8")  # type: ignore[type-var]


def first_lines(path: Path) -> list[str]:
    with text_lines(path) as lines:
        return list(islice(lines, LINES_TO_SEARCH))


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def says_total(cell: str) -> bool:
    return bool(_TOTAL.fullmatch(cell))


def cells_of(line: str, delimiter: str) -> list[str]:
    if delimiter != SPACES:
        return split_line(line, delimiter)
    return split_line(line.strip().replace("\t", " "), " ") if '"' in line else split_cells(line)


def sample_rows(request: Request, width: int = 0) -> tuple[str, list[list[str]]]:
    """The delimiter, and the first rows of the first file that has any. Titles and comments are left out.

    A delimiter that gives `width` cells is preferred.
    """
    found: tuple[str, list[list[str]]] = (SPACES, [])
    for name in request.files[:_FILES_TO_SEARCH]:
        lines = [line for line in first_lines(request.folder / name) if line.strip()[:1] not in ("", "#")]
        tables = {mark: _usual_rows([cells_of(line, mark) for line in lines]) for mark in DELIMITERS + SPACES}
        tables = {mark: rows for mark, rows in tables.items() if rows}
        if not tables:
            continue
        delimiter = _likeliest_delimiter(tables, width, suffix_of(name) in (".csv", ".tsv"))
        found = delimiter, tables[delimiter]
        if len(found[1][0]) > 2 or len(found[1][0]) == width:
            break
    return found


def first_rows(request: Request) -> list[list[str]]:
    """A few rows as their cells, with the header if there is one, for the user to name the columns by."""
    return sample_rows(request)[1][:ROWS_TO_SHOW]


def _usual_rows(rows: Sequence[list[str]]) -> list[list[str]]:
    """The rows with the commonest number of cells, without any columns at the end that are empty in all."""
    rows = [[cell.strip() for cell in row] for row in rows if "".join(row).strip()]
    filled = [max(column for column, cell in enumerate(row) if cell) + 1 for row in rows]
    # Titles, and rows without a box, are short however many they are.
    counts = Counter(width for width in filled if 2 * width > max(filled))
    width = max(counts, key=lambda each: (counts[each], each), default=0)
    if rows and filled[0] > width and not any(map(is_number, rows[0])) and len(rows[0]) == len(rows[-1]):
        width = filled[0]  # a header over empty columns
    return [
        row[:width] for row, own in zip(rows, filled, strict=True) if own <= width <= len(row) and own > 1
    ]


def _likeliest_delimiter(tables: dict[str, list[list[str]]], width: int, is_csv: bool) -> str:
    def numbers(mark: str) -> int:
        return max(sum(map(is_number, row)) for row in tables[mark])

    marks = [mark for mark, rows in tables.items() if len(rows[0]) == width] or list(tables)
    # Spaces may as well be part of a name or of a cell that holds a whole box, so they come last.
    strict = [mark for mark in marks if mark != SPACES and (is_csv or numbers(mark) >= 4)]
    return max(strict or marks, key=lambda mark: (numbers(mark), len(tables[mark][0])))
