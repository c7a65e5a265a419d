"""Rows that state a rotated box, by its corners or by an angle, and no upright one."""

from dataclasses import replace

import numpy as np

from reviewer.core.arrays import Floats
from reviewer.core.notes import Note
from reviewer.core.shapes.quads import from_rotated
from reviewer.core.shapes.table import Shapes
from reviewer.formats.labels import Columns, Labels
from reviewer.formats.readers.shared.angles import clockwise_radians, could_be_radians
from reviewer.formats.spec import describe


def _around(corners: Floats) -> Floats:
    """Left, top, right and bottom. They are NaN if any corner is."""
    by_corner = np.ascontiguousarray(corners.transpose(1, 0, 2))
    return np.hstack([by_corner.min(axis=0), by_corner.max(axis=0)])


def corner_columns(numbers: Floats, score: Floats | None, units: str | None = None) -> Columns:
    """From (n, 8): x1, y1 to x4, y4."""
    corners = np.ascontiguousarray(numbers).reshape(-1, 4, 2)
    return Columns(_around(corners), score, "xyxy", units, shapes=Shapes(corners), own_boxes=False)


def with_angles(labels: Labels, rotated: Floats, usual: str) -> Labels:
    """`rotated` is (n, 5): centre, size and angle. A row whose angle is NaN keeps its box, which is xyxy.

    `usual` is the qualifier for the format's angles.
    """
    rows, columns = np.flatnonzero(~np.isnan(rotated[:, 4])), labels.columns
    labels.refuse(np.isinf(rotated).any(axis=1), "not-finite", "a coordinate is not a finite number")
    radians, _ = clockwise_radians(rotated[rows, 4], labels.spec, labels.path, usual)
    corners, boxes = np.full((len(labels), 4, 2), np.nan), columns.numbers.copy()
    corners[rows] = from_rotated(np.column_stack([rotated[rows, :4], radians]))
    boxes[rows] = _around(corners[rows])
    shapes = replace(columns.shapes or Shapes(), corners=corners)
    columns = replace(columns, numbers=boxes, layout="xyxy", shapes=shapes, own_boxes=False)
    return replace(labels, choices=[columns], spec=labels.spec.without(labels.layout))


def with_angle_column(labels: Labels, angles: Floats, header: str) -> Labels:
    """For a table of centres and sizes. Radians run clockwise in every known tool, but degrees do not."""
    boxes, spec, angles = (
        labels.columns.numbers,
        labels.spec,
        np.nan_to_num(angles, posinf=np.inf, neginf=np.inf),
    )
    if not angles.any() or "boxes-only" in spec.words or labels.layout != "cxcywh":
        return labels
    if np.fmax.reduce(boxes, None) <= 1.5:
        template = "boxes in fractions of the picture cannot be turned by the column {header}"
        raise labels.doubt("which-angle", template, [("boxes-only",)], header=header)
    if not spec.get("angle"):
        if "deg" in header.lower() or not ("rad" in header.lower() or could_be_radians(angles)):
            readings = [(word,) for word in ("degrees", "degrees-ccw", "radians", "boxes-only")]
            template = "nothing says in which unit and direction the column {header} turns the boxes"
            raise labels.doubt("which-angle", template, readings, header=header)
        note = Note("layout", "In {side}, {reading}.", side=spec.side, reading=describe("radians"))
        labels = labels.noting(note)
    return with_angles(labels, np.column_stack([boxes, angles]), "radians")
