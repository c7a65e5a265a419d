"""Which shapes a truth's objects have, and the notes on those that a format cannot hold."""

from dataclasses import replace

import numpy as np

from reviewer.core.arrays import Bools, Ints
from reviewer.core.dataset import Dataset, Objects
from reviewer.core.notes import InputError, Note
from reviewer.core.shapes import quads
from reviewer.core.shapes.masks import MaskTable
from reviewer.core.shapes.measuring import mask_extents
from reviewer.core.shapes.ragged import Ragged
from reviewer.core.shapes.shape import Shape
from reviewer.formats.spec import Spec
from reviewer.formats.writers.common import note_any

_NO_OUTLINES = (
    "Written as {count:an upright box, without its outline or rotation: # object"
    "|upright boxes, without their outlines or rotations: # objects}."
)
_NO_KEYPOINTS = "Written without {count:its keypoints: # object|their keypoints: # objects}."
RECTANGLES = (
    "{count:# plain box is written as its|# plain boxes are written as their} four corners, since other "
    "labels have outlines."
)
ENCLOSED = (
    "Written as the smallest rotated rectangle around {count:its shape: # object|their shapes: # objects}."
)
NO_MASK = (
    "A row cannot hold both a rotated box and a mask. Written without the mask: {count:# object|# objects}."
)
NO_ROTATION = (
    "A row cannot hold both a rotated box and a mask. Written as the mask: {count:# object|# objects}."
)
UNLABELLED = "Written with no keypoint labelled, for having none: {count:# object|# objects}."


def rotated(objects: Objects) -> Bools:
    corners = objects.shapes.corners if objects.shapes else None
    return np.zeros(len(objects), bool) if corners is None else ~np.isnan(corners[:, 0, 0])


def masked(objects: Objects) -> Bools:
    masks = objects.shapes.masks if objects.shapes else None
    return masks.present if masks else np.zeros(len(objects), bool)


def keypoint_counts(objects: Objects) -> Ints:
    """Whether or not they are labelled."""
    points = objects.shapes.keypoints if objects.shapes else None
    return np.zeros(len(objects), np.intp) if points is None else (~np.isnan(points[..., 2])).sum(axis=1)


def posed(objects: Objects) -> Bools:
    """Which have a keypoint that is labelled."""
    points = objects.shapes.keypoints if objects.shapes else None
    return np.zeros(len(objects), bool) if points is None else np.asarray((points[..., 2] > 0).any(axis=1))


def outlined(objects: Objects) -> Bools:
    """Which have a mask or a rotation. None has, where all those are only the objects' own rectangles."""
    has_one = rotated(objects) | masked(objects)
    corners = objects.shapes.quads if objects.shapes else None
    if corners is None or np.isnan(corners[has_one]).any():
        return has_one
    areas = objects.xywh[has_one, 2:].prod(axis=1)
    are_boxes = np.allclose(quads.areas(corners[has_one]), areas) and np.allclose(
        quads.extents(corners[has_one]), objects.xywh[has_one]
    )
    return has_one & (not are_boxes)


def has_both(shape: Shape) -> bool:
    """A rotated box, and a mask that is more than its four corners."""
    return bool(shape.corners and shape.has_mask and not shape.has_four_points)


def without_outlines(objects: Objects) -> list[Note]:
    return note_any(_NO_OUTLINES, outlined(objects).sum())


def without_keypoints(objects: Objects) -> list[Note]:
    return note_any(_NO_KEYPOINTS, posed(objects).sum())


def as_boxes(data: Dataset) -> Dataset:
    return replace(data, objects=replace(data.objects, shapes=None))


def shapes_of(objects: Objects, rows: Ints) -> list[Shape]:
    return objects.shapes.each(rows) if objects.shapes and len(rows) else [Shape()] * len(rows)


def polygon_points(objects: Objects) -> tuple[Ragged, Ints]:
    """The points of each object's polygons, and how many polygons it has. A rotated box counts none."""
    rows, masks = np.flatnonzero(masked(objects) & ~rotated(objects)), objects.shapes and objects.shapes.masks
    table = masks.take(rows).table() if masks else MaskTable.of([])
    lengths, parts = np.zeros((2, len(objects)), np.intp)
    lengths[rows], parts[rows] = (
        np.diff(table.polygons.bounds[table.first_polygon]),
        np.diff(table.first_polygon),
    )
    return Ragged.of(table.polygons.values, lengths), parts


def check_readable(data: Dataset, objects: Objects) -> None:
    """Raises `InputError` for a faulty mask among `objects`, which would pass for a plain box."""
    try:
        if objects.shapes and objects.shapes.masks:
            mask_extents(objects.shapes.masks, objects.where)
    except InputError as error:
        raise InputError(
            error.code,
            "{why}",
            error.path,
            error.place,
            remedy="To write the boxes alone, use {option}",
            why=error.cause,
            option=Spec.parse(data.source.gt_format if data.source else None, True).asking("boxes-only"),
        ) from None
