"""Builds `Labels` shape by shape, for formats that are trees rather than tables."""

import math
import struct
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from reviewer.core.geometry import MAX_COORDINATE
from reviewer.core.notes import InputError
from reviewer.core.provenance import Provenance, RecordList
from reviewer.formats.labels import Category, Columns, Labels, Request, clean_name
from reviewer.formats.readers.shared.left_out import left_out_notes
from reviewer.formats.readers.shared.numbers import not_a_number, stated_sizes, to_number

if TYPE_CHECKING:  # plain boxes never load these
    from reviewer.core.shapes.shape import Keypoint, Shape
    from reviewer.core.shapes.skeleton import Skeleton
    from reviewer.core.shapes.table import Shapes

Corners = tuple[float, float, float, float]
Point = tuple[float, float]

# The fields of one object, as `add` lists them. Packed, they take a fraction of the memory.
_NUMBERS, _INTEGERS = struct.Struct("5d"), struct.Struct("7q")


class Drawn(msgspec.Struct, frozen=True, gc=False):
    """One object, as it was drawn."""

    box: Corners
    shape: "Shape | None" = None
    own_box: bool = True  # False where the box is only the one around the shape


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def extent(points: Sequence[Point]) -> Corners:
    """The corners of the box around some points; NaN if any of them is."""
    (left, top), (right, bottom) = points[0], points[0]
    for x, y in points:
        if x != x or y != y:
            return math.nan, top, right, bottom
        left, right = x if x < left else left, x if x > right else right
        top, bottom = y if y < top else top, y if y > bottom else bottom
    return left, top, right, bottom


def corners_to_xywh(corners: Corners) -> Corners:
    left, top, right, bottom = corners
    return left, top, right - left, bottom - top


class Collector:
    """A reader sets `file`, calls `at` for each list of records in it, and sets `position` for each record.

    Boxes and errors then belong to that record.
    """

    def __init__(self, request: Request, layout: str = "xyxy", units: str | None = "pixels") -> None:
        self.request, self.layout, self.units = request, layout, units
        self.file = request.path
        self.at("")
        self.skipped: Counter[str] = Counter()
        self.skeletons: dict[str, Skeleton] = {}  # those that the file declares, by class
        self._shapes: dict[int, Shape] = {}  # by row, as are the keypoints
        self._keypoints: dict[int, dict[str, Keypoint]] = {}
        self._images: dict[str, int] = {}
        self._sizes: list[tuple[float | None, float | None]] = []
        self._aliases: list[str] = []
        self._classes: dict[str, int] = {}
        self._numbers, self._integers, self._count = bytearray(), bytearray(), 0
        self._lists: list[RecordList] = []  # those that have a box

    def at(self, place: str, position: int = 0, parent: int | str = "") -> None:
        """Moves to a record of the current file. `RecordList` explains the arguments."""
        self.records, self.position = RecordList(self.file, place, parent), position

    def _where(self) -> tuple[Path | None, str]:
        return self.records.where(self.position)

    def error(self, code: str, template: str, /, **values: Any) -> InputError:
        return InputError(code, template, *self._where(), **values)

    def number(self, value: object, what: str) -> float:
        try:
            return value if type(value) is float else to_number(value)
        except ValueError:
            if _is_blank(value):
                raise self.error("missing-number", "{field} is missing", field=what) from None
            raise not_a_number(what, value, *self._where()) from None

    def corners(self, text_of: Callable[[str], Any], keys: tuple[str, str, str, str]) -> Corners:
        """Four numbers of an XML element, from its attributes or its children."""
        a, b, c, d = keys
        try:
            return float(text_of(a)), float(text_of(b)), float(text_of(c)), float(text_of(d))
        except (TypeError, ValueError):  # a decimal comma, or a fault to be named
            number = self.number
            return number(text_of(a), a), number(text_of(b), b), number(text_of(c), c), number(text_of(d), d)

    def optional(self, value: object, what: str) -> float | None:
        try:
            return value if value is None or type(value) is float else to_number(value)
        except ValueError:
            return None if _is_blank(value) else self.number(value, what)

    def image(
        self, name: str, width: float | None = None, height: float | None = None, alias: str = ""
    ) -> int:
        """The index of an image, which is added if it is new."""
        index = self._images.setdefault(name, len(self._images))
        if index == len(self._sizes):
            self._sizes.append((width, height))
            self._aliases.append(alias)
        elif width and height:
            self._sizes[index] = (width, height)
        return index

    def declare(self, name: str) -> int:
        return self._classes.setdefault(name.strip(), len(self._classes))

    def size(self, image: int) -> tuple[int, int] | None:
        """An image's width and height, if its file has stated them."""
        ((width, height),) = stated_sizes([self._sizes[image]]).round().tolist()
        return (int(width), int(height)) if width >= 1 and height >= 1 else None

    def points(self, pairs: Sequence[Sequence[object]]) -> list[Point]:
        """The points of a shape, of which there must be some, and all finite."""
        if not pairs:
            raise self.error("too-few-points", "the shape has no points")
        points = [(self.number(x, "a point's x"), self.number(y, "a point's y")) for x, y in pairs]
        if not all(abs(x) <= MAX_COORDINATE and abs(y) <= MAX_COORDINATE for x, y in points):
            template = "a point is not a finite number, or is beyond {limit:,.0f}"
            raise self.error("not-finite", template, limit=MAX_COORDINATE)
        return points

    def add(
        self, image: int, name: str | None, drawn: Drawn, score: float | None, difficult: bool = False
    ) -> int | None:
        """Adds an object, whose box is in the collector's layout. Gives its row, unless it is left out."""
        if not (name := name and name.strip()):
            self.skipped["shapes without a class"] += 1
            return None
        if not self._lists or self._lists[-1] != self.records:
            self._lists.append(self.records)
        label = self._classes.setdefault(name, len(self._classes))
        row, (a, b, c, d) = self._count, drawn.box
        self._numbers += _NUMBERS.pack(a, b, c, d, score or 0)
        self._integers += _INTEGERS.pack(
            image, label, len(self._lists) - 1, self.position, score is not None, difficult, drawn.own_box
        )
        self._count += 1
        if drawn.shape is not None:
            self._shapes[row] = drawn.shape
        return row

    def pose(self, row: int | None, points: Sequence[tuple[str, "Keypoint"]]) -> None:
        """Gives named keypoints to the object of a row. They are left out if there is none to take them."""
        named = {clean_name(name): point for name, point in points}
        if row is None:
            self.skipped["keypoints that belong to no object"] += len(points)
        elif len(named) < len(points) or row in self._keypoints:
            self.skipped["keypoints with repeated names"] += len(points)
        else:
            self._keypoints[row] = named

    def extend(self, later: "Collector") -> None:
        """Takes over what another has collected from later files."""
        described = zip(later._images, later._sizes, later._aliases, strict=True)
        images = [self.image(name, *size, alias) for name, size, alias in described]
        classes = [self.declare(name) for name in later._classes]
        integers = np.frombuffer(later._integers, np.int64).reshape(-1, 7).copy()
        image, label, list_index = integers.T[:3]
        image[:], label[:] = np.array(images)[image], np.array(classes)[label]
        list_index += len(self._lists)
        self._lists += later._lists
        self._numbers += later._numbers
        self._integers += integers.tobytes()
        self._shapes |= {self._count + row: shape for row, shape in later._shapes.items()}
        self._keypoints |= {self._count + row: points for row, points in later._keypoints.items()}
        self._count += later._count
        self.skipped += later.skipped
        self.skeletons = later.skeletons | self.skeletons

    def _shape_columns(self) -> "Shapes | None":
        if not self._shapes:
            return None
        from reviewer.core.shapes.table import Shapes

        return Shapes.of([self._shapes.get(row) for row in range(self._count)])

    def finish(self, complete: bool = False) -> Labels:
        spec, rows = self.request.spec, np.frombuffer(self._numbers).reshape(-1, 5)
        integers = np.frombuffer(self._integers, np.int64).reshape(-1, 7).T
        image, label, list_index, position = (each.astype(np.intp) for each in integers[:4])
        has_score, difficult, own_box = (each != 0 for each in integers[4:])
        scored = not spec.truth and has_score.any()
        score = rows[:, 4].copy() if scored else None
        own_boxes = bool(2 * own_box.sum() >= len(rows))
        labels = Labels(
            self.request.path,
            spec,
            list(self._images),
            [Category.of(name) for name in self._classes],
            image,
            label,
            [
                Columns(
                    rows[:, :4],
                    score,
                    self.layout,
                    self.units,
                    shapes=self._shape_columns(),
                    own_boxes=own_boxes,
                )
            ],
            Provenance(self._lists, position, list_index),
            sizes=stated_sizes(self._sizes),
            aliases=self._aliases if any(self._aliases) else None,
            complete=complete,
            difficult=difficult,
            notes=left_out_notes(spec, self.skipped),
        )
        if scored:
            labels.refuse(~has_score, "missing-score", "this box has no score, though others have one")
        if not self._keypoints:
            return labels
        from reviewer.formats.readers.shared.named_keypoints import with_named_keypoints

        return with_named_keypoints(labels, self._keypoints, self.skeletons)
