"""Taking in colleagues' verdicts, and giving the review a file of its own."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from reviewer.core.notes import InputError
from reviewer.core.progress import Progress
from reviewer.core.wording import counted
from reviewer.review.judging.merging import Conflict, merged
from reviewer.review.storage.file import SUFFIX
from reviewer.review.storage.verdict_files import read_verdicts
from reviewer.review.verdicts import Entry
from reviewer.ui.review.dialogs import show_conflicts
from reviewer.ui.review.session import Session
from reviewer.ui.tasks.jobs import Cancelled
from reviewer.ui.widgets.saving import ask_existing, ask_file, attempt, complain

if TYPE_CHECKING:
    from reviewer.ui.shell.window import MainWindow


class Sharing:
    """Each method asks for its path unless it is given one."""

    def __init__(self, window: "MainWindow", session: Session) -> None:
        self._window, self._store, self._session = window, window.store, session
        session.opened.connect(lambda: self._merge(window.store.state.project.setup.verdicts))

    def merge(self, path: Path | None = None) -> None:
        if path := path or ask_existing(self._window, "Merge verdicts", f"Verdicts (*.csv *{SUFFIX})"):
            self._merge([path])

    def _merge(self, paths: Sequence[Path]) -> None:
        if not paths:
            return
        review, waiter = self._store.state.review, self._session.waiter

        def compare(progress: Progress) -> tuple[int, list[Entry], list[Conflict]]:
            entries = [entry for path in paths for entry in read_verdicts(path, review, progress)]
            return len(entries), *merged(review, entries, progress)

        try:
            with waiter.one_wait():
                offered, changes, conflicts = waiter.run("Reading the verdicts", compare)
                if not self._session.commit(changes):
                    return
        except Cancelled:
            return
        except InputError as error:
            complain(self._window, error)
            return
        lookup = {entry.key for entry in changes}
        unfit = sum(effect.entry.key in lookup for effect in self._store.state.review.unfit)
        text = f"Merged {len(changes):,} new of {counted(offered, 'verdict')}."
        text += f" {unfit:,} do not fit this truth." * bool(unfit)
        self._store.said.emit(text)
        self._window.docks.bring_up("review")
        if conflicts:
            show_conflicts(self._window, text, conflicts, self._session)

    def keep_in(self, path: Path | None = None) -> None:
        types = f"Reviews (*{SUFFIX})"
        if file := path or ask_file(self._window, "Keep the review in a new file", f"labels{SUFFIX}", types):
            named = file if file.suffix.lower() == SUFFIX else file.with_name(file.name + SUFFIX)
            attempt(self._window, lambda: self._session.keep_in(named))
