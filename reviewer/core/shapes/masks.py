"""A column of masks, kept as their files give them: polygons, or COCO's compressed RLE."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints, chunks, expand_ranges, offsets, owners
from reviewer.core.shapes.ragged import Ragged
from reviewer.core.shapes.rle import Rle
from reviewer.core.shapes.runs import MOST_PIXELS
from reviewer.core.shapes.shape import Shape, as_points
from reviewer.core.wording import Sentence

# New (n, 2) points, from the old ones and the row that each belongs to.
Move = Callable[[Floats, Ints], Floats]

MOST_SIDE = 1_000_000  # of a mask's picture, in pixels
_BLOCK_POINTS = 200_000


def is_too_large(sizes: Floats | Ints) -> Bools:
    """For (n, 2) widths and heights: no mask can be made at this size."""
    width, height = sizes.astype(float).T
    too_large: Bools = (width * height > MOST_PIXELS) | (width > MOST_SIDE) | (height > MOST_SIDE)
    return too_large


@dataclass(frozen=True, eq=False)
class MaskTable:
    """Each mask has polygons or an RLE."""

    polygons: Ragged  # of all the masks in turn, each (points, 2) float64
    first_polygon: Ints  # (n + 1,) mask i has polygons `first_polygon[i]` up to `first_polygon[i + 1]`
    counts: Ragged  # of each mask, the bytes of its RLE
    sizes: Floats  # (n, 2) the width and height that each RLE states; NaN for polygons
    # The masks that could not be read, and why. That stops only work that needs them.
    faults: Mapping[int, Sentence] = field(default_factory=dict)

    @classmethod
    def of_polygons(cls, polygons: Ragged, per_mask: Ints | Sequence[int]) -> "MaskTable":
        first, count = offsets(np.asarray(per_mask, np.intp)), len(per_mask)
        no_counts = Ragged(np.zeros(0, np.uint8), np.zeros(count + 1, np.intp))
        return cls(polygons, first, no_counts, np.broadcast_to(np.nan, (count, 2)))

    @classmethod
    def of_rles(cls, counts: Ragged, sizes: Floats) -> "MaskTable":
        return cls(Ragged.of(np.zeros((0, 2)), []), np.zeros(len(counts) + 1, np.intp), counts, sizes)

    @classmethod
    def of(cls, shapes: Sequence[Shape]) -> "MaskTable":
        polygons = [polygon for shape in shapes for polygon in shape.polygons]
        points = np.array([point for polygon in polygons for point in polygon], float).reshape(-1, 2)
        texts = [shape.rle.counts.encode(errors="replace") if shape.rle else b"" for shape in shapes]
        sizes = [(shape.rle.width, shape.rle.height) if shape.rle else (np.nan, np.nan) for shape in shapes]
        return cls(
            Ragged.of(points, [len(polygon) for polygon in polygons]),
            offsets(np.array([len(shape.polygons) for shape in shapes], np.intp)),
            Ragged.of(np.frombuffer(b"".join(texts), np.uint8), [len(text) for text in texts]),
            np.array(sizes, float).reshape(-1, 2),
        )

    def __len__(self) -> int:
        return len(self.sizes)

    @property
    def is_rle(self) -> Bools:
        return ~np.isnan(self.sizes[:, 0])

    def take(self, rows: Ints) -> "MaskTable":
        """The masks of `rows`, in that order."""
        counts = self.first_polygon[rows + 1] - self.first_polygon[rows]
        faulty = np.flatnonzero(np.isin(rows, list(self.faults))).tolist() if self.faults else []
        return MaskTable(
            self.polygons.take(expand_ranges(self.first_polygon[rows], counts)),
            offsets(counts),
            self.counts.take(rows),
            self.sizes[rows],
            {place: self.faults[int(rows[place])] for place in faulty},
        )

    @classmethod
    def concat(cls, parts: Sequence["MaskTable"]) -> "MaskTable":
        starts = offsets(np.array([len(part) for part in parts])).tolist()
        return cls(
            Ragged.concat([part.polygons for part in parts]),
            offsets(np.concatenate([np.diff(part.first_polygon) for part in parts])),
            Ragged.concat([part.counts for part in parts]),
            np.concatenate([part.sizes for part in parts]),
            {starts[nth] + row: why for nth, part in enumerate(parts) for row, why in part.faults.items()},
        )

    @classmethod
    def interleaved(cls, first: "MaskTable", second: "MaskTable", from_second: Bools) -> "MaskTable":
        """The masks of both, each in its own order."""
        places = np.where(from_second, len(first) + np.cumsum(from_second), np.cumsum(~from_second)) - 1
        return cls.concat([first, second]).take(places)

    def shape(self, row: int) -> Shape:
        if row in self.faults or is_too_large(self.sizes[row, None])[0]:
            return Shape()
        if not np.isnan(self.sizes[row, 0]):
            width, height = map(int, self.sizes[row])
            return Shape(rle=Rle(height, width, self.counts[row].tobytes().decode(errors="replace")))
        own = range(self.first_polygon[row], self.first_polygon[row + 1])
        return Shape(polygons=tuple(as_points(self.polygons[polygon]) for polygon in own))


class MaskSource(Protocol):
    """A `MaskTable`, or text that is parsed only as its masks are wanted. Scoring boxes wants none."""

    def __len__(self) -> int: ...

    def take(self, rows: Ints) -> MaskTable: ...


@dataclass(frozen=True, eq=False)
class _Chain:
    """The masks of one source, then those of another."""

    first: MaskSource
    second: MaskSource

    def __len__(self) -> int:
        return len(self.first) + len(self.second)

    def take(self, rows: Ints) -> MaskTable:
        later = rows >= len(self.first)
        parts = self.first.take(rows[~later]), self.second.take(rows[later] - len(self.first))
        return MaskTable.interleaved(*parts, later)


@dataclass(frozen=True, eq=False)
class Masks:
    """Taking rows copies no mask."""

    source: MaskSource
    index: Ints  # for each row, its mask in the source, or -1

    @classmethod
    def of(cls, table: MaskTable) -> "Masks":
        """With a row for each mask of the table. Rows with neither polygons nor an RLE have no mask."""
        present = table.is_rle | (np.diff(table.first_polygon) > 0)
        present[list(table.faults)] = True
        return cls(table, np.where(present, np.arange(len(table), dtype=np.int32), -1))

    @property
    def present(self) -> Bools:
        return self.index >= 0

    def take(self, rows: Ints | Bools | slice) -> "Masks":
        return replace(self, index=self.index[rows])

    def table(self) -> MaskTable:
        """The masks of the rows that have one. This is what parses them."""
        return self.source.take(self.index[self.present])

    def each(self) -> list[Shape]:
        """For every row. One that has no mask, or a faulty one, is a plain box."""
        table, shapes = self.table(), [Shape()] * len(self.index)
        for nth, row in enumerate(np.flatnonzero(self.present).tolist()):
            shapes[row] = table.shape(nth)
        return shapes

    def concat(self, other: "Masks") -> "Masks":
        index = np.concatenate([self.index, np.where(other.present, other.index + len(self.source), -1)])
        return Masks(_Chain(self.source, other.source) if other.present.any() else self.source, index)

    def moved(self, move: Move) -> "Masks":
        """RLEs become polygons."""
        rows, table = np.flatnonzero(self.present), self.table()
        if table.is_rle.any():
            shapes = [Shape(polygons=table.shape(nth).as_polygons()) for nth in range(len(table))]
            table = replace(MaskTable.of(shapes), faults=table.faults)
        points, bounds = table.polygons.values, table.polygons.bounds[table.first_polygon]
        points = points.copy()
        for first, stop in chunks(bounds, _BLOCK_POINTS):
            part = slice(bounds[first], bounds[stop])
            points[part] = move(points[part], rows[first + owners(bounds[first : stop + 1] - bounds[first])])
        table = replace(table, polygons=replace(table.polygons, values=points))
        return Masks(table, np.where(self.present, np.cumsum(self.present) - 1, -1))
