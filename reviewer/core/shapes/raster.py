"""The pixels of polygons, exactly as pycocotools finds them.

Its rule is to round the vertices to fifths of a pixel, to walk each edge in such steps, and to start or end
a run wherever the walk passes the middle of a column. Here only those crossings are computed.
"""

import numpy as np

from reviewer.core.arrays import Floats, Ints, expand_ranges, offsets, owners
from reviewer.core.shapes.ragged import Ragged
from reviewer.core.shapes.runs import Runs

_STEPS = 5  # to a pixel
_POSITION_BITS = 31


def rasterised(polygons: Ragged, mask: Ints, sizes: Ints) -> Runs:
    """Each mask is the union of its polygons, and a polygon that crosses itself is filled even-odd.

    `polygons` has (points, 2) for each, and `mask` says whose each is, rising. `sizes` is (masks, 2),
    the width and height of each mask's picture.
    """
    polygon = owners(polygons.bounds)
    start, end = _edges(polygons)
    width, height = sizes[mask[polygon]].T
    first, count = _columns(start[:, 0], end[:, 0], width)
    across, down = np.abs(end - start).T
    keys = []
    for is_steep, crossing_rows in (False, _shallow_crossings), (True, _steep_crossings):
        edges = np.flatnonzero((count > 0) & ((across < down) == is_steep))
        counts = count[edges]
        x = expand_ranges(first[edges], counts)
        steps = crossing_rows(start[edges], end[edges], counts, x * float(_STEPS) + 2)
        heights = np.repeat(height[edges], counts)
        y = np.minimum(np.maximum(steps.astype(np.intp) + 2, 0) // _STEPS, heights)
        keys.append(np.repeat(polygon[edges] << _POSITION_BITS, counts) + x * heights + y)
    ends = np.concatenate(keys)
    ends.sort()
    # A column is crossed an even number of times, so the sorted crossings pair up into runs.
    runs = ends.reshape(-1, 2)
    runs = runs.take(np.flatnonzero(runs[:, 0] < runs[:, 1]), axis=0)
    whose = mask[runs[:, 0] >> _POSITION_BITS]
    runs &= (1 << _POSITION_BITS) - 1
    if (mask[1:] == mask[:-1]).any():
        runs, whose = _united(runs, whose)
    return Runs(Ragged(runs.astype(np.int32), np.searchsorted(whose, np.arange(len(sizes) + 1))), sizes[:, 1])


def crossings(polygons: Ragged, widths: Ints) -> Ints:
    """How often each polygon crosses a column of its picture, which is the work of rasterising it."""
    start, end = _edges(polygons)
    counts = _columns(start[:, 0], end[:, 0], np.repeat(widths, polygons.lengths))[1]
    return np.diff(offsets(counts)[polygons.bounds])


def _edges(polygons: Ragged) -> tuple[Floats, Floats]:
    """Both ends of each edge, in whole steps."""
    start = np.trunc(polygons.values * _STEPS + 0.5)
    end, filled = np.roll(start, -1, axis=0), np.flatnonzero(polygons.lengths)
    end[polygons.bounds[filled + 1] - 1] = start[polygons.bounds[filled]]
    return start, end


def _columns(one: Floats, other: Floats, width: Ints) -> tuple[Ints, Ints]:
    """The first column that each edge crosses, and how many. A column's middle is after its step 2."""
    low, high = np.minimum(one, other), np.maximum(one, other)
    first, stop = (np.clip((x.astype(np.intp) + 2) // _STEPS, 0, width) for x in (low, high))
    return first, stop - first


def _walked(start: Floats, end: Floats, axis: int) -> tuple[Floats, Floats, Floats]:
    """The x and y of each edge's lower end on an axis, and how far it drifts on the other with each step."""
    x, y = np.where((start[:, axis] > end[:, axis])[:, None], end, start).T
    return x, y, (end[:, 1 - axis] - start[:, 1 - axis]) / (end[:, axis] - start[:, axis])


def _shallow_crossings(start: Floats, end: Floats, counts: Ints, before: Floats) -> Floats:
    """The upper of the two steps between which an edge passes from x = `before` to the next x."""
    x, y, slope = _walked(start, end, 0)
    taken = before - np.repeat(x - (slope < 0), counts)
    return np.trunc(np.repeat(y, counts) + np.repeat(slope, counts) * taken + 0.5)


def _steep_crossings(start: Floats, end: Floats, counts: Ints, before: Floats) -> Floats:
    """The nearest step is estimated, and pycocotools' own arithmetic then says which side it is on."""
    x, y, slope = (np.repeat(each, counts) for each in _walked(start, end, 1))
    taken = np.rint((before + 0.5 - x) / slope)
    has_crossed = (x + slope * taken + 0.5 >= before + 1) == (slope > 0)
    steps: Floats = y + taken - has_crossed
    return steps


def _united(runs: Ints, whose: Ints) -> tuple[Ints, Ints]:
    """With the runs of each mask in order, and those that overlap merged."""
    starts, stops = (np.sort(whose << _POSITION_BITS | end, kind="stable") for end in runs.T)
    gaps = np.flatnonzero(starts[1:] > stops[:-1])
    starts, stops = np.append(starts[:1], starts[gaps + 1]), np.append(stops[gaps], stops[-1:])
    return np.column_stack([starts, stops]) & (1 << _POSITION_BITS) - 1, starts >> _POSITION_BITS
