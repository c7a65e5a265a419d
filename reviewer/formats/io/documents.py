"""Parsing JSON, XML and YAML safely, with failures as `InputError`."""

import re
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from reviewer.core.notes import InputError
from reviewer.formats.io.encoding import XML_DECLARATION
from reviewer.formats.io.files import not_utf8, read_bytes, read_text

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

MAX_XML_DEPTH = 100
MAX_YAML_BYTES = 4 * 2**20

_TOO_DEEP = "the file is nested too deeply"
_TAG = attrgetter("tag")
T = TypeVar("T")


def read_json(
    path: Path, shape: type[T], what: str, data: bytes | None = None, line: int = 0, within: str = ""
) -> T:
    """The file as `shape`; `what` names its format in messages.

    `data` is the file, its given `line`, or the part of it at the place `within`, such as `images[3]`.
    """
    import msgspec

    from reviewer.formats.io.json_text import TOO_LARGE, decode_json, with_stand_ins

    data = read_bytes(path) if data is None else data
    try:
        document: T = decode_json(data, shape)
        return document
    except msgspec.ValidationError as error:
        cause, _, place = str(error).replace("`", "").partition(" - at $")
        place = (within + place).replace(".[", "[").strip(".")
        place = f"line {line}" if line else f"at {place}" if place else ""
        if cause == TOO_LARGE:
            raise not_finite(path, place) from error
        raise invalid(path, place, what, cause[0].lower() + cause[1:]) from error
    except msgspec.DecodeError as error:
        raise _malformed(path, with_stand_ins(data), str(error), line) from error
    except UnicodeDecodeError as error:
        raise not_utf8(path) from error
    except RecursionError as error:
        raise InputError("too-deep", _TOO_DEEP, path) from error


def not_finite(path: Path | None, place: str) -> InputError:
    return InputError("not-finite", "the value is NaN or infinite", path, place)


def invalid(path: Path, place: str, what: str, problem: str) -> InputError:
    """`problem` is in the parser's words."""
    return InputError(
        "invalid-file", "this is not valid {what}: {problem}", path, place, what=what, problem=problem
    )


def _malformed(path: Path, data: bytes, problem: str, line: int) -> InputError:
    if not data.strip():
        return InputError("empty-file", "the file is empty", path)
    try:
        data.decode()
    except UnicodeDecodeError:
        return not_utf8(path)
    found = re.search(r": (.*) \(byte (\d+)\)", problem)
    if not found:
        return InputError("cut-short", "the JSON is cut short", path, f"line {line}" if line else "")
    at = int(found[2])
    line = line or data.count(b"\n", 0, at) + 1
    column = at - data.rfind(b"\n", 0, at)
    place = f"line {line}, column {column}"
    return invalid(path, place, "JSON", found[1])


def xml_as_utf8(path: Path) -> bytes:
    """The file, with a declaration that says so. Python's parser, which trainers use, reads little else."""
    content = read_bytes(path)
    declared = XML_DECLARATION.match(content)
    if declared is None or declared[2].lower() == b"utf-8":
        return content
    return declared[1] + b"utf-8" + content[declared.end() :]


def read_xml(path: Path) -> "Element":
    """The root element, with tags in lower case and without namespaces."""
    from xml.etree.ElementTree import fromstring

    from defusedxml import DefusedXmlException, ElementTree

    content = xml_as_utf8(path)
    try:
        # Only a DOCTYPE can declare entities, and Python's own parser is several times quicker.
        parse = ElementTree.fromstring if b"<!DOCTYPE" in content or b"\0" in content else fromstring
        root: Element = parse(content.lstrip())
    except DefusedXmlException as error:
        raise InputError("xml-entities", "XML entities are not allowed", path) from error
    except (SyntaxError, LookupError, ValueError) as error:
        read_text(path)  # raises if the encoding is the cause
        cause, _, place = str(error).partition(": line ")
        raise invalid(path, place and f"line {place}", "XML", cause) from error
    elements = list(root.iter())
    if renamed := {
        tag: new for tag in set(map(_TAG, elements)) if (new := tag.rpartition("}")[2].lower()) != tag
    }:
        for element in elements:
            element.tag = renamed.get(element.tag, element.tag)
    level = [root] if len(elements) > MAX_XML_DEPTH else []
    for _depth in range(MAX_XML_DEPTH):
        if not (level := [child for element in filter(len, level) for child in element[:]]):
            return root
    raise InputError("too-deep", _TOO_DEEP, path)


def read_yaml(path: Path) -> Any:
    """The file with every value as text, so that names such as `no` and `007` stay as they were typed."""
    import yaml

    try:
        lines = read_text(path, MAX_YAML_BYTES).splitlines()
        return yaml.load("\n".join(map(str.rstrip, lines)), yaml.BaseLoader)  # PyYAML refuses trailing tabs
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or str(error).splitlines()[0]
        raise invalid(path, f"line {mark.line + 1}" if mark else "", "YAML", cause) from error
    except RecursionError as error:
        raise InputError("too-deep", _TOO_DEEP, path) from error
