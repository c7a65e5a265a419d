"""The numbers of a YOLO row: a box, a rotated box, a polygon, or a box and its keypoints."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reviewer.core.arrays import Bools, Floats
from reviewer.core.dataset import Dataset
from reviewer.core.shapes import quads
from reviewer.core.shapes.cutting import cut_corners, cut_polygon
from reviewer.core.shapes.enclosing import is_quad
from reviewer.core.shapes.ragged import Ragged
from reviewer.core.shapes.shape import Keypoint, Shape
from reviewer.formats.pairing.frames import upright
from reviewer.formats.writers.common import new_label_in, no_size
from reviewer.formats.writers.shapes import kinds
from reviewer.formats.writers.shapes.polygons import one_polygon
from reviewer.formats.writers.shapes.rotation import corners_of
from reviewer.formats.writers.yolo_rows import TOLERANCE, beyond, centred
from reviewer.imaging.frames import FRACTIONS, clipped, frame_and_rotation

# Without a flag for visibility, a negative number marks a keypoint as not labelled.
_UNLABELLED: dict[int, list[float]] = {2: [-0.005, -0.005], 3: [0, 0, 0]}
_DECIMALS = 8  # of a point
_CUT = "Cut to the picture's edge, since YOLO's numbers run from 0 to 1: {count:# object|# objects}."
_OUTSIDE = "Left out for lying outside the picture: {count:# object|# objects}."
_POINTS_OUTSIDE = "Written as not labelled, for lying outside the picture: {count:# keypoint|# keypoints}."


class PoseShape(NamedTuple):
    """A data.yaml's `kpt_shape`."""

    keypoints: int
    size: int = 3  # how many numbers each has


def in_picture(fractions: Floats, counts: Counter[str]) -> tuple[Floats, Bools]:
    """Boxes cut to the picture, by their centres; and which of them have nothing left."""
    over = beyond(centred(fractions), 1e-9)
    fractions[over] = clipped(fractions[over], FRACTIONS)
    gone = over & (fractions[:, 2:] == 0).any(axis=1)
    counts.update({_CUT: int((over & ~gone).sum()), _OUTSIDE: int(gone.sum())})
    return centred(fractions), gone


class ImageRows:
    """Makes the rows of one image. A row is None if its object is outside the picture."""

    def __init__(self, data: Dataset, image: int, counts: Counter[str], turn: bool) -> None:
        """`counts` gathers what there is to note. With `turn`, rows follow the picture's EXIF orientation."""
        frame, orientation = frame_and_rotation(data, image)
        if frame is None:
            raise no_size(data, image, "YOLO")
        self.frame, self.orientation = frame, orientation if turn else 1
        self._counts, self._where = counts, new_label_in(data, image)

    def _fractions(self, xywh: Floats) -> Floats:
        boxes: Floats = xywh / np.tile(self.frame, 2)
        if self.orientation == 1:
            return boxes
        return upright(boxes, np.full(len(boxes), self.orientation), np.ones_like(boxes))

    def _points(self, points: Floats) -> Floats:
        return self._fractions(np.hstack([points, points * 0]))[:, :2].round(_DECIMALS)

    def boxes(self, xywh: Floats) -> list[list[float] | None]:
        boxes, gone = in_picture(self._fractions(xywh), self._counts)
        return [None if is_gone else box for box, is_gone in zip(boxes.tolist(), gone, strict=True)]

    def polygons(self, points: Ragged, single: Bools) -> list[list[float] | None]:
        """The rows of the `single` polygons that need no cutting, all at once. Any other is None."""
        fractions = replace(points, values=self._points(points.values))
        overhangs = fractions.reduce(np.maximum, (abs(fractions.values - 0.5) > 0.5).any(axis=1))
        ready = (single & (overhangs == 0)).tolist()
        return [fractions[nth].ravel().tolist() if is_ready else None for nth, is_ready in enumerate(ready)]

    def outline(self, shape: Shape, xywh: Sequence[float], rotated: bool) -> list[float] | None:
        """With `rotated`, every row of the truth has four points, so a rotated box must keep its four."""
        self._counts[kinds.NO_MASK if rotated else kinds.NO_ROTATION] += kinds.has_both(shape)
        polygon = (
            one_polygon(shape, self._where) if shape.has_mask and not (rotated and is_quad(shape)) else None
        )
        points = self._points(corners_of(shape, xywh) if polygon is None else polygon)
        keeps_four = rotated and polygon is None
        if _overhangs(points) if keeps_four else (abs(points - 0.5) > 0.5).any():
            points = (cut_corners if keeps_four else cut_polygon)(points, FRACTIONS)
            is_gone = len(points) < 3 or not np.ptp(points, axis=0).all()
            self._counts[_OUTSIDE if is_gone else _CUT] += 1
            if is_gone:
                return None
        numbers: list[float] = points.round(_DECIMALS).ravel().tolist()
        return numbers

    def keypoints(self, points: Sequence[Keypoint], pose: PoseShape) -> list[list[float]]:
        """The numbers of each. Ultralytics skips an image that has a keypoint outside it."""
        rows = [_UNLABELLED[pose.size]] * pose.keypoints
        self._counts[kinds.UNLABELLED] += not points
        given = np.array(points[: pose.keypoints], float).reshape(-1, 3)
        places = self._points(given[:, :2])
        labelled, inside = given[:, 2] > 0, (abs(places - 0.5) <= 0.5 + TOLERANCE).all(axis=1)
        self._counts[_POINTS_OUTSIDE] += int((labelled & ~inside).sum())
        numbers = np.column_stack([places.clip(0, 1), given[:, 2]])[:, : pose.size].tolist()
        for nth in np.flatnonzero(labelled & inside).tolist():
            rows[nth] = numbers[nth]
        return rows


def _overhangs(corners: Floats) -> bool:
    """Corners may be outside the picture. Ultralytics checks only the upright box around them."""
    return bool(beyond(centred(quads.extents(corners[None])), 1e-9)[0])
