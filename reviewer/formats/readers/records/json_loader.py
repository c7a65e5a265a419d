"""Decoding the chosen fields of JSON records, and no others, into columns."""

import re
import struct
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec
import numpy as np

from reviewer.core.notes import InputError
from reviewer.formats.readers.records import via
from reviewer.formats.readers.records.arrangement import Record
from reviewer.formats.readers.records.fields import Field, Kind, Selection
from reviewer.formats.readers.records.outline import (
    Json,
    KeyPath,
    dicts_in,
    find_objects,
    side_rank,
    value_at,
)
from reviewer.formats.readers.records.table import LoadedFields, unequal_lists
from reviewer.formats.readers.shared.packing import packed_boxes, packed_numbers

_NO_BOX = (np.nan,) * 4
_NO_SHAPE = Annotated[list[None], msgspec.Meta(max_length=0)] | str | float | bool | None
_TYPES: dict[Kind, Any] = {
    "text": str | int | float | bool | None,
    "number": float | str | bool | None,
    "box": tuple[float, ...] | str | None,
    "long box": tuple[float, ...] | None,
    "json": msgspec.Raw,
    "shape": via.Outline,
    "attributes": dict[str, object] | None,
}


class LateShape(NamedTuple):
    """A record with masks or keypoints under a key that is not being loaded."""

    key: str
    record: Json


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


class Loader:
    """Gathers the chosen fields of batch after batch of records into a `LoadedFields`."""

    def __init__(self, selection: Selection, truth: bool, watched: Collection[str]) -> None:
        """`watched` are the keys of shapes that may turn up."""
        self.fields, self.truth, self.objects = selection.fields, truth, selection.objects
        spellings = [(key,) for key in selection.producer.object_keys.split()]
        self.lists = list(dict.fromkeys([selection.objects, *spellings]))
        loaded = {key for each in self.fields.values() for key in each.path}.union(*self.lists)
        self.watched = sorted(set(watched) - loaded) if selection.plan else []
        self.shape = self._record_type([])
        self.decode = msgspec.json.Decoder(self._record_type(self.watched), strict=False).decode
        self.files: list[Path] = []
        self.filed_under: list[str] = []
        self.counts: list[int] = []
        self.parts: dict[str, list[Any]] = {header: [] for header in self.fields}  # one for each batch

    def _record_type(self, refused: Sequence[str]) -> Any:
        """Decoding fails on a shape under a `refused` key, which costs less than searching for one."""
        inner = {each.path: _TYPES[each.kind] for each in self.fields.values() if each.level == "object"}
        types = {
            each.path: _TYPES[each.kind] if each.level == "record" else _list_of(_TYPES[each.kind])
            for each in self.fields.values()
            if each.path and each.level != "object"
        }
        if any(each.level == "parallel" for each in self.fields.values()):
            types |= {(*self.objects[:-1], key): _NO_SHAPE for key in refused}
        if inner:
            inner |= {(key,): _NO_SHAPE for key in refused}
            types |= dict.fromkeys(self.lists, _list_of(_struct(inner), self.objects == ("regions",)))
        types.setdefault(self.objects, list[msgspec.Raw] | None)
        return _struct(types)

    def _late_shape(self, batch: Sequence[tuple[Record, str]]) -> LateShape | None:
        for record, _ in batch:
            for key in (key for key in self.watched if b'"%b"' % key.encode() in record.text):
                parsed = record.parse(object)
                beside = value_at(parsed, (*self.objects[:-1], key))
                given = [beside, *(each.get(key) for each in dicts_in(value_at(parsed, self.objects)))]
                if any(each and isinstance(each, list | dict) for each in given):
                    return LateShape(key, parsed)
        return None

    def add(self, batch: Sequence[tuple[Record, str]]) -> LateShape | None:
        """If it returns a shape, the batch was not added."""
        try:
            parsed = [self.decode(record.text) for record, _ in batch]
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            parsed = [record.parse(self.shape) for record, _ in batch]  # which allows NaN, or names the fault
            if late := self._late_shape(batch):
                return late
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
        return None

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
