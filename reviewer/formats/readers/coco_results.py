"""COCO results, as a JSON list or as JSON Lines, with a record for each box."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from reviewer.core.notes import InputError
from reviewer.core.provenance import Provenance, RecordList
from reviewer.formats.io.files import opened, read_head
from reviewer.formats.labels import Category, Columns, Labels, Request
from reviewer.formats.readers import json_table
from reviewer.formats.readers.coding import as_text, cell_text, coded, key_column
from reviewer.formats.readers.collector import Corners, corners_to_xywh, extent, shape_notes
from reviewer.formats.readers.json_pieces import PIECE_FAULTS, LongList, Piece, is_lines, read_records
from reviewer.formats.readers.packing import new_codes
from reviewer.formats.readers.result_records import Packed, Record, pack
from reviewer.formats.readers.tables import is_score

_SHORTEST_RECORD = len('{"image_id":1,"category_id":1}')
_PLACE = "record {number}"


def read(request: Request) -> Labels:
    keys = set(re.findall(r'"([^"]+)"\s*:', read_head(request.path))) if len(request.files) == 1 else None
    if keys is None or (keys and not _are_results(keys)):
        return json_table.read(request)
    try:
        return _labels(request, _pieces(request))
    except PIECE_FAULTS:
        # Decoding it whole either works or finds the true place of the fault.
        return _labels(request, [pack(read_records(request.path, Record))])


def _are_results(keys: set[str]) -> bool:
    """Whether records with these keys are COCO's, and not those of some other table."""
    other_score = "score" not in keys and any(map(is_score, keys))
    return bool(
        {"image_id", "category_id"} <= keys and keys & {"bbox", "poly", "segmentation"} and not other_score
    )


def _pieces(request: Request) -> Iterator[Packed]:
    """The file's pieces in order. Each is decoded here, unless a helper has got to it first."""
    finished: dict[Piece, Packed] = {}
    with opened(request.path) as file:
        text = LongList.in_file(file, is_lines(request.path))
        pieces = text.pieces()
        for done, piece in enumerate(pieces):
            request.progress(f"Reading {request.spec.side}", done, len(pieces))
            for helper in request.helpers:
                for batch in helper.take():
                    finished |= batch
                if piece in finished:  # the two ends have met
                    helper.cancel()
            yield finished.pop(piece) if piece in finished else pack(text.decode(piece, Record))


def _labels(request: Request, pieces: Iterable[Packed]) -> Labels:
    path = request.path
    room = path.stat().st_size // _SHORTEST_RECORD  # memory that is never written to costs nothing
    xywh, score = np.empty((room, 4)), np.empty(room)
    image_keys, class_keys = [], []
    count, enclosed, scored = 0, 0, False
    for piece in pieces:
        boxes = np.frombuffer(piece.boxes).reshape(-1, 4)
        rows = slice(count, count + len(boxes))
        xywh[rows], score[rows] = boxes, np.frombuffer(piece.scores)
        for index, poly in piece.boxless.items():
            xywh[count + index] = _around(poly, path, count + index)
        image_keys.append(piece.image)
        class_keys.append(piece.label)
        count, enclosed, scored = rows.stop, enclosed + len(piece.boxless), scored or piece.scored

    written, image = key_column(image_keys)
    images: dict[tuple[str, str | None], int] = new_codes()  # by id and file name
    pairs = (key if isinstance(key, tuple) else (key, None) for key in written)
    merged = coded([(cell_text(key), name or None) for key, name in pairs], images)
    classes, label = as_text(*key_column(class_keys))
    # Only Ultralytics adds the file's name, and the versions that do count classes from 1.
    ultralytics = any(name for _, name in images)
    listed = "Ultralytics predictions.json" if ultralytics else "COCO results JSON"
    return Labels(
        path,
        request.spec,
        [name or key for key, name in images],
        [Category.of(key) for key in classes],
        image if len(images) == len(written) else merged[image],
        label,
        [Columns(xywh[:count], score[:count] if scored else None, "xywh", "pixels")],
        Provenance.in_order(path, _PLACE, count),
        ids=None if request.spec.truth else [key for key, _ in images],
        numbering="classes-from-1" if ultralytics else "class-ids",
        format="JSON Lines" if is_lines(path) else listed,
        notes=shape_notes(request.spec, enclosed),
    )


def _around(poly: tuple[float, ...] | None, path: Path, position: int) -> Corners:
    if not poly or len(poly) % 2:
        raise InputError("no-box", "the record has no bbox", *RecordList(path, _PLACE).where(position))
    return corners_to_xywh(extent(list(zip(poly[::2], poly[1::2], strict=True))))
