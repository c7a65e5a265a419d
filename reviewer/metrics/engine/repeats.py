"""Boxes of one side that repeat a better one, which non-maximum suppression would remove."""

from dataclasses import replace
from math import isqrt

import numpy as np

from reviewer.core.arrays import Floats, Ints, run_starts
from reviewer.core.dataset import Boxes, Dataset, Objects, Predictions
from reviewer.core.geometry import iou
from reviewer.metrics.engine.overlaps import MOST_PAIRS, Pairs, find_overlaps

_MANY = isqrt(MOST_PAIRS)  # more boxes than this on an image could have too many pairs among themselves


def find_repeats(
    data: Dataset, boxes: Boxes, rows: Ints, merit: Floats, floor: float, any_class: bool
) -> Pairs:
    """Pairs of positions in `rows`, with an IoU of `floor` or more. `pred` has less `merit`, or comes later.

    On an image with thousands of boxes, a heap is thinned first: a box that repeats the best one of about
    its size and place is paired with that one alone.
    """
    image, xywh = boxes.image.take(rows), boxes.xywh.take(rows, axis=0)
    label = np.zeros_like(image) if any_class else boxes.label.take(rows)
    heaped = _in_heaps(Boxes(image, label, xywh), merit, floor)
    zeros, never, kept = np.zeros(len(rows)), np.zeros(len(rows), bool), np.ones(len(rows), bool)
    kept[heaped.pred] = False
    mirror = replace(
        data,
        objects=Objects(image, label, xywh, zeros, never, never),
        predictions=Predictions(image, label, xywh, zeros),
    )
    pairs = find_overlaps(mirror, floor, False, kept, kept, any_class)
    pairs = pairs[pairs.pred != pairs.obj]
    own, other = merit[pairs.pred], merit[pairs.obj]
    return Pairs.join([heaped, pairs[(own < other) | ((own == other) & (pairs.pred > pairs.obj))]])


def _in_heaps(boxes: Boxes, merit: Floats, floor: float) -> Pairs:
    """Each box with the best of its cell, in a grid over size and place, if they overlap by `floor`."""
    rows = np.flatnonzero((np.bincount(boxes.image) > _MANY).take(boxes.image))
    xywh, step = boxes.xywh[rows], 1 - floor
    size = np.floor(np.log2(np.maximum(xywh[:, 2:], 1e-12)) / step)
    place = np.floor((xywh[:, :2] + xywh[:, 2:] / 2) / (2 ** (size * step) * step / 2))
    cells = [boxes.image[rows], boxes.label[rows], *size.T, *place.T]
    order = np.lexsort([-merit[rows], *cells])
    is_first = np.any([run_starts(column[order]) for column in cells], axis=0)
    first = order[is_first][np.cumsum(is_first) - 1]
    pairs = Pairs(rows[order], rows[first], iou(xywh[order], xywh[first]))
    return pairs[~is_first & (pairs.iou >= floor)]
