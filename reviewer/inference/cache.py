"""What models have found, by model, settings and picture content, in one SQLite file."""

import time
import zlib

import msgspec

from reviewer.core.disk_cache import DiskCache
from reviewer.inference.detections import About
from reviewer.inference.pictures import Found

MOST_BYTES = 2**30
_MOST_FILES = 500_000
_SCHEMA = """
CREATE TABLE IF NOT EXISTS runs (run TEXT PRIMARY KEY, about BLOB, used REAL);
CREATE TABLE IF NOT EXISTS results (
    run TEXT, picture TEXT, problem TEXT, records BLOB, UNIQUE (run, picture)
);
"""


class Cache(DiskCache):
    """A `run` is the key of a model with its settings."""

    def __init__(self) -> None:
        super().__init__("results-1.sqlite", _MOST_FILES, _SCHEMA)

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
