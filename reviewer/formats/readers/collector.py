"""Builds `Labels` shape by shape, for formats that are trees rather than tables."""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from reviewer.core.arrays import Floats
from reviewer.core.dataset import Shape
from reviewer.core.notes import InputError, Note
from reviewer.core.wording import counted
from reviewer.formats.labels import Category, Columns, Labels, Request
from reviewer.formats.spec import Spec

Corners = tuple[float, float, float, float]
Point = tuple[float, float]


def to_number(value: object) -> float:
    """A number as people write it, with a decimal point or comma. Raises `ValueError`."""
    return value if isinstance(value, float) else float(str(value).replace(",", ".").replace("−", "-"))


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def extent(points: Sequence[Point]) -> Corners:
    """The corners of the box around some points; NaN if any of them is."""
    xs, ys = zip(*points, strict=True)
    poison = 0 * (sum(xs) + sum(ys))  # min and max would pass over a NaN
    return min(xs) + poison, min(ys), max(xs), max(ys)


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
        shapes = counted(enclosed, "polygon or rotated shape", "polygons or rotated shapes")
        notes.append(
            Note("enclosing-boxes", "{text}", text=f"In {spec.side}, the enclosing box stands for {shapes}.")
        )
    if skipped:
        kinds = ", ".join(f"{kind} ({count:,})" for kind, count in skipped.items())
        notes.append(Note("shapes-left-out", "{text}", text=f"Left out of {spec.side}: {kinds}."))
    return notes


class Collector:
    """Set `file` and `place` while reading: they go into any message about the current shape."""

    def __init__(self, request: Request, layout: str = "xyxy", units: str | None = "pixels") -> None:
        self.request, self.layout, self.units = request, layout, units
        self.file, self.place = request.path, ""
        self.skipped: Counter[str] = Counter()
        self.enclosed = 0
        self.shape = Shape.BOX  # of the next `box`
        self._images: dict[str, int] = {}
        self._sizes: list[tuple[float | None, float | None]] = []
        self._aliases: list[str] = []
        self._classes: dict[str, int] = {}
        self._rows: list[tuple[float, ...]] = []
        self._scores: list[float | None] = []
        self._places: list[tuple[Path, str]] = []

    def error(self, cause: str) -> InputError:
        return InputError("uncoded", "{text}", self.file, self.place, text=cause)

    def number(self, value: object, what: str) -> float:
        try:
            return to_number(value)
        except ValueError:
            wrong = "missing" if _is_blank(value) else f"'{str(value)[:40]}', which is not a number"
            raise self.error(f"{what} is {wrong}") from None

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
        self, image: int, name: str | None, box: Corners, score: float | None = None, difficult: bool = False
    ) -> None:
        shape, self.shape = self.shape, Shape.BOX
        if not name or not name.strip():
            self.skipped["shapes without a class"] += 1
            return
        self._rows.append((image, self.declare(name), difficult, *box, shape))
        self._scores.append(score)
        self._places.append((self.file, self.place))

    def enclose(self, points: Sequence[Point], shape: Shape = Shape.OUTLINE) -> Corners:
        """The corners of the box that stands for a shape."""
        if not points:
            raise self.error("the shape has no points")
        self.enclosed += 1
        self.shape = shape
        return extent(points)

    def finish(self, complete: bool = False) -> Labels:
        spec, places = self.request.spec, self._places
        rows = np.array(self._rows, float).reshape(-1, 8)
        unscored = np.array([score is None for score in self._scores], bool)
        scored = not spec.truth and not unscored.all()
        labels = Labels(
            self.request.path,
            spec,
            list(self._images),
            [Category.of(name) for name in self._classes],
            rows[:, 0].astype(np.intp),
            rows[:, 1].astype(np.intp),
            [
                Columns(
                    rows[:, 3:7],
                    np.array(self._scores, float) if scored else None,
                    self.layout,
                    self.units,
                    shape=rows[:, 7].astype(np.int8),
                )
            ],
            places.__getitem__,
            sizes=stated_sizes(self._sizes),
            aliases=self._aliases if any(self._aliases) else None,
            complete=complete,
            difficult=rows[:, 2] != 0,
            notes=shape_notes(spec, self.enclosed, self.skipped),
        )
        if scored:
            labels.refuse(unscored, "this box has no score, though others have one")
        return labels
