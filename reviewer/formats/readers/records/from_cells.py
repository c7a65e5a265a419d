"""A CSV whose cells hold lists or objects, as pandas and VIA write them. Its rows are read as JSON records.

For example, `[{'x': 5, 'y': 8, 'width': 20, 'height': 30}]` holds all of an image's boxes.
"""

import ast
import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from reviewer.core.notes import InputError
from reviewer.core.provenance import Provenance, RecordList
from reviewer.formats.io.small_table import possible_headers, split_line, table_rows
from reviewer.formats.labels import Labels, Request
from reviewer.formats.readers.records import from_json
from reviewer.formats.readers.records.outline import OBJECTS_KEY, Json, is_one_object
from reviewer.formats.readers.shared.headers import find_box
from reviewer.formats.readers.shared.json_file import JsonFile
from reviewer.formats.readers.tables import json_table
from reviewer.formats.readers.tables.delimited import first_lines, says_total, text_lines

_BRACKETED = re.compile(r"\s*[\[{].*[\]}]\s*")
_ONE_BOX = re.compile(r"\s*[\[(]?\s*[-+.\d]")
_VIA_SHAPE = "region_shape_attributes"


def read(request: Request) -> Labels | None:
    """None unless the boxes are in such cells."""
    start = first_lines(request.path)
    if any("original_width" in line and "rotation" in line for line in start):
        return None  # Label Studio's, whose x, y, width and height are percentages
    for index, delimiter, cells in possible_headers(start):
        headers = [cell.strip().lower() for cell in cells]
        rows = [split_line(line, delimiter) for line in start[index + 1 :]]
        if columns := _nested_columns(headers, rows, request.spec.truth):
            labels = _labels(request, parsed_rows(request.path, index + 1, delimiter, headers, columns))
            return (
                None if labels is None else replace(labels, format="CSV with lists or objects in its cells")
            )
    return None


def _nested_columns(headers: Sequence[str], rows: Sequence[list[str]], truth: bool) -> list[int]:
    """The columns to parse, if one of them holds the boxes. `rows` are the first few."""
    if _VIA_SHAPE in headers:
        return [column for column, header in enumerate(headers) if header.endswith("_attributes")]
    box = find_box(headers, truth)
    if len(headers) < 2 or (box and len(box.columns) > 1):
        return []
    # `[1, 2, 3, 4]` is one box, so a fault among such cells is the table's to report.
    if box and any(_ONE_BOX.match("".join(row[box.columns[0] :][:1])) for row in rows):
        return []
    bracketed = [
        column
        for column in range(len(headers))
        if any(_BRACKETED.fullmatch(row[column]) for row in rows if column < len(row))
    ]
    holds_boxes = any(OBJECTS_KEY.fullmatch(headers[column]) for column in bracketed if headers[column])
    return bracketed if holds_boxes else []


def parsed_rows(
    path: Path, skip: int, delimiter: str, headers: Sequence[str], columns: Sequence[int]
) -> dict[int, Json]:
    """The rows after the first `skip` lines, by their line numbers, with the cells of `columns` parsed."""
    records = {}
    with text_lines(path) as lines:
        for line, row in table_rows(path, lines, skip, delimiter, headers):
            if says_total(row[0]) and not any(row[column].strip() for column in columns):
                continue
            record: Json = {header: cell for header, cell in zip(headers, row, strict=False) if header}
            for column in columns:
                try:
                    record[headers[column]] = _parsed(row[column].strip())
                except (ValueError, TypeError, SyntaxError, RecursionError):
                    template = "the cell under {header} is neither JSON nor a Python list or dict"
                    place, header = f"line {line}", headers[column]
                    raise InputError("bad-cell", template, path, place, header=header) from None
            records[line] = _as_via_record(record) if _VIA_SHAPE in record else record
    return records


def _parsed(cell: str) -> Any:
    try:
        return json.loads(cell or "null")
    except ValueError:
        return json.loads(json.dumps(ast.literal_eval(cell)))  # with lists for tuples, and no sets


def _as_via_record(row: Json) -> Json:
    """VIA's CSV has a row for each region, and one with an empty shape for an image that has none."""
    region = {"shape_attributes": row[_VIA_SHAPE], "region_attributes": row.get("region_attributes")}
    name = row.get("filename", row.get("#filename"))  # the second is VIA 1's
    return {"filename": name, "regions": [region] if row[_VIA_SHAPE] else []}


def _labels(request: Request, records: dict[int, Json]) -> Labels | None:
    rows = list(records.values())
    if rows and is_one_object(next(filter(_has_object, rows), rows[0]), request.spec.truth):
        provenance = Provenance([RecordList(request.path, "line {number}")], np.array(list(records)) - 1)
        return json_table.row_labels(request, rows, provenance)
    try:
        return from_json.read(request, JsonFile(request.path, json.dumps(rows).encode()))
    except from_json.NoRecords:
        return None


def _has_object(row: Json) -> bool:
    return any(isinstance(cell, dict | list) and cell for cell in row.values())
