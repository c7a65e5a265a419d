"""On large data, a change is worked out in the background first, and then the whole window follows."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from reviewer.core.progress import Progress
from reviewer.ui.state.snapshot import State
from reviewer.ui.tasks.runner import TaskRunner

# It asks a state for the values that are slow to derive, so that they are there later. It holds no Qt object.
Work = Callable[[State], object]

# With fewer boxes than this over all models, every view follows a change within about 50 ms.
LARGE = 1_000_000


def is_large(state: State, times: int = 1) -> bool:
    return sum(len(m.data.predictions) + len(m.data.objects) for m in state.project.models) > LARGE * times


class Foresight(TaskRunner):
    """While one change is worked out, later ones are merged, and follow it."""

    deferred = Signal()  # a change has been asked for, and is yet to come
    settled = Signal(bool)  # nothing is wanted any more: True if it was done, and False if it was given up

    def __init__(self, parent: QObject, current: Callable[[], State], adopt: Callable[..., None]) -> None:
        """`adopt` takes the changes as keywords."""
        super().__init__(parent)
        self._current, self._adopt = current, adopt
        self._again = False
        self.wanted: dict[str, Any] = {}
        # Each gives a view's slow work, if that view would be on show in the given state.
        self.views: list[Callable[[State], Work | None]] = []

    def ask(self, changes: dict[str, Any]) -> None:
        self.wanted |= changes
        self._again = self.busy
        if self.busy:
            self.deferred.emit()
            return
        changes = dict(self.wanted)
        future = replace(self._current(), **changes)
        works = self._works(future) if is_large(future) else []
        if not works:
            self.wanted = {}
            self._adopt(**changes)
            return
        future = replace(future, memo=dict(future.memo))  # the state on show goes on using its own

        def work_out(progress: Progress) -> None:
            with suppress(Exception):  # the view will meet the same fault, and report it
                for work in works:
                    progress("Updating the view", 0, 0)
                    work(future)

        self.run(work_out, lambda _: self._finish(changes, future))
        self.deferred.emit()

    def _works(self, future: State) -> list[Work]:
        works = [work for view in self.views if (work := view(future))]
        filtered = future.focus or future.labels or future.unreviewed_only
        slow = works or filtered or (future.comparing and is_large(future, 5))
        return [_listing, *works] if slow else []

    def _finish(self, changes: dict[str, Any], future: State) -> None:
        self.wanted = {k: v for k, v in self.wanted.items() if k not in changes or v is not changes[k]}
        again = self._again
        self._adopt(**changes, memo=future.memo)
        if again:
            self.ask({})
        if not self.busy:
            self.settled.emit(True)

    def is_overruled(self, old: State, new: State) -> bool:
        """Whether a change that was made at once has touched what is wanted."""
        names = ["project", *self.wanted] if self.busy else []
        return any(getattr(old, name) != getattr(new, name) for name in names)

    def cancel(self) -> None:
        if self.busy:
            super().cancel()
            self.wanted = {}
            self.settled.emit(False)


def _listing(state: State) -> object:
    return state.image_order, state.rows
