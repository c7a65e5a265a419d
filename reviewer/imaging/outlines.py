"""A shape as lines to draw: only the part that is in view, and no finer than can be seen."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints
from reviewer.core.cached import cached_property
from reviewer.core.dataset import Boxes, Dataset
from reviewer.core.shapes.cutting import cut_polygon
from reviewer.core.shapes.masks import MaskTable
from reviewer.core.shapes.rle import decoded
from reviewer.core.shapes.shape import Shape
from reviewer.core.shapes.skeleton import Skeleton
from reviewer.core.shapes.tracing import traced

View = tuple[float, float, float, float]  # left, top, right and bottom, in the shape's coordinates

_MOST_STROKES = 3_000  # of a mask that is traced. One with more in view is sampled more coarsely
_FEW_STROKES = 100  # a mask that is never sampled
_NO_COLUMNS = np.zeros((0, 3), np.intp)
_FARTHEST = 1e12  # a point beyond it has no place
_FEW_POINTS = 12  # a loop that is never thinned


def shown_shapes(data: Dataset, boxes: Boxes, rows: Ints, geometry: str) -> list[Shape]:
    """What is drawn of each row's shape: the part that is matched, or all of it where boxes are."""
    shapes = boxes.shapes.each(rows) if boxes.shapes else [Shape()] * len(rows)
    sizes = data.images.sizes[boxes.image[rows]].tolist()
    return [_shown(shape, size, geometry) for shape, size in zip(shapes, sizes, strict=True)]


def _shown(shape: Shape, size: list[float], geometry: str) -> Shape:
    if shape.rle and size[0] > 0 and size != [shape.rle.width, shape.rle.height]:
        shape = replace(shape, rle=None)  # it would be drawn in the wrong place
    return shown_part(shape, geometry)


def shown_part(shape: Shape, geometry: str) -> Shape:
    if geometry == "box":
        return shape
    if geometry == "keypoints":
        return Shape(keypoints=shape.keypoints)
    if geometry == "rotated" and shape.corners:
        return Shape(corners=shape.corners)
    return replace(shape, keypoints=())


def columns_of(shapes: Sequence[Shape]) -> list[Ints]:
    """The `Runs.columns` of each one's RLE, which are much quicker to decode together."""
    rles = [shape.rle for shape in shapes if shape.rle]
    if not rles:
        return [_NO_COLUMNS] * len(shapes)
    table = MaskTable.of([Shape(rle=rle) for rle in rles])
    runs, rows = decoded(table.counts, table.sizes.astype(np.intp))[0], iter(range(len(rles)))
    return [runs.columns(next(rows)) if shape.rle else _NO_COLUMNS for shape in shapes]


def distances(point: Floats, starts: Floats, ends: Floats) -> Floats:
    """From a point to each straight line between a start and its end."""
    line, offset = ends - starts, point - starts
    share = (line * offset).sum(axis=1) / np.maximum((line**2).sum(axis=1), 1e-300)
    result: Floats = np.hypot(*(offset - line * share.clip(0, 1)[:, None]).T)
    return result


def _bounds(points: Floats) -> View:
    (left, top), (right, bottom) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
    return left, top, right, bottom


class Outline:
    """Of a shape's mask, or else of its rotated box. It is false where there is neither."""

    def __init__(self, shape: Shape, columns: Ints | None = None) -> None:
        self.is_rle = shape.rle is not None
        self._columns = columns_of([shape])[0] if columns is None else columns
        self.is_intricate = len(self._columns) > _MOST_STROKES  # so it takes a closer view to show it all
        self._levels = [self._columns]  # each is half the size of the last
        loops = [] if shape.rle else shape.outlines()
        self._loops = [loop for loop in loops if len(loop) > 1 and np.abs(loop).max() < _FARTHEST]

    def __bool__(self) -> bool:
        return bool(self._loops or len(self._columns))

    @cached_property
    def bounds(self) -> View:
        if self.is_rle:
            x, top, bottom = self._columns.T
            return float(x[0]), float(top.min()), float(x[-1] + 1), float(bottom.max())
        return _bounds(np.concatenate(self._loops))

    def loops(self, pixel: float, view: View | None = None) -> list[Floats]:
        """Closed loops, true to about `pixel`. An RLE's holes are among them: fill those even-odd."""
        if self.is_rle:
            loops = self._traced(pixel, view)
        else:
            loops = (
                self._loops
                if view is None
                else [cut_polygon(loop, view[2:], view[:2]) for loop in self._loops]
            )
        return [_thinned(loop, pixel) if len(loop) > _FEW_POINTS else loop for loop in loops if len(loop)]

    def _traced(self, pixel: float, view: View | None) -> list[Floats]:
        level = 0
        while True:
            if level == len(self._levels):
                self._levels.append(_halved(self._levels[-1]))
            columns, step = self._levels[level], 2**level
            if 2 * step > pixel or len(columns) < _FEW_STROKES:
                columns = columns if view is None else _columns_in(columns, np.divide(view, step))
                if len(columns) <= _MOST_STROKES:
                    return [loop * step for loop in traced(columns)]
            level += 1


def _columns_in(columns: Ints, view: Floats) -> Ints:
    left, top, right, bottom = (int(np.clip(edge, -1, 2**30)) for edge in view)
    first, stop = np.searchsorted(columns[:, 0], [left, right + 1])
    inside = columns[first:stop].clip([left, top, top], [right, bottom + 1, bottom + 1])
    return inside[inside[:, 1] < inside[:, 2]]


def _halved(columns: Ints) -> Ints:
    """A mask at half its size, from every other column and row. Hairlines are never all passed over."""
    is_odd = columns[:, 0] % 2 == 1
    chosen = columns[is_odd if is_odd.mean() > 0.75 else ~is_odd]
    for shift in 1, 0:
        x, top, bottom = ((chosen + np.array([0, shift, shift])) // 2).T
        if (kept := top < bottom).any():
            break
    x, top, bottom = x[kept], top[kept], bottom[kept]
    apart = (x[1:] != x[:-1]) | (top[1:] > bottom[:-1])
    first, last = np.append(True, apart), np.append(apart, True)
    return np.column_stack([x[first], top[first], bottom[last]])


def _thinned(loop: Floats, pixel: float) -> Floats:
    """Without the points that follow another within about two pixels. A long edge keeps both its ends."""
    lengths = np.abs(np.diff(loop, axis=0, append=loop[:1])).sum(axis=1)
    stretch = (np.cumsum(lengths) - lengths) // (2.5 * pixel)
    kept: Floats = loop[(np.diff(stretch, prepend=-1) > 0) | (lengths > 2.5 * pixel)]
    return kept if len(kept) > 3 else loop[:: len(loop) // 4]


@lru_cache
def _bones(skeleton: Skeleton, count: int) -> Ints:
    return np.array(skeleton.completed(count).bones, np.intp).reshape(-1, 2)


class Pose:
    """The keypoints that have a place, and the bones between them. It is false where there are none."""

    def __init__(self, shape: Shape, skeleton: Skeleton | None, predicted: bool) -> None:
        points = np.array(shape.keypoints, float).reshape(-1, 3)
        self.points, strength = points[:, :2], points[:, 2]
        # A predicted point is scored whatever its confidence, and some models give them all none.
        self.placed: Bools = (strength > 0) | (predicted & self.points.any(axis=1))
        self.placed &= (np.abs(self.points) < _FARTHEST).all(axis=1)
        # Labelled as hidden, or predicted with under half the confidence of the surest point.
        self.hollow: Bools = strength < strength.max(initial=0) / 2 if predicted else strength == 1
        bones = _bones(skeleton or Skeleton(), len(points))
        self.is_loose = not len(bones)  # so that only a box shows which points belong together
        joined = self.placed & ~(predicted & self.hollow)
        self.bones: Floats = self.points[bones[joined[bones].all(axis=1)]]  # (n, 2 ends, 2)

    def __bool__(self) -> bool:
        return bool(self.placed.any())

    @cached_property
    def bounds(self) -> View:
        return _bounds(self.points[self.placed])
