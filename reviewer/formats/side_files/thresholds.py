"""A confidence for each class, from the JSON or the CSV that `reviewer thresholds` writes."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from reviewer.core.dataset import Dataset
from reviewer.core.notes import InputError, Note
from reviewer.core.setup import THRESHOLDS_VERSION
from reviewer.core.wording import Option
from reviewer.formats.io.documents import read_json
from reviewer.formats.io.small_table import read_side_table


class _Class(msgspec.Struct):
    name: str
    conf: float | None


class _Thresholds(msgspec.Struct):
    classes: list[_Class]
    version: int = THRESHOLDS_VERSION


class _Goal(msgspec.Struct):
    kind: str
    value: float


class _WithGoal(msgspec.Struct):
    goal: _Goal


def read_thresholds(path: Path, data: Dataset) -> tuple[dict[str, float], list[Note]]:
    """By class name. A class may have no confidence."""
    by_name: dict[str, float] = {}
    for name, conf in _from_table(path) if path.suffix.lower() in (".csv", ".tsv") else _from_json(path):
        if by_name.setdefault(name, conf) != conf:
            template = "the class {name} has two different confidences"
            raise InputError("conflicting-thresholds", template, path, name=name)
    return by_name, threshold_notes(by_name, data, path)


def threshold_notes(by_name: Mapping[str, float], data: Dataset, path: Path | None = None) -> list[Note]:
    """On the classes that the dataset lacks. Raises `InputError` if it lacks them all."""
    unknown = sorted(by_name.keys() - set(data.classes))
    if len(unknown) == len(by_name):
        template = "it gives a confidence for none of the dataset's classes ({classes:3})"
        place = "" if path else "thresholds"
        raise InputError("foreign-thresholds", template, path, place, classes=list(data.classes))
    template = "{source} names {count:a class|classes} that the dataset does not have: {classes:3}."
    source = path.name if path else Option("thresholds")
    note = Note("unknown-thresholds", template, source=source, count=len(unknown), classes=unknown)
    return [note] if unknown else []


def _from_table(path: Path) -> list[tuple[str, float]]:
    table = read_side_table(path, ("name", "class"))
    if (column := table.column("conf", "confidence", "threshold")) is None:
        raise InputError("missing-columns", "the table needs a column named conf", path)
    filled = [(line, cells) for line, cells in table.rows if cells[table.key] and cells[column]]
    return [(cells[table.key], table.number(line, cells[column])) for line, cells in filled]


def _from_json(path: Path) -> list[tuple[str, float]]:
    stored = read_json(path, _Thresholds, "as a thresholds file")
    if stored.version > THRESHOLDS_VERSION:
        template = "these thresholds were saved by a newer version of Detection Reviewer"
        raise InputError("newer-version", template, path)
    return [(entry.name, entry.conf) for entry in stored.classes if entry.conf is not None]


def read_goal(path: Path) -> tuple[str, float] | None:
    """What the confidences were chosen for. Only a file that was saved as JSON says."""
    with suppress(InputError):
        goal = read_json(path, _WithGoal, "as a thresholds file").goal
        return goal.kind, goal.value
    return None
