"""Facts about files, kept between runs in an SQLite file of the user's cache folder.

A cache that cannot be used costs only time: whatever fails here is done without.
"""

import hashlib
import os
import sqlite3
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from platformdirs import user_cache_path

FOLDER_VARIABLE = "REVIEWER_CACHE"
_SETTLED_SECONDS = 2  # a file that is newer could change again and keep its time
_SCHEMA = """
PRAGMA auto_vacuum = FULL;
PRAGMA journal_mode = TRUNCATE;
PRAGMA synchronous = OFF;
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
    if abs(time.time() - status.st_mtime) < _SETTLED_SECONDS:
        return None
    return key_of(path.absolute(), status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)


class DiskCache:
    """`schema` makes the tables of a subclass, and `most_files` is how many files' facts are kept."""

    page_bytes = 4096  # a page holds whole rows, so rows of kilobytes waste less in larger ones

    def __init__(self, name: str, most_files: int, schema: str = "") -> None:
        self.path, self.problem, self._most_files = cache_folder() / name, "", most_files
        self._database: sqlite3.Connection | None = None
        for _ in range(2):  # a damaged file is deleted by the first try
            try:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                self._database = sqlite3.connect(self.path, timeout=10)
                self._database.executescript(f"PRAGMA page_size = {self.page_bytes};{_SCHEMA}{schema}")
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
        """One that is only read-only still gives what it has. One whose content is at fault is deleted."""
        self.problem = str(error)
        if getattr(error, "sqlite_errorname", "").startswith("SQLITE_READONLY"):
            return
        self.__exit__()
        if type(error) is sqlite3.DatabaseError or not isinstance(error, OSError | sqlite3.Error):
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
            self._execute(
                "DELETE FROM files WHERE rowid <= (SELECT max(rowid) FROM files) - ?", self._most_files
            )
