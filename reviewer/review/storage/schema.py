"""The tables of a review file, the steps from each version to the next, and entries as rows."""

import math
import sqlite3
from collections.abc import Sequence
from functools import cache
from typing import Any

import msgspec

from reviewer.review.evidence import Evidence
from reviewer.review.verdicts import Entry

APPLICATION = int.from_bytes(b"DRev")

# A file of version n has had the first n of these. A released step never changes.
_STEPS = (
    (
        """CREATE TABLE log (
        id INTEGER PRIMARY KEY, time TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
        image TEXT, side TEXT, class TEXT, x REAL, y REAL, width REAL, height REAL, copy TEXT,
        verdict TEXT, fixed_class TEXT, fixed_x REAL, fixed_y REAL, fixed_width REAL, fixed_height REAL,
        note TEXT)""",
        "CREATE TABLE bookmark (id INTEGER PRIMARY KEY CHECK (id = 1), json TEXT NOT NULL)",
        f"PRAGMA application_id = {APPLICATION}",
    ),
    (
        "CREATE TABLE evidence (id INTEGER PRIMARY KEY, json TEXT NOT NULL UNIQUE)",
        "ALTER TABLE log ADD COLUMN generation INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE log ADD COLUMN tags TEXT NOT NULL DEFAULT '[]'",
        "ALTER TABLE log ADD COLUMN fixed_shape TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE log ADD COLUMN evidence INTEGER REFERENCES evidence",
    ),
)
VERSION = len(_STEPS)

_FIRST_COLUMNS = (
    "image, side, class, x, y, width, height, copy, "
    "verdict, fixed_class, fixed_x, fixed_y, fixed_width, fixed_height, note"
)
_COLUMNS = f"{_FIRST_COLUMNS}, generation, tags, fixed_shape, evidence"
_READ_AS = {1: f"{_FIRST_COLUMNS}, 0, '[]', '', NULL", 2: _COLUMNS}  # reading never changes a file


def migrate(db: sqlite3.Connection, version: int) -> None:
    """To the latest version; 0 is an empty file."""
    for reached, statements in enumerate(_STEPS[version:], version + 1):
        for statement in (*statements, f"PRAGMA user_version = {reached}"):
            db.execute(statement)


def append(db: sqlite3.Connection, entries: Sequence[Entry]) -> None:
    @cache
    def evidence_id(evidence: Evidence) -> int:
        text = [evidence.to_json()]
        db.execute("INSERT OR IGNORE INTO evidence (json) VALUES (?)", text)
        return int(db.execute("SELECT id FROM evidence WHERE json = ?", text).fetchone()[0])

    def row(entry: Entry) -> tuple[object, ...]:
        image, side, label, xywh, copy, generation = entry.key
        said = entry.verdict, entry.fixed_class, *(entry.fixed_box or (None,) * 4), entry.note
        tags = msgspec.json.encode(entry.tags).decode()
        evidence = entry.evidence and evidence_id(entry.evidence)
        return image, side, label, *xywh, copy, *said, generation, tags, entry.fixed_shape, evidence

    db.executemany(f"INSERT INTO log ({_COLUMNS}) VALUES ({', '.join('?' * 19)})", list(map(row, entries)))


def entries_after(db: sqlite3.Connection, version: int, seen: int) -> list[Entry]:
    """Raises `ValueError` or `msgspec.DecodeError` for a damaged row."""

    @cache
    def evidence(key: int) -> Evidence:
        (text,) = db.execute("SELECT json FROM evidence WHERE id = ?", [key]).fetchone() or ("",)
        return Evidence.from_json(str(text))

    def entry(row: tuple[Any, ...]) -> Entry:
        fields = {
            "key": (*row[:3], row[3:7], row[7], row[15]),
            "verdict": row[8],
            "fixed_class": row[9],
            "fixed_box": None if row[10] is None else row[10:14],
            "note": row[14],
            "tags": msgspec.json.decode(str(row[16])),
            "fixed_shape": row[17],
            "evidence": None if row[18] is None else evidence(row[18]),
        }
        result = msgspec.convert(fields, Entry)
        if not all(map(math.isfinite, (*result.key.xywh, *result.xywh))) or min(result.xywh[2:]) < 0:
            raise ValueError("not a box")
        return result

    rows = db.execute(f"SELECT {_READ_AS[version]} FROM log WHERE id > ? ORDER BY id", [seen]).fetchall()
    return list(map(entry, rows))
