"""The switch that makes the corrected labels the truth of the whole window, and keeps them up to date."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication, QCheckBox

from reviewer.api.project import Project
from reviewer.core.notes import InputError
from reviewer.core.progress import Progress
from reviewer.reports.labels_used import CAVEAT
from reviewer.review.judging.review import Review
from reviewer.ui.panels.panel import Panel, shows
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.tasks.runner import TaskRunner
from reviewer.ui.widgets.basics import configured, row, tip
from reviewer.ui.widgets.saving import show_refusal

_RETRY_MILLISECONDS = 50


def can_switch(state: State) -> bool:
    return state.corrected or (bool(state.label_changes) and state.mode != "unlabelled")


class LabelSwitcher(TaskRunner):
    """Matches the newest corrected labels in the background. Until then, the window stays as it is.

    The objects get other rows, so it waits while an editor, a dialog or a menu is about one of them.
    """

    def __init__(self, parent: QObject, store: Store, is_editing: Callable[[], bool]) -> None:
        super().__init__(parent)
        self._store, self._is_editing = store, is_editing
        self._ready: Project | None = None
        self._retry = QTimer(self, singleShot=True, interval=_RETRY_MILLISECONDS)
        self._retry.timeout.connect(self._follow)
        store.replaced.connect(self._give_up)
        store.changed.connect(self._follow_later)
        store.pending.abandoned.connect(self._follow_later)

    def toggle(self) -> None:
        corrected = not self._store.state.corrected
        self._give_up()
        self._store.change(corrected=corrected)
        self._store.said.emit(f"The {'corrected' if corrected else 'original'} labels are now the truth")

    def _give_up(self) -> None:
        self.cancel()
        self._ready = None

    def _follow_later(self) -> None:
        """Not within the change itself, whose author may still hold rows."""
        if not self.busy and self._store.state.is_behind_labels:
            self._retry.start(0)

    def _follow(self) -> None:
        store, state = self._store, self._store.state
        if self.busy or not state.is_behind_labels or "project" in store.pending.wanted:
            return
        original = state.project.with_original_labels()
        if self._ready and self._ready.with_original_labels() is not original:  # the NMS has changed
            self._ready = None
        if state.corrected and self._ready is None:
            self.run(partial(_corrected, original, state.reviews[0]), self._take, self._refuse)
        elif self._must_wait():
            self._retry.start(_RETRY_MILLISECONDS)
        else:
            project, self._ready = self._ready if state.corrected else original, None
            store.change(project=project)

    def _must_wait(self) -> bool:
        is_asking = QApplication.activeModalWidget() or QApplication.activePopupWidget()
        return bool(self._is_editing() or is_asking or self.exclusive)

    def _take(self, project: Project) -> None:
        self._ready = project
        self._follow()

    def _refuse(self, error: InputError) -> None:
        self._store.change(corrected=False)
        show_refusal(self, error)


def _corrected(project: Project, review: Review, progress: Progress) -> Project:
    progress("Correcting the labels", 0, 0)
    corrected = project.with_corrected_labels(review)
    for model in corrected.models:
        progress("Matching the corrected labels", 0, 0)
        model.prepare()
    return corrected


class LabelSwitch(Panel):
    """It takes no room until the review has corrected something."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._box = configured(
            QCheckBox("Corrected labels"), objectName="corrected_labels", focusPolicy=Qt.FocusPolicy.TabFocus
        )
        self._box.clicked.connect(lambda: store.command_wanted.emit("corrected_labels"))
        self._box.hide()
        self.setLayout(row(self._box))

    @shows()
    def _show_switch(self, state: State) -> None:
        self._box.setVisible(can_switch(state))
        self._box.setChecked(state.corrected)
        caveat = f" {CAVEAT}" * (state.mode == "scored")
        self._box.setToolTip(tip(f"Use the corrected labels in every view and report.{caveat}"))
        self._box.setText("Updating labels…" if state.is_behind_labels else "Corrected labels")
