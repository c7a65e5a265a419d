"""Writing a rotated box in whichever way a COCO file states them."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from reviewer.core.arrays import Floats
from reviewer.core.notes import InputError, Note
from reviewer.formats.labels import Labels
from reviewer.formats.readers.shared.angles import clockwise_radians
from reviewer.formats.writers.coco_fields import Record, coordinates, nested_like
from reviewer.formats.writers.common import NOTE_CODE
from reviewer.formats.writers.shapes.rotation import AngleHabit

_FIELDS = ("bbox", "poly", "obb", "rbox")
_CVAT = "attributes"
_OTHER_ANGLES = "The angles no longer show their unit and direction, so open these labels with {option}."


def _numbers(record: Record, field: str) -> list[float]:
    """Empty unless the field holds a rotated box."""
    with suppress(TypeError, ValueError):
        if (value := record.get(field)) and (field != "bbox" or len(value) != 4):
            numbers: list[float] = np.array(value, float).ravel().tolist()
            return numbers if len(numbers) in (5, 8) else []
    return []


def _attribute(record: Record) -> Any:
    """CVAT's rotation, in degrees clockwise."""
    return record[_CVAT].get("rotation") if isinstance(record.get(_CVAT), dict) else None


def fields_of(record: Record) -> list[str]:
    """Those in which a record states its rotation."""
    return [field for field in _FIELDS if _numbers(record, field)] + [_CVAT] * bool(_attribute(record))


def clear(record: Record) -> None:
    for field in fields_of(record):
        if field == _CVAT:
            record[field]["rotation"] = 0
        else:
            del record[field]


class CocoRotation:
    def __init__(self, annotations: Sequence[Record], labels: Labels) -> None:
        self._spec = labels.spec
        self._example = next((dict(each) for each in annotations if fields_of(each)), {})
        self.fields = fields_of(self._example)  # for a record that has none yet
        # For each field that has five numbers: the radians clockwise in its unit of angle, and its habit.
        self._angles: dict[str, tuple[float, AngleHabit]] = {}
        self._words: dict[str, str] = {}
        for field in _FIELDS:
            if len(boxes := self._fives(annotations, field)):
                boxes[:, 4], self._words[field] = self._read(boxes, field)
                unit = clockwise_radians(np.ones(1), self._spec.stating(self._words[field]), None, None)[0][0]
                self._angles[field] = float(unit), AngleHabit.of(boxes)

    @staticmethod
    def _fives(annotations: Sequence[Record], field: str) -> Floats:
        rows = (_numbers(each, field) for each in annotations)
        return np.array([row for row in rows if len(row) == 5]).reshape(-1, 5)

    def _read(self, boxes: Floats, field: str) -> tuple[Floats, str]:
        return clockwise_radians(boxes[:, 4], self._spec, None, None if field == "bbox" else "radians")

    def write(self, record: Record, corners: Floats, xywh: list[float]) -> bool:
        """Sets the `bbox` too. Returns whether a field can hold only a rectangle."""
        before, fields = dict(record), fields_of(record) or self.fields
        record["bbox"], as_rectangle = xywh, False
        for field in fields:
            like = before if (old := _numbers(before, field)) else self._example
            if field == _CVAT:
                self._turn(record, corners)
            elif len(_numbers(like, field)) == 8:
                record[field] = nested_like(like[field], coordinates(corners), 2)
                continue
            else:
                unit, habit = self._angles[field]
                *box, angle = habit.box(corners, old[4] * unit if old else 0)
                record[field] = [*coordinates(box), round(angle / unit, 9) + 0.0]
            as_rectangle = True
        return as_rectangle

    @staticmethod
    def _turn(record: Record, corners: Floats) -> None:
        """CVAT writes the box as it was before it was turned about its centre."""
        old = _attribute(record)
        near = math.radians(old % 360) if isinstance(old, int | float) else 0
        x, y, width, height, angle = AngleHabit().box(corners, near)
        record["bbox"] = coordinates([x - width / 2, y - height / 2, width, height])
        others = record[_CVAT] if isinstance(record.get(_CVAT), dict) else {}
        record[_CVAT] = others | {"rotation": round(math.degrees(angle), 9) % 360}

    def notes(self, annotations: Sequence[Record]) -> list[Note]:
        """Files do not state their unit of angle, and the written ones may suggest another."""
        for field, word in self._words.items():
            boxes = self._fives(annotations, field)
            with suppress(InputError):
                if not boxes[:, 4].any() or self._read(boxes, field)[1] == word:
                    continue
            return [Note(NOTE_CODE, _OTHER_ANGLES, option=self._spec.asking(word))]
        return []
