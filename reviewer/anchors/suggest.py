"""Better anchor shapes, from k-medoids clustering of the objects that each level serves.

The input size, strides and shapes per cell stay, so the detector costs the same. An object's distance from a
shape is measured at its nearest cell, not with the centres aligned: a shape much smaller than the stride
looks perfect when aligned, yet falls between the objects.
"""

import numpy as np
from msgspec.structs import replace

from reviewer.anchors.coverage import Coverage
from reviewer.anchors.rule import BACKGROUND
from reviewer.anchors.sets import MAX_PIXELS, MAX_SHAPES, Level
from reviewer.core.arrays import Floats, Ints
from reviewer.core.notes import InputError
from reviewer.core.progress import Progress, no_progress

_SAMPLE = 2000  # objects of a level
_CANDIDATES = 300


def suggest(
    before: Coverage, iou: float, per_cell: int | None = None, progress: Progress = no_progress
) -> Coverage:
    """The coverage of the suggested set. `per_cell` gives every level so many shapes."""
    if per_cell is not None and not 1 <= per_cell <= MAX_SHAPES:
        template = "a level can have from 1 to {most} shapes, not {given}"
        raise InputError("bad-anchors", template, most=MAX_SHAPES, given=per_cell)
    anchors, random = before.anchors, np.random.default_rng(0)
    served = np.flatnonzero(before.own_anchor != BACKGROUND)
    level_of = before.grid.level_of(before.image[served], before.own_anchor[served])
    levels = []
    for index, (level, current) in enumerate(zip(anchors.levels, anchors.shapes, strict=True)):
        progress("Clustering shapes", index, len(anchors.levels))
        members = random.permutation(served[level_of == index])[:_SAMPLE]
        xywh = before.xywh[members]
        # Even sides, which torchvision's rounding of the half sides leaves alone.
        seen = (np.round(xywh[:_CANDIDATES, 2:] / 2) * 2).clip(2, MAX_PIXELS)
        shapes = np.vstack([current.round(2).clip(1, MAX_PIXELS), np.unique(seen, axis=0)])
        overlap = before.grid.peaks(before.image[members], xywh, shapes.T, np.full(len(shapes), index))
        # Reaching the threshold is what gives an object more than a forced anchor, so it counts extra.
        chosen = _medoids(overlap + (overlap >= iou), np.arange(per_cell or len(current)) % len(current))
        by_area = sorted(map(tuple, shapes[chosen].tolist()), key=lambda shape: shape[0] * shape[1])
        levels.append(Level(level.stride, shapes=tuple(by_area)))
    name = f"{anchors.name.removesuffix(', suggested')}, suggested"
    suggested = replace(anchors, levels=tuple(levels), iou=iou, name=name)
    return Coverage(before.scope, suggested, before.image_size, progress)


def _medoids(worth: Floats, chosen: Ints) -> Ints:
    """Swaps `chosen` columns for others while that raises the sum of each row's best among them."""
    improved = True
    while improved:
        improved = False
        for slot in range(len(chosen)):
            others = worth[:, np.delete(chosen, slot)].max(axis=1, initial=0, keepdims=True)
            totals = np.maximum(worth, others).sum(axis=0)
            if totals.max() > totals[chosen[slot]] + 1e-9:
                chosen[slot], improved = totals.argmax(), True
    return chosen
