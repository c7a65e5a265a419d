"""Which picture to show, and in which frame its boxes lie."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from reviewer.core.dataset import Dataset
from reviewer.imaging.header import Header

Orientation = Literal["auto", "upright", "stored"]
Size = tuple[float, float]


@dataclass(frozen=True)
class PictureRequest:
    path: Path | None
    stated: Size | None  # the frame that the boxes are in, where known; (1, 1) for fractions
    reach: Size  # how far right and down the objects go
    blank: Size  # the frame to use when there is no picture
    orientation: Orientation = "auto"

    def turns(self, header: Header) -> bool:
        """Whether to apply the picture's EXIF orientation.

        No format says which frame its boxes use. Upright is usual; the stored frame is taken only when the
        truth states that size, and its boxes fit it.
        """
        if self.orientation != "auto":
            return self.orientation == "upright"
        width, height = header.stored_size
        fits = self.reach[0] <= width * 1.01 and self.reach[1] <= height * 1.01
        return not (self.stated == header.stored_size != header.upright_size and fits)

    def shown_size(self, header: Header) -> tuple[int, int]:
        return header.upright_size if self.turns(header) else header.stored_size

    def frame(self, shown: tuple[int, int]) -> Size:
        """A picture of another size than stated has been resized, and is stretched to fit its boxes."""
        return shown if self.stated in (None, shown[::-1]) else self.stated or shown


def stated_frame(data: Dataset, image: int) -> Size | None:
    width, height = data.images.sizes[image].tolist()
    return (1.0, 1.0) if data.images.relative[image] else None if math.isnan(width) else (width, height)


def picture_request(data: Dataset, image: int, orientation: Orientation = "auto") -> PictureRequest:
    stated = stated_frame(data, image)
    objects = data.objects.xywh[data.objects_by_image.rows(image)]
    boxes = np.vstack([objects, data.predictions.xywh[data.predictions_by_image.rows(image)]])
    right, bottom = (objects[:, :2] + objects[:, 2:]).max(axis=0, initial=0).tolist()
    width, height = ((boxes[:, :2] + boxes[:, 2:]).max(axis=0, initial=1) * 1.05).tolist()
    blank = stated or ((width, height) if len(boxes) else (640, 480))
    return PictureRequest(data.images.paths[image], stated, (right, bottom), blank, orientation)
