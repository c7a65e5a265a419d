"""Decides where a change is computed: at once, or on large data in a task, after which all views follow."""

from collections import ChainMap
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from reviewer.core.progress import Progress
from reviewer.ui.state.snapshot import State
from reviewer.ui.tasks.runner import TaskRunner

Value = Callable[[State], object]


class PendingChanges(TaskRunner):
    """While one change is computed, later ones are merged, and follow it."""

    deferred = Signal()  # a change has been asked for, and is yet to come
    abandoned = Signal()  # it will not come

    def __init__(self, parent: QObject, current: Callable[[], State], adopt: Callable[..., None]) -> None:
        """`adopt` takes the changes as keywords."""
        super().__init__(parent)
        self._current, self._adopt = current, adopt
        self._more_to_come = False
        self.wanted: dict[str, Any] = {}
        # Each gives the slow values of some panels, if those would be on show in the given state.
        self.slow_values: list[Callable[[State], Sequence[Value]]] = []
        # With fewer boxes than this over all models, every view follows a change within about 50 ms.
        self.large = 1_000_000

    @property
    def is_behind(self) -> bool:
        return self.busy or self._more_to_come

    def add(self, changes: dict[str, Any]) -> None:
        self.wanted |= changes
        self._more_to_come = self.busy
        if not self.busy:
            changes = dict(self.wanted)
            coming = replace(self._current(), **changes)
            if not (values := self._too_slow(coming)):
                self.wanted = {}
                self._adopt(**changes)
                return
            computed: dict[Any, Any] = {}  # kept apart, since the state on show goes on using the memo
            coming = replace(coming, memo=ChainMap(computed, coming.memo))
            self.run(
                lambda progress: _compute(values, coming, progress), lambda _: self._end(changes, computed)
            )
        self.deferred.emit()

    def compute_missing(self) -> None:
        """For a panel that has come on show, with no change of the state."""
        if self._too_slow(self._current()):
            self.add({})

    def _too_slow(self, state: State) -> list[Value]:
        """The values that would hold up the window. Without a filter, the default view seldom has any."""
        boxes = sum(len(model.data.predictions) + len(model.data.objects) for model in state.project.models)
        if boxes <= self.large:
            return []
        values = [value for on_show in self.slow_values for value in on_show(state)]
        filtered = state.focus or state.labels or state.unreviewed_only
        slow = values or filtered or (state.comparing and boxes > 5 * self.large)
        return [lambda state: (state.image_order, state.rows), *values] if slow else []

    def _end(self, changes: dict[str, Any], computed: dict[Any, Any]) -> None:
        self.wanted = {k: v for k, v in self.wanted.items() if k not in changes or v is not changes[k]}
        self._current().memo.update(computed)
        self._adopt(**changes)
        if self._more_to_come:
            self.add({})

    def is_overruled(self, old: State, new: State) -> bool:
        """Whether a change that was made at once has touched what is wanted."""
        names = ["project", *self.wanted] if self.busy else []
        return any(getattr(old, name) != getattr(new, name) for name in names)

    def cancel(self) -> None:
        if self.busy:
            super().cancel()
            self.wanted, self._more_to_come = {}, False
            self.abandoned.emit()


def _compute(values: Sequence[Value], state: State, progress: Progress) -> None:
    with suppress(Exception):  # the view will meet the same fault, and report it
        for value in values:
            progress("Updating the view", 0, 0)
            value(state)
