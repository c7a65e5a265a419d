"""Reading verdicts: from an exported table, from rows of `boxes.csv`, or from another review file."""

import re
from contextlib import suppress
from dataclasses import replace
from itertools import count, islice, takewhile
from pathlib import Path
from typing import cast, get_args

import msgspec
import numpy as np

from reviewer.core.notes import InputError
from reviewer.core.progress import Progress, no_progress, reported
from reviewer.core.setup import REVIEW_SUFFIX
from reviewer.core.spreadsheet import BOX_COLUMNS, continued
from reviewer.formats.io.encoding import text_encoding
from reviewer.formats.io.small_table import SideTable, read_side_table
from reviewer.review.evidence import Evidence
from reviewer.review.judging.overlapping import overlapping
from reviewer.review.judging.review import Review
from reviewer.review.judging.rules import NeedsFix, PairedBox, judged
from reviewer.review.recognition.lookup import BoxLookup
from reviewer.review.storage.file import read_review
from reviewer.review.storage.missing_evidence import Trust, trust_in, with_inferred_evidence
from reviewer.review.tags import tag_name
from reviewer.review.verdicts import FIXES, VERDICTS, BoxKey, Entry, ShapedBox, Side, Verdict, Xywh

_FIXED_BOX_COLUMNS = tuple(f"fixed_{name}" for name in BOX_COLUMNS)
_ABOUT_BOX = ("image", "side", "class", "outcome", "score", "iou", "copy", *BOX_COLUMNS)
_SAID = ("verdict", "fixed_class", "note", "tags", "evidence", *_FIXED_BOX_COLUMNS)
_SAME_IOU = 0.006  # as a spreadsheet may have rounded it
_MISSES_TO_CHECK = 200


def read_verdicts(path: Path, review: Review, progress: Progress = no_progress) -> list[Entry]:
    """`review` supplies the dataset. Rows that contradict each other give two entries for one box."""
    if path.suffix.lower() == REVIEW_SUFFIX:
        entries = list(read_review(path).entries.values())
        return with_inferred_evidence(entries, [review], trust_in(entries, [review]))
    source = review.data.source
    with text_encoding(source.encoding if source else None):
        table = read_side_table(path, ("verdict",))
    columns = {name: table.column(name) for name in (*_ABOUT_BOX, *_SAID)}
    if lacking := [name for name in ("image", "class", *BOX_COLUMNS) if columns[name] is None]:
        cause = "a table of verdicts needs the columns {names}"
        raise InputError("missing-columns", cause, path, names=lacking)

    spread = (table.column(continued("fixed_shape", nth)) for nth in count())
    shape_columns = [at for at in takewhile(lambda at: at is not None, spread) if at is not None]

    def row_at(line: int, cells: list[str]) -> _Row:
        named = {name: "" if at is None else cells[at] for name, at in columns.items()}
        named["fixed_shape"] = "".join(cells[at] for at in shape_columns)
        spelt = {name: review.lookup.spelt(named[name]) for name in ("class", "fixed_class")}
        return _Row(table, line, named | spelt)

    outcome = columns["outcome"]
    saying = [at for at in (table.key, columns["note"], columns["tags"]) if at is not None]
    rows = [row_at(line, cells) for line, cells in table.rows if any(cells[at] for at in saying)]
    set_aside: list[Entry] = []
    found: dict[BoxKey, list[Entry]] = {}
    twins: set[BoxKey] = set()
    # An error's two halves may both be marked. A prediction's row says exactly which fix is meant.
    rows.sort(key=lambda row: row.side == "object")
    for row in reported(rows, "Reading the verdicts", progress):
        place = f"line {row.line}"
        try:
            entry = replace(row.entry(review, twins, found), evidence=row.evidence, tags=row.tags(review))
        except NeedsFix as error:
            cause, names = "{reason}; fill in {names}", row.fix_columns
            raise InputError(error.code, cause, path, place, reason=error.cause, names=names) from error
        except InputError as error:
            error.path, error.place = path, place
            raise
        if review.sets_aside(entry):
            set_aside.append(entry)
            continue
        rivals = found.setdefault(entry.key, [])
        if rivals and {rivals[0].verdict, entry.verdict} == set(FIXES):
            rivals[0] = entry.after(rivals[0])
        else:
            rivals.append(entry)
    entries = [entry for rivals in found.values() for entry in rivals]

    # A table is taken on the user's word, unless the labels that it lists are not in the truth.
    boxes = [entry for entry in entries if entry.lacks_evidence]
    missed = (row for row in table.rows if outcome is not None and row[1][outcome].upper() == "FN")
    for line, cells in islice(missed, _MISSES_TO_CHECK if boxes else 0):
        with suppress(InputError):
            boxes.append(Entry(row_at(line, cells).key, "model_error"))
    trust = trust_in(boxes, [review]) if any(each.key.side == "object" for each in boxes) else Trust.SAME_DATA
    return with_inferred_evidence(entries, [review], trust) + set_aside


def _partner_with(lookup: BoxLookup, key: BoxKey, iou: float) -> int:
    """The row on the other side that overlaps this box by so much, or -1."""
    image, wants_object = lookup.image(key.image), key.side != "object"
    if image < 0 or not iou > 0:
        return -1
    box, least = lookup.to_compare(key, wants_object), max(iou - _SAME_IOU, _SAME_IOU)
    # The table does not say whether boxes or shapes were matched.
    measured = [overlapping(lookup, wants_object, image, each, least) for each in {box, ShapedBox(key.xywh)}]
    rows, overlap = map(np.concatenate, zip(*measured, strict=True))
    gap = np.abs(overlap - iou)
    close = set(rows[gap <= min(gap.min(initial=1) + 1e-9, _SAME_IOU)].tolist())
    return int(close.pop()) if len(close) == 1 else -1


def _told_apart(lookup: BoxLookup, key: BoxKey, score: float | None) -> BoxKey | None:
    """A key that names one of several shapes in a box, as a prediction's score may. None if nothing does."""
    if key.copy or not (groups := lookup.by_shape(key)):
        return key
    if key.side == "object" or score is None:
        return None
    gaps = np.array([np.abs(lookup.data.predictions.score[rows] - score).min() for rows in groups])
    return lookup.box_key(False, groups[gaps.argmin()][0]) if (gaps == gaps.min()).sum() == 1 else None


class _Row:
    def __init__(self, table: SideTable, line: int, cells: dict[str, str]) -> None:
        self._table, self.line, self._cells = table, line, cells
        self._outcome = cells["outcome"].upper()
        self._verdict = cast(Verdict, re.sub(r"[\s-]+", "_", cells["verdict"].lower()))
        scoreless = not self._outcome and not cells["score"] and self._verdict != "missing_label"
        self.side = cast(Side, cells["side"].lower()) or (
            "object" if self._outcome == "FN" or scoreless else "prediction"
        )
        self.fix_columns = ("fixed_class",) if self._verdict == "wrong_class" else _FIXED_BOX_COLUMNS

    def _box(self, names: tuple[str, ...]) -> Xywh:
        x, y, width, height = (self._table.number(self.line, self._cells[name]) for name in names)
        if width < 0 or height < 0:
            raise InputError("negative-size", "a box's width and height cannot be negative")
        return x, y, width, height

    @property
    def key(self) -> BoxKey:
        cells = self._cells
        return BoxKey(cells["image"], self.side, cells["class"], self._box(BOX_COLUMNS), cells["copy"])

    @property
    def evidence(self) -> Evidence | None:
        try:
            return Evidence.from_json(self._cells["evidence"]) if self._cells["evidence"] else None
        except msgspec.DecodeError as error:
            cause = "the evidence is damaged; empty that cell to vouch for the row yourself"
            raise InputError("damaged-evidence", cause) from error

    def tags(self, review: Review) -> tuple[str, ...]:
        given = (tag for tag in self._cells["tags"].split(",") if tag.strip())
        return tuple(dict.fromkeys(tag_name(review, tag) for tag in given))

    @property
    def shape(self) -> str:
        if text := self._cells["fixed_shape"]:
            from reviewer.review.reshaping.stored import from_json

            from_json(text)
        return text

    def _number(self, name: str) -> float | None:
        return self._table.number(self.line, self._cells[name]) if self._cells[name] else None

    def _own_key(self, lookup: BoxLookup) -> BoxKey:
        key = self.key
        if lookup.by_shape(key) and not (key := _told_apart(lookup, key, self._number("score")) or key).copy:
            cause = (
                "several shapes have this box; judge it in the window, or say which in a column named copy"
            )
            raise InputError(
                "same-box",
                cause,
                remedy="For example: {copy}",
                copy=lookup.box_key(self.side == "object", lookup.alike(key)[0]).copy,
            )
        return key

    def entry(self, review: Review, twins: set[BoxKey], found: dict[BoxKey, list[Entry]]) -> Entry:
        """`twins` are the identical objects that earlier rows took, and `found` what those rows said."""
        cells, verdict, lookup = self._cells, self._verdict, review.lookup
        if self.side not in get_args(Side):
            cause = "{given!r} is not a side; choose from {choices}"
            raise InputError("unknown-side", cause, given=self.side, choices=get_args(Side))
        allowed = ("checked",) if self.side == "image" else VERDICTS
        if verdict and verdict not in allowed:
            cause = "{given!r} is not a verdict; choose from {choices}"
            raise InputError("unknown-verdict", cause, given=cells["verdict"], choices=allowed)
        if self.side == "image":
            return Entry(BoxKey(cells["image"], "image"), verdict, note=cells["note"])
        if not cells["class"]:
            raise InputError("no-class", "the box has no class")

        key, shape = self._own_key(lookup), self.shape
        if self.side == "object" and not (cells["side"] or key.copy) and len(rows := lookup.alike(key)) > 1:
            # `boxes.csv` does not number identical objects, so each of its rows takes one, from the last.
            copies = [lookup.box_key(True, row) for row in reversed(rows)]
            twins.add(key := next((each for each in copies if each not in twins), copies[0]))
        key = review.entry_at(key).key
        label = cells["fixed_class"]
        xywh = self._box(_FIXED_BOX_COLUMNS) if any(cells[name] for name in _FIXED_BOX_COLUMNS) else None
        said = next((entry for entry in found.get(key, ()) if entry.verdict == verdict), None)
        if self.side == "object" and said and not (label or xywh or shape):
            return replace(said, note=cells["note"])
        if self.side == "object" and lookup.row(key) < 0:
            return Entry(key, verdict, label, xywh, cells["note"], fixed_shape=shape)  # it no longer fits

        box = PairedBox(key, _partner_with(lookup, key, self._number("iou") or 0), self._outcome == "TP")
        entry = replace(judged(review, box, verdict, label, xywh, shape), note=cells["note"])
        if verdict == "ignore":  # a label may have been corrected before it was ignored
            entry = replace(entry, fixed_class=label, fixed_box=xywh)
        if not (shape and entry.new_box):
            return entry
        # The row holds all of the shape, whatever this review has said of the box.
        return replace(entry, fixed_box=xywh or (None if entry.adds else entry.fixed_box), fixed_shape=shape)


def entry_for_row(review: Review, key: BoxKey, outcome: str, iou: float, score: float | None) -> Entry | None:
    """The entry that a row of `boxes.csv` can carry: one that reading the row back would give again."""
    lookup, is_object = review.lookup, key.side == "object"
    if (own := _told_apart(lookup, key, score)) is None:
        return None
    key, rows = own, [lookup.row(own)] if own.copy else lookup.alike(own)
    entry = next(filter(None, (review.on_box(is_object, row) for row in rows)), None)
    if entry is None or is_object:
        return entry
    box = PairedBox(key, _partner_with(lookup, key, iou), outcome == "TP")
    with suppress(InputError):
        if judged(review, box, entry.verdict, entry.fixed_class, entry.fixed_box).key == entry.key:
            return entry
    return None
