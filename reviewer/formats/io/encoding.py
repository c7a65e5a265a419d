"""Which encoding a text file is in: the one that it states, or else the user's, or else UTF-8."""

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from reviewer.core.notes import InputError

UTF8 = "utf-8"
XML_DECLARATION = re.compile(rb"""(\s*<\?xml\s[^>]*?encoding\s*=\s*["'])([\w.:-]+)""")

# By how a file starts. UTF-32's byte-order mark begins with UTF-16's, and XML needs none.
_MARKS = {
    codecs.BOM_UTF8: UTF8,
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    b"<\0?\0": "utf-16-le",
    b"\0<\0?": "utf-16-be",
}
_given: ContextVar[str] = ContextVar("encoding", default=UTF8)


@contextmanager
def text_encoding(name: str | None) -> Iterator[None]:
    """Meanwhile, this thread reads files that state no encoding in this one. None is UTF-8."""
    if (codec := _codec(name or UTF8)) is None:
        template = "{@encoding} does not know '{name}'"
        remedy = "Name a text encoding, such as cp1252, gbk, shift_jis or utf-16-le"
        raise InputError("unknown-encoding", template, remedy=remedy, name=name)
    token = _given.set(codec)
    try:
        yield
    finally:
        _given.reset(token)


def given_encoding() -> str:
    """What `text_encoding` has set, for another process to set too."""
    return _given.get()


def _codec(name: str) -> str | None:
    """Python's name for a text encoding. It has other codecs too, such as base64."""
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        return None
    codec = codecs.lookup(name).name.removesuffix("-sig")
    return None if codec in ("idna", "punycode") or "escape" in codec else codec


def _stated(path: Path, start: bytes) -> str | None:
    for mark, codec in _MARKS.items():
        if start.startswith(mark):
            return codec
    if not (declared := XML_DECLARATION.match(start)):
        return None
    if (known := _codec(name := declared[2].decode())) is None:
        template = "the XML declares an encoding that is not known: {name}"
        raise InputError("unknown-encoding", template, path, name=name)
    return known


def encoding_of(path: Path, start: bytes) -> str:
    """`start` is the file's first few hundred bytes."""
    return _stated(path, start) or _given.get()


def undecodable(path: Path, start: bytes = b"") -> InputError:
    if codec := _stated(path, start):
        template = "the text is not {name}, as the start of the file says it is"
        remedy = "Save it again as UTF-8, or correct the encoding that it declares"
    elif (codec := _given.get()) != UTF8:
        template = "the text is not {name}, which {@encoding} says of every file without a byte-order mark"
        remedy = "Name the right encoding, or save this file as UTF-8 with a byte-order mark"
    else:
        template = "the text is not {name}"
        remedy = "Name its encoding with {@encoding}, such as cp1252 or gbk, or save the file as UTF-8"
    code = "not-utf8" if codec == UTF8 else "wrong-encoding"
    return InputError(code, template, path, remedy=remedy, name=codec.upper())
