"""Keeps the window's review and its file in step. Nothing shows as given until the file holds it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from reviewer.core.files import replacing
from reviewer.core.notes import InputError
from reviewer.review.bookmark import Bookmark
from reviewer.review.file import ReviewFile
from reviewer.review.verdicts import Entry
from reviewer.ui.review.queue import SUSPECTS
from reviewer.ui.saving import complain
from reviewer.ui.state import State
from reviewer.ui.store import Store

_POLL_MILLISECONDS = 1000  # how soon another window's verdicts show


@dataclass(frozen=True)
class Step:
    """What one command changed."""

    before: Sequence[Entry]
    after: Sequence[Entry]

    def reversed(self) -> "Step":
        return Step(self.after, self.before)


class Session(QObject):
    opened = Signal(bool)  # data was opened; true if its review is another than before

    def __init__(self, window: QWidget, store: Store) -> None:
        super().__init__(window)
        self._window, self._store = window, store
        self._state: State | None = None
        self.file = ReviewFile(Path())
        self.undoable: list[Step] = []
        self.redoable: list[Step] = []
        self._announced: Path | None = None
        self._poll = QTimer(self, interval=_POLL_MILLISECONDS)
        self._poll.timeout.connect(self.catch_up)
        store.changed.connect(self._follow)

    def _follow(self) -> None:
        state = self._store.state
        if self._state is None or self._state.work is not state.work:
            another = state.work.review_file.path != self.file.path
            if another:
                self.leave()
                self.undoable, self.redoable = [], []
            self.file = state.work.review_file
            self._poll.start()
            QTimer.singleShot(0, self, lambda: self._greet(another))
        self._state = state

    def _greet(self, another: bool) -> None:
        if (error := self._store.state.work.review_error) is not None:
            complain(self._window, error)
        else:
            self.catch_up()
            self.opened.emit(another)

    def _bookmark(self) -> Bookmark:
        state = self._state
        assert state is not None
        by_name = None if state.class_conf is None else dict(state.class_conf)
        places = state.review.places
        place = places.of_image(state.image) if state.box is None else places.of_box(*state.box)
        return Bookmark(state.setup, place, state.model, by_name, state.focus is SUSPECTS)

    def _show(self, entries: Sequence[Entry]) -> None:
        if entries:
            self._store.update(reviews=tuple(review.updated(entries) for review in self._store.state.reviews))

    def catch_up(self) -> None:
        with suppress(InputError):  # the next verdict will say what is wrong
            self._show(self.file.catch_up(patient=False))

    def _write(self, entries: Sequence[Entry]) -> bool:
        try:
            news = self.file.write(entries, self._bookmark())
        except InputError as error:
            self.catch_up()
            advice = "Earlier verdicts are safe in this window, and Review > Keep the review in another file"
            complain(self._window, InputError(f"That was not saved.\n\n{error}\n\n{advice} saves them."))
            return False
        self._show(news)
        # A file that was named, which may be a colleague's, does not become the truth's own review.
        if self._announced != self.file.path and self._store.state.setup.review is None:
            self._announced = self.file.path
            self._store.state.work.home.point_to(self.file.path)
        return True

    def commit(self, entries: Sequence[Entry]) -> bool:
        """One step that can be undone. If it cannot be saved the user is told, and nothing changes."""
        known, after = self._store.state.review.entries, list({e.place: e for e in entries}.values())
        before = [known.get(entry.place, Entry(entry.place)) for entry in after]
        if before == after:
            return True
        if saved := self._write(after):
            self.undoable.append(Step(before, after))
            self.redoable.clear()
        return saved

    def step_back(self, source: list[Step], target: list[Step]) -> Step | None:
        """Reverses the last step of one history, and puts that on the other."""
        self.catch_up()
        known, step = self._store.state.review.entries, source[-1]
        if any(known.get(entry.place, Entry(entry.place)) != entry for entry in step.after):
            source.pop()
            self._store.said.emit("Another window has changed that since, so it is left as it is")
            return None
        if not self._write(step.before):
            return None
        target.append(source.pop().reversed())
        return step

    def keep_in(self, path: Path) -> None:
        """Carries on in a new file, which starts with every entry. Raises `InputError`."""
        self.catch_up()
        state, file = self._store.state, ReviewFile(path)
        if file.path == self.file.path and path.exists():
            return
        if path.exists():
            raise InputError("a review is never written over a file; choose a new name", path)
        with replacing([path]) as (draft,):
            ReviewFile(draft).write(list(state.review.entries.values()), self._bookmark())
        file.catch_up()
        self.file = file
        state.work.home.point_to(file.path)
        self._store.update(review_path=file.path)
        self._store.said.emit(f"The review is now kept in {path}")

    def leave(self) -> None:
        """Notes where the user stopped. A review that was never begun leaves no file."""
        self._poll.stop()
        if self._state is not None and self.file.started:
            with suppress(InputError):
                self.file.write([], self._bookmark())
