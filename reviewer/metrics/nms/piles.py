"""NMS where the overlapping pairs are too many to list, as in a detector's raw output."""

import numpy as np

from reviewer.core.arrays import Ints, expand_ranges, run_starts
from reviewer.metrics.geometries.base import Geometry
from reviewer.metrics.nms.rivals import Rivals
from reviewer.metrics.overlaps.search import find_overlaps

# Pairs are listed where no image has more predictions than the first, or they cannot exceed the second.
_FEW_PREDICTIONS, _FEW_PAIRS = 16, 100_000


def suppressed_in_piles(rows: Ints, geometry: Geometry, iou: float, any_class: bool) -> Ints:
    """Those of the prediction `rows` that NMS suppresses. They come image by image, best first.

    The best quarter of each image is settled first. What it keeps then thins the rest, before those are
    compared with one another. Kept boxes overlap little, so only a few can lie on any other box.
    """
    predictions = geometry.data.predictions
    counts = np.diff(np.flatnonzero(run_starts(predictions.image[rows])), append=len(rows))
    if counts.max(initial=0) <= _FEW_PREDICTIONS or counts @ counts <= _FEW_PAIRS:
        return Rivals.among(rows, geometry, iou, any_class).suppressed(iou)

    is_best = expand_ranges(np.zeros_like(counts), counts) <= np.repeat(counts // 4, counts)
    best, rest = rows[is_best], rows[~is_best]
    among_best = suppressed_in_piles(best, geometry, iou, any_class)
    kept = predictions.take(np.setdiff1d(best, among_best))
    pairs = find_overlaps(predictions.take(rest), kept, geometry, iou, any_class=any_class, limited=False)
    covered = np.bincount(pairs.pred[pairs.iou > iou], minlength=len(rest)) > 0
    among_rest = suppressed_in_piles(rest[~covered], geometry, iou, any_class)
    return np.concatenate([among_best, rest[covered], among_rest])
