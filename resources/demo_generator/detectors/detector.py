"""The steps that both detectors share: find regions, classify them, and suppress near-copies."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from ..arrays import Array, Box, iou, polygons_of
from .classifier import Classifier
from .regions import Candidates

LOWEST_SCORE = 0.05
SUPPRESSION_IOU = 0.65


@dataclass(frozen=True)
class Detection:
    box: Box
    polygons: list[list[int]]
    category_id: int
    score: float


@dataclass(frozen=True)
class Detector:
    name: str
    find_regions: Callable[[Array], Candidates]

    @property
    def weights(self) -> Path:
        return Path(__file__).with_name(f"{self.name}.npz")

    def candidates(self, jpeg: bytes) -> Candidates:
        picture = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
        if picture is None:
            raise ValueError("the picture cannot be decoded")
        return self.find_regions(picture)

    def detect(self, jpeg: bytes) -> list[Detection]:
        """The objects in a picture, best first. Each region is given its likeliest class."""
        candidates = self.candidates(jpeg)
        if not candidates:
            return []
        regions, measurements = zip(*candidates, strict=True)
        # Column 0 is the background, so the others are numbered like the categories.
        scores = Classifier.load(self.weights).probabilities(np.array(measurements))[:, 1:]
        found = [
            Detection(
                region.box,
                polygons_of(region.mask, 2.5, *region.box[:2]),
                int(row.argmax()) + 1,
                float(row.max()),
            )
            for region, row in zip(regions, scores, strict=True)
            if row.max() >= LOWEST_SCORE
        ]
        return _suppress(found)


def _suppress(found: list[Detection]) -> list[Detection]:
    kept: list[Detection] = []
    for detection in sorted(found, key=lambda detection: -detection.score):
        rivals = (other for other in kept if other.category_id == detection.category_id)
        if all(iou(detection.box, other.box) < SUPPRESSION_IOU for other in rivals):
            kept.append(detection)
    return kept
