"""A long JSON list of records, or JSON Lines, cut into pieces that are decoded one at a time.

Each piece's Python objects are gone before they leave the processor's cache, and several processes can
share the pieces. Those processes import this module, so it does without NumPy.
"""

import io
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import msgspec

from reviewer.formats.io.documents import read_json
from reviewer.formats.io.files import read_bytes, read_head
from reviewer.formats.io.json_text import decode_json

Id = int | float | str

# What decoding a piece raises when the file is faulty, or was cut inside a record.
PIECE_FAULTS = (msgspec.DecodeError, RecursionError)

_PIECE_BYTES = 2**17
_SEARCH_BYTES = 2**12
_BETWEEN_RECORDS = re.compile(rb"(?<=\})\s*,\s*(?=\{)")
_BETWEEN_LINES = re.compile(rb"\n")


class Piece(NamedTuple):
    start: int
    stop: int
    before: bytes  # the brackets that make it a list of its own
    after: bytes


class LongList(NamedTuple):
    read: Callable[[int, int], bytes | memoryview]  # the text from one place up to another
    start: int
    stop: int
    lines: bool = False  # it is JSON Lines

    @classmethod
    def in_file(cls, file: BinaryIO, lines: bool) -> "LongList":
        def read(start: int, stop: int) -> bytes:
            file.seek(start)
            return file.read(stop - start)

        return cls(read, file.tell(), file.seek(0, io.SEEK_END), lines)

    def pieces(self) -> list[Piece]:
        """A cut that falls inside a record leaves a piece that does not parse, so it cannot go unnoticed."""
        between, opening, closing = (
            (_BETWEEN_LINES, b"", b"") if self.lines else (_BETWEEN_RECORDS, b"[", b"]")
        )
        pieces: list[Piece] = []
        start = self.start
        for place in range(start + _PIECE_BYTES, self.stop - _SEARCH_BYTES, _PIECE_BYTES):
            if found := between.search(self.read(place, place + _SEARCH_BYTES)):
                pieces.append(Piece(start, place + found.start(), opening if pieces else b"", closing))
                start = place + found.end()
        return [*pieces, Piece(start, self.stop, opening if pieces else b"", b"")]

    def decode(self, piece: Piece, record: Any) -> list[Any]:
        text = b"".join([piece.before, self.read(piece.start, piece.stop), piece.after])
        records: list[Any] = decode_json(text, record if self.lines else list[record], self.lines)
        return records


def is_lines(path: Path) -> bool:
    """Whether a file of records is JSON Lines, and not a list."""
    return not read_head(path).lstrip().startswith("[")


def read_records(path: Path, record: Any) -> list[Any]:
    """All of a file's records at once. Unlike a piece, that can name the place of a fault."""
    if not is_lines(path):
        return read_json(path, list[record], "JSON for a list of boxes")
    numbered = enumerate(read_bytes(path).splitlines(), 1)
    return [
        read_json(path, record, "JSON for a box", line, number) for number, line in numbered if line.strip()
    ]
