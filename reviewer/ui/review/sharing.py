"""Taking in colleagues' verdicts, and giving the review a file of its own."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from reviewer.core.notes import InputError
from reviewer.core.setup import REVIEW_SUFFIX
from reviewer.core.wording import sentence
from reviewer.ui.review.dialogs import show_conflicts
from reviewer.ui.review.session import SessionRunner
from reviewer.ui.state.store import Store
from reviewer.ui.widgets.saving import ask_existing, ask_file, attempt, complain

_MERGED = "Merged {new:,} new of {offered:# verdict|# verdicts}."
_MERGED_WITH_UNFIT = _MERGED + " {unfit:# does|# do} not fit this truth."


class Sharing:
    """Each method asks for its path unless it is given one."""

    def __init__(
        self, window: QWidget, store: Store, runner: SessionRunner, show_dock: Callable[[], object]
    ) -> None:
        self._window, self._store, self._runner, self._show_dock = window, store, runner, show_dock
        runner.opened.connect(lambda: self._merge(store.state.project.setup.verdicts))

    def merge(self, path: Path | None = None) -> None:
        if path := path or ask_existing(self._window, "Merge verdicts", f"Verdicts (*.csv *{REVIEW_SUFFIX})"):
            self._merge([path])

    def _merge(self, paths: Sequence[Path]) -> None:
        try:
            merge = self._runner.run(self._runner.session.merge, *paths) if paths else None
        except InputError as error:
            complain(self._window, error)
            return
        if merge is None:
            return
        text = sentence(_MERGED_WITH_UNFIT if merge.unfit else _MERGED, **vars(merge))
        self._store.said.emit(text)
        self._show_dock()
        if merge.conflicts:
            show_conflicts(self._window, text, merge.conflicts, self._runner)

    def keep_in(self, path: Path | None = None) -> None:
        types = f"Reviews (*{REVIEW_SUFFIX})"
        if file := path or ask_file(
            self._window, "Keep the review in a new file", f"labels{REVIEW_SUFFIX}", types
        ):
            attempt(self._window, lambda: self._keep_in(file))

    def _keep_in(self, file: Path) -> None:
        if path := self._runner.run(self._runner.session.keep_in, file):
            self._store.change(review_path=path)
            self._store.said.emit(f"The review is now kept in {path}")
