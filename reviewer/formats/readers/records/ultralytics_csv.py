"""Ultralytics' `to_csv()`: a file for each image, with the box and any shape as a dict in a cell."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from reviewer.core.notes import InputError
from reviewer.core.provenance import Provenance, RecordList
from reviewer.formats.io.small_table import possible_headers
from reviewer.formats.labels import Labels, Request
from reviewer.formats.readers.records.from_cells import parsed_rows
from reviewer.formats.readers.tables.delimited import first_lines
from reviewer.formats.readers.tables.json_table import row_labels

_NESTED = ("box", "segments", "keypoints")


def read(request: Request) -> Labels:
    lists: list[RecordList] = []
    rows, places = [], []
    for stem, path in request.each():
        skip, delimiter, headers = _header(path)
        nested = [column for column, header in enumerate(headers) if header in _NESTED]
        for line, row in parsed_rows(path, skip, delimiter, headers, nested).items():
            rows.append({"image": stem, **row})
            places.append((line - 1, len(lists)))
        lists.append(RecordList(path, "line {number}"))
    if not rows:
        return Labels.empty(request.path, request.spec)
    labels = row_labels(request, rows, Provenance(lists, *np.array(places).T))
    return replace(labels, pictures_are_images=True)


def _header(path: Path) -> tuple[int, str, list[str]]:
    """How many lines come before the rows, the delimiter, and the headers."""
    for index, delimiter, cells in possible_headers(first_lines(path)):
        if "box" in (headers := [cell.strip().lower() for cell in cells]):
            return index + 1, delimiter, headers
    raise InputError("missing-column", "there is no column 'box', which Ultralytics' to_csv() writes", path)
