"""Builds `Labels` shape by shape, for formats that are trees rather than tables."""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from reviewer.core.arrays import Floats
from reviewer.core.dataset import Shape
from reviewer.core.notes import InputError, Note
from reviewer.core.provenance import Provenance, RecordList
from reviewer.core.wording import Sentence
from reviewer.formats.labels import Category, Columns, Labels, Request
from reviewer.formats.spec import Spec

Corners = tuple[float, float, float, float]
Point = tuple[float, float]
Envelope = tuple[Corners, Shape]  # an upright box, and the kind of shape that it stands for


def to_number(value: object) -> float:
    """A number as people write it, with a decimal point or comma. Raises `ValueError`."""
    return value if isinstance(value, float) else float(str(value).replace(",", ".").replace("−", "-"))


def not_a_number(field: str, value: object, file: Path | None, place: str) -> InputError:
    template = "{field} is '{value}', which is not a number"
    return InputError("not-a-number", template, file, place, field=field, value=str(value)[:40])


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def extent(points: Sequence[Point]) -> Corners:
    """The corners of the box around some points; NaN if any of them is."""
    xs, ys = zip(*points, strict=True)
    nan_if_any = 0 * (sum(xs) + sum(ys))  # min and max would pass over a NaN
    return min(xs) + nan_if_any, min(ys), max(xs), max(ys)


def corners_to_xywh(corners: Corners) -> Corners:
    left, top, right, bottom = corners
    return left, top, right - left, bottom - top


def is_upright_box(points: Sequence[Point]) -> bool:
    """Whether a polygon is just a box, as converters write one where a format wants an outline."""
    return len({x for x, _ in points}) == len({y for _, y in points}) == 2 and len(set(points)) == 4


def rotated(corners: Corners, degrees: float, pivot: Point | None = None) -> list[Point]:
    """A box's four corners, turned clockwise on screen about `pivot`, which defaults to its centre."""
    left, top, right, bottom = corners
    px, py = pivot or ((left + right) / 2, (top + bottom) / 2)
    angle = math.radians(degrees) if math.isfinite(degrees) else math.nan
    cos, sin = round(math.cos(angle), 15), round(math.sin(angle), 15)
    return [
        (px + (x - px) * cos - (y - py) * sin, py + (x - px) * sin + (y - py) * cos)
        for x in (left, right)
        for y in (top, bottom)
    ]


def ellipse_corners(x: float, y: float, across: float, down: float, degrees: float) -> list[Point]:
    """Two opposite corners of the box around an ellipse, given by its centre, its radii and its rotation."""
    cos, sin = rotated((1, 0, 1, 0), degrees, (0, 0))[0]
    across, down = math.hypot(across * cos, down * sin), math.hypot(across * sin, down * cos)
    return [(x - across, y - down), (x + across, y + down)]


def stated_sizes(sizes: Sequence[Sequence[float | None]] | Floats) -> Floats:
    """Widths and heights, with NaN in place of the 0, -1 and null that tools write when they do not know."""
    result = np.array(sizes, float).reshape(-1, 2)
    result[~((result > 0) & (result < 1e9)).all(axis=1)] = np.nan
    return result


def shape_notes(spec: Spec, enclosed: int, skipped: Counter[str] | None = None) -> list[Note]:
    """What became of the shapes that are not plain boxes."""
    notes = []
    if enclosed:
        template = (
            "In {side}, the enclosing box stands for "
            "{count:# polygon or rotated shape|# polygons or rotated shapes}."
        )
        notes.append(Note("enclosing-boxes", template, side=spec.side, count=enclosed))
    if skipped:
        kinds = [Sentence("{kind} ({count:,})", kind=kind, count=count) for kind, count in skipped.items()]
        notes.append(Note("shapes-left-out", "Left out of {side}: {kinds}.", side=spec.side, kinds=kinds))
    return notes


class Collector:
    """A reader sets `file` and calls `at` as it goes. Boxes and errors then belong to that record."""

    def __init__(self, request: Request, layout: str = "xyxy", units: str | None = "pixels") -> None:
        self.request, self.layout, self.units = request, layout, units
        self.file = request.path
        self.at("")
        self.skipped: Counter[str] = Counter()
        self.enclosed = 0
        self._images: dict[str, int] = {}
        self._sizes: list[tuple[float | None, float | None]] = []
        self._aliases: list[str] = []
        self._classes: dict[str, int] = {}
        self._rows: list[tuple[float, ...]] = []
        self._scores: list[float | None] = []
        self._lists: dict[tuple[Path, str, int | str], int] = {}  # by the fields of a `RecordList`

    def at(self, place: str, position: int = 0, parent: int | str = "") -> None:
        """Moves to a record of the current file. `RecordList` explains the arguments."""
        self._place, self._position, self._parent = place, position, parent

    def _where(self) -> tuple[Path | None, str]:
        return RecordList(self.file, self._place, self._parent).where(self._position)

    def error(self, code: str, template: str, /, **values: Any) -> InputError:
        return InputError(code, template, *self._where(), **values)

    def number(self, value: object, what: str) -> float:
        try:
            return to_number(value)
        except ValueError:
            if _is_blank(value):
                raise self.error("missing-number", "{field} is missing", field=what) from None
            raise not_a_number(what, value, *self._where()) from None

    def optional(self, value: object, what: str) -> float | None:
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

    def box(
        self,
        image: int,
        name: str | None,
        box: Corners,
        shape: Shape,
        score: float | None,
        difficult: bool = False,
    ) -> None:
        """Adds a box, whose numbers are in the collector's layout."""
        if not name or not name.strip():
            self.skipped["shapes without a class"] += 1
            return
        list_index = self._lists.setdefault((self.file, self._place, self._parent), len(self._lists))
        self._rows.append((*box, image, self.declare(name), difficult, shape, self._position, list_index))
        self._scores.append(score)

    def enclose(self, points: Sequence[Point], shape: Shape = Shape.OUTLINE) -> Envelope:
        """The box that stands for a shape."""
        if not points:
            raise self.error("too-few-points", "the shape has no points")
        self.enclosed += 1
        return extent(points), shape

    def finish(self, complete: bool = False) -> Labels:
        spec, rows = self.request.spec, np.array(self._rows, float).reshape(-1, 10)
        image, label, difficult, shape, position, list_index = (each.astype(np.intp) for each in rows.T[4:])
        unscored = np.array([score is None for score in self._scores], bool)
        scored = not spec.truth and not unscored.all()
        score = np.array(self._scores, float) if scored else None
        labels = Labels(
            self.request.path,
            spec,
            list(self._images),
            [Category.of(name) for name in self._classes],
            image,
            label,
            [Columns(rows[:, :4], score, self.layout, self.units, shape=shape.astype(np.int8))],
            Provenance([RecordList(*fields) for fields in self._lists], position, list_index),
            sizes=stated_sizes(self._sizes),
            aliases=self._aliases if any(self._aliases) else None,
            complete=complete,
            difficult=difficult != 0,
            notes=shape_notes(spec, self.enclosed, self.skipped),
        )
        if scored:
            labels.refuse(unscored, "missing-score", "this box has no score, though others have one")
        return labels
