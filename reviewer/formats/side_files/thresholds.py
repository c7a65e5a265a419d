"""A confidence for each class and any NMS, from the JSON or the CSV that `reviewer thresholds` writes."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from reviewer.core.dataset import Dataset
from reviewer.core.notes import InputError, Note
from reviewer.core.setup import CONF_AFTER_NMS, MIN_NMS, NMS_OFF, THRESHOLDS_VERSION
from reviewer.core.wording import Option
from reviewer.formats.io.documents import read_json
from reviewer.formats.io.small_table import SideTable, read_side_table

_FLAGS = {"": False, "false": False, "0": False, "true": True, "1": True}


class _Class(msgspec.Struct):
    name: str
    conf: float | None


class _Thresholds(msgspec.Struct):
    classes: list[_Class]
    nms: float | None = None
    nms_any_class: bool = False
    geometry: str | None = None


class _Version(msgspec.Struct):
    version: int = THRESHOLDS_VERSION


class _Goal(msgspec.Struct):
    kind: str
    value: float


class _WithGoal(msgspec.Struct):
    goal: _Goal


class SavedThresholds(NamedTuple):
    by_class: dict[str, float]  # by name. A class may have no confidence
    nms: float | None  # that they were chosen with
    nms_any_class: bool
    notes: list[Note]


def read_thresholds(path: Path, data: Dataset, geometry: str) -> SavedThresholds:
    """`geometry` is the one that they will be used in."""
    stored = _from_table(path) if path.suffix.lower() in (".csv", ".tsv") else _from_json(path)
    by_name: dict[str, float] = {}
    for entry in stored.classes:
        if entry.conf is not None and by_name.setdefault(entry.name, entry.conf) != entry.conf:
            template = "the class {name} has two different confidences"
            raise InputError("conflicting-thresholds", template, path, name=entry.name)
    if stored.nms is not None and not MIN_NMS <= stored.nms <= NMS_OFF:
        template = "nms must be from {least} to {most:g}, not {value:g}"
        raise InputError("out-of-range", template, path, least=MIN_NMS, most=NMS_OFF, value=stored.nms)
    any_class = stored.nms_any_class and stored.nms is not None
    notes = threshold_notes(by_name, data, path)
    if stored.geometry not in (None, geometry):
        template = (
            "The thresholds of {source} were chosen in the {chosen} geometry, but {used} is matched here."
        )
        notes.append(
            Note("thresholds-geometry", template, source=path.name, chosen=stored.geometry, used=geometry)
        )
    return SavedThresholds(by_name, stored.nms, any_class, notes)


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


def _from_table(path: Path) -> _Thresholds:
    table = read_side_table(path, ("name", "class"))
    if (column := table.column("conf", "confidence", "threshold", CONF_AFTER_NMS)) is None:
        raise InputError("missing-columns", "the table needs a column named conf", path)
    filled = [(line, cells) for line, cells in table.rows if cells[table.key] and cells[column]]
    classes = [_Class(cells[table.key], table.number(line, cells[column])) for line, cells in filled]
    return _Thresholds(classes, *_nms_in(table))


def _nms_in(table: SideTable) -> tuple[float | None, bool]:
    iou, flag = table.column("nms"), table.column("nms_any_class")
    settings = set()
    for line, cells in table.rows:
        if iou is not None and cells[iou]:
            word = "" if flag is None else cells[flag].lower()
            if word not in _FLAGS:
                template = "nms_any_class must be true or false, not {cell!r}"
                raise InputError("not-a-flag", template, table.path, f"line {line}", cell=word)
            settings.add((table.number(line, cells[iou]), _FLAGS[word]))
    if len(settings) > 1:
        template = "the rows differ in their NMS, which is one setting for all classes"
        raise InputError("conflicting-thresholds", template, table.path)
    return settings.pop() if settings else (None, False)


def _from_json(path: Path) -> _Thresholds:
    if read_json(path, _Version, "as a thresholds file").version > THRESHOLDS_VERSION:
        template = "these thresholds were saved by a newer version of Detection Reviewer"
        raise InputError("newer-version", template, path)
    return read_json(path, _Thresholds, "as a thresholds file")


def read_goal(path: Path) -> tuple[str, float] | None:
    """What the confidences were chosen for. Only a file that was saved as JSON says."""
    with suppress(InputError):
        goal = read_json(path, _WithGoal, "as a thresholds file").goal
        return goal.kind, goal.value
    return None
