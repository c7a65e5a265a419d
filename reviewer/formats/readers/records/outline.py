"""Finding the objects in a parsed record, whatever its keys are called."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from reviewer.formats.image_names import without_suffix
from reviewer.formats.readers.records.producers import HEADER_OF_KEY
from reviewer.formats.readers.shared.headers import find_box

Json = dict[str, Any]
KeyPath = tuple[str, ...]  # the keys that lead to a field, through objects inside one another
Leaves = dict[KeyPath, Any]  # the fields that are not objects themselves

# The keys under which tools keep an image's objects. "" stands for a record that is just their list.
OBJECTS_KEY = re.compile(
    r"(?i)(\w*_)?((b|gt|dt)?box(es)?|labels|predictions|detections|annotations?|objects|regions|instances|results)|"
)
_MAX_DEPTH = 3
_OF_SIDE = {True: re.compile(r"(?i)^gt|truth|annotation|target"), False: re.compile(r"(?i)^dt|^det|pred")}
_SIDE_PREFIX = {True: re.compile(r"^(gt|true)_"), False: re.compile(r"^(pred|predicted|det)_")}
_IMAGE_ID = re.compile(r"(?i)(image|img|frame)_?id|frame")


def leaves(records: Iterable[Json]) -> Leaves:
    """The fields of some records, each with its first value that is not empty."""
    found: Leaves = {}
    for record in records:
        for path, value in _leaves(record, ()):
            if found.get(path) in (None, []):
                found[path] = value
    parents = {path[:end] for path in found for end in range(1, len(path))}  # null in some records
    return {path: value for path, value in found.items() if path not in parents}


def _leaves(record: Json, above: KeyPath) -> Iterator[tuple[KeyPath, Any]]:
    for key, value in record.items():
        if not isinstance(value, dict):
            yield (*above, key), value
        elif key == "regions":  # which VIA 1 numbers
            yield (*above, key), list(value.values())
        elif len(above) < _MAX_DEPTH:
            yield from _leaves(value, (*above, key))


def value_at(record: Json, path: KeyPath) -> Any:
    return leaves([record]).get(path)


def dicts_in(value: object) -> list[Json]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def header_of(key: str, truth: bool) -> str:
    """The table header that a key stands for."""
    key = _SIDE_PREFIX[truth].sub("", key)
    return HEADER_OF_KEY.get(key, key)


@lru_cache(1024)
def box_columns(headers: tuple[str, ...], truth: bool) -> Sequence[int]:
    """The columns of the box, or none."""
    box = find_box(headers, truth)
    return box.columns if box else ()


def headers_of(fields: Mapping[KeyPath, Any], truth: bool) -> dict[str, KeyPath]:
    """One object's fields by their table headers. Lists are left out, unless they are its box."""

    def rank(path: KeyPath) -> int:
        """Of fields with one name, the one in the box is meant, or else the outermost."""
        in_box = len(path) > 1 and re.search(r"(?i)box|coord", path[-2])
        return 0 if in_box or _SIDE_PREFIX[truth].match(path[-1]) else len(path)

    headers: dict[str, KeyPath] = {}
    for path in sorted(fields, key=rank):
        header = header_of(path[-1], truth)
        if header == "ignore" and len(path) > 1:
            continue  # it may be about a part, such as CrowdHuman's head
        if not isinstance(fields[path], list) or box_columns((header,), truth):
            headers.setdefault(header, path)
    return headers


def has_box(fields: Leaves, truth: bool) -> bool:
    """Whether these are the fields of one object."""
    single = {path: value for path, value in fields.items() if not _is_nested(value)}
    return ("shape_attributes", "name") in single or bool(
        box_columns(tuple(headers_of(single, truth)), truth)
    )


def _is_nested(value: object) -> bool:
    """Whether a value is a list that is empty or holds more than numbers."""
    return isinstance(value, list) and (not value or any(isinstance(each, list | dict) for each in value))


def parallel_lists(fields: Leaves, parent: KeyPath, truth: bool) -> dict[str, KeyPath]:
    """The lists of numbers, names or boxes right under `parent`, by their table headers."""
    firsts = {
        path: value[0]
        for path, value in fields.items()
        if path[:-1] == parent and isinstance(value, list) and value and not dicts_in(value)
    }
    headers = headers_of(firsts, truth)
    # Four numbers under `bbox` are one box, and no list of them.
    return {
        header: path
        for header, path in headers.items()
        if not (box_columns((header,), truth) and isinstance(firsts[path], int | float))
    }


def side_rank(path: KeyPath, truth: bool) -> int:
    """-1 if a field's keys say that it is of the side being read, 1 if of the other side, and otherwise 0."""
    own, other = (any(_OF_SIDE[side].search(key) for key in path) for side in (truth, not truth))
    return -1 if own else int(other)


def has_better_place(record: Json, objects: KeyPath, truth: bool) -> bool:
    """Whether a record has an empty list that is more surely this side's than `objects` is."""
    return any(
        value == [] and OBJECTS_KEY.fullmatch(path[-1]) and side_rank(path, truth) < side_rank(objects, truth)
        for path, value in leaves([record]).items()
    )


def find_objects(record: Json, truth: bool) -> KeyPath | None:
    """Where a record has a list with an entry for each object: the objects themselves, or their boxes."""
    fields = leaves([record])
    lists = {path: value for path, value in fields.items() if isinstance(value, list)}
    # A record may hold both the truth and the predictions.
    has_own = any(_is_nested(value) and side_rank(path, truth) < 0 for path, value in lists.items())
    for path in sorted(lists, key=lambda path: side_rank(path, truth)):
        if has_own and side_rank(path, truth) > 0:
            break
        if has_box(leaves(dicts_in(lists[path])), truth):
            return path
        beside = parallel_lists(fields, path[:-1], truth)
        if (box := box_columns(tuple(beside), truth)) and list(beside.values())[box[0]] == path:
            return path
    return None


def place_for_objects(record: Json) -> KeyPath | None:
    """Where a record without boxes would keep them, going by its keys."""
    lists = (path for path, value in leaves([record]).items() if value is None or _is_nested(value))
    return next((path for path in lists if OBJECTS_KEY.fullmatch(path[-1])), None)


def is_one_object(record: Json, truth: bool) -> bool:
    """Whether a record is about one box, and not about one image."""
    place = place_for_objects(record)
    no_objects = place is not None and value_at(record, place) == []
    return has_box(leaves([record]), truth) and not no_objects and find_objects(record, truth) is None


def names_an_image(fields: Leaves) -> bool:
    """Whether any field is an image's id or a picture's name."""
    return any(
        _IMAGE_ID.fullmatch(path[-1]) or (isinstance(value, str) and without_suffix(value) != value)
        for path, value in fields.items()
    )
