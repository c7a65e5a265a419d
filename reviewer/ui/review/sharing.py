"""Taking in colleagues' verdicts, and giving the review a file of its own."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from reviewer.core.notes import InputError
from reviewer.core.progress import Progress
from reviewer.core.tasks import Cancelled
from reviewer.core.wording import counted
from reviewer.review.judging.merging import Conflict, merged
from reviewer.review.storage.file import SUFFIX
from reviewer.review.storage.verdict_files import read_verdicts
from reviewer.review.verdicts import Entry
from reviewer.ui.review.dialogs import show_conflicts
from reviewer.ui.review.session import Session
from reviewer.ui.state.store import Store
from reviewer.ui.widgets.saving import ask_existing, ask_file, attempt, complain


class Sharing:
    """Each method asks for its path unless it is given one."""

    def __init__(
        self, window: QWidget, store: Store, session: Session, show_dock: Callable[[], object]
    ) -> None:
        self._window, self._store, self._session, self._show_dock = window, store, session, show_dock
        session.opened.connect(lambda: self._merge(store.state.project.setup.verdicts))

    def merge(self, path: Path | None = None) -> None:
        if path := path or ask_existing(self._window, "Merge verdicts", f"Verdicts (*.csv *{SUFFIX})"):
            self._merge([path])

    def _merge(self, paths: Sequence[Path]) -> None:
        if not paths:
            return
        review, modal = self._store.state.review, self._session.modal

        def compare(progress: Progress) -> tuple[int, list[Entry], list[Conflict]]:
            entries = [entry for path in paths for entry in read_verdicts(path, review, progress)]
            return len(entries), *merged(review, entries, progress)

        try:
            with modal.one_dialog():
                offered, changes, conflicts = modal.run("Reading the verdicts", compare)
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
        self._show_dock()
        if conflicts:
            show_conflicts(self._window, text, conflicts, self._session)

    def keep_in(self, path: Path | None = None) -> None:
        types = f"Reviews (*{SUFFIX})"
        if file := path or ask_file(self._window, "Keep the review in a new file", f"labels{SUFFIX}", types):
            named = file if file.suffix.lower() == SUFFIX else file.with_name(file.name + SUFFIX)
            attempt(self._window, lambda: self._session.keep_in(named))
