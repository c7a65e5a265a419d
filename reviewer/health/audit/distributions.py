"""Histograms of the objects' size, shape and position, and of the objects in an image, for each split."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from reviewer.core.arrays import Floats, Ints, ratio
from reviewer.core.cached import cached_property
from reviewer.core.splits import Splits
from reviewer.health.audit.frames import Framed
from reviewer.health.audit.part import Part

_SIZES = (0, 1 / 160, 1 / 80, 1 / 40, 1 / 20, 1 / 10, 1 / 5, 2 / 5, 4 / 5)  # of the longer side
_SHAPES = {"1:5": 1 / 5, "1:3": 1 / 3, "1:2": 1 / 2, "3:4": 3 / 4, "4:3": 4 / 3, "2:1": 2, "3:1": 3, "5:1": 5}
_CROWDING = (0, 1, 2, 3, 4, 5, 10, 20, 50, 100, 300)


@dataclass(frozen=True, eq=False)
class Distribution:
    key: str  # "size", "shape", "across", "down" or "objects_per_image"
    title: str
    axis: str  # what the bins measure
    bins: Sequence[str]  # their names, in order
    splits: Splits
    bin_of: Sequence[Ints]  # for each split, the bin of each object or image; -1 where that is unknown
    of_objects: bool = True

    @cached_property
    def counts(self) -> Ints:
        """(splits, bins)."""
        return np.array([np.bincount(each + 1, minlength=len(self.bins) + 1)[1:] for each in self.bin_of])

    @property
    def shares(self) -> Floats:
        """Of each split's own total, so that splits of any size can be overlaid."""
        return np.nan_to_num(ratio(self.counts, self.counts.sum(axis=1, keepdims=True)))

    def part(self, which: int, split: int | None = None) -> Part:
        """What is in one bin."""
        masks = {i: self.bin_of[i] == which for i in (self.splits.distinct if split is None else [split])}
        title = f"{self.title} {self.bins[which]}"
        return Part.where(title, self.splits, self.of_objects, masks).in_split(split)


def distributions(splits: Splits, framed: Sequence[Framed], train_size: int) -> list[Distribution]:
    """Without those that nothing can be measured for."""
    edges = [share * train_size for share in _SIZES[1:]]
    sizes = [_bins(np.sqrt(each.sides(train_size).prod(axis=1)), edges) for each in framed]
    shapes = [_bins(_aspects(each), list(_SHAPES.values())) for each in framed]
    centres = [boxes[:, :2] + boxes[:, 2:] / 2 for boxes in (each.fractions() for each in framed)]
    tenths = [f"{tenth}0–{tenth + 1}0%".replace("00–", "0–") for tenth in range(10)]
    across, down = ([_bins(each[:, axis], np.arange(1, 10) / 10) for each in centres] for axis in (0, 1))
    crowding = [np.digitize(split.data.objects_by_image.counts, _CROWDING[1:]) for split in splits]
    counts = [f"{low}" if high == low + 1 else f"{low}–{high - 1}" for low, high in pairwise(_CROWDING)]
    in_pixels = f"√area in pixels, on a picture resized to {train_size}"
    every = [
        Distribution("size", "Size", in_pixels, _ranges([f"{edge:.4g}" for edge in edges]), splits, sizes),
        Distribution("shape", "Shape", "width to height", _ranges(list(_SHAPES)), splits, shapes),
        Distribution("across", "Position across", "centre, in percent from the left", tenths, splits, across),
        Distribution("down", "Position down", "centre, in percent from the top", tenths, splits, down),
        Distribution(
            "objects_per_image",
            "Objects per image",
            "objects",
            [*counts, f"≥{_CROWDING[-1]}"],
            splits,
            crowding,
            of_objects=False,
        ),
    ]
    return [each for each in every if each.counts.any()]


def _aspects(framed: Framed) -> Floats:
    """Fractions of an unknown size say nothing of a box's shape."""
    objects = framed.data.objects
    aspects = ratio(objects.xywh[:, 2], objects.xywh[:, 3])
    return np.where(framed.data.images.relative[objects.image], np.nan, aspects)


def _bins(values: Floats, edges: Sequence[float] | Floats) -> Ints:
    return np.where(np.isnan(values), -1, np.digitize(values.round(9), np.round(edges, 9))).astype(np.int8)


def _ranges(edges: Sequence[str]) -> list[str]:
    return [f"<{edges[0]}", *(f"{low}–{high}" for low, high in pairwise(edges)), f"≥{edges[-1]}"]
