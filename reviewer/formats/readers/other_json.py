"""JSON that is not COCO's: a table with a record for each box, or a record for each image."""

from dataclasses import replace
from itertools import islice
from typing import Any

from reviewer.core.notes import InputError
from reviewer.formats.io.documents import read_json
from reviewer.formats.io.files import read_head
from reviewer.formats.labels import Labels, Request
from reviewer.formats.readers.coco.dataset import is_dataset
from reviewer.formats.readers.records import from_json
from reviewer.formats.readers.records.arrangement import Arrangement, records_in
from reviewer.formats.readers.records.outline import dicts_in, is_one_object, leaves, names_an_image
from reviewer.formats.readers.shared.json_file import JsonFile
from reviewer.formats.readers.tables import json_table
from reviewer.formats.readers.tables.plan import not_a_table

_RECORDS_TO_TRY = 20
_LONGEST_ROW = 2**16  # in bytes


def read(request: Request, file: JsonFile) -> Labels:
    """`file` is the first of the request's."""
    one_file = replace(request, path=file.path)
    if len(request.files) == 1 and is_dataset(file.members):
        raise not_a_table(one_file)  # COCO's comes here only with named columns
    rows = _first_rows(file, request.spec.truth) if len(request.files) == 1 else []
    # In a folder, a list of boxes that name no image is about the image that its file is named after.
    is_table = request.path != request.folder or request.columns or names_an_image(leaves(rows))
    if is_table and any(is_one_object(row, request.spec.truth) for row in rows):
        return json_table.read(one_file)
    try:
        return from_json.read(request, file)
    except from_json.NoRecords:
        if rows:  # with columns that the user may name
            return json_table.read(one_file)
        raise _unknown(file) from None


def _first_rows(file: JsonFile, truth: bool) -> list[dict[str, Any]]:
    """The first objects of a list or of JSON Lines, which may have just one line."""
    if file.members:
        if len(file.data) > _LONGEST_ROW or b"\n" in file.data.strip():
            return []
        row = read_json(file.path, dict[str, Any], "JSON")
        return [row] if is_one_object(row, truth) else []
    records = records_in(file, Arrangement("lines" if file.is_lines else "list"))
    return dicts_in([each.parse(object) for each in islice(records, _RECORDS_TO_TRY)])


def _unknown(file: JsonFile) -> InputError:
    if {"images", "categories"} <= file.members.keys():  # as a test set whose labels are withheld
        return InputError("no-labels", "this COCO file lists images, but has no 'annotations'", file.path)
    keys = [key[:30] for key in file.members]
    template = "this JSON is in no known format: its keys are {keys:8}"
    if not keys:
        template = "this JSON is in no known format: it starts with {start}"
    return InputError(
        "unknown-json",
        template,
        file.path,
        remedy="Expected COCO's 'images' and 'annotations', a list of boxes that each have an image, a class "
        "and a 'bbox', or a record for each image with a list of objects or with 'boxes' and 'labels'",
        keys=keys,
        start=" ".join(read_head(file.path)[:200].split())[:60],
    )
