"""Runs the steps of the project's review session for the window, and shows what comes of them."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from reviewer.api.review.history import NotSaved
from reviewer.api.review.session import ReviewSession
from reviewer.core.notes import InputError
from reviewer.core.tasks import Cancelled
from reviewer.core.wording import sentence
from reviewer.review.storage.bookmark import Bookmark
from reviewer.ui.state.queue import SUSPECTS
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.tasks.modal import ModalTasks
from reviewer.ui.widgets.saving import show_refusal

T = TypeVar("T")
_POLL_MILLISECONDS = 1000  # how soon another window's verdicts show
_NOT_SAVED = (
    "That was not saved.\n\n{reason}\n\n"
    "Earlier verdicts are safe in this window, and Review > Keep the review in another file saves them."
)


def _bookmark(state: State) -> Bookmark:
    lookup = state.review.lookup
    selected = lookup.image_key(state.image) if state.box is None else lookup.box_key(*state.box)
    labels = state.data.load_info.gt_labels
    return Bookmark(state.setup, selected, state.focus is SUSPECTS, labels)


class SessionRunner(QObject):
    opened = Signal(bool)  # data was opened; true if its review is another than before

    def __init__(self, window: QWidget, store: Store) -> None:
        super().__init__(window)
        self._window, self._store = window, store
        self._state: State | None = None  # the last one shown, to bookmark once other data has replaced it
        self._poll = QTimer(self, interval=_POLL_MILLISECONDS)
        self._poll.timeout.connect(self._catch_up)
        self.modal = ModalTasks(window)
        self.modal.cancelled.connect(lambda: store.said.emit("Cancelled. Nothing was changed"))
        store.changed.connect(self._follow)

    @property
    def session(self) -> ReviewSession:
        return self._store.state.project.review

    def _follow(self) -> None:
        earlier = self._state.project.review if self._state else None
        if earlier is not self.session:
            another = earlier is None or earlier.path != self.session.path
            if another:
                self.leave()
            elif earlier:
                self.session.take_history_from(earlier)
            self._poll.start()
            QTimer.singleShot(0, self, lambda: self._greet(another))
        self._state = self._store.state

    def _greet(self, another: bool) -> None:
        if self.session.error:
            show_refusal(self._window, self.session.error)
            return
        self._catch_up()
        self.opened.emit(another)
        if count := sum(effect.set_aside for effect in self._store.state.review.unfit):
            text = "Set aside: {count:# verdict|# verdicts}. See Review > All verdicts"
            self._store.said.emit(sentence(text, count=count))

    def _catch_up(self) -> None:
        session, stage = self.session, "Reading another window's verdicts"
        if not self.modal.busy:  # or the session may be in another thread's hands
            unread = session.file.unread()
            self.modal.run(stage, partial(session.catch_up, patient=False), unread, cancellable=False)
            self._show(session)

    def _show(self, session: ReviewSession) -> None:
        if session.reviews != self._store.state.reviews:
            self._store.change(reviews=session.reviews)

    def run(self, step: Callable[..., T], *arguments: object, **options: object) -> T | None:
        """Calls a method of the session at the window's model and thresholds, and waits for it.

        A refusal is raised. After Cancel or a failure to save, the user has been told and the result is None.
        """
        session, state = self.session, self._store.state
        session.bookmark = _bookmark(state)
        try:  # in a thread, since a busy disk can make even one entry slow
            with session.looking_at(state.point, state.project.corrections):
                return self.modal.run("Saving", lambda report: step(*arguments, **options, progress=report))
        except Cancelled:
            return None
        except NotSaved as error:
            show_refusal(self._window, InputError(error.code, _NOT_SAVED, **error.values))
            return None
        finally:
            self._show(session)

    def leave(self) -> None:
        """Notes where the user stopped."""
        self._poll.stop()
        if self._state is not None:
            self._state.project.review.bookmark = _bookmark(self._state)
            self._state.project.review.save_bookmark()
