"""A split's boxes measured against their pictures, so that pictures of any size can be compared."""

from dataclasses import dataclass

import numpy as np

from reviewer.core.arrays import Floats
from reviewer.core.dataset import Dataset
from reviewer.core.progress import Progress, reported
from reviewer.imaging.frames import frame_of


@dataclass(frozen=True, eq=False)
class Framed:
    """Where the size of an image is unknown, whatever needs it is NaN."""

    data: Dataset
    frames: Floats  # (images, 2) width and height; 1 by 1 where the boxes are fractions

    @classmethod
    def of(cls, data: Dataset, progress: Progress) -> "Framed":
        """Reads the headers of the pictures whose size the labels do not state."""
        frames = np.where(data.images.relative[:, None], 1.0, data.images.sizes)
        unknown = np.flatnonzero(np.isnan(frames[:, 0]) & (data.objects_by_image.counts > 0))
        for image in reported(unknown.tolist(), "Reading the sizes of pictures", progress):
            frames[image] = frame_of(data, image) or np.nan
        frames[(frames <= 0).any(axis=1)] = np.nan
        return cls(data, frames)

    @property
    def object_frames(self) -> Floats:
        return self.frames[self.data.objects.image]

    @property
    def unknown_sizes(self) -> int:
        """How many of the images with objects have no size in pixels."""
        unknown = np.isnan(self.frames[:, 0]) | self.data.images.relative
        return int((unknown & (self.data.objects_by_image.counts > 0)).sum())

    def fractions(self, image: int | None = None) -> Floats:
        """The boxes of one image, or of all, as fractions of their frame."""
        objects = self.data.objects
        rows = slice(None) if image is None else self.data.objects_by_image.rows(image)
        return objects.xywh[rows] / np.tile(self.frames[objects.image[rows]], 2)

    def sides(self, longer_side: float) -> Floats:
        """Each object's width and height, once its picture is resized to this longer side."""
        scale = longer_side / self.object_frames.max(axis=1, keepdims=True)
        sides: Floats = self.data.objects.xywh[:, 2:] * scale
        return sides
