"""Masks and keypoints in the cells of a table or in the fields of a record, as JSON or as Python prints."""

import ast
import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import msgspec

from reviewer.core.shapes.skeleton import MOST_KEYPOINTS, Skeleton
from reviewer.formats.labels import Labels
from reviewer.formats.readers.coco.found_shapes import FoundShapes
from reviewer.formats.readers.coco.shape_records import Shaped, pack_shapes
from reviewer.formats.readers.shared.coding import Text
from reviewer.formats.readers.shared.headers import KEYPOINTS, key_of

# Under a vague key, only what is plainly a mask is taken for one: an RLE, or points with an x and a y.
_RLE, _NAMED_POINTS = re.compile(r"\{.*counts", re.DOTALL), re.compile(r"""\[\s*\{[^{}]*["']x["']""")
_STARTS = {"mask": _RLE, "masks": _RLE, "rle": _RLE, "points": _NAMED_POINTS}
_BRACKET = re.compile(r"[\[{(]")
_THIRD_KEYS = ("visible", "visibility", "confidence", "score", "conf", "v")


def with_shape_cells(labels: Labels, columns: Mapping[str, Text]) -> Labels:
    """`columns` is by header. A cell that is no list or object, such as a file's name, is passed over."""
    masks, poses = [""] * len(labels), [""] * len(labels)
    for header, column in columns.items():
        start = _STARTS.get(key_of(header), _BRACKET)
        texts = [_as_json(text) if start.match(text) else "" for text in column.values]
        cells = poses if key_of(header) == KEYPOINTS else masks
        cells[:] = [old or texts[index] for old, index in zip(cells, column.rows.tolist(), strict=True)]
    if not any(masks) and not any(poses):
        return labels
    reader = _Poses(2.0 if labels.spec.truth else 1.0)
    points = [reader.numbers(*each) for each in zip(poses, labels.label.tolist(), strict=True)]
    points = [reader.filled(*each) for each in zip(points, labels.label.tolist(), strict=True)]
    rows = [
        Shaped(segmentation=msgspec.Raw(mask.encode(errors="replace")), keypoints=pose)
        for mask, pose in zip(masks, points, strict=True)
    ]
    found, own = FoundShapes(), labels.columns
    found.add(pack_shapes(rows, [(0, 0, 0, 0)] * len(rows))[1], 0)
    read = found.completing(replace(own, shapes=None, notes=()), labels.provenance, labels.spec)[0]
    labels = labels.noting(*read.notes)
    if read.shapes is None:
        return labels
    own = replace(own, shapes=replace(read.shapes, corners=own.shapes.corners if own.shapes else None))
    skeletons = {
        labels.classes[label].text: Skeleton(tuple(names.get(place, "") for place in range(max(names) + 1)))
        for label, names in reader.names.items()
        if read.shapes.keypoints is not None
    }
    return replace(labels, choices=[own], skeletons=skeletons, omits_keypoints=bool(skeletons))


def _as_json(text: str) -> str:
    """What cannot be made JSON stays as it is, to be refused where it is needed."""
    if '"' not in text and re.search("['(]|None", text):
        with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            return json.dumps(ast.literal_eval(text), default=bytes.decode)
    return text


class _Poses:
    """Turns keypoints into COCO's flat numbers. `third` is for points that have only an x and a y."""

    def __init__(self, third: float) -> None:
        self._third = third
        # By label, the name at each place, where points say which they are and some may be missing.
        self.names: dict[int, dict[int, str]] = {}

    def numbers(self, text: str, label: int) -> Any:
        """What is in no known form comes back as it is, to be refused with its record."""
        try:
            return self._flat(json.loads(text), label) if text else None
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError):
            return text

    def filled(self, numbers: Any, label: int) -> Any:
        """With zeros for the last points, if they were left out."""
        if label not in self.names or not isinstance(numbers, list):
            return numbers
        return numbers + [0] * (3 * (max(self.names[label]) + 1) - len(numbers))

    def _flat(self, given: Any, label: int) -> list[Any]:
        if isinstance(given, dict) and "x" in given:  # Ultralytics'
            thirds = self._third_of(given, [self._third] * len(given["x"]))
            given = list(zip(given["x"], given["y"], thirds, strict=True))
        elif isinstance(given, dict):  # by name
            given = list(given.values())
        if not given or not isinstance(given[0], list | tuple | dict):
            return list(given)
        if isinstance(given[0], dict):
            given = self._in_places(given, label)
        return [each for point in given for each in self._triple(*point)]

    def _triple(self, x: Any, y: Any, third: Any = None) -> tuple[Any, ...]:
        return x, y, self._third if third is None else float(third)

    @staticmethod
    def _third_of(fields: dict[str, Any], default: Any) -> Any:
        return next((fields[key] for key in _THIRD_KEYS if key in fields), default)

    def _in_places(self, points: Sequence[dict[str, Any]], label: int) -> list[tuple[Any, ...]]:
        """Roboflow numbers each point, and leaves out those under a confidence."""
        found = {}
        for nth, point in enumerate(points):
            place = point.get("class_id", nth)
            if place not in range(MOST_KEYPOINTS) or place in found:
                raise ValueError
            found[int(place)] = (point["x"], point["y"], self._third_of(point, None))
            if "class_id" in point:
                name = point.get("class") or point.get("class_name") or ""
                self.names.setdefault(label, {})[int(place)] = str(name)
        return [found.get(place, (0, 0, 0)) for place in range(max(found) + 1)]
