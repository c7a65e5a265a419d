"""Columns of text or numbers from a table's cells, as people and spreadsheets write them."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from reviewer.core.arrays import Floats
from reviewer.core.notes import InputError
from reviewer.core.provenance import Provenance
from reviewer.formats.labels import Labels, Request
from reviewer.formats.readers.shared.coding import Text, text_column
from reviewer.formats.readers.shared.numbers import not_a_number
from reviewer.formats.readers.tables.plan import Plan
from reviewer.formats.readers.tables.table_labels import table_labels

_WORDS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0} | dict.fromkeys(
    ("", "na", "n/a", "null", "none", "-"), np.nan
)
_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ",."}


def cell_labels(
    request: Request, plan: Plan, cells: Mapping[int, Sequence[Any]], provenance: Provenance
) -> Labels:
    """`cells` holds the plan's columns: text, numbers, lists or None."""
    texts = {column: text_column(cells[column]) for column in plan.texts}
    numbers: dict[int, Floats] = {}
    for column in plan.numbers:
        if plan.box == [column]:
            numbers[column] = _boxes(cells[column], provenance)
        elif (plain := _plain_numbers(cells[column])) is not None:
            numbers[column] = plain
    written = {column: text_column(cells[column]) for column in plan.numbers if column not in numbers}
    has_points = any((np.nan_to_num(values, posinf=0, neginf=0) % 1).any() for values in numbers.values())
    comma = _has_decimal_comma(list(written.values()), has_points, provenance)
    for column, text in written.items():
        numbers[column] = _written_numbers(text, plan.headers[column], comma, provenance)
    signs = None
    if score := written.get(plan.others.get("score", -1)):
        signs = np.array([cell.endswith("%") for cell in score.values])[score.rows]
    return table_labels(request, plan, texts, numbers, provenance, signs)


def _plain_numbers(cells: Sequence[Any]) -> Floats | None:
    try:
        values = np.asarray(cells, float)
    except (TypeError, ValueError, OverflowError):
        return None
    return values if values.ndim == 1 else None


def _has_decimal_comma(columns: Sequence[Text], has_points: bool, provenance: Provenance) -> bool:
    """Whether a comma in a number is its decimal mark. In `1,234` alone it could as well group thousands."""
    cells = [cell for column in columns for cell in column.values]
    commas = [cell for cell in cells if "," in cell]
    if any(cell.rfind(",") > cell.rfind(".") and not _GROUPED[","].fullmatch(cell) for cell in commas):
        return True
    if not commas or has_points or any("." in cell for cell in cells):
        return False
    column = next(each for each in columns if commas[0] in each.values)
    raise InputError(
        "unclear-comma",
        "the comma in {cell} could be a decimal mark or could group thousands",
        *provenance.where(int((column.rows == column.values.index(commas[0])).argmax())),
        remedy="Save the numbers without grouping or with a decimal point",
        cell=commas[0],
    )


def _written_numbers(column: Text, header: str, comma: bool, provenance: Provenance) -> Floats:
    values = np.empty(len(column.values))
    for index, cell in enumerate(column.values):
        text = re.sub(r"(?<=\d)[\s'](?=\d{3}\b)", "", cell.lower().replace("−", "-"))
        if comma and ("," in text or _GROUPED["."].fullmatch(text)):
            text = text.replace(".", "").replace(",", ".")
        try:
            number = _WORDS[text] if text in _WORDS else float(text.replace(",", "").removesuffix("%"))
        except ValueError:
            raise not_a_number(
                header, cell, *provenance.where(int((column.rows == index).argmax()))
            ) from None
        values[index] = number / 100 if text.endswith("%") else number
    return values[column.rows]


def _boxes(cells: Sequence[Any], provenance: Provenance) -> Floats:
    """A column whose cells hold four numbers each, as a list or as text such as `[1, 2, 3, 4]`."""
    with suppress(TypeError, ValueError, OverflowError):
        if (plain := np.asarray(cells, float)).shape[1:] == (4,):
            return plain
    boxes = np.full((len(cells), 4), np.nan)
    for row, cell in enumerate(cells):
        parts = re.findall(r"[^\s,;\[\]()]+", cell) if isinstance(cell, str) else cell
        if isinstance(cell, str) and cell.strip().lower() in ("nan", "na", "n/a", "null", "none", "-"):
            continue
        if parts is not None and (not isinstance(parts, list) or parts):
            values = _plain_numbers(parts)
            if values is None or len(values) != 4:
                raise InputError("box-length", "a box needs 4 numbers", *provenance.where(row))
            boxes[row] = values
    return boxes
