"""Decoding JSON that may hold the bare NaN and Infinity that Python's `json.dump` writes.

Each becomes a number too large for a float. The decoder passes over that in a field that it is not asked
for, and refuses it, naming the place, in a field that has a type.
"""

import math
import re
from typing import Any

import msgspec

TOO_LARGE = "Number out of range"  # how the decoder refuses it

_NAN = "1e9999"
_STAND_INS = {b"NaN": _NAN.encode(), b"Infinity": b"1e999"}
# One of the two words, or all the text up to the next one that is outside a string.
_WORD_OR_REST = re.compile(rb'NaN|Infinity|(?:[^"NI]++|"(?:[^"\\]++|\\.)*+"?)++')


def decode_json(data: bytes, shape: Any, lines: bool = False) -> Any:
    """`data` as `shape`, or with `lines` a list of one `shape` for each line. Raises msgspec's errors."""
    try:
        if lines:
            return msgspec.json.Decoder(shape, strict=False).decode_lines(data)
        return msgspec.json.decode(data, type=shape, strict=False)
    except msgspec.DecodeError:
        decoder = msgspec.json.Decoder(shape, strict=False, float_hook=_untyped_number)
        return (decoder.decode_lines if lines else decoder.decode)(with_stand_ins(data))


def with_stand_ins(data: bytes) -> bytes:
    """The text with a number in place of each bare NaN and Infinity."""
    if not any(word in data for word in _STAND_INS):
        return data
    return _WORD_OR_REST.sub(lambda found: _STAND_INS.get(found[0], found[0]), data)


def _untyped_number(text: str) -> float:
    return math.nan if text == _NAN else float(text)
