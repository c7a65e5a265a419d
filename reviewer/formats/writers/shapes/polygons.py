"""A mask as the one polygon that a YOLO row can hold. Polygons are (points, 2)."""

import numpy as np

from reviewer.core.arrays import Floats
from reviewer.core.shapes.measuring import Where
from reviewer.core.shapes.shape import Shape, as_points
from reviewer.core.shapes.tracing import joined, traced
from reviewer.formats.writers.shapes.pixels import pixels

_TOLERANCE = 0.1  # pixels by which a vertex may be off a straight line, and still be dropped
_SLIGHT_OVERLAP = 4  # pixels, which are not worth the loss of a mask's own vertices


def one_polygon(mask: Shape, where: Where) -> Floats | None:
    """Parts and holes are joined by lines that cover nothing. None for a mask that is empty."""
    loops = mask.outlines()
    if mask.rle:
        loops = [_simplified(_without_steps(each)) for each in loops]
    elif len(loops) > 1:
        # Where parts overlap, one polygon would have a hole.
        runs = pixels([mask, Shape(polygons=(as_points(joined(loops)),))], [None, None], where)
        if runs.areas[0] - runs.areas[1] > _SLIGHT_OVERLAP:
            loops = [_simplified(_without_steps(each)) for each in traced(runs.columns(0))]
    return joined(loops) if loops else None


def _without_steps(loop: Floats) -> Floats:
    """A loop of pixel edges, through the middle of each stair step. No pixel's centre changes sides."""
    edges = np.roll(loop, -1, axis=0) - loop
    goes_on = (np.roll(edges, 1, axis=0) * np.roll(edges, -1, axis=0)).sum(axis=1) > 0  # or else turns back
    is_step = goes_on & (np.abs(edges).sum(axis=1) == 1)
    # An edge at which the loop turns back keeps its corners, and so the mask keeps its extent.
    is_corner = ~(is_step | np.roll(is_step, 1)) | ~(goes_on & np.roll(goes_on, 1))
    points: Floats = np.stack([loop, loop + edges / 2], axis=1)[np.column_stack([is_corner, is_step])]
    return points


def _simplified(loop: Floats) -> Floats:
    """By Douglas and Peucker's method, starting from the outermost points."""
    ends = sorted({*loop.argmin(axis=0).tolist(), *loop.argmax(axis=0).tolist()})
    twice = np.tile(loop[:, 0] + 1j * loop[:, 1], 2)
    kept, stretches = set(ends), list(zip(ends, [*ends[1:], ends[0] + len(loop)], strict=True))
    while stretches:
        first, last = stretches.pop()
        if last - first > 1:
            chord, points = twice[last] - twice[first], twice[first + 1 : last] - twice[first]
            distances = np.abs(points - chord * (points / (chord or 1)).real.clip(0, 1))
            if distances.max() > _TOLERANCE:
                farthest = first + 1 + int(distances.argmax())
                kept.add(farthest % len(loop))
                stretches += (first, farthest), (farthest, last)
    return loop[sorted(kept)] if len(kept) > 2 else loop
