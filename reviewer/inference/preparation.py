"""From a picture to a network's input, and from the input's coordinates back to the picture's."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reviewer.imaging.decode import Pixels
from reviewer.imaging.resample import Resampling, as_grey, resampled
from reviewer.inference.detections import Detections

Size = tuple[int, int]  # width and height
_PADDING = 114  # the grey of every YOLO
_LONGEST = 1333 / 800  # of the shorter side's size, as in DETR and torchvision


class Scaling(NamedTuple):
    """A channel's value is (byte - mean) / deviation."""

    mean: tuple[float, ...] = (0, 0, 0)
    deviation: tuple[float, ...] = (1, 1, 1)
    bgr: bool = False


SCALINGS = {
    "0-1": Scaling(deviation=(255, 255, 255)),
    "imagenet": Scaling((123.675, 116.28, 103.53), (58.395, 57.12, 57.375)),
    "0-255": Scaling(),
    "bgr-0-255": Scaling(bgr=True),
}


class Placement(NamedTuple):
    """Where a picture lies in the network's input."""

    input: Size
    scaled: Size
    left: int = 0
    top: int = 0

    def undone(self, found: Detections, picture: Size) -> Detections:
        scale = np.divide(picture, self.scaled)
        return found.moved(scale, -scale * (self.left, self.top))


@dataclass(frozen=True)
class Preparation:
    size: Size
    resize: str  # one of `options.RESIZES`
    scaling: Scaling
    resampling: Resampling = "linear"
    longest: int | None = None  # under "shortest", the limit of the longer side
    stride: int | None = None  # if given, a letterbox is padded only a little, to a multiple of it

    @property
    def useful_side(self) -> float:
        """Twice what the network sees, so that reduced decoding changes its input little."""
        return {"none": math.inf, "shortest": 2 * self._longest}.get(self.resize, 2 * max(self.size))

    @property
    def _longest(self) -> int:
        return self.longest or round(min(self.size) * _LONGEST)

    def placement(self, picture: Size) -> Placement:
        (width, height), (across, down) = picture, self.size
        if self.resize == "letterbox":
            ratio = min(across / width, down / height)
            scaled = min(math.ceil(width * ratio), across), min(math.ceil(height * ratio), down)
            if stride := self.stride:
                across, down = (math.ceil(side * ratio / stride + 0.5) * stride for side in picture)
            return Placement((across, down), scaled, (across - scaled[0]) // 2, (down - scaled[1]) // 2)
        if self.resize == "shortest":
            ratio = min(min(self.size) / min(picture), self._longest / max(picture))
            across, down = (max(int(side * ratio + 1e-6), 1) for side in picture)
        scaled = picture if self.resize == "none" else (across, down)
        return Placement(scaled, scaled)

    def input(self, pixels: Pixels, place: Placement, channels: int) -> NDArray[np.float32]:
        """(channels, height, width)"""
        pixels = resampled(pixels, place.scaled, self.resampling)
        pixels = as_grey(pixels) if channels == 1 else pixels if self.scaling.bgr else pixels[:, :, ::-1]
        planes = np.full((channels, *place.input[::-1]), _PADDING, np.float32)
        rows, columns = pixels.shape[:2]
        planes[:, place.top : place.top + rows, place.left : place.left + columns] = pixels.transpose(2, 0, 1)
        for plane, mean, deviation in zip(planes, self.scaling.mean, self.scaling.deviation, strict=False):
            plane -= mean
            plane /= deviation
        return planes
