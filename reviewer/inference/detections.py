"""What a model has found in one picture, and what every kind of model can do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from reviewer.core.arrays import Floats
from reviewer.core.shapes import quads

if TYPE_CHECKING:
    from reviewer.imaging.decode import Pixels

LEAST_SCORE = 0.001  # as trainers validate. The confidence is chosen afterwards
MOST_DETECTIONS = 300


class Mask(NamedTuple):
    """It is set where its values, interpolated, are above 0 inside its detection's box."""

    values: NDArray[np.float32]  # (rows, columns), often far coarser than the picture
    span: Floats  # the left, top, right and bottom that they cover

    @property
    def cell(self) -> Floats:
        """The width and height that one value covers."""
        return np.asarray((self.span[2:] - self.span[:2]) / self.values.shape[::-1])

    def around(self, xyxy: Floats) -> "Mask":
        """With a copy of only those values that a box needs."""
        cell, origin, counts = self.cell, self.span[:2], np.array(self.values.shape[::-1])
        low = (np.floor((xyxy[:2] - origin) / cell) - 1).clip(0, counts - 1).astype(int)
        high = (np.ceil((xyxy[2:] - origin) / cell) + 1).clip(low + 1, counts).astype(int)
        values = self.values[low[1] : high[1], low[0] : high[0]].copy()
        return Mask(values, np.append(origin + low * cell, origin + high * cell))


@dataclass(frozen=True, eq=False)
class Detections:
    xyxy: Floats  # (n, 4)
    score: Floats
    label: NDArray[Any]  # the model's class numbers, or names
    corners: Floats | None = None  # (n, 4, 2), of rotated boxes
    keypoints: Floats | None = None  # (n, k, 3): x, y and a confidence
    masks: NDArray[np.object_] | None = None  # a `Mask` for each

    def __len__(self) -> int:
        return len(self.score)

    def take(self, rows: NDArray[Any]) -> "Detections":
        return replace(self, **{name: value[rows] for name, value in vars(self).items() if value is not None})

    @staticmethod
    def joined(parts: Sequence["Detections"]) -> "Detections":
        parts = [part for part in parts if len(part)] or parts[:1]
        names = [name for name in vars(parts[0]) if all(vars(part)[name] is not None for part in parts)]
        return Detections(**{name: np.concatenate([vars(part)[name] for part in parts]) for name in names})

    def moved(self, scale: ArrayLike = (1, 1), shift: ArrayLike = (0, 0)) -> "Detections":
        """Every point is multiplied by `scale`, and then has `shift` added. Each is an x and a y."""

        def move(points: Floats) -> Floats:
            return np.reshape(points.reshape(-1, 2) * np.asarray(scale) + np.asarray(shift), points.shape)

        keypoints, masks = self.keypoints, self.masks
        if keypoints is not None:
            keypoints = np.dstack([move(keypoints[..., :2]), keypoints[..., 2]])
        if masks is not None:
            masks = mask_column([Mask(mask.values, move(mask.span)) for mask in masks])
        corners = None if self.corners is None else move(self.corners)
        return replace(self, xyxy=move(self.xyxy), corners=corners, keypoints=keypoints, masks=masks)

    def inside(self, size: tuple[int, int]) -> "Detections":
        """Clipped to a picture, without those that lie outside it. Rotated boxes stay whole."""
        keypoints = None if self.keypoints is None else self.keypoints.clip((0, 0, -np.inf), (*size, np.inf))
        clipped = replace(self, xyxy=self.xyxy.clip(0, size * 2), keypoints=keypoints)
        return clipped.take((clipped.xyxy[:, 2:] - clipped.xyxy[:, :2]).min(axis=1) > 0.001)

    def with_masks_cropped(self) -> "Detections":
        """The same, in far less memory."""
        if self.masks is None:
            return self
        return replace(self, masks=mask_column(list(map(Mask.around, self.masks, self.xyxy))))


def mask_column(masks: Sequence[Mask]) -> NDArray[np.object_]:
    return np.fromiter(masks, object, len(masks))


def masks_over(values: NDArray[Any], size: tuple[int, int]) -> NDArray[np.object_]:
    """From (n, rows, columns) values that each cover a whole picture of `size`."""
    return mask_column([Mask(each, np.array([0.0, 0.0, *size])) for each in np.asarray(values, np.float32)])


def from_centres(cxcywh: NDArray[Any]) -> Floats:
    centre, half = cxcywh[:, :2].astype(float), cxcywh[:, 2:4].astype(float) / 2
    return np.hstack([centre - half, centre + half])


def rotated(boxes: NDArray[Any], score: Floats, label: NDArray[Any]) -> Detections:
    """`boxes` is (n, 5): centre x, centre y, width, height and radians."""
    corners = quads.from_rotated(boxes.astype(float))
    return Detections(np.hstack([corners.min(axis=1), corners.max(axis=1)]), score, label, corners)


@dataclass(frozen=True)
class About:
    """What is known of a model once it has loaded. It is cached with the results."""

    description: str
    names: Mapping[int, str] = field(default_factory=dict)
    counts_from_0: bool = False  # its class numbers are known to be places in a list
    unused_options: Sequence[str] = ()  # those that the file overrules, by their keywords
    gpu_problem: str = ""  # the code of a note on why a GPU is not used


class Detector(Protocol):
    about: About
    useful_side: float  # a picture with a longer side than this may be decoded at a reduced size
    threads: int  # how many pictures it can take at once

    def detect(self, pixels: "Pixels") -> Detections:
        """In the coordinates of `pixels`, which are BGR."""


class NotFinite(Exception):
    """The model's output for a picture holds NaN."""
