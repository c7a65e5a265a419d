"""Loading records from JSON: a sample is parsed whole, and then of every record only the chosen fields."""

import re
import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import chain, islice
from operator import attrgetter
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec
import numpy as np

from reviewer.core.notes import InputError
from reviewer.formats.io.documents import read_json
from reviewer.formats.labels import Labels, Request
from reviewer.formats.readers.records import via
from reviewer.formats.readers.records.arrangement import Arrangement, Record, arrangement_of, records_in
from reviewer.formats.readers.records.fields import Field, Kind, Selection, choose_fields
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
from reviewer.formats.readers.records.table import LoadedFields, to_labels, unequal_lists
from reviewer.formats.readers.shared.headers import role_columns
from reviewer.formats.readers.shared.json_file import JsonFile
from reviewer.formats.readers.shared.packing import packed_boxes, packed_numbers

_RECORDS_TO_SAMPLE = 10  # of those with objects
_BATCH_BYTES = 2**17  # so that a batch's Python objects are gone before they leave the processor's cache
_NO_BOX = (np.nan,) * 4
_TYPES: dict[Kind, Any] = {
    "text": str | int | float | bool | None,
    "number": float | str | bool | None,
    "box": tuple[float, ...] | str | None,
    "long box": tuple[float, ...] | None,
    "json": msgspec.Raw,
    "shape": via.Outline,
    "attributes": dict[str, object] | None,
}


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
    selection = choose_fields(sample.records, sample.objects, request, sample.file_keys, filed)
    loader = _Loader(selection, request.spec.truth)
    for batch in _batches(request, first, sample.arrangement):
        loader.add(batch)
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


@cache
def _attribute(key: str) -> str:
    """A Python name for any JSON key."""
    return "key_" + key.encode().hex()


def _struct(types: Mapping[KeyPath, Any]) -> Any:
    """A type for JSON objects with these fields, each of which may be missing."""
    fields = []
    for key in dict.fromkeys(path[0] for path in types):
        inner = {path[1:]: each for path, each in types.items() if path[0] == key}
        kind = inner[()] if () in inner else _struct(inner) | None
        fields.append((_attribute(key), kind, msgspec.field(default=None, name=key)))
    return msgspec.defstruct("Object", fields, gc=False)


def _list_of(entry: Any, or_mapping: bool = False) -> Any:
    """VIA 1 keeps its regions in a mapping by number."""
    return list[entry] | (dict[str, entry] if or_mapping else None) | None


def _values(known: dict[KeyPath, list[Any]], path: KeyPath) -> list[Any]:
    """A field of each of the structs in `known[()]`, or None. `known` keeps the fields fetched so far."""
    if path not in known:
        parents, get = _values(known, path[:-1]), attrgetter(_attribute(path[-1]))
        whole = len(path) == 1 or all(parents)
        known[path] = list(map(get, parents)) if whole else [each and get(each) for each in parents]
    return known[path]


class _Loader:
    """Gathers the chosen fields of batch after batch of records into a `LoadedFields`."""

    def __init__(self, selection: Selection, truth: bool) -> None:
        self.fields, self.truth = selection.fields, truth
        inner = {each.path: _TYPES[each.kind] for each in self.fields.values() if each.level == "object"}
        spellings = [(key,) for key in selection.producer.object_keys.split()]
        self.lists = list(dict.fromkeys([selection.objects, *spellings]))
        types = {
            each.path: _TYPES[each.kind] if each.level == "record" else _list_of(_TYPES[each.kind])
            for each in self.fields.values()
            if each.path and each.level != "object"
        }
        if inner:
            types |= dict.fromkeys(self.lists, _list_of(_struct(inner), selection.objects == ("regions",)))
        types.setdefault(selection.objects, list[msgspec.Raw] | None)
        self.shape = _struct(types)
        self.decode = msgspec.json.Decoder(self.shape, strict=False).decode
        self.files: list[Path] = []
        self.filed_under: list[str] = []
        self.counts: list[int] = []
        self.parts: dict[str, list[Any]] = {header: [] for header in self.fields}  # one for each batch

    def add(self, batch: Sequence[tuple[Record, str]]) -> None:
        try:
            parsed = [self.decode(record.text) for record, _ in batch]
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            parsed = [record.parse(self.shape) for record, _ in batch]  # which allows NaN, or names the fault
        of_records: dict[KeyPath, list[Any]] = {(): parsed}
        spellings = list(zip(*(_values(of_records, path) for path in self.lists), strict=True))
        names = [name for _, name in batch]
        for index, each in enumerate(spellings):
            if each.count(None) == len(each):
                record = batch[index][0]
                self._check_empty(record)
                names[index] = record.key or ""  # a file such as a run's settings is about no image
        lists = [next(filter(None, each), ()) for each in spellings]
        counts = list(map(len, lists))
        objects = list(
            chain.from_iterable(each.values() if isinstance(each, dict) else each for each in lists)
        )
        of_objects: dict[KeyPath, list[Any]] = {(): objects}
        for header, field in self.fields.items():
            if field.level == "record":
                part = _values(of_records, field.path) if field.path else names
            else:
                if field.level == "object":
                    values = _values(of_objects, field.path)
                else:
                    values = _joined(_values(of_records, field.path), counts, field, batch)
                part = _packed(values, field.kind, counts, batch)
            self.parts[header].append(part)
        self.files += [record.file for record, _ in batch]
        self.filed_under += names
        self.counts += counts

    def _check_empty(self, record: Record) -> None:
        """Refuses a record that has its objects under another key than the sample has."""
        if b"[" in record.text and (other := find_objects(record.parse(object), self.truth)):
            if side_rank(other, self.truth) > max(side_rank(self.lists[0], self.truth), 0):
                return
            template = "the boxes are under '{here}', but other records have them under '{usual}'"
            here, usual = ".".join(other), ".".join(self.lists[0])
            raise InputError("mixed-keys", template, record.file, _place(record), here=here, usual=usual)

    def table(self) -> LoadedFields:
        columns = {header: _column(self.parts.pop(header), field) for header, field in self.fields.items()}
        return LoadedFields(self.files, self.filed_under, np.array(self.counts, np.intp), columns)


def _place(record: Record) -> str:
    return f"line {record.line}" if record.line else record.within and f"at {record.within.strip('.')}"


def _joined(
    lists: Iterable[list[Any] | None],
    counts: Sequence[int],
    field: Field,
    batch: Sequence[tuple[Record, str]],
) -> list[Any]:
    """The entries of each record's parallel list, one after another."""
    values: list[Any] = []
    for own, count, (record, _) in zip(lists, counts, batch, strict=True):
        if own is not None and len(own) != count:
            raise unequal_lists(field, len(own), count, record.file, _place(record))
        values += own or [None] * count
    return values


def _packed(values: list[Any], kind: Kind, counts: Sequence[int], batch: Sequence[tuple[Record, str]]) -> Any:
    """Numbers as bytes, with NaN for None. Text stays a list."""
    if kind == "box":
        if set(map(type, values)) - {tuple} or set(map(len, values)) - {4}:
            owners = (record for (record, _), count in zip(batch, counts, strict=True) for _ in range(count))
            values = list(map(_four_numbers, values, owners))
        return packed_boxes(values)
    if kind == "long box":  # one of more than eight is cut to seven, which no box has
        boxes = ((box or ())[: 8 if len(box or ()) <= 8 else 7] for box in values)
        return packed_boxes((*box, *_NO_BOX, *_NO_BOX)[:8] for box in boxes)
    if kind == "json":
        return [str(value or b"", "utf-8", "replace") for value in values]
    if kind == "number":
        try:
            return packed_numbers(values)
        except struct.error:  # text, such as "45%"
            return [np.nan if value is None else value for value in values]
    if kind == "shape":
        return via.Regions.of(values)
    if kind == "attributes":
        return via.Attributes.of(values)
    return values


def _four_numbers(box: tuple[float, ...] | str | None, record: Record) -> tuple[float, ...]:
    """A box that may be missing, or be text such as `[1, 2, 3, 4]`."""
    if not box:
        return _NO_BOX
    with suppress(ValueError):
        numbers = tuple(map(float, re.findall(r"[^\s,;\[\]()]+", box))) if isinstance(box, str) else box
        if len(numbers) == 4:
            return numbers
    raise InputError("box-length", "a box needs 4 numbers", record.file, _place(record))


def _column(parts: Sequence[Any], field: Field) -> Any:
    if field.kind in ("shape", "attributes"):
        return parts
    if all(isinstance(part, bytes) for part in parts):
        numbers = np.frombuffer(bytearray().join(parts))
        return numbers if field.kind == "number" else numbers.reshape(-1, 4 if field.kind == "box" else 8)
    lists = (np.frombuffer(part).tolist() if isinstance(part, bytes) else part for part in parts)
    return np.fromiter(chain.from_iterable(lists), object)
