"""Taking in colleagues' verdicts, and giving the review a file of its own."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from reviewer.core.notes import counted
from reviewer.review.file import SUFFIX
from reviewer.review.merging import merged
from reviewer.review.reading import read_verdicts
from reviewer.review.verdicts import Entry
from reviewer.ui.jobs import Lane
from reviewer.ui.review.dialogs import show_conflicts
from reviewer.ui.review.session import Session
from reviewer.ui.saving import ask_existing, ask_file, attempt, complain

if TYPE_CHECKING:
    from reviewer.ui.window import MainWindow


class Sharing:
    """Each method asks for its path unless it is given one."""

    def __init__(self, window: "MainWindow", session: Session) -> None:
        self._window, self._store, self._session = window, window.store, session
        self._lane = Lane(window)
        session.opened.connect(lambda: self._read(window.store.state.work.setup.verdicts))

    def merge(self, path: Path | None = None) -> None:
        if path := path or ask_existing(self._window, "Merge verdicts", f"Verdicts (*.csv *{SUFFIX})"):
            self._read([path])

    def _read(self, paths: Sequence[Path]) -> None:
        review, into = self._store.state.review, self._session.file.path
        if paths:
            self._lane.run(
                lambda job: [entry for path in paths for entry in read_verdicts(path, review)],
                lambda entries: self._merge(entries) if self._session.file.path == into else None,
                lambda error: complain(self._window, error),
            )

    def _merge(self, entries: list[Entry]) -> None:
        changes, conflicts = merged(self._store.state.review, entries)
        if not self._session.commit(changes):
            return
        review = self._store.state.review
        unfit = sum(bool(review.fit_of(entry).problem) for entry in changes)
        text = f"Merged {len(changes):,} new of {counted(len(entries), 'verdict')}."
        text += f" {unfit:,} do not fit this truth." * bool(unfit)
        self._store.said.emit(text)
        self._window.docks.bring_up("review")
        if conflicts:
            show_conflicts(self._window, text, conflicts, self._session.commit)

    def keep_in(self, path: Path | None = None) -> None:
        types = f"Reviews (*{SUFFIX})"
        if file := path or ask_file(self._window, "Keep the review in a new file", f"labels{SUFFIX}", types):
            named = file if file.suffix.lower() == SUFFIX else file.with_name(file.name + SUFFIX)
            attempt(self._window, lambda: self._session.keep_in(named))
