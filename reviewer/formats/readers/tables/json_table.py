"""A JSON list or JSON Lines with a record for each box, read as a table."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from msgspec.json import encode

from reviewer.core.provenance import Provenance
from reviewer.formats.io.documents import not_finite
from reviewer.formats.io.files import read_bytes
from reviewer.formats.labels import Labels, Request
from reviewer.formats.readers.shared.headers import is_shape
from reviewer.formats.readers.shared.json_pieces import read_records
from reviewer.formats.readers.tables.cells import cell_labels
from reviewer.formats.readers.tables.plan import numeric_columns, plan_columns

Json = dict[str, Any]

_ROWS_TO_SAMPLE = 30


def read(request: Request) -> Labels:
    records = list(read_records(request.path, Json))
    provenance = Provenance.in_order(request.path, "record {number}", len(records))
    return replace(row_labels(request, records, provenance), format="JSON records")


def row_labels(request: Request, records: Sequence[Json], provenance: Provenance) -> Labels:
    shapes = sorted(filter(is_shape, set().union(*records)))
    rows = [_flat(record, shapes) for record in records]
    keys = list(dict.fromkeys(key for row in rows for key in row))
    numeric = numeric_columns([row.get(key) for key in keys] for row in rows[:_ROWS_TO_SAMPLE])
    headers = ["xyxy" if key == "box2d" else key for key in keys]  # as in BDD100K's results
    plan = plan_columns(headers, request, numeric=numeric)
    cells = {column: [row.get(keys[column]) for row in rows] for column in plan.texts + plan.numbers}
    if any(
        b"NaN" in read_bytes(each.file) for each in provenance.lists if each.file
    ):  # which is no empty cell
        for row in (row for column in cells.values() for row, cell in enumerate(column) if _has_nan(cell)):
            raise not_finite(*provenance.where(row))
    return cell_labels(request, plan, cells, provenance)


def _has_nan(cell: object) -> bool:
    return any(each != each for each in (cell if isinstance(cell, list) else [cell]))


def _flat(record: Json, shapes: Sequence[str]) -> Json:
    """The record with the fields of any object in it, such as its box, among its own. Shapes are text."""
    if shapes:
        record = record | {key: encode(record.get(key)).decode() for key in shapes}
    inner = {
        key: value for field in record.values() if isinstance(field, dict) for key, value in field.items()
    }
    fields = {key: value for key, value in record.items() if not isinstance(value, dict)} | inner
    return {key: value for key, value in fields.items() if value != []}
