"""What models have found, by model, settings and picture content, in one SQLite file.

A cache that cannot be used costs only time: whatever fails here is done without.
"""

import hashlib
import os
import sqlite3
import time
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import msgspec
from platformdirs import user_cache_path

from reviewer.inference.detections import About
from reviewer.inference.pictures import Found

FOLDER_VARIABLE = "REVIEWER_CACHE"
MOST_BYTES = 2**30
_MOST_FILES = 500_000
_SETTLED_SECONDS = 2  # a file that is newer could change again and keep its time
_SCHEMA = """
PRAGMA auto_vacuum = FULL;
PRAGMA journal_mode = TRUNCATE;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS runs (run TEXT PRIMARY KEY, about BLOB, used REAL);
CREATE TABLE IF NOT EXISTS results (
    run TEXT, picture TEXT, problem TEXT, records BLOB, UNIQUE (run, picture)
);
CREATE TABLE IF NOT EXISTS files (stamp TEXT UNIQUE, facts BLOB);
"""


def cache_folder() -> Path:
    return Path(os.environ.get(FOLDER_VARIABLE) or user_cache_path("detection-reviewer", appauthor=False))


def key_of(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def stamp_of(path: Path) -> str | None:
    """It changes when the file does, and so saves reading it again. None if it cannot be relied on."""
    status = path.stat()
    if time.time() - status.st_mtime < _SETTLED_SECONDS:
        return None
    return key_of(path.absolute(), status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)


class Cache:
    """A `run` is the key of a model with its settings."""

    def __init__(self) -> None:
        self.path, self.problem = cache_folder() / "results-1.sqlite", ""
        self._database: sqlite3.Connection | None = None
        for _ in range(2):  # a damaged file is deleted by the first try
            try:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                self._database = sqlite3.connect(self.path, timeout=10)
                self._database.executescript(_SCHEMA)
                self.problem = ""
                break
            except (OSError, sqlite3.Error) as error:
                self._give_up(error)
                if self._database:
                    break

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._database:
            self._database.close()
        self._database = None

    def _give_up(self, error: Exception) -> None:
        """One that is only read-only still gives what it has."""
        self.problem = str(error)
        if getattr(error, "sqlite_errorname", "").startswith("SQLITE_READONLY"):
            return
        self.__exit__()
        if type(error) is sqlite3.DatabaseError or isinstance(error, zlib.error | msgspec.DecodeError):
            with suppress(OSError):
                self.path.unlink()

    def _execute(
        self, statement: str, *values: Any, each: Iterable[Sequence[Any]] | None = None
    ) -> list[Any]:
        try:
            if self._database:
                with self._database as database:
                    done = (
                        database.execute(statement, values)
                        if each is None
                        else database.executemany(statement, each)
                    )
                    return done.fetchall()
        except sqlite3.Error as error:
            self._give_up(error)
        return []

    def facts(self, stamp: str | None) -> bytes | None:
        """What `keep_facts` was told of a file."""
        return next((row[0] for row in self._execute("SELECT facts FROM files WHERE stamp = ?", stamp)), None)

    def keep_facts(self, by_stamp: Iterable[tuple[str | None, bytes]]) -> None:
        if rows := [row for row in by_stamp if row[0]]:
            self._execute("REPLACE INTO files VALUES (?, ?)", each=rows)
            self._execute("DELETE FROM files WHERE rowid <= (SELECT max(rowid) FROM files) - ?", _MOST_FILES)

    def about(self, run: str) -> About | None:
        """It counts as a use of the run."""
        self._execute("UPDATE runs SET used = ? WHERE run = ?", time.time(), run)
        try:
            for (about,) in self._execute("SELECT about FROM runs WHERE run = ?", run):
                return msgspec.json.decode(about, type=About)
        except msgspec.DecodeError as error:
            self._give_up(error)
        return None

    def keep_about(self, run: str, about: About) -> None:
        self._execute("REPLACE INTO runs VALUES (?, ?, ?)", run, msgspec.json.encode(about), time.time())

    def found(self, run: str, picture: str) -> Found | None:
        query = "SELECT records, problem FROM results WHERE run = ? AND picture = ?"
        try:
            for records, problem in self._execute(query, run, picture):
                return Found(zlib.decompress(records), problem)
        except zlib.error as error:
            self._give_up(error)
        return None

    def keep_found(self, run: str, picture: str, found: Found) -> None:
        records = zlib.compress(found.records, 1)
        self._execute("REPLACE INTO results VALUES (?, ?, ?, ?)", run, picture, found.problem, records)
        while not self.problem and self._bytes() > MOST_BYTES and self._make_room(run):
            pass

    def _bytes(self) -> int:
        query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        return sum(row[0] for row in self._execute(query))

    def _make_room(self, run: str) -> bool:
        """Forgets the run that was used longest ago, or else this run's first results. False if it cannot."""
        for (oldest,) in self._execute("SELECT run FROM runs WHERE run != ? ORDER BY used LIMIT 1", run):
            self._execute("DELETE FROM results WHERE run = ?", oldest)
            self._execute("DELETE FROM runs WHERE run = ?", oldest)
            return True
        first = self._execute("SELECT rowid FROM results ORDER BY rowid LIMIT 20")
        self._execute("DELETE FROM results WHERE rowid = ?", each=first)
        return bool(first)
