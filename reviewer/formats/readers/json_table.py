"""JSON records other than COCO's, read as a table: one per box, or one per image with its boxes inside.

A folder of such files, one per image, is what Ultralytics' `to_json` gives.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from reviewer.core.provenance import Provenance, RecordList
from reviewer.formats.labels import Labels, Request
from reviewer.formats.readers.cells import cell_labels
from reviewer.formats.readers.json_pieces import read_records
from reviewer.formats.readers.tables import numeric_columns, plan_columns

Json = dict[str, Any]

_ROWS_TO_SAMPLE = 30


def read(request: Request) -> Labels:
    rows: list[Json] = []
    lists: list[RecordList] = []
    records_of_rows: list[tuple[int, int]] = []  # the position, and the list
    for stem, path in request.each():
        records = read_records(path, Json)
        own = {"filename": stem} if request.path == request.folder else {}
        for position, record in enumerate(records or [{}]):
            for row in _rows(record):
                rows.append(own | row)
                records_of_rows.append((position, len(lists)))
        lists.append(RecordList(path, "record {number}"))
    provenance = Provenance(lists, *np.array(records_of_rows, np.int32).reshape(-1, 2).T)
    headers = list(dict.fromkeys(key for row in rows for key in row))
    numeric = numeric_columns([row.get(header) for header in headers] for row in rows[:_ROWS_TO_SAMPLE])
    plan = plan_columns(headers, request, numeric=numeric)
    cells = {column: [row.get(headers[column]) for row in rows] for column in plan.texts + plan.numbers}
    return replace(cell_labels(request, plan, cells, provenance), format="JSON records")


def _flat(record: Json) -> Json:
    """The record with the fields of any object in it, such as its box, among its own."""
    inner = {
        key: value for field in record.values() if isinstance(field, dict) for key, value in field.items()
    }
    return {key: value for key, value in record.items() if not isinstance(value, dict)} | inner


def _rows(record: Json) -> Iterator[Json]:
    record = _flat(record)
    lists = {key: value for key, value in record.items() if isinstance(value, list)}
    shared = {key: value for key, value in record.items() if key not in lists}
    nested = next(
        (value for value in lists.values() if value and all(isinstance(each, dict) for each in value)), None
    )
    boxes = lists.get("boxes", lists.get("bboxes"))
    if nested:
        # An image's own width and height must not be taken for a box's.
        outer = {
            f"image_{key}" if key in ("width", "height", "name", "id") else key: value
            for key, value in shared.items()
        }
        yield from (outer | _flat(each) for each in nested)
    elif boxes:
        parallel = {key: value for key, value in lists.items() if len(value) == len(boxes)}
        yield from (
            shared | {key: value[index] for key, value in parallel.items()} for index in range(len(boxes))
        )
    else:
        yield shared | {key: value for key, value in lists.items() if value}
