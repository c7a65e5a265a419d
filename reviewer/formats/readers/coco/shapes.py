"""What the numbers in COCO's records mean as rotated boxes and keypoints, and the boxes around shapes."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints
from reviewer.core.notes import InputError, Note
from reviewer.core.provenance import Provenance
from reviewer.core.shapes import quads
from reviewer.core.shapes.masks import Masks
from reviewer.core.shapes.measuring import mask_extents
from reviewer.core.shapes.ragged import Ragged
from reviewer.core.shapes.skeleton import MOST_KEYPOINTS
from reviewer.core.shapes.table import Shapes, padded_points
from reviewer.formats.labels import Columns
from reviewer.formats.readers.coco.shape_units import in_units_of
from reviewer.formats.readers.shared.angles import clockwise_radians
from reviewer.formats.spec import Spec, describe

_BOX_LENGTH = "bbox needs 4 numbers, or 5 or 8 for a rotated box, not {count}"
_UNREAD = "The keypoints are left out. {error}"
_OTHER_UNITS = "In {side}, the masks or keypoints are not in the units of the boxes, and are left out."
_MOST_PADDING = 50_000_000  # keypoints that are only there to fill up shorter rows


def with_shapes(
    columns: Columns,
    masks: Masks | None,
    fields: Mapping[str, tuple[bytearray, Ints]],
    boxless: Ints,
    provenance: Provenance,
    spec: Spec,
) -> tuple[Columns, Floats | None, Ints]:
    """`FoundShapes.completing`. `fields` has the values and lengths of the others in `PackedShapes`."""
    records = _Records(provenance, spec)
    if masks and not columns.numbers[:1].any() and not columns.numbers.any():  # as SOLO writes them
        boxless = np.arange(len(columns.numbers))
    keypoints = None
    if "keypoints" in fields and (spec.truth or len(boxless) or "boxes-only" not in spec.words):
        try:
            keypoints = records.keypoints(*fields["keypoints"])
        except InputError as error:
            if len(boxless) and not masks:
                raise
            records.notes.append(Note("unread-keypoints", _UNREAD, error=error))
    corners = records.rotated(*fields["rotated"], boxless) if "rotated" in fields else None
    if "long_boxes" in fields:
        long = records.long_boxes(*fields["long_boxes"], columns.score)
        corners = long if corners is None else np.where(np.isnan(corners), long, corners)

    # As pycocotools has it, a mask's box comes before that of the keypoints.
    around, area = np.full((len(boxless), 4), np.nan), None
    if keypoints is not None:
        points = keypoints[boxless]
        around = quads.extents(np.where((points[..., 2:] > 0) | (not spec.truth), points[..., :2], np.nan))
    if masks and len(boxless):
        extents, areas = mask_extents(masks.take(boxless), partial(_where, provenance, boxless))
        around = np.where(np.isnan(extents), around, extents)
        if len(boxless) == len(columns.numbers) and not np.isnan(areas).any():
            area = areas
    if corners is not None and len(boxless):
        extents = quads.extents(corners[boxless])
        around = np.where(np.isnan(extents), around, extents)
    empty = np.isnan(around[:, 0])
    columns.numbers[boxless] = np.where(empty[:, None], 0, around)

    shapes = Shapes(corners, masks, keypoints)
    if not len(boxless) and (fitting := in_units_of(columns.numbers, shapes)):
        shapes = fitting
        records.notes.append(Note("shapes-left-out", _OTHER_UNITS, side=spec.side))
    if all(column is None for column in vars(shapes).values()):
        return replace(columns, notes=records.notes), None, boxless
    own_boxes = len(boxless) < len(columns.numbers)
    return replace(columns, shapes=shapes, own_boxes=own_boxes, notes=records.notes), area, boxless[empty]


def _where(provenance: Provenance, rows: Ints, nth: int) -> Any:
    return provenance.where(int(rows[nth]))


class _Records:
    """Each method takes one field's packed numbers, and how many each record has."""

    def __init__(self, provenance: Provenance, spec: Spec) -> None:
        self._provenance, self._spec = provenance, spec
        self.notes: list[Note] = []

    def _refuse(self, faulty: Bools, code: str, template: str, lengths: Ints, **values: Any) -> None:
        if faulty.any():
            row = int(faulty.argmax())
            raise InputError(code, template, *self._provenance.where(row), count=int(lengths[row]), **values)

    def keypoints(self, values: bytearray, lengths: Ints) -> Floats | None:
        refuse = partial(self._refuse, lengths=lengths)
        refuse(lengths < 0, "not-a-number", "the keypoints are not a list of numbers")
        # Ultralytics writes two numbers to a point for a model that has no visibility.
        size = 2 if (lengths % 3 != 0)[lengths > 0].all() and (lengths % 2 == 0).all() else 3
        refuse(
            lengths % size != 0, "keypoint-count", "the keypoints have {count} numbers, not 3 for each point"
        )
        longest = int(lengths.max()) // size
        if longest > MOST_KEYPOINTS or longest * len(lengths) - lengths.sum() // size > _MOST_PADDING:
            refuse(
                lengths == lengths.max(),
                "keypoint-count",
                "the keypoints have {count:,} numbers, which is too many",
            )
        points = np.frombuffer(values).reshape(-1, size)
        if size == 2:
            points = np.column_stack([points, np.full(len(points), 2.0 if self._spec.truth else 1.0)])
        if np.isnan(points.min(initial=0)):  # null or NaN, for a point that is not there
            points[np.isnan(points).any(axis=1)] = 0
        return padded_points(Ragged.of(points, lengths // size)) if longest else None

    def rotated(self, values: bytearray, lengths: Ints, boxless: Ints) -> Floats | None:
        """Beside a bbox, a field that is no rotated box is somebody's own, and is passed over."""
        faulty = np.zeros(len(lengths), bool)
        faulty[boxless] = ~np.isin(lengths[boxless], (0, 5, 8))
        template = "the record has no bbox, and its rotated box is not a list of 5 or 8 numbers"
        self._refuse(faulty, "no-box", template, lengths)
        numbers = np.frombuffer(values)
        if not len(boxless) and not (abs(numbers[:8]) > 0).any() and not (abs(numbers) > 0).any():
            return None  # zeros or nulls only fill the field
        return self._corners(values, lengths, "radians") if np.isin(lengths, (5, 8)).any() else None

    def long_boxes(self, values: bytearray, lengths: Ints, score: Floats | None) -> Floats:
        self._refuse(~np.isin(lengths, (0, 5, 8)), "box-length", _BOX_LENGTH, lengths)
        if not self._spec.get("angle") and (fives := lengths == 5).any():
            last = np.frombuffer(values)[np.cumsum(lengths)[fives] - 1]
            is_score = (
                last.any() and ((last >= 0) & (last <= 1)).all() and score is None and not self._spec.truth
            )
            # Detectron2 writes five numbers in every record, so a few among fours are a slip.
            if is_score or (score is not None and np.allclose(last, score[fives])) or fives.mean() <= 0.5:
                remedy = "If the fifth is an angle, give its unit, as in {option}"
                template, option = "bbox needs 4 numbers, not {count}", self._spec.asking("degrees-ccw")
                self._refuse(fives, "box-length", template, lengths, remedy=remedy, option=option)
        return self._corners(values, lengths, None)

    def _corners(self, values: bytearray, lengths: Ints, usual: str | None) -> Floats:
        """`usual` is the qualifier for the angles that the field's name implies."""
        numbers, lengths = np.frombuffer(values), np.maximum(lengths, 0)
        corners = np.empty((len(lengths), 4, 2))
        for size in (5, 8):
            if not (rows := lengths == size).any():
                continue
            table = (numbers if rows.all() else numbers[np.repeat(rows, lengths)]).reshape(-1, size)
            if not np.isfinite(table).all():
                row = int(np.flatnonzero(rows)[np.isfinite(table).all(axis=1).argmin()])
                template = "a coordinate is missing, or not a finite number"
                raise InputError("not-finite", template, *self._provenance.where(row))
            found = self._turned(table, usual) if size == 5 else table.reshape(-1, 4, 2)
            if rows.all():
                return found
            corners[rows] = found
        corners[(lengths != 5) & (lengths != 8)] = np.nan
        return corners

    def _turned(self, table: Floats, usual: str | None) -> Floats:
        spec = self._spec
        table[:, 4], word = clockwise_radians(table[:, 4], spec, self._provenance.where(0)[0], usual)
        if word not in (usual, spec.get("angle")):
            template = "In {side}, boxes are centre x, centre y, width, height and angle; {angles}."
            self.notes.append(Note("layout", template, side=spec.side, angles=describe(word)))
        return quads.from_rotated(table)
