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
        # By the name of the field in `PackedShapes`, its values and its lengths.
        self._fields: dict[str, tuple[bytearray, bytearray]] = defaultdict(lambda: (bytearray(), bytearray()))
        self._boxless: list[Ints] = []

    def add(self, piece: PackedShapes, first_row: int) -> None:
        for name, rows in zip(piece._fields, piece, strict=True):
            if isinstance(rows, PackedRows):
                values, lengths = self._fields[name]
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
        if not self._fields:
            return columns, None, boxless
        from reviewer.formats.readers.coco.shapes import with_shapes

        fields = {}
        for name, (values, lengths) in self._fields.items():
            lengths += bytes(len(columns.numbers) * _LENGTH_BYTES - len(lengths))
            fields[name] = values, np.frombuffer(lengths, np.int32)
        return with_shapes(columns, fields, boxless, provenance, spec)
