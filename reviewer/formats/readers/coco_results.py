"""COCO results, as a JSON list or as JSON Lines: a record with image_id, category_id, bbox and score per box.

These files are the largest that users have, so they are decoded a piece at a time. Each piece's
Python objects are then gone before they leave the processor's cache.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import msgspec
import numpy as np

from reviewer.core.arrays import Floats, Ints
from reviewer.core.notes import InputError
from reviewer.formats.collector import extent, shape_notes
from reviewer.formats.documents import read_json
from reviewer.formats.files import opened, read_bytes, read_head
from reviewer.formats.labels import Category, Columns, Labels, Request
from reviewer.formats.readers.coding import as_text, cell_text, coded, new_codes, whole_number_column
from reviewer.formats.readers.tables import is_score

Id = int | float | str

_PIECE_BYTES = 2**17
_BETWEEN_RECORDS = re.compile(rb"\}\s*,\s*\{")


class _Plain(msgspec.Struct, gc=False, forbid_unknown_fields=True):
    """The usual record, which holds numbers alone."""

    image_id: float
    category_id: float
    bbox: tuple[float, float, float, float]
    score: float


class _Record(msgspec.Struct, gc=False):
    image_id: Id
    category_id: Id
    bbox: tuple[float, float, float, float] | None = None
    score: float | None = None
    file_name: str | None = None
    poly: tuple[float, ...] | None = None  # the corners of Ultralytics' rotated boxes


class _Table(NamedTuple):
    ids: list[str]
    names: list[str] | None
    classes: list[str]
    image: Ints
    label: Ints
    xywh: Floats
    score: Floats | None
    enclosed: int = 0


def read(request: Request) -> Labels:
    path = request.path
    head = read_head(path).lstrip() if len(request.files) == 1 else ""
    keys = set(re.findall(r'"([^"]+)"\s*:', head))
    if len(request.files) != 1 or (keys and not _are_results(keys)):
        from reviewer.formats.readers import json_table

        return json_table.read(request)
    lines = not head.startswith("[")
    plain = _read_plain(path, lines) if keys <= set(_Plain.__struct_fields__) else None
    table = plain or _read_any(path, lines)
    listed = "Ultralytics predictions.json" if table.names else "COCO results JSON"
    return Labels(
        path,
        request.spec,
        table.names or table.ids,
        [Category.of(key) for key in table.classes],
        table.image,
        table.label,
        [Columns(table.xywh, table.score, "xywh", "pixels")],
        lambda row: (path, f"record {row + 1}"),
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


def _pieces(file: BinaryIO, lines: bool) -> Iterator[bytes]:
    """The file cut between records, each piece being a document of its own.

    A cut that falls inside a record leaves a piece that does not parse, so it cannot go unnoticed.
    """
    rest = b""
    while block := file.read(max(_PIECE_BYTES, len(rest))):
        rest += block
        if lines and (end := rest.rfind(b"\n")) >= 0:
            yield rest[:end]
            rest = rest[end:]
        elif not lines and (cut := _BETWEEN_RECORDS.search(rest, len(rest) * 15 // 16)):
            yield rest[: cut.start() + 1] + b"]"
            rest = b"[" + rest[cut.end() - 1 :]
    yield rest


def _decoded(path: Path, lines: bool, shape: Any) -> Iterator[list[Any]]:
    decoder = msgspec.json.Decoder(shape if lines else list[shape], strict=shape is _Plain)
    with opened(path) as file:
        for piece in _pieces(file, lines):
            yield decoder.decode_lines(piece) if lines else decoder.decode(piece)


def _floats(rows: Sequence[Any], like: Any) -> list[Floats]:
    """The floats of rows that all have the shape of `like`, whose floats are 0: an array for each.

    MessagePack writes a float as a marker and eight bytes, so such rows encode to a table with fixed
    offsets, which NumPy reads in place. That is several times quicker than visiting each number.
    """
    template, data = msgspec.msgpack.encode(like), msgspec.msgpack.encode(rows)
    start = len(data) - len(rows) * len(template)
    return [
        np.ndarray(len(rows), ">f8", data, start + found.start() + 1, (len(template),))
        for found in re.finditer(rb"\xcb", template)
    ]


def _read_plain(path: Path, lines: bool) -> _Table | None:
    """None unless every record is plain, with ids that a float holds exactly."""
    like = _Plain(0.0, 0.0, (0.0, 0.0, 0.0, 0.0), 0.0)
    # Room for the shortest possible records. Memory that is never written to costs nothing.
    room = path.stat().st_size // 56 + 1
    ids, classes, xywh, score = np.empty(room), np.empty(room), np.empty((room, 4)), np.empty(room)
    done = 0
    try:
        for rows in filter(None, _decoded(path, lines, _Plain)):
            for column, values in zip((ids, classes, *xywh.T, score), _floats(rows, like), strict=True):
                column[done : done + len(rows)] = values
            done += len(rows)
    except (msgspec.DecodeError, RecursionError):
        return None
    images, labels = whole_number_column(ids[:done]), whole_number_column(classes[:done])
    if images is None or labels is None:
        return None
    return _Table(images[0], None, labels[0], images[1], labels[1], xywh[:done], score[:done])


def _read_any(path: Path, lines: bool) -> _Table:
    try:
        return _collect(path, _decoded(path, lines, _Record))
    except (msgspec.DecodeError, RecursionError):
        # Decoding it whole either works or finds the true place of the fault.
        return _collect(path, iter([read_records(path, lines, _Record)]))


def read_records(path: Path, lines: bool, shape: Any) -> list[Any]:
    if not lines:
        return read_json(path, list[shape], "JSON for a list of boxes")
    numbered = enumerate(read_bytes(path).splitlines(), 1)
    return [
        read_json(path, shape, "JSON for a box", line, number) for number, line in numbered if line.strip()
    ]


def _collect(path: Path, pieces: Iterator[list[_Record]]) -> _Table:
    images: dict[tuple[Id, str | None], int] = new_codes()
    classes: dict[Id, int] = new_codes()
    parts = [(np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros((0, 4)), np.zeros(0))]
    done = enclosed = unscored = 0
    for rows in filter(None, pieces):
        boxes, scores = [row.bbox for row in rows], [row.score for row in rows]
        if None in boxes:
            enclosed += boxes.count(None)
            boxes = [row.bbox or _around(row, path, done + index) for index, row in enumerate(rows)]
        image = coded([(row.image_id, row.file_name) for row in rows], images)
        label = coded([row.category_id for row in rows], classes)
        parts.append(
            (image, label, np.stack(_floats(boxes, (0.0,) * 4), axis=1, dtype=float), np.array(scores, float))
        )
        done, unscored = done + len(rows), unscored + scores.count(None)
    image, label, xywh, score = (np.concatenate(column) for column in zip(*parts, strict=True))

    keys: dict[tuple[str, str | None], int] = new_codes()
    image = coded([(cell_text(key), name) for key, name in images], keys)[image]
    names = [name or key for key, name in keys] if any(name for _, name in keys) else None
    class_keys, label = as_text(list(classes), label)
    return _Table(
        [key for key, _ in keys],
        names,
        class_keys,
        image,
        label,
        xywh,
        None if unscored == done else score,
        enclosed,
    )


def _around(row: _Record, path: Path, index: int) -> tuple[float, float, float, float]:
    if not row.poly or len(row.poly) % 2:
        raise InputError("the record has no bbox", path, f"record {index + 1}")
    left, top, right, bottom = extent(list(zip(row.poly[::2], row.poly[1::2], strict=True)))
    return left, top, right - left, bottom - top
