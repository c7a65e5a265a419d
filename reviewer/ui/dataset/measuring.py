"""Measures the pictures while a page that needs them is on show, with progress and Cancel."""

import weakref

from reviewer.core.notes import InputError
from reviewer.health.audit.audit import Audit
from reviewer.ui.dataset.audits import STOPPED, is_stopped, measured, origin
from reviewer.ui.panels.panel import Panel, shows
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.tasks.progress import TaskProgress
from reviewer.ui.widgets.basics import configured, row, tool_button
from reviewer.ui.widgets.wording import worded


class Measuring(Panel):
    """Each page has its own. They share the work, and Cancel on one stops them all."""

    def __init__(self, store: Store, name: str) -> None:
        super().__init__(store)
        self.progress = TaskProgress(self.runners[measured])
        self.progress.cancel.clicked.connect(self._stop)
        hint = "Duplicates, leaks and poor pictures are not known until the pictures are measured."
        self._resume = configured(
            tool_button("Measure the pictures", lambda: store.choose({STOPPED: None}), hint, chip=True),
            objectName=name,
        )
        self.setLayout(row(self.progress, self._resume))
        store.changed.connect(self._cancel_if_stopped)

    def _stop(self) -> None:
        self.store.choose({STOPPED: weakref.ref(origin(self.store.state))})

    def _cancel_if_stopped(self) -> None:
        if is_stopped(self.store.state):
            self.runners[measured].cancel()

    def show_failure(self, error: InputError) -> None:
        self.store.said.emit(worded(error))
        self._stop()

    @shows(measured)
    def _offer_to_resume(self, state: State, audit: Audit | None) -> None:
        self._resume.setVisible(is_stopped(state) and audit is None)
