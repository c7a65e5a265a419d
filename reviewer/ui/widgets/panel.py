"""The base of everything that follows the state."""

from typing import Any, ClassVar

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from reviewer.ui.derived import unchanged
from reviewer.ui.foresight import Work, is_large
from reviewer.ui.state import State
from reviewer.ui.store import Store


class Panel(QWidget):
    """`refresh` is called when the attributes named in `follows` have changed, and only while on show."""

    follows: ClassVar[tuple[str, ...]] = ()

    def __init__(self, store: Store) -> None:
        super().__init__()
        self.store = store
        self._covered = False
        self._seen: dict[str, list[Any]] = {}
        self.waiting = False
        store.changed.connect(self.catch_up)
        store.foresight.settled.connect(self._settle)

    def refresh(self, state: State) -> None:
        raise NotImplementedError

    def slow_work(self, state: State) -> Work | None:
        """What `refresh` needs of this coming state, if that is slow on large data."""
        return None

    def blank(self) -> None:
        """Takes outdated figures away, in a dock that has been uncovered and waits for its `slow_work`."""

    def is_new(self, state: State, *names: str) -> bool:
        """Whether these attributes have changed since this question was last asked."""
        key, values = " ".join(names), [getattr(state, name) for name in names]
        before, self._seen[key] = self._seen.get(key), values
        return before is None or not unchanged(before, values)

    def set_covered(self, covered: bool) -> None:
        """Qt counts a dock behind another tab as visible."""
        uncovered, self._covered = self._covered and not covered, covered
        if uncovered and self.on_show and is_large(state := self.store.state) and self.slow_work(state):
            self.waiting = True
            self.blank()
            self.store.ask()
        self.catch_up()

    @property
    def on_show(self) -> bool:
        return self.store.loaded and self.isVisible() and not self._covered

    def catch_up(self) -> None:
        if not self.on_show:
            self._seen.clear()  # or a hidden panel would keep earlier data alive
        elif not self.waiting and self.is_new(self.store.state, "work", "model", *self.follows):
            self.refresh(self.store.state)

    def _settle(self, done: bool) -> None:
        if not done:
            self._seen.clear()  # so that the control which asked for the change goes back
        self.waiting = False
        self.catch_up()

    def showEvent(self, event: QShowEvent) -> None:
        self.catch_up()
