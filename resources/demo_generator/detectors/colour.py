"""Finds what differs in colour from the belt. Shadows loosen its boxes, and like parts that touch merge."""

import cv2
import numpy as np

from ..arrays import Array, blur
from ..belt import RAIL
from .regions import Candidates, Region, blobs, disc, distinct, proportions


def find_regions(picture: Array) -> Candidates:
    lab = cv2.cvtColor(picture, cv2.COLOR_BGR2LAB).astype(np.float32)
    difference = blur(lab - _belt_colour(lab), 2.0)
    lighter, yellower = difference[..., 0], difference[..., 2]
    tinted = np.hypot(difference[..., 1], yellower)
    foreground = (np.abs(lighter) > 11) | (tinted > 6)
    masks = [foreground, yellower > 8, (lighter > 13) & (yellower < 8)]
    regions = [
        region
        for mask in masks
        for region in blobs(cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_CLOSE, disc(5)))
    ]
    return [(region, _measure(region, difference, foreground)) for region in distinct(regions)]


def _belt_colour(lab: Array) -> Array:
    """The colour that the bare belt would have at each pixel: a smooth surface, fitted robustly."""
    height, width = lab.shape[:2]
    coarse = lab[4::8, 4::8]
    y, x = (np.indices(coarse.shape[:2]) * 8 + 4) / width
    terms = np.stack([np.ones_like(x), x, y, x * x, x * y, y * y], axis=-1)
    between_rails = np.abs(y * width - height / 2) < height / 2 - RAIL - 16
    fitted = np.median(coarse[between_rails], axis=0)
    for tolerance in (25, 10):
        bare = between_rails & (np.linalg.norm(coarse - fitted, axis=-1) < tolerance)
        fitted = terms @ np.linalg.lstsq(terms[bare], coarse[bare])[0]
    return cv2.resize(fitted.astype(np.float32), (width, height))


def _measure(region: Region, difference: Array, foreground: Array) -> Array:
    """The region's colours, and how much of it is foreground from its centre outwards."""
    inside = region.mask > 0
    colours, solid = region.crop(difference)[inside], region.crop(foreground)[inside]
    rows, columns = np.nonzero(inside)
    distance = np.hypot(rows - rows.mean(), columns - columns.mean())
    ring = (distance / (distance.max() + 1e-3) * 6).astype(int)
    pixels = np.maximum(np.bincount(ring), 1)
    return np.concatenate(
        [
            proportions(region),
            colours.mean(axis=0),
            colours.std(axis=0),
            np.percentile(colours[:, 0], [10, 50, 90]),
            np.bincount(ring, solid) / pixels,
            np.bincount(ring, colours[:, 0]) / pixels,
        ]
    )
