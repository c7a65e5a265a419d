"""The review file: a SQLite database that holds a log of entries and a bookmark.

The log only grows. The last row about a box is what holds, so undoing adds a row, and a second window
catches up by reading the rows that it has not seen. SQLite's rollback journal is used rather than its
write-ahead log, so that whatever is committed is in the one file, which can be copied or moved.
"""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

import msgspec

from reviewer.core.notes import InputError
from reviewer.core.setup import Setup
from reviewer.formats.io.files import absolute, check_file, exists
from reviewer.review.storage.bookmark import Bookmark
from reviewer.review.storage.schema import APPLICATION, VERSION, append, entries_after, migrate
from reviewer.review.verdicts import BoxKey, Entry

_WAIT_SECONDS = 3  # for another window's write to end

_NO_SIGN_OF_DAMAGE = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_READONLY,
)


class ReviewFile:
    """`entries` is what the file held when it was last read or written. Failures are `InputError`.

    The file is made by the first `write`, and is open only during a call, so any one thread may use it.
    """

    def __init__(self, path: Path) -> None:
        self.path = absolute(path)
        self.entries: dict[BoxKey, Entry] = {}
        self.bookmark: Bookmark | None = None
        self.version = 0
        self._unwritten: dict[BoxKey, Entry] = {}
        self._seen = 0  # the last row read
        self._checked = False

    @property
    def started(self) -> bool:
        return self._seen > 0 or self.bookmark is not None

    def start_with(self, entries: Sequence[Entry]) -> None:
        """They are among `entries` at once, and go into the file with the next `write`."""
        self._unwritten |= {entry.key: entry for entry in entries}
        self.entries |= self._unwritten

    def unread(self) -> int:
        """How many entries `catch_up` would give; 0 if the file cannot be read just now."""
        with suppress(InputError), self._transaction(write=False, patient=False) as db:
            return _last_row(db) - self._seen
        return 0

    def catch_up(self, patient: bool = True) -> list[Entry]:
        """Returns what anyone has written since the last call. If `patient`, it waits for a write to end."""
        if not exists(self.path):
            return []
        with self._transaction(write=False, patient=patient) as db:
            if not (version := self._version(db)):
                return []
            news, seen = self._news(db, version), _last_row(db)
        self.version = version
        return self._take_in(news, seen)

    def write(self, entries: Sequence[Entry], bookmark: Bookmark) -> list[Entry]:
        """All or nothing, and on the disk when it returns. Returns what others wrote meanwhile, then these.

        Nothing is written over another window's entry that this one has not yet shown.
        """
        with self._transaction(write=True) as db:
            migrate(db, self._version(db))
            news = self._news(db, VERSION)
            theirs = {entry.key: entry for entry in news}
            for entry in entries:
                if theirs.get(entry.key, entry) != entry:
                    cause, remedy = "another window has just changed {box}", "Look at it, then try again"
                    raise InputError("review-changed", cause, self.path, remedy=remedy, box=str(entry.key))
            append(db, [*(each for each in self._unwritten.values() if each.key not in theirs), *entries])
            db.execute("REPLACE INTO bookmark VALUES (1, ?)", [bookmark.to_json(self.path.parent)])
            seen = _last_row(db)
        self.bookmark, self.version, self._unwritten = bookmark, VERSION, {}
        return self._take_in([*news, *entries], seen)

    def _take_in(self, news: list[Entry], seen: int) -> list[Entry]:
        for entry in news:
            self._unwritten.pop(entry.key, None)
            self.entries.pop(entry.key, None)
            if entry:
                self.entries[entry.key] = entry
        self._seen = seen
        return news

    def _news(self, db: sqlite3.Connection, version: int) -> list[Entry]:
        for (text,) in db.execute("SELECT json FROM bookmark"):
            self.bookmark = Bookmark.from_json(text, self.path.parent)
        if _last_row(db) < self._seen:
            cause = "the review file has been replaced since it was opened"
            raise InputError("review-replaced", cause, self.path)
        return entries_after(db, version, self._seen)

    def _version(self, db: sqlite3.Connection) -> int:
        """0 for an empty file, which is what a kill during the first write leaves."""
        queries = "PRAGMA application_id", "PRAGMA user_version", "SELECT count(*) FROM sqlite_master"
        application, version, tables = (db.execute(query).fetchone()[0] for query in queries)
        if (application, version, tables) == (0, 0, 0):
            return 0
        if application == APPLICATION and version > VERSION:
            cause = "this review file is of version {version}, and this program reads up to {known}"
            remedy = "It has been left as it is; update the program"
            raise InputError(
                "review-too-new", cause, self.path, remedy=remedy, version=version, known=VERSION
            )
        if application != APPLICATION or version < 1:
            raise _damaged(self.path)
        if not self._checked and db.execute("PRAGMA quick_check").fetchone() != ("ok",):
            raise _damaged(self.path)
        self._checked = True
        return int(version)

    @contextmanager
    def _transaction(self, write: bool, patient: bool = True) -> Iterator[sqlite3.Connection]:
        creates = write and not self.started
        try:
            if exists(self.path) or not creates:
                check_file(self.path)
            else:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            # With its slashes quoted too, or SQLite would take the start of a network path for a host.
            address = f"file:{quote(os.fsencode(self.path), safe='')}?mode={'rwc' if creates else 'rw'}"
            db = sqlite3.connect(address, timeout=_WAIT_SECONDS * patient, uri=True, isolation_level=None)
            with closing(db):  # which rolls back whatever is not committed
                db.execute("PRAGMA synchronous = EXTRA")
                db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield db
                db.execute("COMMIT")
        except (sqlite3.Error, msgspec.DecodeError, OSError, ValueError) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if not isinstance(error, OSError) and code not in _NO_SIGN_OF_DAMAGE:
                raise _damaged(self.path) from error
            reason = str(getattr(error, "strerror", None) or error)
            cause = "cannot be written: {reason}" if write else "cannot be read: {reason}"
            raise InputError("review-unavailable", cause, self.path, reason=reason) from error


def _damaged(path: Path) -> InputError:
    cause = "this review file is damaged, or is not a review file. It has been left as it is"
    return InputError("review-damaged", cause, path)


def read_review(path: Path) -> ReviewFile:
    """A review file that must be there already."""
    check_file(path)
    file = ReviewFile(path)
    file.catch_up()
    return file


def saved_setup(path: Path) -> Setup:
    """What resumes the review in this file. The model and per-class thresholds are restored later."""
    bookmark = read_review(path).bookmark
    if bookmark is None:
        raise InputError("review-empty", "this file holds no review", path)
    if not bookmark.setup.sources:
        cause = "this review is of data that came from Python, not from files"
        remedy = "Show the same data again, and the review is found"
        raise InputError("review-without-files", cause, path, remedy=remedy)
    return replace(bookmark.setup, review=path, model=0, class_conf=None)


def _last_row(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT coalesce(max(id), 0) FROM log").fetchone()[0])
