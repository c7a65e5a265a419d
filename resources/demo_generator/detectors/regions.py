"""Candidate regions, and the tools for them that both detectors use."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Array, Box, iou
from ..belt import RAIL

SMALLEST_AREA = 150


@dataclass(frozen=True)
class Region:
    box: Box
    mask: Array
    """The region's pixels within its box."""

    def crop(self, picture: Array) -> Array:
        left, top, width, height = self.box
        return picture[top : top + height, left : left + width]


Candidates = list[tuple[Region, Array]]
"""Regions, each with the measurements from which a classifier names it."""


def disc(diameter: int) -> Array:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (diameter, diameter))


def blobs(mask: Array) -> Iterator[Region]:
    """The connected pieces of a mask that lie between the rails, with their holes filled."""
    mask = mask.astype(np.uint8)
    mask[: RAIL + 3] = mask[-RAIL - 3 :] = 0
    for contour in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if cv2.contourArea(contour) >= SMALLEST_AREA:
            left, top, width, height = cv2.boundingRect(contour)
            filled = np.zeros((height, width), np.uint8)
            cv2.drawContours(filled, [contour], 0, (1,), cv2.FILLED, offset=(-left, -top))
            yield Region((left, top, width, height), filled)


def distinct(regions: list[Region]) -> list[Region]:
    """Leave out each region whose box all but repeats an earlier one."""
    kept: list[Region] = []
    for region in regions:
        if all(iou(region.box, other.box) < 0.9 for other in kept):
            kept.append(region)
    return kept


def proportions(region: Region) -> list[float]:
    """Size, elongation, and how well the region fills its tightest rectangle, circle and hull."""
    points = cv2.findNonZero(region.mask)
    area = len(points)
    short, long = sorted(side + 1 for side in cv2.minAreaRect(points)[1])
    circle = np.pi * cv2.minEnclosingCircle(points)[1] ** 2
    hull = cv2.contourArea(cv2.convexHull(points)) + long
    return [np.log(area), np.log(long / short), area / (long * short), area / circle, area / hull]
