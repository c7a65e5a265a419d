"""The pairs of boxes that overlap, between any two box tables.

`BoxTree` and `Strips` propose the candidates by their envelopes, and a `Geometry` measures them. The rest of
the program sees only `Pairs`.
"""

from dataclasses import dataclass

import numpy as np

from reviewer.core.arrays import Bools, Floats, Grouping, Ints, best_first, chunks, offsets, stable_order
from reviewer.core.dataset import Boxes, Images
from reviewer.core.notes import InputError
from reviewer.core.parallel import parallel_map
from reviewer.core.parallel_arrays import ParallelArrays
from reviewer.metrics.geometries.base import Geometry
from reviewer.metrics.overlaps.box_tree import BoxTree
from reviewer.metrics.overlaps.strips import Strips

MOST_PAIRS = 10_000_000  # on one image

_CHUNK_GROUPS = 1_000_000  # images are searched a chunk at a time, with at most so many images x classes


@dataclass(frozen=True, eq=False)
class Pairs(ParallelArrays):
    """One entry for each pair of boxes."""

    pred: Ints  # in the first table, which usually holds predictions
    obj: Ints  # in the second, which usually holds objects
    iou: Floats

    def closest_first(self, last_wins_ties: bool = False) -> "Pairs":
        """Sorted by `pred`, then by falling IoU, then by rising `obj`, or falling if the last wins ties."""
        order = stable_order(self.obj)[:: -1 if last_wins_ties else 1]
        return self[order[best_first(self.pred[order], self.iou[order])]]


def find_overlaps(
    first: Boxes,
    second: Boxes,
    geometry: Geometry,
    least_iou: float,
    *,
    any_class: bool = False,
    crowd: Bools | None = None,
    among: tuple[Bools | None, Bools | None] = (None, None),
    by_image: tuple[Grouping, Grouping] | None = None,
    limited: bool = True,
) -> Pairs:
    """Every pair of rows with one image and class and an IoU of `least_iou` (above 0) or more, unordered.

    `crowd` marks the rows of `second` against which the IoU is the share of the other box that lies inside.
    `among` marks the rows of each table to search, and `by_image` saves grouping the rows again.
    Raises `InputError` for a faulty shape and, if `limited`, beyond `MOST_PAIRS` on one image.
    """
    images = geometry.data.images
    classes = 1 if any_class else int(max(first.label.max(initial=0), second.label.max(initial=0))) + 1
    by_image = by_image or (Grouping(first.image, len(images)), Grouping(second.image, len(images)))
    may_overflow = limited & (by_image[0].counts * by_image[1].counts > MOST_PAIRS)

    def keyed_rows(side: int, start: int, stop: int) -> tuple[Ints, Ints]:
        """One table's rows on these images, and a number for the image and class of each."""
        table, wanted, rows = (first, second)[side], among[side], by_image[side].rows(start, stop)
        rows = rows if wanted is None else rows[np.flatnonzero(wanted[rows])]
        keys = np.subtract(table.image.take(rows), start, dtype=np.intp)
        return rows, keys * classes + table.label.take(rows) if classes > 1 else keys

    def search(chunk: tuple[int, int]) -> list[Pairs]:
        start, stop = chunk
        objects, object_keys = keyed_rows(1, start, stop)
        if not len(objects):
            return []
        # A group is the objects of one image and class. A prediction without a group needs no search.
        keys, object_group = np.unique(object_keys, return_inverse=True)
        group_of_key = np.full((stop - start) * classes, -1, np.int32)
        group_of_key[keys] = np.arange(len(keys))
        predictions, keys = keyed_rows(0, start, stop)
        has_group = np.flatnonzero((group := group_of_key[keys]) >= 0)
        predictions, group = predictions[has_group], group[has_group].astype(np.intp)

        is_crowd = np.zeros(len(objects), bool) if crowd is None else crowd[objects]
        both = geometry.between(first, predictions, second, objects, is_crowd, least_iou)
        tree = BoxTree(both.second, group=object_group, crowd=is_crowd)
        strips = Strips(both.second, tree.leaf, is_crowd, both.envelope_iou)
        found, measured = [], np.zeros(stop, np.intp) if may_overflow[start:stop].any() else None
        for places, xywh, leaf in tree.leaves(np.arange(len(group)), both.first, group, both.envelope_iou):
            for pred, obj in strips.candidates(xywh, leaf):
                overlap = both.iou(pred := places.take(pred), obj)
                close = np.flatnonzero(overlap >= least_iou)
                found.append(
                    Pairs(predictions.take(pred[close]), objects.take(obj[close]), overlap.take(close))
                )
                if measured is not None:  # pairs under `least_iou` count too, since they take as long
                    measured += np.bincount(second.image[objects[obj[overlap > 0]]], minlength=stop)
                    _check_pair_counts(measured, images)
        return found

    work = offsets(by_image[0].counts + by_image[1].counts + classes * geometry.chunk // _CHUNK_GROUPS)
    parts = parallel_map(search, chunks(work, geometry.chunk), len(first) * geometry.cost)
    return Pairs.concat([pairs for part in parts for pairs in part])


def _check_pair_counts(counts: Ints, images: Images) -> None:
    if counts.max() > MOST_PAIRS:
        raise InputError(
            "too-many-pairs",
            "more than {most:,} pairs of boxes overlap, which is too many to match",
            place=f"image {images.names[int(counts.argmax())]}",
            remedy="Remove repeated boxes, as {@nms} does for predictions",
            most=MOST_PAIRS,
        )
