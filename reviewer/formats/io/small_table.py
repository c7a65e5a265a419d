"""A small CSV table of anything but boxes, as a spreadsheet saves it."""

import csv
import io
import math
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from reviewer.core.notes import InputError
from reviewer.core.spreadsheet import unguarded
from reviewer.formats.io.files import read_text

DELIMITERS = ",;\t|"
LINES_TO_SEARCH = 30  # for the header, below any title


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
            raise InputError("uncoded", "{text}", self.path, f"line {line}", text=f"{text!r} is not a number")
        return value


def _find(cells: list[str], titles: Collection[str]) -> int | None:
    folded = [cell.strip().casefold().replace(" ", "_") for cell in cells]
    return next((folded.index(title) for title in titles if title in folded), None)


def read_side_table(path: Path, keys: Collection[str]) -> SideTable:
    """The header is the first row with one of the titles `keys`."""
    lines = io.StringIO(read_text(path), newline=None).readlines()
    try:
        for index, text in enumerate(lines[:LINES_TO_SEARCH]):
            for delimiter in DELIMITERS:
                titles = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True), [])
                if (
                    sum(bool(title.strip()) for title in titles) > 1
                    and (key := _find(titles, keys)) is not None
                ):
                    reader = csv.reader(
                        lines[index + 1 :], delimiter=delimiter, skipinitialspace=True, strict=True
                    )
                    rows = [(index + 1 + reader.line_num, row) for row in reader if row != titles]
                    return SideTable(
                        path, [title.strip() for title in titles], key, _tidied(path, rows, len(titles))
                    )
    except csv.Error as error:
        raise InputError("uncoded", "{text}", path, text=f"this is not valid CSV: {error}") from error
    raise InputError(
        "uncoded",
        "{text}",
        path,
        text=f"the table needs a header with a column named {next(iter(keys))}, and at least one more",
    )


def _tidied(path: Path, rows: list[tuple[int, list[str]]], width: int) -> list[tuple[int, list[str]]]:
    kept = []
    for line, row in rows:
        cells = [unguarded(cell.strip()) for cell in row]
        if any(cells[width:]):
            raise InputError(
                "uncoded",
                "{text}",
                path,
                f"line {line}",
                text=f"the row has {len(cells)} cells, but there are {width} columns",
            )
        if any(cells) and not (cells[0].startswith("#") and not any(cells[1:])):
            kept.append((line, (cells + [""] * width)[:width]))
    return kept
