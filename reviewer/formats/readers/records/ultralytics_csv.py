"""Ultralytics' `to_csv()`: a file for each image, with the box and any shape as a dict in a cell."""

from dataclasses import replace

import numpy as np

from reviewer.core.provenance import Provenance, RecordList
from reviewer.formats.io.small_table import split_line
from reviewer.formats.labels import Labels, Request
from reviewer.formats.readers.records.from_cells import parsed_rows
from reviewer.formats.readers.tables.delimited import first_lines
from reviewer.formats.readers.tables.json_table import row_labels

_NESTED = ("box", "segments", "keypoints")


def read(request: Request) -> Labels:
    lists: list[RecordList] = []
    rows, places = [], []
    for stem, path in request.each():
        headers = split_line(next(iter(first_lines(path)), ""), ",")
        nested = [column for column, header in enumerate(headers) if header in _NESTED]
        for line, row in parsed_rows(path, 1, ",", headers, nested).items():
            rows.append({"image": stem, **row})
            places.append((line - 1, len(lists)))
        lists.append(RecordList(path, "line {number}"))
    if not rows:
        return Labels.empty(request.path, request.spec)
    labels = row_labels(request, rows, Provenance(lists, *np.array(places).T))
    return replace(labels, pictures_are_images=True)
