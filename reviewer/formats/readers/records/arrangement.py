"""Splitting a JSON file into the texts of its records, without parsing them."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, Literal, NamedTuple

from msgspec import Raw

from reviewer.formats.image_names import without_suffix
from reviewer.formats.io.documents import read_json
from reviewer.formats.readers.records.outline import (
    OBJECTS_KEY,
    Json,
    dicts_in,
    find_objects,
    is_one_object,
    place_for_objects,
)
from reviewer.formats.readers.shared.json_file import JsonFile, first_character

_ITEMS_TO_TRY = 20
_FIELD_KEY = re.compile(r"(?i)(\w*_)?(scores|classes|categories|images?|frames|info|meta(data)?|data)")


class Arrangement(NamedTuple):
    """How a file holds its records."""

    kind: Literal["lines", "list", "mapping", "single"]
    key: str | None = None  # the one that the list or mapping is under, unless it is the whole file


class Record(NamedTuple):
    text: bytes  # a JSON object. A bare list of objects is put into one, under the key ""
    file: Path
    key: str | None = None  # in a mapping
    within: str = ""  # its place in the file, such as `images[3]`
    line: int = 0  # or its line, from 1

    def parse(self, shape: Any) -> Any:
        return read_json(self.file, shape, "JSON for an image", self.text, self.line, self.within)


def arrangement_of(file: JsonFile, truth: bool) -> Arrangement:
    if file.is_lines:
        return Arrangement("lines")
    whole = file.split(None)
    if isinstance(whole, list):
        are_objects = any(is_one_object(each, truth) for each in _first_items(file, whole))
        return Arrangement("single" if are_objects or not whole else "list")
    if _is_by_image(whole):
        return Arrangement("mapping")
    for key, text in whole.items():
        if first_character(text)[1] not in (b"[", b"{") or key == "regions":
            continue
        parts = file.split(key)
        if isinstance(parts, dict) and not _is_by_image(parts):
            continue
        kind: Literal["list", "mapping"] = "list" if isinstance(parts, list) else "mapping"
        found = Arrangement(kind, key)
        if any(
            _is_image(each.parse(object), truth) for each in islice(records_in(file, found), _ITEMS_TO_TRY)
        ):
            return found
    return Arrangement("single")


def _first_items(file: JsonFile, items: Sequence[Raw]) -> list[Json]:
    return dicts_in([read_json(file.path, object, "JSON", bytes(each)) for each in items[:_ITEMS_TO_TRY]])


def records_in(file: JsonFile, arrangement: Arrangement) -> Iterator[Record]:
    kind, key = arrangement
    if kind == "lines":
        lines = enumerate(io.BytesIO(file.data), 1)
        yield from (Record(text, file.path, line=number) for number, line in lines if (text := line.strip()))
    elif kind == "single":
        yield Record(_as_object(file.data), file.path)
    elif isinstance(parts := file.split(key), dict):
        if kind == "list":  # one record, where the other files have lists of them
            parts = {None: file.data if key is None else file.members[key]}
        for name, text in parts.items():
            yield Record(_as_object(bytes(text)), file.path, name, f"{key or ''}.{name or ''}")
    else:
        for index, text in enumerate(parts):
            yield Record(bytes(text), file.path, within=f"{key or ''}[{index}]")


def _as_object(text: bytes) -> bytes:
    first = first_character(text)[1]
    return b'{"":' + text + b"}" if first == b"[" or text == b"null" else text


def _is_by_image(members: Mapping[str, Raw]) -> bool:
    """Whether the keys of an object are the names or ids of images."""
    first = dict(islice(members.items(), _ITEMS_TO_TRY))
    if not first or {first_character(text)[1] for text in first.values()} - {b"n"} not in ({b"["}, {b"{"}):
        return False
    names = [key.rstrip("-0123456789") for key in first]  # VIA adds the file's size to its name
    if any(map(str.isdigit, first)) or any(without_suffix(name) != name for name in (*first, *names)):
        return True
    return len(first) > 1 and not any(
        OBJECTS_KEY.fullmatch(key) or _FIELD_KEY.fullmatch(key) for key in first
    )


def _is_image(value: object, truth: bool) -> bool:
    """Whether a parsed value is an image's record."""
    if not isinstance(value, dict) or is_one_object(value, truth):
        return False
    if "" in value:  # a bare list, which could hold anything
        return find_objects(value, truth) is not None or value[""] == []
    return "failure" in value or (find_objects(value, truth) or place_for_objects(value)) is not None
