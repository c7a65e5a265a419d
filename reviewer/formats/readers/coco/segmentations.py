"""COCO's `segmentation`: polygons, or a mask as RLE, compressed or plain. The text is parsed on demand."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, compress
from typing import Any

import msgspec
import numpy as np

from reviewer.core.arrays import Ints, offsets, owners
from reviewer.core.geometry import MAX_COORDINATE
from reviewer.core.shapes.masks import Masks, MaskTable
from reviewer.core.shapes.ragged import Ragged
from reviewer.core.shapes.rle import Rle, compressed
from reviewer.core.shapes.runs import MOST_PIXELS
from reviewer.core.wording import Sentence
from reviewer.formats.readers.coco.shape_records import PackedRows
from reviewer.formats.readers.shared.packing import packed_boxes, packed_numbers

_FILLED = re.compile(rb"[\[{]\D*\d")  # how the field starts unless it is null, NaN or an empty list
_SURELY_FILLED = 64  # bytes
_MANY_PARTS = 3
_NOT_A_MASK = Sentence("the segmentation is neither a list of polygons nor an RLE with size and counts")
_ODD = Sentence("a polygon has an odd number of coordinates")
_TOO_FAR = Sentence("a polygon has a coordinate beyond {limit:,.0f}", limit=MAX_COORDINATE)


class _Size(msgspec.Struct, array_like=True, forbid_unknown_fields=True, gc=False):
    height: float
    width: float


class _Rle(msgspec.Struct, gc=False):
    size: _Size
    counts: str | list[int]


class _Point(msgspec.Struct, gc=False):
    """Roboflow's polygon is a list of these."""

    x: float
    y: float


class _Axes(msgspec.Struct, gc=False):
    """Ultralytics' polygon."""

    x: list[float]
    y: list[float]


_Segmentation = _Rle | list[list[float]]
_MANY = msgspec.json.Decoder(list[_Segmentation], strict=False)
_FAULTS = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


def segmentations(pieces: Sequence[tuple[int, PackedRows]], count: int) -> Masks | None:
    """From the JSON text of each piece of a file, and its first row. None where no record has a mask."""
    places = np.zeros((count, 3), np.int32)
    for nth, (first, piece) in enumerate(pieces):
        bounds = offsets(np.frombuffer(piece.lengths, np.int32))
        rows = places[first : first + len(bounds) - 1]
        rows[:, 0], rows[:, 1], rows[:, 2] = nth, bounds[:-1], bounds[1:]
    texts, lengths = [piece.values for _, piece in pieces], places[:, 2] - places[:, 1]
    present = lengths > len("null")
    short = np.flatnonzero(present & (lengths < _SURELY_FILLED))
    present[short] = [
        bool(_FILLED.match(texts[nth], start, stop)) for nth, start, stop in places[short].tolist()
    ]
    index = np.where(present, np.arange(count, dtype=np.int32), -1)
    return Masks(_Segmentations(texts, places), index) if present.any() else None


@dataclass(frozen=True, eq=False)
class _Segmentations:
    pieces: Sequence[bytes]
    places: Ints  # (n, 3): each record's piece, and where its text starts and stops there

    def __len__(self) -> int:
        return len(self.places)

    def take(self, rows: Ints) -> MaskTable:
        pieces, places = self.pieces, zip(*self.places.take(rows, axis=0).T.tolist(), strict=True)
        texts = [pieces[nth][start:stop] for nth, start, stop in places]
        try:
            return _table(_MANY.decode(b"[%b]" % b",".join(texts)))
        except _FAULTS:
            parsed = [_leniently(text) for text in texts]
            table = _table([each or [] for each in parsed])
            unread = {row: _NOT_A_MASK for row, each in enumerate(parsed) if each is None}
            return replace(table, faults={**table.faults, **unread})


def _leniently(text: bytes) -> Any:
    """Some tools write one polygon without the outer list, or its points in another way."""
    with suppress(*_FAULTS):
        return msgspec.json.decode(text, type=_Segmentation, strict=False)
    with suppress(*_FAULTS):
        return [msgspec.json.decode(text, type=list[float], strict=False)]
    with suppress(*_FAULTS):
        polygons = msgspec.json.decode(text, type=list[list[tuple[float, float]]], strict=False)
        return [[value for point in polygon for value in point] for polygon in polygons]
    with suppress(*_FAULTS):
        points = msgspec.json.decode(text, type=list[_Point], strict=False)
        return [[value for point in points for value in (point.x, point.y)]]
    with suppress(*_FAULTS, ValueError):
        axes = msgspec.json.decode(text, type=_Axes, strict=False)
        return [[*chain(*zip(axes.x, axes.y, strict=True))]]
    return None


def _table(masks: Sequence[Any]) -> MaskTable:
    if list not in map(type, masks):
        return _rles(masks)
    masks = [_from_pixels(mask) if type(mask) is list and len(mask) > _MANY_PARTS else mask for mask in masks]
    rles = _rles([mask for mask in masks if type(mask) is _Rle])
    polygons = _polygons([_nested(mask) for mask in masks if type(mask) is not _Rle])
    if not len(rles):
        return polygons
    return MaskTable.interleaved(polygons, rles, np.array([type(mask) is _Rle for mask in masks]))


def _from_pixels(rows: list[list[float]]) -> Any:
    """An array of zeros and ones that was saved as a list, as an RLE. Polygons stay as they are."""
    if len({*map(len, rows)}) > 1 or len(rows[0]) < 3 or not {*chain(*rows)} <= {0, 1, 255}:
        return rows
    rle = Rle.of(np.array(rows))
    return _Rle(_Size(rle.height, rle.width), rle.counts)


def _rles(masks: Sequence[_Rle]) -> MaskTable:
    texts = [mask.counts if type(mask.counts) is str else _text(mask.counts) for mask in masks]
    counts = np.frombuffer("".join(texts).encode("ascii", "replace"), np.uint8)
    sides = [mask.size.width for mask in masks] + [mask.size.height for mask in masks]
    sizes = np.frombuffer(packed_numbers(sides)).reshape(2, -1).T
    return MaskTable.of_rles(Ragged.of(counts, [*map(len, texts)]), sizes)


def _text(counts: Any) -> str:
    """Plain counts, compressed. Any that no mask can have leave it broken, for the decoder to report."""
    if counts and not 0 <= min(counts) <= max(counts) <= MOST_PIXELS:
        counts = [-1]
    return compressed(Ragged.of(np.array(counts, np.int64), [len(counts)])).values.tobytes().decode()


def _nested(mask: list[list[float]]) -> list[list[float]]:
    """[[x, y], [x, y], ...] is one polygon."""
    return [[*chain(*mask)]] if len(mask) > 2 and set(map(len, mask)) == {2} else mask


def _polygons(masks: Sequence[Any]) -> MaskTable:
    polygons = [*chain(*masks)]
    lengths, whose = (
        np.array([*map(len, polygons)], np.intp),
        owners(offsets(np.array([*map(len, masks)], np.intp))),
    )
    # Fewer than three points enclose nothing.
    kept = (lengths >= 6) & (lengths % 2 == 0)
    points = np.frombuffer(packed_boxes(compress(polygons, kept.tolist()))).reshape(-1, 2)
    outlines = Ragged.of(points, lengths[kept] // 2)
    table = MaskTable.of_polygons(outlines, np.bincount(whose[kept], minlength=len(masks)))
    far = np.searchsorted(outlines.bounds, np.flatnonzero(np.abs(points) > MAX_COORDINATE) // 2, "right") - 1
    faults = dict.fromkeys(whose[lengths % 2 == 1].tolist(), _ODD) | dict.fromkeys(
        whose[kept][far].tolist(), _TOO_FAR
    )
    return replace(table, faults=faults)
