"""The pixels of masks, as pycocotools finds them."""

from collections.abc import Sequence

import numpy as np

from reviewer.core.shapes.masks import MaskTable
from reviewer.core.shapes.measuring import Where, mask_runs
from reviewer.core.shapes.ragged import Ragged
from reviewer.core.shapes.rle import Rle, compressed
from reviewer.core.shapes.runs import Runs
from reviewer.core.shapes.shape import Shape
from reviewer.imaging.request import Size


def pixels(masks: Sequence[Shape], sizes: Sequence[Size | None], where: Where) -> Runs:
    """Raises `InputError` for an RLE of another size. A picture of no known size holds all of its mask."""

    def own_size(mask: Shape) -> Size:
        if mask.rle:
            return mask.rle.width, mask.rle.height
        right, bottom = np.concatenate(mask.outlines()).max(axis=0, initial=0) + 2
        return right, bottom

    known = [size or own_size(mask) for mask, size in zip(masks, sizes, strict=True)]
    return mask_runs(MaskTable.of(masks), np.array(known, float).reshape(-1, 2).round(), where)


def as_rle(runs: Runs, size: Size) -> Rle:
    """Of the first mask."""
    width, height = map(round, size)
    ends, times = np.unique(runs.runs[0], return_counts=True)
    counts = np.diff(ends[(times == 1) & (ends < width * height)], prepend=0, append=width * height)
    return Rle(height, width, compressed(Ragged.of(counts, [len(counts)])).values.tobytes().decode())
