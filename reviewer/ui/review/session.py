"""Keeps the window's review and its file in step. Nothing shows as given until the file holds it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from reviewer.core.files import replacing
from reviewer.core.notes import InputError
from reviewer.core.progress import Progress, no_progress
from reviewer.core.tasks import Cancelled
from reviewer.core.wording import counted
from reviewer.review.judging.review import Review
from reviewer.review.storage.bookmark import Bookmark
from reviewer.review.storage.file import ReviewFile
from reviewer.review.storage.index import ReviewIndex
from reviewer.review.verdicts import BoxKey, Entry
from reviewer.ui.review.queue import SUSPECTS
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.tasks.modal import ModalTasks
from reviewer.ui.widgets.saving import complain
from reviewer.ui.widgets.wording import worded

_POLL_MILLISECONDS = 1000  # how soon another window's verdicts show


@dataclass(frozen=True)
class Step:
    """What one command changed."""

    before: list[Entry]
    after: list[Entry]

    def reversed(self) -> "Step":
        return Step(self.after, self.before)


def _updated(
    reviews: Sequence[Review], entries: Sequence[Entry], progress: Progress = no_progress
) -> tuple[Review, ...]:
    return tuple(review.updated(entries, progress) for review in reviews)


def _held_at(known: Mapping[BoxKey, Entry], entries: Sequence[Entry]) -> list[Entry]:
    """What is known about the places of these entries."""
    return [known.get(entry.key) or Entry(entry.key) for entry in entries]


class Session(QObject):
    opened = Signal(bool)  # data was opened; true if its review is another than before

    def __init__(self, window: QWidget, store: Store) -> None:
        super().__init__(window)
        self._window, self._store = window, store
        self._state: State | None = None
        self.file = ReviewFile(Path())
        self.undoable: list[Step] = []
        self.redoable: list[Step] = []
        self._announced: ReviewIndex | None = None
        self._poll = QTimer(self, interval=_POLL_MILLISECONDS)
        self._poll.timeout.connect(self._look_for_news)
        self.modal = ModalTasks(window)
        self.modal.cancelled.connect(lambda: store.said.emit("Cancelled. Nothing was changed"))
        store.changed.connect(self._follow)

    def _follow(self) -> None:
        state = self._store.state
        if self._state is None or self._state.project is not state.project:
            another = state.project.review.file.path != self.file.path
            if another:
                self.leave()
                self.undoable, self.redoable = [], []
            self.file = state.project.review.file
            self._poll.start()
            QTimer.singleShot(0, self, lambda: self._greet(another))
        self._state = state

    def _greet(self, another: bool) -> None:
        if (error := self._store.state.project.review.error) is not None:
            complain(self._window, error)
        else:
            self.catch_up()
            self.opened.emit(another)
            if count := sum(effect.set_aside for effect in self._store.state.review.unfit):
                self._store.said.emit(f"Set aside: {counted(count, 'verdict')}. See Review > All verdicts")

    def _bookmark(self) -> Bookmark:
        state = self._state
        assert state is not None
        by_name = None if state.class_conf is None else dict(state.class_conf)
        lookup = state.review.lookup
        key = lookup.image_key(state.image) if state.box is None else lookup.box_key(*state.box)
        labels = state.data.load_info.gt_labels
        return Bookmark(state.setup, key, state.model, by_name, state.focus is SUSPECTS, labels)

    def _show(self, reviews: tuple[Review, ...]) -> None:
        if reviews != self._store.state.reviews:
            self._store.update(reviews=reviews)

    def _look_for_news(self) -> None:
        if not self.modal.busy:  # or the file may be in another thread's hands
            self.catch_up()

    def catch_up(self) -> None:
        file, reviews = self.file, self._store.state.reviews

        def read(progress: Progress) -> tuple[Review, ...]:
            return _updated(reviews, file.catch_up(patient=False), progress)

        with suppress(InputError):  # the next verdict will say what is wrong
            self._show(self.modal.run("Reading another window's verdicts", read, file.unread(), False))

    def _write(self, entries: Sequence[Entry]) -> bool:
        file, reviews, bookmark = self.file, self._store.state.reviews, self._bookmark()

        def write(progress: Progress) -> tuple[Review, ...]:
            ours = _updated(reviews, entries, progress)
            progress("Saving", 0, 0)  # the last chance to cancel
            news = file.write(entries, bookmark)
            return ours if len(news) == len(entries) else _updated(reviews, news)

        try:
            written = self.modal.run("Saving", write)  # a busy disk can make even one entry slow
        except Cancelled:
            return False
        except InputError as error:
            self.catch_up()
            advice = "Earlier verdicts are safe in this window, and Review > Keep the review in another file"
            complain(
                self._window,
                InputError(
                    "uncoded",
                    "{text}",
                    text=f"That was not saved.\n\n{worded(error)}\n\n{advice} saves them.",
                ),
            )
            return False
        self._show(written)
        self._announce(self._store.state)
        return True

    def _announce(self, state: State) -> None:
        """A file that was named, which may be a colleague's, does not become the truth's own review."""
        if self._announced is not state.project.review.home and state.setup.review is None:
            self._announced = state.project.review.home
            state.project.review.home.register(self.file.path)

    def commit(self, entries: Sequence[Entry]) -> bool:
        """One step that can be undone. If it cannot be saved the user is told, and nothing changes."""
        review = self._store.state.review

        def plan(progress: Progress) -> Step:
            after = review.recogniser.with_evidence({entry.key: entry for entry in entries}.values())
            return Step(_held_at(review.entries, after), after)

        with self.modal.one_dialog():
            step = self.modal.run("Saving", plan, len(entries), cancellable=False)
            if step.before == step.after:
                return True
            saved = self._write(step.after)
        if saved:
            self.undoable.append(step)
            self.redoable.clear()
        return saved

    def step_back(self, source: list[Step], target: list[Step]) -> Step | None:
        """Reverses the last step of one history, and puts that on the other."""
        self.catch_up()
        known, step = self._store.state.review.entries, source[-1]
        if _held_at(known, step.after) != step.after:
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
            raise InputError("uncoded", "a review is never written over a file; choose a new name", path)
        entries, bookmark = list(state.review.entries.values()), self._bookmark()

        def write(progress: Progress) -> None:
            with replacing([path]) as (draft,):
                ReviewFile(draft).write(entries, bookmark)
                progress("Saving", 0, 0)
            file.catch_up()

        try:
            self.modal.run("Saving", write)
        except Cancelled:
            return
        self.file = file
        state.project.review.home.register(file.path)
        self._store.update(review_path=file.path)
        self._store.said.emit(f"The review is now kept in {path}")

    def leave(self) -> None:
        """Notes where the user stopped. A review that was never begun leaves no file."""
        self._poll.stop()
        if self._state is not None and (self.file.started or self.file.entries):
            with suppress(InputError):
                self.file.write([], self._bookmark())
                self._announce(self._state)
