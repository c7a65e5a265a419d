"""Telling CSV apart by its cells: a table of boxes, or records whose boxes are inside lists or objects."""

from dataclasses import replace

from reviewer.core.notes import InputError
from reviewer.formats.labels import Labels, Request
from reviewer.formats.readers.tables import csv_table

_NO_PLAIN_BOX = ("missing-column", "unknown-columns", "column-count", "box-length")


def read(request: Request) -> Labels:
    try:
        return csv_table.read(request)
    except InputError as error:
        if error.code not in _NO_PLAIN_BOX or len(request.files) != 1:
            raise
        from reviewer.formats.readers.records import from_cells  # late, since it loads the JSON readers

        if (labels := from_cells.read(replace(request, path=request.folder / request.files[0]))) is None:
            raise
        return labels
