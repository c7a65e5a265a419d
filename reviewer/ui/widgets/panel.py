"""The base of everything that follows the state."""

from typing import Any, ClassVar

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from reviewer.ui.derived import unchanged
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
        store.changed.connect(self.catch_up)

    def refresh(self, state: State) -> None:
        raise NotImplementedError

    def is_new(self, state: State, *names: str) -> bool:
        """Whether these attributes have changed since this question was last asked."""
        key, values = " ".join(names), [getattr(state, name) for name in names]
        before, self._seen[key] = self._seen.get(key), values
        return before is None or not unchanged(before, values)

    def set_covered(self, covered: bool) -> None:
        """Qt counts a dock behind another tab as visible."""
        self._covered = covered
        self.catch_up()

    @property
    def on_show(self) -> bool:
        return self.store.loaded and self.isVisible() and not self._covered

    def catch_up(self) -> None:
        if not self.on_show:
            self._seen.clear()  # or a hidden panel would keep earlier data alive
        elif self.is_new(self.store.state, "work", "model", *self.follows):
            self.refresh(self.store.state)

    def showEvent(self, event: QShowEvent) -> None:
        self.catch_up()
