"""Finds closed outlines and circles in the grey picture. Its boxes are tight, but it misses faint parts."""

from collections.abc import Iterator

import cv2
import numpy as np

from ..arrays import Array, blur, box_of
from ..belt import RAIL
from .regions import SMALLEST_AREA, Candidates, Region, blobs, disc, distinct, proportions

OUTLINE_WAVES = (1, 2, 3, 4, 6, 7, 13, 32)
"""Bands of waves per turn of the outline: a hexagon has six, and a gear one for each tooth."""


def find_regions(picture: Array) -> Candidates:
    grey = blur(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), 1.0)
    edges = cv2.Canny(grey, 55, 130)
    regions = list(blobs(cv2.morphologyEx(edges, cv2.MORPH_CLOSE, disc(7))))
    regions += [piece for region in regions for depth in (0.35, 0.7) for piece in _split(region, depth)]
    regions += _circles(grey)
    gradient = np.dstack(cv2.spatialGradient(grey)).astype(np.float32)
    return [(region, _measure(region, edges, gradient)) for region in distinct(regions)]


def _split(region: Region, depth: float) -> Iterator[Region]:
    """Cut a region where it is narrower than `depth` times its widest place, if that parts it."""
    inside = cv2.distanceTransform(np.pad(region.mask, 1), cv2.DIST_L2, 5)[1:-1, 1:-1]
    count, cores = cv2.connectedComponents((inside > depth * inside.max()).astype(np.uint8))
    if not 3 <= count <= 7:
        return
    distances = [
        cv2.distanceTransform((cores != core).astype(np.uint8), cv2.DIST_L2, 5) for core in range(1, count)
    ]
    nearest = np.argmin(distances, axis=0)
    for index in range(count - 1):
        piece = region.mask * (nearest == index)
        if piece.sum() >= SMALLEST_AREA:
            left, top, width, height = box = box_of(piece)
            yield Region(
                (region.box[0] + left, region.box[1] + top, width, height), Region(box, piece).crop(piece)
            )


def _circles(grey: Array) -> Iterator[Region]:
    found = cv2.HoughCircles(
        grey, cv2.HOUGH_GRADIENT_ALT, 1.5, 8, param1=120, param2=0.7, minRadius=14, maxRadius=110
    )
    for x, y, radius in [] if found is None else np.round(found[0]).astype(int).tolist():
        if radius <= x < grey.shape[1] - radius and RAIL + radius <= y < grey.shape[0] - RAIL - radius:
            yield Region((x - radius, y - radius, 2 * radius + 1, 2 * radius + 1), disc(2 * radius + 1))


def _measure(region: Region, edges: Array, gradient: Array) -> Array:
    """The waviness of the region's outline, and where its edges lie and which way they face."""
    rows, columns = np.nonzero(region.mask)
    offset = (columns - columns.mean()) + 1j * (rows - rows.mean())
    distance, angle = np.abs(offset) / (np.abs(offset).max() + 1e-3), np.angle(offset)

    outline = np.zeros(90)
    np.maximum.at(outline, np.floor(angle * 45 / np.pi).astype(int) % 90, distance)
    waves = np.add.reduceat(np.abs(np.fft.rfft(outline)) ** 2, OUTLINE_WAVES)

    ring = (distance * 6).astype(int)
    on_edge = region.crop(edges)[rows, columns] > 0
    edge_density = np.bincount(ring, on_edge) / np.maximum(np.bincount(ring), 1)

    slope = region.crop(gradient)[rows, columns] @ np.array([1, 1j])
    strength, facing = np.abs(slope) / (np.abs(slope).sum() + 1e-3), np.angle(slope)
    symmetry = [np.abs(strength @ np.exp(1j * order * facing)) for order in (2, 4, 6)]
    radial = strength @ np.cos(2 * (facing - angle))
    return np.concatenate([proportions(region), np.log(waves + 0.1), edge_density, symmetry, [radial]])
