"""The base of everything that follows the state."""

from collections.abc import Callable

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from reviewer.core.notes import InputError
from reviewer.ui.state.derived import Reads, recording
from reviewer.ui.state.pending import Work, is_large
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.tasks.runner import TaskRunner
from reviewer.ui.widgets.saving import show_refusal
from reviewer.ui.widgets.table import DataTable


class Panel(QWidget):
    """`refresh` is called when anything that it last read of the state has changed, and only while on show.

    What a panel paints later must be taken from the state in `refresh`, and not from the store then.
    """

    def __init__(self, store: Store) -> None:
        super().__init__()
        self.store = store
        self._covered = False
        self._reads: dict[str, Reads] = {}  # by the name of the method
        self._seen: dict[str, object] = {}
        self._runners: list[TaskRunner] = []
        self.waiting = False
        store.replaced.connect(self.forget)
        store.changed.connect(self.catch_up)
        store.foresight.settled.connect(self._settle)

    def refresh(self, state: State) -> None:
        raise NotImplementedError

    def slow_work(self, state: State) -> Work | None:
        """What `refresh` needs of this coming state, if that is slow on large data."""
        return None

    def new_runner(self) -> TaskRunner:
        """For work on the open data. It never answers once other data is open."""
        self._runners.append(runner := TaskRunner(self))
        return runner

    def forget(self) -> None:
        """Lets go of the data that was open, whether on show or not. Extend it for what else is held."""
        for runner in self._runners:
            runner.cancel()
        self.blank()
        self._start_over()

    def blank(self) -> None:
        """Takes the rows out of every table, until the next change."""
        for table in self.findChildren(DataTable):
            table.clear()
        self._reads = {name: reads for name, reads in self._reads.items() if name == "refresh"}

    def follow(self, state: State, method: Callable[[State], None]) -> None:
        """Calls one of the panel's methods, unless nothing that it last read of the state has changed.

        Within `refresh`, this spares a slow part.
        """
        reads = self._reads.get(method.__name__)
        if reads is None or not reads.are_same_in(state):
            reads = self._reads[method.__name__] = Reads()
            try:
                with recording(state, reads):
                    method(state)
            except BaseException:
                self._reads.clear()  # what it would have read is not known, so the next change tries again
                raise
            reads.are_same_in(state)  # reads it all again, for the method that called this one

    def has_moved(self, state: State, name: str) -> bool:
        """Whether an attribute has changed since this was last asked: the time to scroll to it, say."""
        value = getattr(state, name)
        moved = name not in self._seen or self._seen[name] != value
        self._seen[name] = value
        return moved

    def set_covered(self, covered: bool) -> None:
        """Qt counts a dock behind another tab as visible."""
        uncovered, self._covered = self._covered and not covered, covered
        if uncovered and self.on_show and is_large(state := self.store.state) and self.slow_work(state):
            self.waiting = True
            self.blank()
            self._start_over()
            self.store.ask()
        self.catch_up()

    @property
    def on_show(self) -> bool:
        return self.store.loaded and self.isVisible() and not self._covered

    def catch_up(self) -> None:
        if not self.on_show:
            self._start_over()
        elif not self.waiting:
            try:
                with recording(self.store.state, None):  # this may be within another panel's `refresh`
                    self.follow(self.store.state, self.refresh)
            except InputError as error:
                self.blank()
                show_refusal(self, error)

    def redraw(self) -> None:
        """Refreshes after a change of the panel's own, such as the answer of a runner."""
        self._reads.pop("refresh", None)
        self.catch_up()

    def _start_over(self) -> None:
        self._reads.clear()
        self._seen.clear()

    def _settle(self, done: bool) -> None:
        if not done:
            self._start_over()  # so that the control which asked for the change goes back
        self.waiting = False
        self.catch_up()

    def showEvent(self, event: QShowEvent) -> None:
        self.catch_up()
