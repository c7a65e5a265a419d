"""COCO results, as a JSON list or as JSON Lines, with a record for each box."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from reviewer.core.arrays import Ints
from reviewer.core.notes import InputError
from reviewer.core.provenance import Provenance
from reviewer.formats.io.files import opened, read_head
from reviewer.formats.labels import Category, Columns, Labels, Request
from reviewer.formats.readers.coco.found_shapes import FoundShapes
from reviewer.formats.readers.coco.result_records import (
    NAME_KEYS,
    Packed,
    Record,
    name_key,
    pack,
    record_type,
)
from reviewer.formats.readers.shared.coding import cell_text, coded, key_column
from reviewer.formats.readers.shared.headers import is_score
from reviewer.formats.readers.shared.json_pieces import PIECE_FAULTS, LongList, is_lines, read_records
from reviewer.formats.readers.shared.left_out import left_out_notes
from reviewer.formats.readers.shared.packing import new_codes
from reviewer.formats.spec import Spec

_SHORTEST_RECORD = len('{"image_id":1,"category_id":1}')
_PLACE = "record {number}"
_PLACING_KEYS = {"bbox", "keypoints", "obb", "poly", "rbox", "segmentation"}


def read(request: Request) -> Labels:
    path, spec, head = request.path, request.spec, read_head(request.path)
    room = path.stat().st_size // _SHORTEST_RECORD  # memory that is never written to costs nothing
    try:
        labels = labels_of(path, spec, _pieces(request, record_type(head)), room, name_key(head))
    except PIECE_FAULTS:
        # Decoding it whole either works or finds the true place of the fault.
        records = read_records(request.path, record_type(head, any_box=True))
        labels = labels_of(path, spec, [pack(records)], room, name_key(head))
    return replace(labels, format="JSON Lines") if is_lines(path) else labels


def are_results(head: str) -> bool:
    """Whether a file that starts like this holds COCO's records, and not those of some other table."""
    before, has_class, after = head.partition('"category_id"')
    if not has_class:
        return re.fullmatch(r"\s*\[\s*\]\s*", head) is not None
    # In a dataset or an image's record, the class is further in, or is a list.
    brackets = re.sub(r'"(?:[^"\\]|\\.)*+"', "", before)
    if brackets.count("{") - brackets.count("}") != 1 or re.match(r"\s*:\s*\[", after):
        return False
    keys = set(re.findall(r'"([^"]+)"\s*:', head))
    other_score = "score" not in keys and any(map(is_score, keys))
    return "image_id" in keys and bool(keys & _PLACING_KEYS) and not other_score


def _pieces(request: Request, record: type[Record]) -> Iterator[Packed]:
    """The file's pieces in order. Each is decoded here, unless a helper has got to it first."""
    with opened(request.path) as file:
        text = LongList.in_file(file, is_lines(request.path))
        pieces = text.pieces()
        for done, piece in enumerate(pieces):
            request.progress(f"Reading {request.spec.side}", done, len(pieces))
            yield request.helpers.take(request.path, piece) or pack(text.decode(piece, record))


def labels_of(
    path: Path, spec: Spec, pieces: Iterable[Packed], room: int, key_of_names: str = NAME_KEYS[0]
) -> Labels:
    """`room` is at least the number of records."""
    xywh, score = np.empty((room, 4)), np.empty(room)
    image_keys, class_keys, found = [], [], FoundShapes()
    count, scored = 0, False
    for piece in pieces:
        boxes = np.frombuffer(piece.boxes).reshape(-1, 4)
        rows = slice(count, count + len(boxes))
        xywh[rows], score[rows] = boxes, np.frombuffer(piece.scores)
        found.add(piece.shapes, count)
        image_keys.append(piece.image)
        class_keys.append(piece.label)
        count, scored = rows.stop, scored or piece.scored
    provenance = Provenance.in_order(path, _PLACE, count)
    columns = Columns(xywh[:count], score[:count] if scored else None, "xywh", "pixels")
    columns, area, empty = found.completing(columns, provenance, spec)
    if len(empty) == count > 0:
        raise InputError("no-box", "no record has a bbox, a rotated box, a mask or keypoints", path)

    written, image = key_column(image_keys)
    images: dict[tuple[str, str | None], int] = new_codes()  # by id and file name
    pairs = (key if isinstance(key, tuple) else (key, None) for key in written)
    merged = coded([(cell_text(key), name or None) for key, name in pairs], images)
    classes, label = _classes(*key_column(class_keys), surely_names=key_of_names in NAME_KEYS)
    # Only Ultralytics adds the file's name, and the versions that do count classes from 1.
    ultralytics = any(name for _, name in images)
    listed = "Ultralytics predictions.json" if ultralytics else "COCO results JSON"
    labels = Labels(
        path,
        spec,
        [name or key for key, name in images],
        classes,
        image if len(images) == len(written) else merged[image],
        label,
        [columns],
        provenance,
        area=area,
        ids=None if spec.truth else [key for key, _ in images],
        numbering="classes-from-1" if ultralytics else "class-ids",
        notes=left_out_notes(spec, +Counter({"records without a box": len(empty)})),
        format=listed,
    )
    return labels.take(np.delete(np.arange(count), empty)) if len(empty) else labels


def _classes(written: Sequence[Any], label: Ints, surely_names: bool) -> tuple[list[Category], Ints]:
    """The classes, and each row's index among them. `written` holds ids, or pairs of an id and a name."""
    pairs = [each if isinstance(each, tuple) else (each, None) for each in written]
    pairs = [(cell_text(key), name and Category.of(name).name) for key, name in pairs]  # "3" is no name
    named = {pair for pair in pairs if pair[1]}
    names_of_id = Counter(key for key, _ in named)
    # A `label` or a `name` could be anything, unless it goes one to one with the ids.
    if not surely_names and not len(named) == len(names_of_id) == len({name for _, name in named}):
        pairs, named = [(key, None) for key, _ in pairs], set()
    # A record without a name has the one that other records give to its id.
    only_name = {key: name for key, name in named if names_of_id[key] == 1}
    classes = new_codes()
    merged = coded([Category.of(key, name or only_name.get(key)) for key, name in pairs], classes)
    return list(classes), label if len(classes) == len(written) else merged[label]
