"""The base of everything that follows the state.

A panel computes in functions of the state that use no Qt, and shows in methods that name them:

    @derived
    def _reasons(state: State) -> Table: ...

    class ErrorsPanel(Panel):
        @shows(_reasons)
        def _show_reasons(self, state: State, reasons: Table) -> None: ...
"""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from reviewer.core.notes import InputError
from reviewer.ui.state.derived import Background, Derived, Reads, Request, recording
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.tasks.runner import TaskRunner
from reviewer.ui.widgets.guard import guarded
from reviewer.ui.widgets.saving import show_refusal
from reviewer.ui.widgets.table import DataTable

View = TypeVar("View", bound=Callable[..., None])


def shows(*values: Derived[Any]) -> Callable[[View], View]:
    """Makes a panel's method a view, which is given the state and then these values of it.

    Name whatever can be slow. The store has a `derived` value ready before any view follows the state, and a
    `Background` value is None until it has come. A view reads what is always quick from the state itself.
    """

    def mark(view: View) -> View:
        vars(view)["shown"] = values
        return view

    return mark


@guarded
class Panel(QWidget):
    """While it is on show, each view is called, in order, when anything that it last read has changed.

    What a panel paints later must be taken from the state in a view, and not from the store then.
    """

    def __init__(self, store: Store) -> None:
        super().__init__()
        self.store = store
        self._covered = False
        self._views = [view for view in vars(type(self)).values() if hasattr(view, "shown")]
        values = [value for view in self._views for value in view.shown]
        self.slow_values = [value for value in values if not isinstance(value, Background)]
        self.runners = {value: TaskRunner(self) for value in values if isinstance(value, Background)}
        self._requests: dict[Background[Any], Request[Any] | None] = {}  # what each runner was last given
        self._reads: dict[Callable[..., None], Reads] = {}
        self._seen: dict[str, object] = {}
        store.replaced.connect(self.forget)
        store.changed.connect(self.catch_up)
        store.pending.abandoned.connect(self.show_again)  # the control that asked for it goes back

    def forget(self) -> None:
        """Lets go of the data that was shown, whether on show or not. Extend it for what else is held."""
        for runner in self.runners.values():
            runner.cancel()
        for table in self.findChildren(DataTable):
            table.clear()
        self._requests.clear()
        self._start_over()

    def show_failure(self, error: InputError) -> None:
        """A `Background` value will not come."""
        show_refusal(self, error)

    def has_moved(self, state: State, name: str) -> bool:
        """Whether an attribute has changed since this was last asked: the time to scroll to it, say."""
        value = getattr(state, name)
        moved = name not in self._seen or self._seen[name] != value
        self._seen[name] = value
        return moved

    def set_covered(self, covered: bool) -> None:
        """Qt counts a dock behind another tab as visible."""
        uncovered, self._covered = self._covered and not covered, covered
        if uncovered and self.on_show and self.slow_values:
            self._start_over()
            self.store.pending.compute_missing()
        self.catch_up()

    @property
    def on_show(self) -> bool:
        return self.store.loaded and self.isVisible() and not self._covered

    def catch_up(self) -> None:
        if not self.on_show:
            self._start_over()
        elif self.slow_values and not self._reads and self.store.pending.is_behind:
            self.forget()  # it has just come on show, and is empty until its values are ready
        else:
            if not self._reads:
                for table in self.findChildren(DataTable):
                    table.set_similarity(self.store.state.similarity)
            try:
                for view in self._views:
                    self._follow(view, self.store.state)
            except InputError as error:
                self.forget()
                show_refusal(self, error)

    def show_again(self) -> None:
        """Calls every view, whatever it read."""
        self._start_over()
        self.catch_up()

    def showEvent(self, event: QShowEvent) -> None:
        self.catch_up()

    def _start_over(self) -> None:
        self._reads.clear()
        self._seen.clear()

    def _follow(self, view: Any, state: State) -> None:
        if view in self._reads and self._reads[view].are_same_in(state):
            return
        reads = self._reads[view] = Reads()
        try:
            with recording(state, reads):
                for value in view.shown:
                    if isinstance(value, Background):
                        self._keep_computing(value, state)
                view(self, state, *(value(state) for value in view.shown))
        except BaseException:
            self._reads.clear()  # what it would have read is not known, so the next change tries again
            raise

    def _keep_computing(self, value: Background[Any], state: State) -> None:
        request, runner = value.request(state), self.runners[value]
        if request is not self._requests.get(value):
            runner.cancel()
        self._requests[value] = request
        if request and request.result is None and value.is_wanted(state) and not runner.busy:
            runner.run(request.work, partial(self._take, request), self.show_failure)

    def _take(self, request: Request[Any], result: object) -> None:
        request.result = result
        self.store.change()
