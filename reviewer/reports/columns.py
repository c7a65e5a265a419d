"""Tables as named columns."""

import html
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reviewer.core.arrays import Floats, Ints, best_first
from reviewer.core.spreadsheet import BOX_COLUMNS

_DIGITS = re.compile(r"\d+")
_NOTEBOOK_ROWS = 30


@dataclass(frozen=True, eq=False)
class Text:
    """A column of text, held as positions in a list of names."""

    names: Sequence[str]
    codes: Ints

    @staticmethod
    def of(values: Sequence[str]) -> "Text":
        return Text(values, np.arange(len(values)))

    def __len__(self) -> int:
        return len(self.codes)


Column = Text | NDArray[Any]  # in numbers, NaN is an undefined value
Table = dict[str, Column]


def length(table: Table) -> int:
    return len(next(iter(table.values()), ()))


def cells(column: Column, rows: list[int] | slice) -> list[Any]:
    """Plain Python values; None where one is undefined."""
    if isinstance(column, Text):
        return [column.names[code] for code in column.codes[rows].tolist()]
    return [None if math.isnan(value) else value for value in column[rows].tolist()]


def xywh_columns(xywh: Floats, prefix: str = "") -> Table:
    """The four columns of (n, 4) boxes."""
    return {prefix + name: xywh[:, i] for i, name in enumerate(BOX_COLUMNS)}


def cell(column: Column, row: int) -> Any:
    return cells(column, [row])[0]


def records(table: Table) -> list[dict[str, Any]]:
    columns = [cells(column, slice(None)) for column in table.values()]
    return [dict(zip(table, row, strict=True)) for row in zip(*columns, strict=True)]


def from_records(rows: Sequence[dict[str, Any]], names: Sequence[str] = ()) -> Table:
    """The inverse of `records`, for small tables. `names` gives the columns of a table that may be empty."""
    table: Table = {}
    for name in names or rows[0]:
        values = [row[name] for row in rows]
        if any(isinstance(value, str) for value in values):
            table[name] = Text.of([value or "" for value in values])
        else:
            table[name] = np.array([np.nan if value is None else value for value in values])
    return table


def sorted_rows(column: Column, rows: Ints, descending: bool) -> Ints:
    """`rows` in the order of a column. Equal rows keep their order, and undefined values go last."""
    values = (
        _alphabetical(tuple(column.names))[column.codes[rows]] if isinstance(column, Text) else column[rows]
    )
    values = values * (1.0 if descending else -1.0)
    undefined = np.isnan(values)
    return rows[best_first(undefined.astype(int), np.where(undefined, 0, values))]


@lru_cache(maxsize=8)
def _alphabetical(names: tuple[str, ...]) -> Ints:
    """The place of each name, ignoring case and with `frame9` before `frame10`."""
    keys = [_DIGITS.sub(lambda digits: digits[0].zfill(20), name.casefold()) for name in names]
    return np.argsort(sorted(range(len(keys)), key=keys.__getitem__))


def take(table: Table, rows: Ints) -> Table:
    return {
        name: Text(column.names, column.codes[rows]) if isinstance(column, Text) else column[rows]
        for name, column in table.items()
    }


class ResultTable(dict[str, Any]):
    """A table for Python users: each column by its name, as a list of text or an array of numbers.

    `pandas.DataFrame` accepts it, and a notebook shows its first rows.
    """

    def rows(self) -> list[dict[str, Any]]:
        """A dictionary of plain values for each row, with None where a number is undefined."""
        return records(
            {name: Text.of(each) if isinstance(each, list) else each for name, each in self.items()}
        )

    def _repr_html_(self) -> str:
        def text(value: Any) -> str:
            if isinstance(value, float):
                return "" if math.isnan(value) else f"{value:.5g}"
            return html.escape(str(value))

        rows = zip(*(column[:_NOTEBOOK_ROWS] for column in self.values()), strict=True)
        head = "".join(f"<th>{text(name)}</th>" for name in self)
        body = "".join("<tr>" + "".join(f"<td>{text(value)}</td>" for value in row) + "</tr>" for row in rows)
        more = f"<p>The first {_NOTEBOOK_ROWS} of {length(self):,} rows.</p>" * (
            length(self) > _NOTEBOOK_ROWS
        )
        return as_notebook_html(f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{more}")


def as_notebook_html(content: str) -> str:
    """The classes stop Jupyter from reading a `$` in the user's text as the start of a formula."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{content}</div>'


def public(table: Table) -> ResultTable:
    """A copy, which the user is free to change."""
    return ResultTable(
        (name, cells(column, slice(None)) if isinstance(column, Text) else column.copy())
        for name, column in table.items()
    )
