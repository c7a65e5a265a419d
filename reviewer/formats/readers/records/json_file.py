"""Splitting a JSON file into the texts of its records, without parsing them."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, Literal, NamedTuple

from msgspec import Raw

from reviewer.formats.image_names import without_suffix
from reviewer.formats.io.documents import read_json
from reviewer.formats.io.files import read_bytes
from reviewer.formats.readers.records.outline import (
    OBJECTS_KEY,
    Json,
    dicts_in,
    find_objects,
    is_one_object,
    place_for_objects,
)

_ITEMS_TO_TRY = 20
_HEAD_BYTES = 2**16
_START = re.compile(rb"\s*(.?)", re.DOTALL)
_FIELD_KEY = re.compile(r"(?i)(\w*_)?(scores|classes|categories|images?|frames|info|meta(data)?|data)")
_FILE_NAME = re.compile(rb'"filename"\s*:\s*"[^"]*"')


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


class JsonFile:
    def __init__(self, path: Path, data: bytes | None = None) -> None:
        """`data` is JSON to read in place of what the file holds."""
        self.path, self.data = path, read_bytes(path) if data is None else data
        if b'"frame_id"' in self.data[:_HEAD_BYTES] and b"\\" in self.data:
            self.data = _FILE_NAME.sub(_with_slashes, self.data)
        if b"\r" in self.data[:_HEAD_BYTES] and b"\n" not in self.data:
            self.data = self.data.replace(b"\r", b"\n")
        self._parts: dict[str | None, Any] = {}

    @cached_property
    def is_lines(self) -> bool:
        """Whether the first line is a whole object, and another follows."""
        first = _start(self.data)
        end = self.data.find(b"\n", first.end())
        closed = first[1] == b"{" and end > 0 and self.data[max(end - 256, 0) : end].rstrip().endswith(b"}")
        return closed and _start(self.data, end)[1] == b"{"

    @property
    def members(self) -> Mapping[str, Raw]:
        """The fields of the file, if it is one object."""
        is_object = _start(self.data)[1] == b"{" and not self.is_lines
        return self._split(None) if is_object else {}

    def _split(self, key: str | None) -> Any:
        """The items or the fields of the whole file, or of its member `key`."""
        if key not in self._parts:
            text = self.data if key is None else bytes(self.members.get(key, b"[]"))
            shape: Any = list[Raw] | dict[str, Raw]
            self._parts[key] = read_json(self.path, shape, "JSON for labels", text, within=key or "")
        return self._parts[key]

    def arrangement(self, truth: bool) -> Arrangement:
        if self.is_lines:
            return Arrangement("lines")
        whole = self._split(None)
        if isinstance(whole, list):
            are_objects = any(is_one_object(each, truth) for each in self._first_items(whole))
            return Arrangement("single" if are_objects or not whole else "list")
        if _is_by_image(whole):
            return Arrangement("mapping")
        for key, text in whole.items():
            if _start(text)[1] not in (b"[", b"{") or key == "regions":
                continue
            parts = self._split(key)
            if isinstance(parts, dict) and not _is_by_image(parts):
                continue
            kind: Literal["list", "mapping"] = "list" if isinstance(parts, list) else "mapping"
            found = Arrangement(kind, key)
            if any(
                _is_image(each.parse(object), truth) for each in islice(self.records(found), _ITEMS_TO_TRY)
            ):
                return found
        return Arrangement("single")

    def _first_items(self, items: Sequence[Raw]) -> list[Json]:
        return dicts_in([read_json(self.path, object, "JSON", bytes(each)) for each in items[:_ITEMS_TO_TRY]])

    def records(self, arrangement: Arrangement) -> Iterator[Record]:
        kind, key = arrangement
        if kind == "lines":
            lines = enumerate(io.BytesIO(self.data), 1)
            yield from (
                Record(text, self.path, line=number) for number, line in lines if (text := line.strip())
            )
        elif kind == "single":
            yield Record(_as_object(self.data), self.path)
        elif isinstance(parts := self._split(key), dict):
            if kind == "list":  # one record, where the other files have lists of them
                parts = {None: self.data if key is None else self.members[key]}
            for name, text in parts.items():
                yield Record(_as_object(bytes(text)), self.path, name, f"{key or ''}.{name or ''}")
        else:
            for index, text in enumerate(parts):
                yield Record(bytes(text), self.path, within=f"{key or ''}[{index}]")


def _start(text: Any, position: int = 0) -> re.Match[bytes]:
    """The first character that is not white space, as group 1."""
    found = _START.match(text, position)
    assert found
    return found


def _as_object(text: bytes) -> bytes:
    first = _start(text)[1]
    return b'{"":' + text + b"}" if first == b"[" or text == b"null" else text


def _is_by_image(members: Mapping[str, Raw]) -> bool:
    """Whether the keys of an object are the names or ids of images."""
    first = dict(islice(members.items(), _ITEMS_TO_TRY))
    if not first or {_start(text)[1] for text in first.values()} - {b"n"} not in ({b"["}, {b"{"}):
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


def _with_slashes(field: re.Match[bytes]) -> bytes:
    """darknet does not escape a Windows path. A file that was saved again has true escapes, which stay."""
    return re.sub(rb"\\\\|\\(?!u[0-9a-fA-F]{4}|/)", b"/", field[0])
