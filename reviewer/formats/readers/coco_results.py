"""COCO results, as a JSON list or as JSON Lines, with a record for each box."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from reviewer.core.arrays import Floats, Ints
from reviewer.core.notes import InputError
from reviewer.core.provenance import Provenance
from reviewer.formats.io.documents import read_json
from reviewer.formats.io.files import opened, read_bytes, read_head
from reviewer.formats.labels import Category, Columns, Labels, Request
from reviewer.formats.read_ahead import finished_pieces, is_lines
from reviewer.formats.readers.coding import as_text, box_rows, cell_text, coded, key_column, new_codes
from reviewer.formats.readers.collector import extent, shape_notes
from reviewer.formats.readers.json_pieces import PIECE_FAULTS, LongList
from reviewer.formats.readers.result_records import Packed, Record, pack
from reviewer.formats.readers.tables import is_score

_SHORTEST_RECORD = len('{"image_id":1,"category_id":1}')


class _Table(NamedTuple):
    ids: list[str]
    names: list[str] | None
    classes: list[str]
    image: Ints
    label: Ints
    xywh: Floats
    score: Floats | None
    enclosed: int


def read(request: Request) -> Labels:
    path = request.path
    head = read_head(path).lstrip() if len(request.files) == 1 else ""
    keys = set(re.findall(r'"([^"]+)"\s*:', head))
    if len(request.files) != 1 or (keys and not _are_results(keys)):
        from reviewer.formats.readers import json_table

        return json_table.read(request)
    lines = is_lines(path)
    try:
        table = _collect(path, _pieces(request, lines))
    except PIECE_FAULTS:
        # Decoding it whole either works or finds the true place of the fault.
        table = _collect(path, [pack(read_records(path, lines, Record))])
    listed = "Ultralytics predictions.json" if table.names else "COCO results JSON"
    return Labels(
        path,
        request.spec,
        table.names or table.ids,
        [Category.of(key) for key in table.classes],
        table.image,
        table.label,
        [Columns(table.xywh, table.score, "xywh", "pixels")],
        Provenance.in_order(path, "record {number}", len(table.image)),
        ids=None if request.spec.truth else table.ids,
        # Only Ultralytics adds the file's name, and the versions that do count classes from 1.
        numbering="classes-from-1" if table.names else "class-ids",
        format="JSON Lines" if lines else listed,
        notes=shape_notes(request.spec, table.enclosed),
    )


def _are_results(keys: set[str]) -> bool:
    """Whether records with these keys are COCO's, and not those of some other table."""
    other_score = "score" not in keys and any(map(is_score, keys))
    return bool(
        {"image_id", "category_id"} <= keys and keys & {"bbox", "poly", "segmentation"} and not other_score
    )


def _pieces(request: Request, lines: bool) -> Iterator[Packed]:
    finished = finished_pieces(request.path)
    with opened(request.path) as file:
        text = LongList.in_file(file, lines)
        pieces = text.pieces()
        for done, piece in enumerate(pieces):
            request.progress(f"Reading {request.spec.side}", done, len(pieces))
            yield finished(piece, len(pieces) - 1 - done) or pack(text.decode(piece, Record))


def read_records(path: Path, lines: bool, shape: Any) -> list[Any]:
    if not lines:
        return read_json(path, list[shape], "JSON for a list of boxes")
    numbered = enumerate(read_bytes(path).splitlines(), 1)
    return [
        read_json(path, shape, "JSON for a box", line, number) for number, line in numbered if line.strip()
    ]


def _collect(path: Path, pieces: Iterable[Packed]) -> _Table:
    room = path.stat().st_size // _SHORTEST_RECORD  # memory that is never written to costs nothing
    xywh, score = np.empty((room, 4)), np.empty(room)
    images, labels = [], []
    done, enclosed, scored = 0, 0, False
    for piece in pieces:
        rows = slice(done, done + piece.rows)
        xywh[rows] = box_rows(piece.boxes, piece.rows)
        score[rows] = np.nan if piece.scores is None else np.frombuffer(piece.scores)
        for index, poly in piece.boxless.items():
            xywh[done + index] = _around(poly, path, done + index)
        images.append(piece.image)
        labels.append(piece.label)
        done, enclosed, scored = rows.stop, enclosed + len(piece.boxless), scored or piece.scores is not None

    written, image = key_column(images)
    keys: dict[tuple[str, str | None], int] = new_codes()
    pairs = (key if isinstance(key, tuple) else (key, None) for key in written)
    merged = coded([(cell_text(key), name or None) for key, name in pairs], keys)
    classes, label = as_text(*key_column(labels))
    return _Table(
        [key for key, _ in keys],
        [name or key for key, name in keys] if any(name for _, name in keys) else None,
        classes,
        image if len(keys) == len(written) else merged[image],
        label,
        xywh[:done],
        score[:done] if scored else None,
        enclosed,
    )


def _around(poly: tuple[float, ...] | None, path: Path, index: int) -> tuple[float, float, float, float]:
    if not poly or len(poly) % 2:
        raise InputError("uncoded", "the record has no bbox", path, f"record {index + 1}")
    left, top, right, bottom = extent(list(zip(poly[::2], poly[1::2], strict=True)))
    return left, top, right - left, bottom - top
