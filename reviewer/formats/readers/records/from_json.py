"""Loading records from JSON: a sample is parsed whole, and then of every record only the chosen fields."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Literal, NamedTuple

from reviewer.formats.io.documents import read_json
from reviewer.formats.labels import Labels, Request
from reviewer.formats.readers.records.arrangement import Arrangement, Record, arrangement_of, records_in
from reviewer.formats.readers.records.fields import choose_fields
from reviewer.formats.readers.records.json_loader import Loader
from reviewer.formats.readers.records.outline import (
    Json,
    KeyPath,
    find_objects,
    has_better_place,
    has_box,
    headers_of,
    leaves,
    place_for_objects,
    side_rank,
)
from reviewer.formats.readers.records.table import to_labels
from reviewer.formats.readers.shared.headers import SHAPES, role_columns
from reviewer.formats.readers.shared.json_file import JsonFile

_RECORDS_TO_SAMPLE = 10  # of those with objects
_BATCH_BYTES = 2**17  # so that a batch's Python objects are gone before they leave the processor's cache


class _Sample(NamedTuple):
    arrangement: Arrangement
    objects: KeyPath
    records: list[Json]
    file_keys: Sequence[str]


class NoRecords(Exception):
    """The JSON has no list of objects with boxes, and no place for one."""


def read(request: Request, first: JsonFile) -> Labels:
    """`first` is the first of the files. Raises `NoRecords`."""
    sample = _sample(request, first)
    one_each = sample.arrangement.kind == "single" or _has_one_record(first, sample.arrangement)
    filed: Literal["by image", "alone", ""] = "alone" if one_each else ""
    if sample.arrangement.kind == "mapping" or (one_each and len(request.files) > 1):
        filed = "by image"
    watched = set(SHAPES)
    while True:
        selection = choose_fields(sample.records, sample.objects, request, sample.file_keys, filed)
        loader = Loader(selection, request.spec.truth, watched)
        late = next(filter(None, map(loader.add, _batches(request, first, sample.arrangement))), None)
        if not late:
            break
        sample.records.append(late.record)  # and the fields are chosen anew
        watched.remove(late.key)
    names = {}
    if (key := selection.producer.class_names) in first.members:
        names = read_json(
            first.path, dict[str, str], "JSON for classes", bytes(first.members[key]), within=key
        )
    return to_labels(request, selection, loader.table(), names)


def _files(request: Request, first: JsonFile) -> Iterator[tuple[str, JsonFile]]:
    return ((stem, first if path == first.path else JsonFile(path)) for stem, path in request.each())


def _has_one_record(file: JsonFile, arrangement: Arrangement) -> bool:
    return len(list(islice(records_in(file, arrangement), 2))) < 2


def _sample(request: Request, first: JsonFile) -> _Sample:
    """The first records that have objects, or else one that has a place for them."""
    truth = request.spec.truth
    found: _Sample | None = None
    empty: _Sample | None = None
    for _, file in _files(request, first):
        arrangement = found.arrangement if found else arrangement_of(file, truth)
        file_keys = list(file.members) if arrangement.key else []
        for record in records_in(file, arrangement):
            if not isinstance(parsed := record.parse(object), dict):
                continue
            if objects := find_objects(parsed, truth):
                # Where this side's list is empty, the other side's is found in its place.
                if not found or side_rank(objects, truth) < side_rank(found.objects, truth):
                    found = _Sample(arrangement, objects, [], file_keys)
                if len(found.records) < _RECORDS_TO_SAMPLE:
                    found.records.append(parsed)
                is_full = len(found.records) == _RECORDS_TO_SAMPLE
                if is_full and not has_better_place(parsed, found.objects, truth):
                    return found
            elif not found and has_box(leaves([parsed]), truth) and _has_class(parsed, truth):
                raise NoRecords  # they are the rows of a table
            elif not empty and (place := place_for_objects(parsed)):
                empty = _Sample(arrangement, place, [_with_an_object(parsed, place)], file_keys)
    if not (sample := found or empty):
        raise NoRecords
    return sample


def _has_class(record: Json, truth: bool) -> bool:
    return bool(role_columns("class", list(headers_of(leaves([record]), truth)), truth))


def _with_an_object(record: Json, place: KeyPath) -> Json:
    """The record with a made-up object at `place`, to choose fields by where there is no other."""
    inner = _with_an_object(record[place[0]], place[1:]) if place[1:] else [{"label": "", "bbox": [0] * 4}]
    return record | {place[0]: inner}


def _batches(
    request: Request, first: JsonFile, arrangement: Arrangement
) -> Iterator[list[tuple[Record, str]]]:
    """The records, each with the name that it is filed under, or ""."""
    batch: list[tuple[Record, str]] = []
    size = done = 0
    for stem, file in _files(request, first):
        alone = _has_one_record(file, arrangement) if arrangement.kind == "list" else True
        for record in records_in(file, arrangement):
            batch.append((record, record.key or (stem if alone and record.line < 2 else "")))
            size += len(record.text)
            if size >= _BATCH_BYTES:
                yield batch
                batch, size, done = [], 0, done + size
                if len(request.files) == 1:
                    request.progress(f"Reading {request.spec.side}", done, max(done, len(file.data)))
    yield batch
