"""The `annotations` of a COCO dataset, as columns."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from reviewer.core.arrays import Floats
from reviewer.core.dataset import Shape
from reviewer.core.notes import InputError
from reviewer.core.provenance import RecordList
from reviewer.formats.io.documents import read_json
from reviewer.formats.readers.shared.coding import as_text, key_column
from reviewer.formats.readers.shared.collector import corners_to_xywh, extent, is_upright_box, rotated
from reviewer.formats.readers.shared.json_pieces import PIECE_FAULTS, Id, LongList
from reviewer.formats.readers.shared.packing import packed_boxes, packed_keys, packed_numbers

_FILLED = re.compile(rb"[\[{]\D*\d")  # how a field starts unless it is missing, null, NaN or an empty list


class _Attributes(msgspec.Struct, gc=False):
    rotation: float | None = None


class _ScoredAttributes(_Attributes, gc=False):
    score: float | None = None


class _Annotation(msgspec.Struct, gc=False):
    image_id: Id
    category_id: Id
    bbox: tuple[float, ...] | None = None
    area: float | None = None
    iscrowd: bool | float | None = None
    attributes: _Attributes | list[object] | None = None
    segmentation: msgspec.Raw = msgspec.Raw()  # left unparsed, unless there is no bbox
    keypoints: msgspec.Raw = msgspec.Raw()


class _Prediction(_Annotation, gc=False):
    score: float | None = None
    confidence: float | None = None
    attributes: _ScoredAttributes | list[object] | None = None


def read_annotations(path: Path, raw: msgspec.Raw, with_scores: bool) -> "Annotations":
    text = LongList(lambda start, stop: memoryview(raw)[start:stop], 0, len(raw))
    record: Any = _Prediction if with_scores else _Annotation
    try:
        pieces = (text.decode(piece, record) for piece in text.pieces())
        return Annotations(path, pieces, with_scores)
    except (*PIECE_FAULTS, UnicodeDecodeError):
        # Decoding the file whole either works or finds the true place of the fault.
        whole: Any = msgspec.defstruct("Dataset", [("annotations", list[record])])
        return Annotations(path, [read_json(path, whole, "COCO JSON").annotations], with_scores)


class Annotations:
    """The columns `image`, `label`, `xywh`, `area`, `crowd`, `score` and `shape`, by annotation."""

    def __init__(self, path: Path, pieces: Iterable[Sequence[Any]], with_scores: bool) -> None:
        self.boxless: list[int] = []  # the rows that have no box
        self.enclosed = 0  # how many boxes stand for another shape
        self.records = RecordList(path, "at annotations[{position}]")
        self._done = 0  # how many rows the earlier pieces held
        self._shaped: dict[Shape, list[int]] = {Shape.OUTLINE: [], Shape.ROTATED: [], Shape.KEYPOINTS: []}
        self._just_boxes = True  # every outline so far is an upright box
        image, label, scores = [], [], []
        xywh, area, not_crowd = bytearray(), bytearray(), bytearray()
        for rows in pieces:
            image.append(packed_keys([row.image_id for row in rows]))
            label.append(packed_keys([row.category_id for row in rows]))
            xywh += packed_boxes(self._boxes(rows))
            area += packed_numbers([row.area for row in rows])
            not_crowd += bytes([not row.iscrowd for row in rows])
            self._note_shapes(rows)
            if with_scores:
                found = [(row.score, row.confidence, getattr(row.attributes, "score", None)) for row in rows]
                scores.append(np.array(found, float).reshape(-1, 3))
            self._done += len(rows)
        self.image, self.label = as_text(*key_column(image)), as_text(*key_column(label))
        self.xywh: Floats = np.frombuffer(xywh).reshape(-1, 4)
        self.area: Floats = np.frombuffer(area)
        self.crowd = ~np.frombuffer(not_crowd, bool)
        given = np.concatenate(scores).T if scores else ()
        self.score: Floats | None = next((each for each in given if not np.isnan(each).all()), None)
        self.shape = np.zeros(self._done, np.int8)
        for shape, shaped in self._shaped.items():
            if shape != Shape.OUTLINE or not self._just_boxes:
                self.shape[shaped] |= np.int8(shape)

    def _note_shapes(self, rows: Sequence[_Annotation]) -> None:
        if not [row for row in rows if row.segmentation or row.keypoints]:
            return
        outlined = [index for index, row in enumerate(rows, self._done) if _FILLED.match(row.segmentation)]
        self._shaped[Shape.OUTLINE] += outlined
        self._shaped[Shape.KEYPOINTS] += [
            index
            for index, row in enumerate(rows, self._done)
            if row.keypoints and _FILLED.match(row.keypoints)
        ]
        outlines = (_outline(rows[index - self._done].segmentation) for index in outlined)
        self._just_boxes = self._just_boxes and all(map(is_upright_box, outlines))

    def _boxes(self, rows: Sequence[_Annotation]) -> list[tuple[float, ...]]:
        boxes = [row.bbox or () for row in rows]
        if set(map(len, boxes)) - {4} or [row for row in rows if row.attributes]:
            return [self._box(row, index) for index, row in enumerate(rows, self._done)]
        return boxes

    def _box(self, row: _Annotation, index: int) -> tuple[float, ...]:
        box = row.bbox or ()
        if len(box) not in (0, 4):
            template = "bbox needs 4 numbers, not {count}"
            raise InputError("box-length", template, *self.records.where(index), count=len(box))
        if box and isinstance(row.attributes, _Attributes) and row.attributes.rotation:
            points = rotated((box[0], box[1], box[0] + box[2], box[1] + box[3]), row.attributes.rotation)
            self._shaped[Shape.ROTATED].append(index)
        elif box:
            return box
        else:
            points = _outline(row.segmentation)
        self.enclosed += bool(points)
        if not points:
            self.boxless.append(index)
        return corners_to_xywh(extent(points or [(0, 0)]))


def _outline(segmentation: msgspec.Raw) -> list[tuple[float, float]]:
    try:
        polygons = msgspec.json.decode(segmentation, type=list[list[float]])
    except msgspec.DecodeError:  # none, or a mask
        return []
    return [point for polygon in polygons for point in zip(polygon[::2], polygon[1::2], strict=False)]
