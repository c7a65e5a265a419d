"""A long JSON list of records, or JSON Lines, cut into pieces that are decoded one at a time.

Each piece's Python objects are gone before they leave the processor's cache, and several processes can
share the pieces. Those processes import this module, so it does without NumPy.
"""

import io
import re
import struct
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import count
from typing import Any, BinaryIO, NamedTuple

import msgspec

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
        decoder = msgspec.json.Decoder(record if self.lines else list[record], strict=False)
        return decoder.decode_lines(text) if self.lines else decoder.decode(text)


class Keys(NamedTuple):
    """A piece's column of ids or names."""

    numbers: bytes  # an int32 for each row: the key itself, or else an index into `distinct`
    distinct: list[Any] | None = None


def packed_keys(values: Sequence[Hashable]) -> Keys:
    try:
        return Keys(struct.pack(f"{len(values)}i", *values))
    except struct.error:
        codes: dict[Hashable, int] = defaultdict(count().__next__)
        return Keys(struct.pack(f"{len(values)}i", *map(codes.__getitem__, values)), list(codes))


def packed_numbers(values: Sequence[float | None]) -> bytes:
    """A float64 for each value, and NaN for None."""
    try:
        return struct.pack(f"{len(values)}d", *values)
    except struct.error:
        return packed_numbers([float("nan") if value is None else value for value in values])


def packed_boxes(boxes: Sequence[tuple[float, ...]]) -> bytes:
    """Rows of four floats, for `coding.box_rows`."""
    return msgspec.msgpack.encode(boxes)
