"""Builds `Labels` shape by shape, for formats that are trees rather than tables."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from reviewer.core.arrays import Floats
from reviewer.core.geometry import MAX_COORDINATE
from reviewer.core.notes import InputError, Note
from reviewer.core.provenance import Provenance, RecordList
from reviewer.core.wording import Sentence
from reviewer.formats.labels import Category, Columns, Labels, Request, clean_name
from reviewer.formats.spec import Spec

if TYPE_CHECKING:  # plain boxes never load these
    from reviewer.core.shapes.shape import Keypoint, Shape
    from reviewer.core.shapes.skeleton import Skeleton
    from reviewer.core.shapes.table import Shapes

Corners = tuple[float, float, float, float]
Point = tuple[float, float]


class Drawn(NamedTuple):
    """One object, as it was drawn."""

    box: Corners
    shape: "Shape | None" = None
    own_box: bool = True  # False where the box is only the one around the shape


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


def stated_sizes(sizes: Sequence[Sequence[float | None]] | Floats) -> Floats:
    """Widths and heights, with NaN in place of the 0, -1 and null that tools write when they do not know."""
    result = np.array(sizes, float).reshape(-1, 2)
    result[~((result > 0) & (result < 1e9)).all(axis=1)] = np.nan
    return result


def left_out_notes(spec: Spec, skipped: Counter[str]) -> list[Note]:
    """`skipped` counts each kind of shape that is no object."""
    kinds = [Sentence("{kind} ({count:,})", kind=kind, count=count) for kind, count in skipped.items()]
    note = Note("shapes-left-out", "Left out of {side}: {kinds}.", side=spec.side, kinds=kinds)
    return [note] if kinds else []


class Collector:
    """A reader sets `file` and calls `at` as it goes. Boxes and errors then belong to that record."""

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
        self._cells: list[float] = []  # ten for each row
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

    def corners(self, text_of: Callable[[str], str | None], keys: tuple[str, str, str, str]) -> Corners:
        """Four numbers of an XML element, from its attributes or its children."""
        texts: Any = map(text_of, keys)
        try:
            left, top, right, bottom = map(float, texts)
        except (TypeError, ValueError):  # a decimal comma, or a fault to be named
            left, top, right, bottom = (self.number(text_of(key), key) for key in keys)
        return left, top, right, bottom

    def optional(self, value: object, what: str) -> float | None:
        return None if value is None or _is_blank(value) else self.number(value, what)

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
        row, (box, shape, own_box) = len(self._scores), drawn
        list_index = self._lists.setdefault((self.file, self._place, self._parent), len(self._lists))
        label = self._classes.setdefault(name, len(self._classes))
        self._cells += box
        self._cells += image, label, difficult, own_box, self._position, list_index
        self._scores.append(score)
        if shape is not None:
            self._shapes[row] = shape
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

    def _shape_columns(self) -> "Shapes | None":
        if not self._shapes:
            return None
        from reviewer.core.shapes.table import Shapes

        return Shapes.of([self._shapes.get(row) for row in range(len(self._scores))])

    def finish(self, complete: bool = False) -> Labels:
        spec, rows = self.request.spec, np.array(self._cells, float).reshape(-1, 10)
        image, label, difficult, own_box, position, list_index = (each.astype(np.intp) for each in rows.T[4:])
        unscored = np.array([score is None for score in self._scores], bool)
        scored = not spec.truth and not unscored.all()
        score = np.array(self._scores, float) if scored else None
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
            Provenance([RecordList(*fields) for fields in self._lists], position, list_index),
            sizes=stated_sizes(self._sizes),
            aliases=self._aliases if any(self._aliases) else None,
            complete=complete,
            difficult=difficult != 0,
            notes=left_out_notes(spec, self.skipped),
        )
        if scored:
            labels.refuse(unscored, "missing-score", "this box has no score, though others have one")
        if not self._keypoints:
            return labels
        from reviewer.formats.readers.shared.named_keypoints import with_named_keypoints

        return with_named_keypoints(labels, self._keypoints, self.skeletons)
