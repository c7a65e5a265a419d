"""Running a model on overlapping tiles of a picture as well as on the whole, and merging what it finds."""

import math
from itertools import product

import numpy as np

from reviewer.core.arrays import Bools, Ints
from reviewer.core.notes import InputError
from reviewer.core.shapes.gaussians import gaussians, prob_iou
from reviewer.imaging.decode import Pixels
from reviewer.inference.detections import Detections, Detector
from reviewer.inference.suppression import areas, intersections, overlap_above, survivors

OVERLAP = 0.2  # of a tile's side, at least
MOST_TILES = 2_500  # of one picture
_MOST_DETECTIONS = 3_000
_EDGE = 0.01  # of a tile's side. A box that ends so near an inner edge is taken to be cut by it
_SAME_IOU = 0.5
_COVERED = 0.6  # of a cut box's area


def tile_starts(length: int, tile: int) -> list[int]:
    """Spread evenly, so that the last tile ends where the picture does."""
    gaps = max(math.ceil((length - tile) / (tile * (1 - OVERLAP))), 0)
    return [round(place * (length - tile) / gaps) for place in range(gaps + 1)] if gaps else [0]


def detect_in_tiles(detector: Detector, pixels: Pixels, tile: int) -> Detections:
    height, width = pixels.shape[:2]
    corners = list(product(tile_starts(width, tile), tile_starts(height, tile)))
    if len(corners) > MOST_TILES:
        template = "{@tile} cuts a picture into {count:,} tiles, and the limit is {most:,}"
        raise InputError(
            "too-many-tiles", template, remedy="Use larger tiles", count=len(corners), most=MOST_TILES
        )
    whole = detector.detect(pixels).inside((width, height))
    if len(corners) == 1:
        return whole
    parts, cut = [whole], [np.zeros(len(whole), bool)]
    for left, top in corners:
        right, bottom = min(left + tile, width), min(top + tile, height)
        found = detector.detect(pixels[top:bottom, left:right]).inside((right - left, bottom - top))
        parts.append(found := found.moved(shift=(left, top)).with_masks_cropped())
        edges = np.array([left, top, right, bottom])
        is_inner = edges != (0, 0, width, height)
        cut.append(((np.abs(found.xyxy - edges) <= _EDGE * tile) & is_inner).any(axis=1))
    view = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    return _merged(Detections.joined(parts), view, np.concatenate(cut))


def _merged(found: Detections, view: Ints, cut: Bools) -> Detections:
    """Drops what another view has seen better. A cut box gives way to a whole one with half its score."""
    order = np.argsort(-np.where(cut, found.score / 2, found.score), kind="stable")
    found, view, cut = found.take(order), view[order], cut[order]
    spreads = None if found.corners is None else gaussians(found.corners)

    def suppresses(better: Ints, worse: Ints) -> Bools:
        one, other = found.xyxy[better], found.xyxy[worse]
        if spreads is None:
            same = overlap_above(one, other, _SAME_IOU)
        else:
            same = prob_iou(spreads[better, None], spreads[worse]) > _SAME_IOU
        alike = found.label[better, None] == found.label[worse]
        covered = cut[worse] & (intersections(one, other) > _COVERED * areas(other))
        # A piece of an object is often taken for another class.
        wins: Bools = alike & same | covered & (alike | ~cut[better, None])
        return wins & np.not_equal(view[better, None], view[worse])

    return found.take(survivors(len(found), suppresses, _MOST_DETECTIONS))
