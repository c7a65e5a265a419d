"""Which parts of a shape the labels of a truth have, and so which a new label takes."""

from dataclasses import replace

import numpy as np

from reviewer.core.cached import cached_method, cached_property
from reviewer.core.dataset import Boxes, Dataset
from reviewer.core.shapes.enclosing import enclosing_corners
from reviewer.core.shapes.shape import Keypoint, Point, Shape, as_points
from reviewer.core.shapes.skeleton import Skeleton
from reviewer.core.shapes.table import Shapes
from reviewer.metrics.geometries.keypoints import keypoint_counts
from reviewer.review.reshaping.fitting import UNLABELLED, is_plain

_SAMPLE = 40  # labels that tell what most are like
_SURE = 0.5  # the confidence from which a predicted keypoint becomes a labelled one


class TruthShapes:
    def __init__(self, data: Dataset, examples: Boxes) -> None:
        """`examples` are the objects or, where there are none to go by, what labels are made from."""
        self._data, self._examples, shapes = data, examples, examples.shapes or Shapes()
        self.rotated = shapes.corners is not None and not data.load_info.boxes_only
        self.masks = shapes.masks is not None and not data.load_info.boxes_only

    @cached_property
    def _sample(self) -> list[Shape]:
        objects = self._examples
        rows = np.arange(0, len(objects), len(objects) // _SAMPLE + 1)
        return objects.shapes.each(rows) if objects.shapes and (self.rotated or self.masks) else []

    @property
    def mostly_regions(self) -> bool:
        """Whether most labels have a true outline or a rotated box."""
        return 2 * sum(not is_plain(shape) for shape in self._sample) > len(self._sample)

    @property
    def mostly_rotated(self) -> bool:
        return 2 * sum(bool(shape.corners) for shape in self._sample) > len(self._sample)

    @cached_property
    def four_points(self) -> bool:
        """Whether its rotated boxes are written as polygons of four points, and it has no other masks."""
        shapes = self._examples.shapes
        return bool(self.masks and not self.rotated and shapes and shapes.quads is not None)

    @cached_method
    def skeleton(self, name: str) -> Skeleton:
        """Of a class, which may be new. It has no names if the class has no keypoints."""
        stated = self._data.skeletons.get(name) or self._data.skeletons.get("") or Skeleton()
        return stated.completed(self.keypoint_count(name))

    @cached_method
    def keypoint_count(self, name: str) -> int:
        """Of a class. One that has no labels yet is like the rest, unless each class states its own."""
        data, counts = self._data, keypoint_counts(self._examples)
        own = counts[self._examples.label == data.classes.index(name)] if name in data.classes else counts[:0]
        if not own.any() and (skeleton := data.skeletons.get(name)) and skeleton.names:
            return len(skeleton.names) * bool(counts.any())
        if not len(own) and data.load_info.gt_family != "coco":
            own = counts
        return int(np.bincount(own[own > 0], minlength=1).argmax())

    def keeps_keypoints(self, old: str, new: str) -> bool:
        """Whether a label's keypoints mean the same in another class."""
        names = {each.names for name in (old, new) if (each := self._data.skeletons.get(name)) and each.names}
        return old == new or (len(names) < 2 and self.keypoint_count(old) == self.keypoint_count(new))

    def parts_of(self, shape: Shape, name: str) -> Shape:
        """Those that a label of a class can have. A mask and a rotated box can stand in for each other."""
        corners, polygons = shape.corners, tuple(each for each in shape.polygons if len(each) > 2)
        if self.rotated and not self.masks and not corners:
            corners = _corners_around(replace(shape, polygons=polygons))
        if self.masks and not self.rotated and corners and not (polygons or shape.rle):
            polygons = (corners,)
        return Shape(
            corners if self.rotated else (),
            polygons if self.masks else (),
            shape.rle if self.masks else None,
            shape.keypoints if len(shape.keypoints) == self.keypoint_count(name) else (),
        )

    def from_prediction(self, shape: Shape, name: str, frame: tuple[float, float] | None) -> Shape:
        """Confident keypoints become visible, and the rest unlabelled. A faulty mask is left out."""
        if shape.rle and not (fits_frame(shape, frame) and shape.rle.runs().areas[0]):
            shape = replace(shape, rle=None)
        shape = self.parts_of(shape, name)
        if self.four_points and self.mostly_regions and (corners := _corners_around(shape)):
            shape = replace(shape, polygons=(corners,), rle=None)
        elif not shape.corners and self.mostly_rotated:
            shape = replace(shape, corners=_corners_around(shape))
        return replace(shape, keypoints=as_labelled(shape.keypoints))


def as_labelled(predicted: tuple[Keypoint, ...]) -> tuple[Keypoint, ...]:
    says_nothing = not any(point[2] for point in predicted)  # COCO's results need not fill it in
    return tuple(
        (x, y, 2.0) if (confidence >= _SURE or says_nothing) and (x or y) else UNLABELLED
        for x, y, confidence in predicted
    )


def _corners_around(mask: Shape) -> tuple[Point, ...]:
    corners = enclosing_corners(mask)
    return () if corners is None else as_points(corners)


def fits_frame(shape: Shape, frame: tuple[float, float] | None) -> bool:
    """An RLE must be the size of its picture."""
    return not (shape.rle and frame) or (shape.rle.width, shape.rle.height) == tuple(map(round, frame))
