"""A detector's anchors: how it resizes a picture, and the shapes that it repeats at each stride.

The fields are also the keys of an anchor file. Lengths are pixels of the detector's input, after resizing.
"""

import math
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct

from reviewer.core.arrays import Floats
from reviewer.core.setup import DEFAULT_IOU
from reviewer.metrics.choices import MAX_IOU, MIN_IOU

MAX_PIXELS = 16384
MAX_SHAPES = 64  # of one level
_PADDING = 32

Whole = Annotated[int, Meta(ge=1, le=MAX_PIXELS)]
Side = Annotated[float, Meta(ge=1, le=MAX_PIXELS)]
Ratio = Annotated[float, Meta(ge=0.01, le=100)]
# "corner" is torchvision's AnchorGenerator; "centre" is SSD's and YOLO's way.
Placement = Literal["corner", "centre"]


class Level(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """One feature map. Each cell has every size at every ratio, and then the `shapes`."""

    stride: Whole
    sizes: tuple[Side, ...] = ()  # the square root of the area
    ratios: tuple[Ratio, ...] = ()  # height / width
    shapes: tuple[tuple[Side, Side], ...] = ()  # width, height

    def __post_init__(self) -> None:
        if bool(self.sizes) != bool(self.ratios) or not self.count:
            raise ValueError("a level needs both sizes and ratios, or else shapes")
        if self.count > MAX_SHAPES:
            raise ValueError(f"a level can have at most {MAX_SHAPES} shapes, not {self.count}")

    @property
    def count(self) -> int:
        return len(self.sizes) * len(self.ratios) + len(self.shapes)

    def sides(self, placement: Placement) -> Floats:
        """(count, 2) widths and heights."""
        roots = [math.sqrt(ratio) for ratio in self.ratios]
        made = np.reshape([(size / root, size * root) for root in roots for size in self.sizes], (-1, 2))
        if placement == "corner":
            made = np.maximum(np.round(made / 2), 1) * 2
        # On a binary grid every edge is exact, so anchors that fit an object equally well tie exactly.
        sides: Floats = np.round(np.vstack([made, np.reshape(self.shapes, (-1, 2))]) * 2**16) / 2**16
        return sides


class AnchorSet(Struct, frozen=True, forbid_unknown_fields=True):
    # "fit" keeps a picture's proportions: `input_size` is its shorter side, and a cap on the longer.
    # "stretch" does not: `input_size` is the width and height.
    resize: Literal["fit", "stretch"]
    input_size: tuple[Whole, Whole]
    placement: Placement
    levels: Annotated[tuple[Level, ...], Meta(min_length=1, max_length=16)]
    iou: Annotated[float, Meta(ge=MIN_IOU, le=MAX_IOU)] = DEFAULT_IOU  # the threshold that it is trained with
    name: str = ""

    def __post_init__(self) -> None:
        if self.resize == "fit" and self.input_size[0] > self.input_size[1]:
            raise ValueError("the input size is the shorter side and then the cap, which cannot be smaller")

    @property
    def shapes(self) -> list[Floats]:
        """Each level's widths and heights."""
        return [level.sides(self.placement) for level in self.levels]

    def resized(self, sizes: Floats) -> Floats:
        """The (n, 2) sizes that pictures of these sizes are scaled to."""
        if self.resize == "stretch":
            return np.full(sizes.shape, self.input_size, float)
        scale = np.minimum(self.input_size[0] / sizes.min(axis=1), self.input_size[1] / sizes.max(axis=1))
        result: Floats = np.maximum(np.floor(sizes * scale[:, None]), 1)
        return result

    def padded(self, sizes: Floats) -> Floats:
        """The sizes that the anchors cover: a fitted picture is padded on the right and below."""
        resized = self.resized(sizes)
        return resized if self.resize == "stretch" else np.ceil(resized / _PADDING) * _PADDING


def _pyramid(name: str, finest: int, octave: int, iou: float) -> AnchorSet:
    """Five levels from size 32 up, with `octave` sizes on each."""
    levels = tuple(
        Level(finest << i, tuple(int((32 << i) * 2 ** (j / octave)) for j in range(octave)), (0.5, 1, 2))
        for i in range(5)
    )
    return AnchorSet("fit", (800, 1333), "corner", levels, iou, name)


def _ssd300() -> AnchorSet:
    """Each level has its square, one halfway to the next size, and oblongs lying and standing."""
    sizes = (21, 45, 99, 153, 207, 261, 315)
    levels = []
    for i, stride in enumerate((8, 16, 32, 64, 100, 300)):
        size, between = sizes[i], math.sqrt(sizes[i] * sizes[i + 1])
        shapes = [(size, size), (between, between)]
        for ratio in (2, 3) if stride in (16, 32, 64) else (2,):
            long, short = min(size * math.sqrt(ratio), 300), size / math.sqrt(ratio)
            shapes += [(long, short), (short, long)]
        levels.append(Level(stride, shapes=tuple(shapes)))
    return AnchorSet("stretch", (300, 300), "centre", tuple(levels), 0.5, "SSD300")


# As torchvision builds retinanet_resnet50_fpn, fasterrcnn_resnet50_fpn's proposals and ssd300_vgg16.
PRESETS = {
    "retinanet": _pyramid("RetinaNet", finest=8, octave=3, iou=0.5),
    "faster-rcnn": _pyramid("Faster R-CNN FPN", finest=4, octave=1, iou=0.7),
    "ssd300": _ssd300(),
}
