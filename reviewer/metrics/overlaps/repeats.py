"""Boxes of one table that repeat a better one, which non-maximum suppression would remove."""

from math import isqrt

import numpy as np

from reviewer.core.arrays import Floats, run_starts
from reviewer.core.dataset import Boxes
from reviewer.metrics.geometries.base import Geometry
from reviewer.metrics.overlaps.search import MOST_PAIRS, Pairs, find_overlaps

_MANY = isqrt(MOST_PAIRS)  # more boxes than this on an image could have too many pairs among themselves


def find_repeats(boxes: Boxes, geometry: Geometry, score: Floats, least_iou: float, any_class: bool) -> Pairs:
    """Pairs of rows. `pred` is the repeat: it has a lower `score` than `obj`, or the same and a later row.

    On an image with thousands of boxes, piles are thinned first: a box that repeats the best one of about
    its size and place is paired with that one alone.
    """
    piled = _piled(boxes, geometry, score, least_iou, any_class)
    rest = np.bincount(piled.pred, minlength=len(boxes)) == 0
    pairs = find_overlaps(boxes, boxes, geometry, least_iou, any_class=any_class, among=(rest, rest))
    own, other = score[pairs.pred], score[pairs.obj]
    return Pairs.concat([piled, pairs[(own < other) | ((own == other) & (pairs.pred > pairs.obj))]])


def _piled(boxes: Boxes, geometry: Geometry, score: Floats, least_iou: float, any_class: bool) -> Pairs:
    """Each box with the best of its cell, in a grid over size and place, if they overlap enough."""
    rows = np.flatnonzero((np.bincount(boxes.image) > _MANY).take(boxes.image))
    xywh, step = boxes.xywh[rows], 1 - least_iou
    size = np.floor(np.log2(np.maximum(xywh[:, 2:], 1e-12)) / step)
    place = np.floor((xywh[:, :2] + xywh[:, 2:] / 2) / (2 ** (size * step) * step / 2))
    cells = [boxes.image[rows], boxes.label[rows] * (not any_class), *size.T, *place.T]
    order = np.lexsort([-score[rows], *cells])
    is_first = np.any([run_starts(column[order]) for column in cells], axis=0)
    first = order[is_first][np.cumsum(is_first) - 1]
    pairs = Pairs(rows[order], rows[first], geometry.pair_iou(boxes, rows[order], boxes, rows[first]))
    return pairs[~is_first & (pairs.iou >= least_iou)]
