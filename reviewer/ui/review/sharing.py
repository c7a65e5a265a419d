"""The review's files: colleagues' verdicts, a file of its own, and its exports."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from reviewer.core.notes import Note
from reviewer.core.setup import REVIEW_SUFFIX
from reviewer.core.wording import counted, sentence
from reviewer.ui.review.dialogs import inform, show_conflicts
from reviewer.ui.review.session import SessionRunner
from reviewer.ui.state.store import Store
from reviewer.ui.tasks.saver import Saver
from reviewer.ui.widgets.saving import ask_existing, ask_file, attempt, show_refusal
from reviewer.ui.widgets.wording import worded

_MERGED = "Merged {new:,} new of {offered:# verdict|# verdicts}."
_MERGED_WITH_UNFIT = _MERGED + " {unfit:# does|# do} not fit this truth."


class Sharing:
    """Each method asks for its path unless it is given one."""

    def __init__(
        self,
        window: QWidget,
        store: Store,
        runner: SessionRunner,
        saver: Saver,
        show_dock: Callable[[], object],
    ) -> None:
        self._window, self._store, self._runner, self._show_dock = window, store, runner, show_dock
        self._saver = saver
        runner.opened.connect(lambda: self._merge(store.state.project.setup.verdicts))

    def merge(self, path: Path | None = None) -> None:
        if path := path or ask_existing(self._window, "Merge verdicts", f"Verdicts (*.csv *{REVIEW_SUFFIX})"):
            self._merge([path])

    def _merge(self, paths: Sequence[Path]) -> None:
        step = partial(self._runner.run, self._runner.session.merge, *paths)
        if not paths or (merge := attempt(self._window, step)) is None:
            return
        text = sentence(_MERGED_WITH_UNFIT if merge.unfit else _MERGED, **vars(merge))
        self._store.said.emit(text)
        self._show_dock()
        if merge.conflicts:
            show_conflicts(self._window, text, merge.conflicts, self._runner)

    def keep_in(self, path: Path | None = None) -> None:
        name, types, runner = f"labels{REVIEW_SUFFIX}", f"Reviews (*{REVIEW_SUFFIX})", self._runner
        file = path or ask_file(self._window, "Keep the review in a new file", name, types)
        if file and (kept := attempt(self._window, partial(runner.run, runner.session.keep_in, file))):
            self._store.said.emit(f"The review is now kept in {kept}")

    def export_verdicts(self, path: Path | None = None) -> None:
        if file := self._saver.ask("Export the verdicts", "verdicts.csv", "CSV (*.csv)", path):
            self._saver.save(file, self._store.state.applied.export_verdicts)

    def export_labels(self, kind: str, path: Path | None = None) -> None:
        applied = self._store.state.applied

        def done(folder: Path, notes: list[Note]) -> None:
            self._saver.say_saved(folder)
            remarks = [worded(note) for note in notes]
            if unfit := sum(effect.entry.corrects for effect in applied.review.unfit):
                count = counted(unfit, "correction")
                remarks.insert(0, f"Not applied, as they no longer fit: {count}. See Review > All verdicts.")
            if remarks:
                inform(self._window, "\n\n".join([f"Saved {folder}", *remarks]))

        if folder := self._saver.ask_folder("Export the corrected labels", "corrected-labels", path):
            write = partial(applied.export_labels, folder, kind, process=True)
            self._saver.run(write, partial(done, folder), partial(show_refusal, self._window))
