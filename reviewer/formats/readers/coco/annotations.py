"""The `annotations` of a COCO dataset, as columns."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from reviewer.core.arrays import Floats
from reviewer.formats.io.documents import read_json
from reviewer.formats.readers.coco.found_shapes import FoundShapes
from reviewer.formats.readers.coco.shape_records import Shaped, pack_shapes
from reviewer.formats.readers.shared.coding import as_text, key_column
from reviewer.formats.readers.shared.json_pieces import PIECE_FAULTS, Id, LongList
from reviewer.formats.readers.shared.packing import packed_keys, packed_numbers


class _Attributes(msgspec.Struct, gc=False):
    rotation: float | None = None


class _ScoredAttributes(_Attributes, gc=False):
    score: float | None = None


class _Annotation(Shaped, gc=False):
    image_id: Id
    category_id: Id
    bbox: tuple[float, ...] | None = None
    area: float | None = None
    iscrowd: bool | float | None = None
    attributes: _Attributes | list[object] | None = None
    num_keypoints: object = None


class _Prediction(_Annotation, gc=False):
    score: float | None = None
    confidence: float | None = None
    attributes: _ScoredAttributes | list[object] | None = None


def read_annotations(path: Path, raw: msgspec.Raw, with_scores: bool) -> "Annotations":
    text = LongList(lambda start, stop: memoryview(raw)[start:stop], 0, len(raw))
    record: Any = _Prediction if with_scores else _Annotation
    try:
        pieces = (text.decode(piece, record) for piece in text.pieces())
        return Annotations(pieces, with_scores)
    except (*PIECE_FAULTS, UnicodeDecodeError):
        # Decoding the file whole either works or finds the true place of the fault.
        whole: Any = msgspec.defstruct("Dataset", [("annotations", list[record])])
        return Annotations([read_json(path, whole, "COCO JSON").annotations], with_scores)


class Annotations:
    """The columns `image`, `label`, `xywh`, `area`, `crowd`, `keypoints_ignored`, `score` and `shapes`."""

    def __init__(self, pieces: Iterable[Sequence[Any]], with_scores: bool) -> None:
        self.shapes = FoundShapes()
        image, label, scores = [], [], []
        xywh, area, not_crowd, unposed = bytearray(), bytearray(), bytearray(), []
        for rows in pieces:
            done = len(not_crowd)
            image.append(packed_keys([row.image_id for row in rows]))
            label.append(packed_keys([row.category_id for row in rows]))
            for row in [row for row in rows if row.attributes]:
                _turn(row)
            boxes, shapes = pack_shapes(rows, [row.bbox for row in rows])
            xywh += boxes
            self.shapes.add(shapes, done)
            area += packed_numbers([row.area for row in rows])
            not_crowd += bytes([not row.iscrowd for row in rows])
            if shapes.keypoints:
                unposed += [index for index, row in enumerate(rows, done) if row.num_keypoints == 0]
            if with_scores:
                found = [(row.score, row.confidence, getattr(row.attributes, "score", None)) for row in rows]
                scores.append(np.array(found, float).reshape(-1, 3))
        self.image, self.label = as_text(*key_column(image)), as_text(*key_column(label))
        self.xywh: Floats = np.frombuffer(xywh).reshape(-1, 4)
        self.area: Floats = np.frombuffer(area)
        self.crowd = ~np.frombuffer(not_crowd, bool)
        self.keypoints_ignored = np.bincount(unposed, minlength=len(self.area)) > 0 if unposed else None
        given = np.concatenate(scores).T if scores else ()
        self.score: Floats | None = next((each for each in given if not np.isnan(each).all()), None)


def _turn(row: _Annotation) -> None:
    """CVAT writes a rotated box unturned, with degrees clockwise about its centre among its attributes."""
    if isinstance(row.attributes, _Attributes) and row.attributes.rotation and len(row.bbox or ()) == 4:
        x, y, width, height = row.bbox or ()
        row.obb = [x + width / 2, y + height / 2, width, height, math.radians(row.attributes.rotation % 360)]
        row.bbox = None
