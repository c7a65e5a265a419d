"""CSV as a spreadsheet saves it, and small tables of anything but boxes."""

import csv
import io
import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from reviewer.core.notes import InputError
from reviewer.core.spreadsheet import unguarded
from reviewer.formats.io.documents import invalid
from reviewer.formats.io.files import read_text

DELIMITERS = ",;\t|"
LINES_TO_SEARCH = 30  # for the header, below any title


def split_line(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return []


def possible_headers(lines: Iterable[str]) -> Iterator[tuple[int, str, list[str]]]:
    """Each of the first lines, split by each delimiter: the line's index, the delimiter and the cells."""
    for index, line in enumerate(islice(lines, LINES_TO_SEARCH)):
        for delimiter in DELIMITERS:
            yield index, delimiter, split_line(line, delimiter)


def table_rows(
    path: Path, lines: Iterable[str], skip: int, delimiter: str, header: Sequence[str]
) -> Iterator[tuple[int, list[str]]]:
    """The rows after the first `skip` lines, each with its line number and at least as long as `header`.

    Empty rows, comments, Markdown fences and repeats of the header in joined files are left out.
    """
    width, headers = len(header), (list(header), [title.strip() for title in header])
    reader = csv.reader(islice(lines, skip, None), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            line = skip + reader.line_num
            if not "".join(row).strip() or (row[0].startswith(("#", "```")) and not "".join(row[1:]).strip()):
                continue
            if len(row) > width and "".join(row[width:]).strip():
                template = "the row has {cells} cells, but there are {width} columns"
                raise InputError("long-row", template, path, f"line {line}", cells=len(row), width=width)
            if row[:width] not in headers:
                yield line, row + [""] * (width - len(row))
    except csv.Error as error:
        raise invalid(path, f"line {skip + reader.line_num}", "CSV", str(error)) from error


@dataclass(frozen=True)
class SideTable:
    path: Path
    titles: list[str]
    key: int  # the column that identifies a row
    rows: list[tuple[int, list[str]]]  # each with its line number, and as long as `titles`

    def column(self, *titles: str) -> int | None:
        """The first of these columns that the table has."""
        return _find(self.titles, titles)

    def number(self, line: int, text: str) -> float:
        try:
            value = float(text.rstrip("%").replace(",", ".") + "e-2" * text.endswith("%"))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise InputError("not-a-number", "{cell!r} is not a number", self.path, f"line {line}", cell=text)
        return value


def _find(cells: list[str], titles: Collection[str]) -> int | None:
    folded = [cell.casefold().replace(" ", "_") for cell in cells]
    return next((folded.index(title) for title in titles if title in folded), None)


def read_side_table(path: Path, keys: Collection[str]) -> SideTable:
    """The header is the first row with one of the titles `keys`."""
    lines = io.StringIO(read_text(path), newline=None).readlines()
    for index, delimiter, header in possible_headers(lines):
        titles = [title.strip() for title in header]
        if sum(map(bool, titles)) > 1 and (key := _find(titles, keys)) is not None:
            rows = [
                (line, [unguarded(cell.strip()) for cell in row[: len(titles)]])
                for line, row in table_rows(path, lines, index + 1, delimiter, header)
            ]
            return SideTable(path, titles, key, rows)
    template = "the table needs a header with a column named {title}, and at least one more"
    raise InputError("no-header", template, path, title=next(iter(keys)))
