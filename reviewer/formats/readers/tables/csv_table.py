"""Tables as text: CSV or TSV with known headers, RetinaNet's without one, and any rows with named columns."""

import re
import warnings
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from itertools import chain, compress, count, islice
from pathlib import Path
from typing import Any

import numpy as np

from reviewer.core.arrays import Ints
from reviewer.core.notes import InputError
from reviewer.core.provenance import Provenance, RecordList
from reviewer.formats.image_names import without_suffix
from reviewer.formats.io.files import suffix_of
from reviewer.formats.io.small_table import LINES_TO_SEARCH, possible_headers, table_rows
from reviewer.formats.labels import Labels, Request
from reviewer.formats.readers.shared.coding import as_text
from reviewer.formats.readers.shared.headers import PACKED, find_box, key_of
from reviewer.formats.readers.shared.packing import new_codes
from reviewer.formats.readers.shared.text_rows import split_cells
from reviewer.formats.readers.tables.cells import cell_labels
from reviewer.formats.readers.tables.delimited import (
    SPACES,
    cells_of,
    first_lines,
    first_rows,
    is_number,
    sample_rows,
    says_total,
    text_lines,
)
from reviewer.formats.readers.tables.plan import Plan, given_names, not_a_table, numeric_columns, plan_columns
from reviewer.formats.readers.tables.table_labels import table_labels

# What a box's cell may hold, unlike a header such as `x1`.
_BOX_VALUE = re.compile(r"(?i)^[-+.\[(]*(\d|nan$|na$|n/a$|null$|none$|-$)|\d \d")
NOT_TABLES = (".json", ".jsonl", ".ndjson", ".odgt", ".xml", ".yaml", ".yml", ".data")


@dataclass(frozen=True)
class Table:
    """How the files of a request are laid out."""

    delimiter: str
    plan: Plan
    skip: int | None = None  # the lines before the first row; None to find that in each file

    @contextmanager
    def body(self, path: Path) -> Iterator[tuple[int, Iterator[str]]]:
        """The number of lines before a file's first row, and the lines from there on."""
        with text_lines(path) as lines:
            start = list(islice(lines, LINES_TO_SEARCH))
            if self.skip is None and self._has_other_delimiter(start):
                lines = (self.delimiter.join(split_cells(line)) + "\n" for line in chain(start, lines))
                start = list(islice(lines, LINES_TO_SEARCH))
            skip = self._lines_above_rows(start) if self.skip is None else self.skip
            yield skip, chain(start[skip:], lines)

    def _has_other_delimiter(self, lines: Sequence[str]) -> bool:
        """Whether one file among several was saved differently, so that its rows would pass for titles."""
        is_parted = (2 * line.count(self.delimiter) >= len(self.plan.headers) - 1 for line in lines)
        if self.delimiter == SPACES or any(is_parted):
            return False
        return any(sum(map(is_number, split_cells(line))) >= 4 for line in lines)

    def _lines_above_rows(self, lines: Sequence[str]) -> int:
        """How many of the lines are titles, a header, or the likes of DOTA's `gsd:0.14`."""
        width, skip = len(self.plan.headers), 0
        for index, line in enumerate(lines):
            cells = [cell.strip() for cell in cells_of(line, self.delimiter)]
            filled = [cell for cell in cells if cell]
            box = [cell for column, cell in enumerate(cells) if column in self.plan.box and cell]
            is_short = len(cells) <= width // 2 or (len(filled) == 1 and " " in filled[0] and not box)
            is_title = is_short and all(without_suffix(cell) == cell for cell in cells)
            is_comment = re.match(r"#(?![A-Z/0]+[!?]|N/A)", line)  # and not a spreadsheet's #DIV/0!
            # pandas heads columns that have no names with their numbers.
            is_numbered = len(filled) >= width - 1 and filled == list(map(str, range(len(filled))))
            if is_title or is_comment or (is_numbered and not index):
                skip += skip == index
            elif any(_BOX_VALUE.search(cell) for cell in box):
                break
            elif box:  # a header, with any titles above it
                skip = index + 1
        return skip


def read(request: Request) -> Labels:
    if request.columns:
        return _read_named(request)
    return read_table(request, find_header(request) or _without_header(request))


def _read_named(request: Request) -> Labels:
    if request.files and suffix_of(request.files[0]) in NOT_TABLES:
        raise not_a_table(request)
    if not request.files:
        return Labels.empty(request.path, request.spec)
    names = given_names(request.columns)
    delimiter, rows = sample_rows(request, len(names))
    with _showing_rows(request):
        plan = plan_columns(_with_whole_class(rows[0], names, delimiter) if rows else names, request)
    labels = read_table(request, Table(delimiter, plan))
    if plan.images and len(request.files) > 1:
        file = labels.provenance.list_column()
        file_of = np.zeros(len(labels.images), np.intp)
        file_of[labels.image] = file
        template, remedy = "another file has rows for this image too", "Give one of the files"
        labels.refuse(file_of[labels.image] != file, "several-datasets", template, remedy=remedy)
    return replace(labels, format="a table with named columns")


@contextmanager
def _showing_rows(request: Request) -> Iterator[None]:
    """Gives an error about the columns the first rows, by which the user can name them."""
    try:
        yield
    except InputError as error:
        if "rows" in error.values:
            error.values["rows"] = first_rows(request)
        raise


def _with_whole_class(cells: list[str], names: Sequence[str], delimiter: str) -> list[str]:
    """A row with as many cells as there are names, if a class's spaces are all that made it longer."""
    surplus = len(cells) - len(names)
    start = next((column for column, name in enumerate(names) if key_of(name) in ("class", "label")), None)
    if delimiter != SPACES or surplus <= 0 or start is None:
        return cells
    words = cells[start : start + surplus + 1]
    if any(is_number(word) or without_suffix(word) != word for word in words):
        return cells
    return [*cells[:start], " ".join(words), *cells[start + surplus + 1 :]]


def find_header(request: Request) -> Table | None:
    """The table, if one of the first lines of the file is a header with a box."""
    start = first_lines(request.path)
    spaced = ((index, SPACES, line.split()) for index, line in enumerate(start[:1]))
    for index, delimiter, cells in chain(possible_headers(start), spaced):
        is_packed = len(cells) == 2 and any(key_of(cell) in (*PACKED, "bbox") for cell in cells)
        if (len(cells) > 2 or is_packed) and find_box(cells, request.spec.truth):
            numeric = numeric_columns(cells_of(line, delimiter) for line in start[index + 1 :])
            return Table(delimiter, plan_columns(cells, request, f"line {index + 1}", numeric), index + 1)
    return None


def _without_header(request: Request) -> Table:
    start = first_lines(request.path)
    splits = list(possible_headers(start))
    for _, delimiter, cells in splits:
        if headers := _retinanet_headers(cells):
            wide = ((index, row) for index, mark, row in splits if mark == delimiter and len(row) >= 6)
            first, row = next((index, row) for index, row in wide if any(row))
            # Four words in place of the corners are a header after all, whose columns may mean anything.
            if not any(row[1:5]) or any(map(is_number, row[1:5])):
                return Table(delimiter, plan_columns(headers, request), first)
    if not "".join(start).strip():
        raise InputError("empty-file", "the file is empty", request.path)
    index, _, cells = max(splits, key=lambda split: len(split[2]))
    if len(cells) > 1 and not any(map(is_number, cells)):
        with _showing_rows(request):
            plan_columns(cells, request, f"line {index + 1}")  # says what a header lacks
    raise unknown_columns(request, request.path, f"line {index + 1}", start[index])


def unknown_columns(request: Request, path: Path | None, place: str, line: str) -> InputError:
    """The error for rows that are in no known layout. `line` is one of them."""
    return InputError(
        "unknown-columns",
        "nothing says what the columns hold in rows such as '{row}'",
        path,
        place,
        remedy="Name them in order with {option}, from {names} and - for one to skip",
        row=line.strip()[:160],
        rows=first_rows(request),
        option=request.spec.columns_option,
        names=["image", "class", "score", "xmin", "ymin", "xmax", "ymax", "width", "height", "x1 to y4"],
    )


def _retinanet_headers(cells: list[str]) -> list[str] | None:
    """The headers for a row of a path, four corners and a class name, perhaps with a score beside it."""
    numeric = [is_number(cell) for cell in cells]
    while len(cells) > 6 and not cells[-1].strip():
        cells, numeric = cells[:-1], numeric[:-1]
    endings = {(False,): ["class"], (False, True): ["class", "score"], (True, False): ["score", "class"]}
    ending = endings.get(tuple(numeric[5:])) if len(cells) >= 6 and all(numeric[1:5]) else None
    return ending and ["path", "x1", "y1", "x2", "y2", *ending]


def read_table(request: Request, table: Table) -> Labels:
    with _showing_rows(request):
        labels = _read_at_once(request, table)
        return _read_by_row(request, table) if labels is None else labels


def _provenance(request: Request, positions: Sequence[Ints | range]) -> Provenance:
    """`positions` holds, for each file, the line of each row, counted from 0."""
    lists = [RecordList(request.folder / name, "line {number}") for name in request.files]
    if len(lists) == 1:
        return Provenance(lists, positions[0])
    file = np.repeat(np.arange(len(lists), dtype=np.int32), [len(each) for each in positions])
    return Provenance(lists, np.fromiter(chain.from_iterable(positions), np.int32), file)


def _read_by_row(request: Request, table: Table) -> Labels:
    wanted, headers = table.plan.texts + table.plan.numbers, table.plan.headers
    positions, rows = [], []
    for _, path in request.each():
        numbers = []
        row: list[str] = []
        with table.body(path) as (skip, lines):
            if table.delimiter == SPACES:
                lines = (_with_tabs(line, headers) for line in lines)
            delimiter = table.delimiter.replace(SPACES, "\t")
            for number, row in table_rows(path, chain([""] * skip, lines), skip, delimiter, headers):
                numbers.append(number - 1)
                rows.append([row[column] for column in wanted])
        if row and _is_total(row, table.plan):
            del numbers[-1], rows[-1]
        positions.append(np.array(numbers, np.int32))
    cells = dict(zip(wanted, zip(*rows, strict=True) if rows else [()] * len(wanted), strict=True))
    return cell_labels(request, table.plan, cells, _provenance(request, positions))


def _is_total(row: Sequence[str], plan: Plan) -> bool:
    """Whether a file's last row is a spreadsheet's sum. On receipts, `total` is a class."""
    other_text = any(row[column].strip() for column in plan.texts if column)
    return says_total(row[0]) and 0 not in plan.classes and not other_text


def _with_tabs(line: str, names: Sequence[str]) -> str:
    """A text row with tabs between its cells. A comment stays one cell."""
    if line.lstrip().startswith("#"):
        return "#"
    return "\t".join(_with_whole_class(cells_of(line, SPACES), names, SPACES))


def _read_at_once(request: Request, table: Table) -> Labels | None:
    """The quick way, for a table whose rows are all complete and whose numbers are all plain."""
    plan, spaced = table.plan, table.delimiter == SPACES
    if len(plan.box) == 1:
        return None
    codes = {column: new_codes() for column in plan.texts}
    # Unwanted columns go through `len` rather than being skipped, so that a row with too many cells fails.
    converters: dict[Any, Any] = {
        column: len for column in range(len(plan.headers)) if column not in plan.numbers
    }
    converters |= {column: known.__getitem__ for column, known in codes.items()}
    spans: list[range] = []  # for each file, the lines that were read

    def bodies() -> Generator[Iterator[str], None, None]:
        for _, path in request.each():
            with table.body(path) as (skip, lines):
                counter = count(1)
                yield compress(lines, counter)
                spans.append(range(skip, skip + next(counter) - 1))

    with closing(bodies()) as files, warnings.catch_warnings(action="ignore"):
        try:
            values = np.loadtxt(
                chain.from_iterable(files),
                delimiter=None if spaced else table.delimiter,
                quotechar='"',
                comments=None,
                converters=converters,
                ndmin=2,
            )
        except ValueError:
            return None
    positions: Sequence[Ints | range] = spans
    if sum(map(len, spans)) != len(values):  # empty lines were passed over
        positions = [_filled_lines(table, path) for _, path in request.each()]
    needs_care = r"^#|[,;\n]" if spaced else r'^\s+"|\n'
    if (
        not len(values)
        or len(values) != sum(map(len, positions))
        or values.shape[1] != len(plan.headers)
        or any(re.search(needs_care, text) for known in codes.values() for text in known)
        or any(map(says_total, codes.get(0, ())))
    ):
        return None
    texts = {
        column: as_text(list(known), values[:, column].astype(np.intp)) for column, known in codes.items()
    }
    numbers = {column: values[:, column] for column in plan.numbers}
    return table_labels(request, plan, texts, numbers, _provenance(request, positions))


def _filled_lines(table: Table, path: Path) -> Ints:
    with table.body(path) as (skip, lines):
        return skip + np.flatnonzero([not line.isspace() for line in lines])
