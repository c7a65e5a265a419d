"""A JSON file, and its outermost fields or items as texts that are not yet parsed."""

import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec import Raw

from reviewer.formats.io.documents import read_json
from reviewer.formats.io.files import read_bytes

_HEAD_BYTES = 2**16
_START = re.compile(rb"\s*(.?)", re.DOTALL)
_FILE_NAME = re.compile(rb'"filename"\s*:\s*"[^"]*"')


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
        first = first_character(self.data)
        end = self.data.find(b"\n", first.end())
        closed = first[1] == b"{" and end > 0 and self.data[max(end - 256, 0) : end].rstrip().endswith(b"}")
        return closed and first_character(self.data, end)[1] == b"{"

    @property
    def members(self) -> Mapping[str, Raw]:
        """The fields of the file, if it is one object."""
        is_object = first_character(self.data)[1] == b"{" and not self.is_lines
        return self.split(None) if is_object else {}

    def split(self, key: str | None) -> Any:
        """The items or the fields of the whole file, or of its member `key`."""
        if key not in self._parts:
            text = self.data if key is None else bytes(self.members.get(key, b"[]"))
            shape: Any = list[Raw] | dict[str, Raw]
            self._parts[key] = read_json(self.path, shape, "JSON for labels", text, within=key or "")
        return self._parts[key]


def first_character(text: Any, position: int = 0) -> re.Match[bytes]:
    """The first character that is not white space, as group 1."""
    found = _START.match(text, position)
    assert found
    return found


def _with_slashes(field: re.Match[bytes]) -> bytes:
    """darknet does not escape a Windows path. A file that was saved again has true escapes, which stay."""
    return re.sub(rb"\\\\|\\(?!u[0-9a-fA-F]{4}|/)", b"/", field[0])
