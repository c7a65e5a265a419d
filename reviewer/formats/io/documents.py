"""Parsing JSON, XML and YAML safely, with failures as `InputError`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from reviewer.core.notes import InputError
from reviewer.formats.io.files import NOT_UTF8, read_bytes, read_text

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

MAX_XML_DEPTH = 100
MAX_YAML_BYTES = 4 * 2**20

_TOO_DEEP = "the file is nested too deeply"
T = TypeVar("T")


def read_json(path: Path, shape: type[T], what: str, data: bytes | None = None, line: int = 0) -> T:
    """The file as `shape`; `what` names its format in messages. `data` is the file, or its given `line`."""
    import msgspec

    data = read_bytes(path) if data is None else data
    try:
        return msgspec.json.decode(data, type=shape, strict=False)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).replace("`", "").partition(" - at $")
        place = f"line {line}" if line else f"at {place.lstrip('.')}" if place else ""
        raise InputError(
            "uncoded", "{text}", path, place, text=f"this is not valid {what}: {cause[0].lower()}{cause[1:]}"
        ) from error
    except msgspec.DecodeError as error:
        raise _malformed(path, data, str(error), line) from error
    except UnicodeDecodeError as error:
        raise InputError("uncoded", "{text}", path, text=NOT_UTF8) from error
    except RecursionError as error:
        raise InputError("uncoded", "{text}", path, text=_TOO_DEEP) from error


def _malformed(path: Path, data: bytes, problem: str, line: int) -> InputError:
    if not data.strip():
        return InputError("uncoded", "the file is empty", path)
    try:
        data.decode()
    except UnicodeDecodeError:
        return InputError("uncoded", "{text}", path, text=NOT_UTF8)
    found = re.search(r": (.*) \(byte (\d+)\)", problem)
    if not found:
        return InputError("uncoded", "the JSON is cut short", path, f"line {line}" if line else "")
    at = int(found[2])
    line = line or data.count(b"\n", 0, at) + 1
    column = at - data.rfind(b"\n", 0, at)
    special = re.search(rb"NaN|Infinity", data[max(at - 1, 0) : at + 9])
    cause = (
        f"{special[0].decode()} is not a finite number" if special else f"this is not valid JSON: {found[1]}"
    )
    return InputError("uncoded", "{text}", path, f"line {line}, column {column}", text=cause)


def read_xml(path: Path) -> "Element":
    """The root element, with tags in lower case and without namespaces."""
    from defusedxml import DefusedXmlException, ElementTree

    try:
        root: Element = ElementTree.fromstring(read_bytes(path).lstrip())
    except DefusedXmlException as error:
        raise InputError("uncoded", "XML entities are not allowed", path) from error
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        cause, _, place = str(error).partition(": line ")
        raise InputError(
            "uncoded", "{text}", path, place and f"line {place}", text=f"this is not valid XML: {cause}"
        ) from error
    level = [root]
    for _depth in range(MAX_XML_DEPTH):
        for element in level:
            element.tag = element.tag.rpartition("}")[2].lower()
        level = [child for element in level for child in element]
        if not level:
            return root
    raise InputError("uncoded", "{text}", path, text=_TOO_DEEP)


def read_yaml(path: Path) -> Any:
    """The file with every value as text, so that names such as `no` and `007` stay as they were typed."""
    import yaml

    try:
        lines = read_text(path, MAX_YAML_BYTES).splitlines()
        return yaml.load("\n".join(map(str.rstrip, lines)), yaml.BaseLoader)  # PyYAML refuses trailing tabs
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or str(error).splitlines()[0]
        raise InputError(
            "uncoded",
            "{text}",
            path,
            f"line {mark.line + 1}" if mark else "",
            text=f"this is not valid YAML: {cause}",
        ) from error
    except RecursionError as error:
        raise InputError("uncoded", "{text}", path, text=_TOO_DEEP) from error
