"""An image's labels and predictions as a labelling tool shows them: in the pixels of the upright picture."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from reviewer.core.arrays import Floats, Ints
from reviewer.core.dataset import Boxes, Dataset, Objects
from reviewer.core.shapes import quads
from reviewer.core.shapes.rle import Rle
from reviewer.core.shapes.shape import Shape, as_points
from reviewer.core.shapes.skeleton import Skeleton
from reviewer.formats.pairing.frames import upright
from reviewer.formats.writers.common import new_label_in
from reviewer.formats.writers.shapes.polygons import one_polygon
from reviewer.formats.writers.shapes.rotation import AngleHabit
from reviewer.imaging.header import Header
from reviewer.imaging.request import Size, picture_request, stated_frame
from reviewer.review.reshaping.truth import as_labelled, fits_frame

_NO_MASK = "A rotated box is written without its mask: {count:# box|# boxes}."
_FAULTY = "Written as a box, since its mask is empty or not of its picture's size: {count:# box|# boxes}."


class Region(NamedTuple):
    name: str  # of its class
    xywh: Floats
    shape: Shape  # at most one of a rotated rectangle, a polygon and an RLE; and perhaps keypoints
    skeleton: Skeleton | None  # given where a keypoint is labelled
    score: float | None = None
    ignored: bool = False


@dataclass(frozen=True, eq=False)
class Item:
    """One image."""

    file: str  # its picture's name in the export
    size: Size | None
    labels: list[Region]
    predictions: list[Region]
    is_labelled: bool  # False while nobody has checked an unlabelled picture

    @property
    def regions(self) -> list[Region]:
        return self.labels + self.predictions


class Placing:
    """Takes the boxes of one image to its picture, which may have been resized, or be turned by EXIF."""

    def __init__(self, data: Dataset, image: int, header: Header | None, remarks: Counter[str]) -> None:
        self._data, self._image, self._remarks = data, image, remarks
        self._frame, self._orientation = stated_frame(data, image), 1
        self.size = None if data.images.relative[image] else self._frame
        if header:
            request = picture_request(data, image)
            self._frame, self.size = request.frame(request.shown_size(header)), header.upright_size
            self._orientation = 1 if request.turns(header) else header.orientation
        self._moves = header is not None and (self._frame != self.size or self._orientation != 1)

    def regions(self, boxes: Boxes, rows: Ints, scores: Floats | None = None) -> Iterator[Region]:
        shapes = boxes.shapes.each(rows) if boxes.shapes and len(rows) else [Shape()] * len(rows)
        for row, shape in zip(rows.tolist(), shapes, strict=True):
            xywh, label, skeleton = boxes.xywh[row], int(boxes.label[row]), None
            if self._moves:
                xywh = quads.extents(self._moved(quads.from_upright(xywh[None])[0])[None])[0]
            if shape:
                shape = self._drawable(shape, isinstance(boxes, Objects))
                if any(point[2] > 0 for point in shape.keypoints):
                    skeleton = self._data.skeleton(label, len(shape.keypoints))
            score = None if scores is None else float(scores[row])
            ignored = isinstance(boxes, Objects) and bool(boxes.crowd[row] or boxes.difficult[row])
            yield Region(self._data.classes[label], xywh, shape, skeleton, score, ignored)

    def _moved(self, points: Floats) -> Floats:
        fractions = np.hstack([points / np.array(self._frame), points * 0])
        if self._orientation != 1:
            fractions = upright(fractions, np.full(len(points), self._orientation), np.ones_like(fractions))
        moved: Floats = fractions[:, :2] * np.array(self.size)
        return moved

    def _drawable(self, shape: Shape, is_label: bool) -> Shape:
        if not is_label:
            shape = replace(shape, keypoints=as_labelled(shape.keypoints))
        shape = replace(shape, polygons=tuple(each for each in shape.polygons if len(each) > 2))
        if self._data.load_info.boxes_only:
            shape = Shape(keypoints=shape.keypoints)
        if shape.corners:
            self._remarks[_NO_MASK] += shape.has_mask and not shape.has_four_points
            shape = Shape(shape.corners, keypoints=shape.keypoints)
        elif shape.rle and not (fits_frame(shape, self._frame) and shape.rle.runs().areas[0]):
            self._remarks[_FAULTY] += 1
            shape = replace(shape, rle=None)
        elif len(shape.polygons) > 1 or (shape.rle and (self._moves or self.size is None)):
            polygon = one_polygon(shape, new_label_in(self._data, self._image))
            shape = replace(shape, polygons=() if polygon is None else (as_points(polygon),), rle=None)
        if self._moves:
            shape = shape.moved(self._moved)
        if shape.corners and not quads.is_rectangle(np.array(shape.corners)):
            shape = replace(shape, corners=(), polygons=(shape.corners,))
        return shape


def rotated_rectangle(region: Region) -> tuple[float, float, float, float, float]:
    """Centre, width, height, and the least turn that gives it, in degrees clockwise from 0 up to 360."""
    x, y, width, height, angle = AngleHabit().box(np.array(region.shape.corners))
    return x, y, width, height, round(float(np.degrees(angle)), 6) % 360


def pixel_runs(mask: Rle, box: tuple[int, int, int, int] | None = None) -> Ints:
    """The lengths of a mask's runs, unset and set in turn, along the rows of `box` or of the picture.

    `box` is left, top, width and height, and holds all of the mask.
    """
    runs = mask.runs()
    left, top, width, height = (int(each) for each in runs.extents[0])
    x, first, stop = runs.columns(0).T
    steps = np.zeros((height + 1, width), np.int8)
    steps[first - top, x - left], steps[stop - top, x - left] = 1, -1
    changes = np.diff(steps.cumsum(axis=0, dtype=np.int8)[:-1] > 0, axis=1, prepend=False, append=False)
    box_left, box_top, box_width, box_height = box or (0, 0, mask.width, mask.height)
    rows, columns = np.nonzero(changes)
    ends, times = np.unique(
        (rows + top - box_top) * box_width + columns + left - box_left, return_counts=True
    )
    ends = ends[(times == 1) & (ends < box_width * box_height)]
    return np.asarray(np.diff(ends, prepend=0, append=box_width * box_height))
