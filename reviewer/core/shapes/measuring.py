"""From a column of masks to their pixels, with an error that names the record of any that is faulty."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from reviewer.core.arrays import Floats, Ints, chunks, offsets, owners
from reviewer.core.notes import InputError
from reviewer.core.parallel import parallel_map
from reviewer.core.shapes.masks import MOST_SIDE, Masks, MaskTable, is_too_large
from reviewer.core.shapes.ragged import Ragged
from reviewer.core.shapes.raster import crossings, rasterised
from reviewer.core.shapes.rle import decoded
from reviewer.core.shapes.runs import MOST_PIXELS, Runs

Where = Callable[[int], tuple[Path | None, str]]  # a row's file and its place there

MOST_CROSSINGS = 10_000_000  # of one mask's polygons with the columns of its picture
MASKS_AT_ONCE = 8_000
MASK_COST = 50  # one takes about as long to handle as so many boxes
_BLOCK = 500_000  # characters or crossings, which bounds the memory of the temporary arrays

_TOO_LARGE = (
    "a mask of {width:,.0f}×{height:,.0f} pixels is too large; the limit is {most:,} pixels, "
    "and {side:,} on a side"
)
_OTHER_SIZE = "the mask is {width:g}×{height:g} pixels, but its image is {image_width}×{image_height}"
_BROKEN = "the RLE is broken: its counts are not those of a mask of {width:g}×{height:g} pixels"
_TOO_JAGGED = "the polygons cross the picture's columns more than {most:,} times, which is too many"


def _fault(where: Where, row: int, template: str, **values: Any) -> InputError:
    return InputError("bad-mask", template, *where(row), **values)


def check_masks(table: MaskTable, where: Where) -> None:
    """Refuses masks that could not be read, and RLEs of an impossible size."""
    if table.faults:
        raise _fault(where, min(table.faults), "{why}", why=table.faults[min(table.faults)])
    _check_sizes(table.sizes, where)


def _check_sizes(sizes: Floats, where: Where) -> None:
    if (large := is_too_large(sizes)).any():
        width, height = sizes[row := int(large.argmax())].tolist()
        raise _fault(where, row, _TOO_LARGE, width=width, height=height, most=MOST_PIXELS, side=MOST_SIDE)
    if (odd := ((sizes < 1) | (sizes % 1 > 0)).any(axis=1)).any():
        width, height = sizes[row := int(odd.argmax())].tolist()
        raise _fault(where, row, _BROKEN, width=width, height=height)


def mask_runs(table: MaskTable, sizes: Floats, where: Where) -> Runs:
    """The pixels of masks that have passed `check_masks`. `sizes` is (n, 2), of each one's image."""
    is_rle = table.is_rle
    if (differs := is_rle & (table.sizes != sizes).any(axis=1)).any():
        row = int(differs.argmax())
        (width, height), (across, down) = table.sizes[row].tolist(), map(int, sizes[row])
        raise _fault(
            where, row, _OTHER_SIZE, width=width, height=height, image_width=across, image_height=down
        )
    _check_sizes(sizes, where)
    whole, mask = sizes.astype(np.intp), owners(table.first_polygon)
    work = np.diff(offsets(crossings(table.polygons, whole[mask, 0]))[table.first_polygon])
    if work.max(initial=0) > MOST_CROSSINGS:
        raise _fault(where, int(work.argmax()), _TOO_JAGGED, most=MOST_CROSSINGS)

    def block(first: int, stop: int) -> Runs:
        runs, broken = decoded(table.counts.between(first, stop), whole[first:stop])
        if broken.any():
            width, height = sizes[row := first + int(broken.argmax())].tolist()
            raise _fault(where, row, _BROKEN, width=width, height=height)
        start, end = table.first_polygon[[first, stop]].tolist()
        if start == end:
            return runs
        filled = rasterised(table.polygons.between(start, end), mask[start:end] - first, whole[first:stop])
        if not len(runs.runs.values):
            return filled
        return Runs.concat([filled, runs]).take(np.arange(len(runs)) + len(runs) * is_rle[first:stop])

    blocks = chunks(offsets(work + table.counts.lengths), _BLOCK) or [(0, 0)]
    return Runs.concat([block(first, stop) for first, stop in blocks])


def mask_extents(masks: Masks, where: Where) -> tuple[Floats, Floats]:
    """(n, 4) the box around each row's mask, and the area of each that is an RLE. The rest is NaN."""
    extents, areas = np.full((len(masks.index), 4), np.nan), np.full(len(masks.index), np.nan)

    def measure(rows: Ints) -> None:
        table = masks.take(rows).table()
        check_masks(table, lambda nth: where(int(rows[nth])))
        points = Ragged(table.polygons.values, table.polygons.bounds[table.first_polygon])
        low, high = (points.reduce(fold, points.values) for fold in (np.minimum, np.maximum))
        extents[rows] = np.where(points.lengths[:, None] > 0, np.hstack([low, high - low]), np.nan)
        if not table.is_rle.all():
            rows, table = rows[table.is_rle], table.take(np.flatnonzero(table.is_rle))
        runs = mask_runs(table, table.sizes, lambda nth: where(int(rows[nth])))
        extents[rows], areas[rows] = runs.extents, runs.areas

    rows = np.flatnonzero(masks.present)
    parallel_map(measure, np.array_split(rows, len(rows) // MASKS_AT_ONCE + 1), len(rows) * MASK_COST)
    return extents, areas
