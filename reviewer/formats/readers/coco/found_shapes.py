"""Gathering the shapes of a COCO file, piece by piece. For plain boxes it loads none of their modules."""

from collections import defaultdict

import numpy as np

from reviewer.core.arrays import Floats, Ints
from reviewer.core.provenance import Provenance
from reviewer.formats.labels import Columns
from reviewer.formats.readers.coco.shape_records import PackedRows, PackedShapes
from reviewer.formats.spec import Spec

_LENGTH_BYTES = 4


class FoundShapes:
    def __init__(self) -> None:
        self._texts: list[tuple[int, PackedRows]] = []  # of the masks, with each piece's first row
        # By the name of any other field of `PackedShapes`, its numbers and how many each row has.
        self._numbers: dict[str, tuple[bytearray, bytearray]] = defaultdict(
            lambda: (bytearray(), bytearray())
        )
        self._boxless: list[Ints] = []

    def add(self, piece: PackedShapes, first_row: int) -> None:
        if piece.masks:
            self._texts.append((first_row, piece.masks))
        for name in ("keypoints", "rotated", "long_boxes"):
            if rows := getattr(piece, name):
                values, lengths = self._numbers[name]
                values += rows.values
                lengths += bytes(first_row * _LENGTH_BYTES - len(lengths)) + rows.lengths
        if piece.boxless:
            self._boxless.append(np.array(piece.boxless) + first_row)

    def completing(
        self, columns: Columns, provenance: Provenance, spec: Spec
    ) -> tuple[Columns, Floats | None, Ints]:
        """The columns with their shapes, and with a box for each record that has only a shape.

        Then the areas of those that are masks, if any, and the rows that have neither a box nor a shape.
        """
        boxless = np.concatenate([np.zeros(0, np.intp), *self._boxless])
        if not self._texts and not self._numbers:
            return columns, None, boxless
        from reviewer.formats.readers.coco.segmentations import segmentations
        from reviewer.formats.readers.coco.shapes import with_shapes

        fields = {}
        for name, (values, lengths) in self._numbers.items():
            lengths += bytes(len(columns.numbers) * _LENGTH_BYTES - len(lengths))
            fields[name] = values, np.frombuffer(lengths, np.int32)
        return with_shapes(
            columns, segmentations(self._texts, len(columns.numbers)), fields, boxless, provenance, spec
        )
