"""The sparse list of predictions and objects that overlap."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from reviewer.core.arrays import Bools, Floats, Grouping, Ints, offsets, owners
from reviewer.core.dataset import Boxes, Dataset
from reviewer.core.geometry import iou
from reviewer.core.notes import InputError
from reviewer.core.parallel import parallel_map
from reviewer.metrics.engine.box_tree import BoxTree

MOST_PAIRS = 10_000_000  # on one image

# Sized so that the temporary arrays stay in the processor's cache.
_CHUNK_PREDICTIONS = 40_000
_CHUNK_GROUPS = 1_000_000
_BLOCK_CANDIDATES = 48_000


@dataclass(frozen=True, eq=False)
class Pairs:
    """Parallel columns, with one entry for each pair of a prediction and an object."""

    pred: Ints
    obj: Ints
    iou: Floats

    def __len__(self) -> int:
        return len(self.pred)

    def __getitem__(self, which: Ints | Bools) -> "Pairs":
        # One search and three gathers are quicker than three masked copies.
        places = np.flatnonzero(which) if which.dtype == bool else which
        return Pairs(self.pred.take(places), self.obj.take(places), self.iou.take(places))

    @staticmethod
    def join(parts: list["Pairs"]) -> "Pairs":
        nothing = np.zeros(0, np.intp)
        return Pairs(
            np.concatenate([nothing, *(part.pred for part in parts)]),
            np.concatenate([nothing, *(part.obj for part in parts)]),
            np.concatenate([np.zeros(0), *(part.iou for part in parts)]),
        )


def find_overlaps(
    data: Dataset,
    floor: float,
    plus_one: bool,
    objects: Bools | None = None,
    predictions: Bools | None = None,
    any_class: bool = False,
) -> Pairs:
    """Every (prediction row, object row) of one image and class whose IoU is at least `floor`, unordered.

    `objects` and `predictions` limit the search to some rows. Raises `InputError` beyond `MOST_PAIRS`.
    """
    search = _Search(data, floor, plus_one, objects, predictions, 1 if any_class else len(data.classes))
    load = offsets(data.predictions_by_image.counts + search.classes * _CHUNK_PREDICTIONS // _CHUNK_GROUPS)
    data.objects_by_image  # noqa: B018 - made once here, not by each thread
    chunks = _spans(load, _CHUNK_PREDICTIONS)
    found = parallel_map(lambda span: list(search.among(*span)), chunks, len(data.predictions))
    return Pairs.join([block for blocks in found for block in blocks])


def evaluated_boxes(data: Dataset, boxes: Boxes, rows: Ints, plus_one: bool) -> Floats:
    """The boxes as a protocol measures them. Fractions of an unknown size never gain a pixel."""
    xywh = boxes.xywh.take(rows, axis=0)
    if plus_one:
        xywh[:, 2:] += ~data.images.relative[boxes.image[rows], None]
    return xywh


def _spans(bounds: Ints, size: int) -> list[tuple[int, int]]:
    """Cuts runs, given as their `offsets`, into (first, stop) spans that each hold about `size`."""
    cuts: list[int] = np.searchsorted(bounds, np.arange(size, bounds[-1], size)).tolist()
    return list(pairwise(sorted({0, *cuts, len(bounds) - 1})))


def _wanted(rows: Ints, mask: Bools | None) -> Ints:
    return rows if mask is None else rows[np.flatnonzero(mask[rows])]


@dataclass(frozen=True, eq=False)
class _Search:
    """A *group* is the objects that a prediction may match: those of its image and class."""

    data: Dataset
    floor: float
    plus_one: bool
    objects: Bools | None
    predictions: Bools | None
    classes: int  # 1 when the class does not matter

    def _keys(self, boxes: Boxes, rows: Ints, first_image: int) -> Ints:
        keys: Ints = np.subtract(boxes.image.take(rows), first_image, dtype=np.intp)
        return keys * self.classes + boxes.label.take(rows) if self.classes > 1 else keys

    def among(self, first_image: int, stop_image: int) -> Iterator[Pairs]:
        data = self.data
        objects = _wanted(data.objects_by_image.rows(first_image, stop_image), self.objects)
        if not len(objects):
            return
        keys, object_group = np.unique(self._keys(data.objects, objects, first_image), return_inverse=True)
        group_of_key = np.zeros((stop_image - first_image) * self.classes, np.int32)
        group_of_key[keys] = np.arange(1, len(keys) + 1)
        predictions = _wanted(data.predictions_by_image.rows(first_image, stop_image), self.predictions)
        group: Ints = group_of_key[self._keys(data.predictions, predictions, first_image)]
        has_objects = np.flatnonzero(group > 0)
        predictions, group = predictions[has_objects], group[has_objects].astype(np.intp) - 1

        object_boxes = evaluated_boxes(data, data.objects, objects, self.plus_one)
        boxes = evaluated_boxes(data, data.predictions, predictions, self.plus_one)
        crowd = data.objects.crowd[objects]
        tree = BoxTree(object_boxes, object_group, crowd)
        strips = _Strips(object_boxes, tree.leaf, crowd, self.floor)
        count = _PairCount(data, first_image, stop_image)
        for rows, near, leaf in tree.leaves(predictions, boxes, group, self.floor):
            for pred, obj in strips.candidates(near, leaf):
                overlap = iou(near.take(pred, axis=0), object_boxes.take(obj, axis=0), crowd.take(obj))
                count.add(objects, obj, overlap)
                close = np.flatnonzero(overlap >= self.floor)
                yield Pairs(rows.take(pred.take(close)), objects.take(obj.take(close)), overlap.take(close))


class _PairCount:
    """Ends a search when one image has too many pairs.

    Those under the floor count too if they overlap and had to be measured, since they take as long.
    """

    def __init__(self, data: Dataset, first_image: int, stop_image: int) -> None:
        self._data, self._first, images = data, first_image, slice(first_image, stop_image)
        possible = data.objects_by_image.counts[images] * data.predictions_by_image.counts[images]
        self._counts = np.zeros(len(possible), np.intp) if possible.max() > MOST_PAIRS else None

    def add(self, objects: Ints, obj: Ints, overlap: Floats) -> None:
        """`obj` are positions in `objects`, and `overlap` the IoU that each was found to have."""
        if self._counts is None:
            return
        image = self._data.objects.image[objects[obj[overlap > 0]]]
        self._counts += np.bincount(image - self._first, minlength=len(self._counts))
        if self._counts.max() > MOST_PAIRS:
            name = self._data.images.names[self._first + int(self._counts.argmax())]
            raise InputError(
                "uncoded",
                "{text}",
                place=f"image {name}",
                text=(
                    f"more than {MOST_PAIRS:,} pairs of boxes overlap, which is too many to match. "
                    "Remove repeated boxes, as non-maximum suppression does"
                ),
            )


class _Strips:
    """Each leaf's objects, filed by centre into as many vertical strips as the leaf has objects."""

    def __init__(self, boxes: Floats, leaf: Ints, crowd: Bools, floor: float) -> None:
        members = Grouping(leaf, int(leaf.max()) + 1)

        def per_leaf(reduce: np.ufunc, values: Floats) -> Floats:
            result: Floats = reduce.reduceat(values[members.order], members.bounds[:-1])
            return result

        x, y = _centre(boxes, 0), _centre(boxes, 1)
        self.first, self.last = members.bounds[:-1], members.counts - 1.0
        self.left = per_leaf(np.minimum, x)
        self.scale = members.counts / np.maximum(per_leaf(np.maximum, x) - self.left, 1e-9)
        self.largest = [per_leaf(np.maximum, boxes[:, 2 + axis]) for axis in (0, 1)]
        # At an IoU of `floor` or more, centres differ by at most this many of the prediction's own sides.
        # No such bound holds for a crowd.
        self.sides = per_leaf(np.maximum, np.where(crowd, 1e100, (1 - floor) / (2 * floor)))
        self.strips = Grouping(self._strip(leaf, x)[0], len(boxes))
        self.y = y[self.strips.order]

    def _strip(self, leaf: Ints, *xs: Floats) -> list[Ints]:
        left, scale, last, first = self.left[leaf], self.scale[leaf], self.last[leaf], self.first[leaf]
        return [np.minimum(np.maximum((x - left) * scale, 0), last).astype(np.intp) + first for x in xs]

    def _reach(self, boxes: Floats, leaf: Ints, axis: int) -> Floats:
        side = boxes[:, 2 + axis]
        touching = (side + self.largest[axis][leaf]) * 0.5
        # The margin covers rounding, for pairs that are exactly on the floor.
        reach: Floats = np.minimum(side * self.sides[leaf], touching) * (1 + 1e-6)
        return reach

    def candidates(self, boxes: Floats, leaf: Ints) -> Iterator[tuple[Ints, Ints]]:
        """Blocks of (prediction, object) positions whose centres are near enough to reach the floor."""
        x, reach_x = _centre(boxes, 0), self._reach(boxes, leaf, 0)
        y, reach_y = _centre(boxes, 1), self._reach(boxes, leaf, 1)
        low, high = self._strip(leaf, x - reach_x, x + reach_x)
        starts = self.strips.bounds[low]
        bounds = offsets(self.strips.bounds[high + 1] - starts)
        shift = starts - bounds[:-1]
        for first, stop in _spans(bounds, _BLOCK_CANDIDATES):
            pred = owners(bounds[first : stop + 1] - bounds[first]) + first
            filed = shift.take(pred) + np.arange(bounds[first], bounds[stop])
            gap = self.y.take(filed)
            gap -= y.take(pred)
            near = np.flatnonzero(np.abs(gap, out=gap) <= reach_y.take(pred))
            yield pred.take(near), self.strips.order.take(filed.take(near))


def _centre(boxes: Floats, axis: int) -> Floats:
    return boxes[:, axis] + boxes[:, 2 + axis] * 0.5
