"""Values that follow from the state, and are computed again only when something that they read has changed.

Nobody lists what a value depends on. The state records which of its fields and derived values are read.
Nothing here uses Qt, and a derived function may be called on any thread.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from reviewer.core.progress import Progress
from reviewer.core.tasks import Work

T = TypeVar("T")


class Reads:
    """The fields, by name, and the derived values that some code has read of a state, in that order."""

    def __init__(self) -> None:
        self._values: dict[str | Derived[Any], object] = {}

    def add(self, source: "str | Derived[Any]", value: object) -> None:
        self._values.setdefault(source, value)

    def are_same_in(self, state: Any) -> bool:
        """Stops at the first difference, since what was read after it may make no sense in this state.

        Derived values are never altered, so they are compared by identity.
        """
        with recording(state, None):
            return all(
                getattr(state, source) == value if isinstance(source, str) else source(state) is value
                for source, value in list(self._values.items())
            )


_recording: ContextVar[tuple[object, Reads | None]] = ContextVar("recording", default=(None, None))


@contextmanager
def recording(state: object, reads: Reads | None) -> Iterator[None]:
    """What this thread reads of `state` meanwhile goes into `reads`, and into no outer recording."""
    outer = _recording.set((state, reads))
    try:
        yield
    finally:
        _recording.reset(outer)


def _record(state: object, source: "str | Derived[Any]", value: object) -> None:
    recorded, reads = _recording.get()
    if recorded is state and reads is not None:
        reads.add(source, value)


class Recorded:
    """The base of a frozen dataclass with derived values, and a `memo` that successive states share."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    if not TYPE_CHECKING:  # or any name at all would pass for an attribute

        def __getattribute__(self, name):
            value = object.__getattribute__(self, name)
            if name in type(self).__dataclass_fields__ and name != "memo":
                _record(self, name, value)
            return value


class Derived(Generic[T]):
    """A property of the state, or a function of it. Its latest value is kept in the state's `memo`."""

    def __init__(self, function: Callable[[Any], T], by_value: bool = False) -> None:
        self.function, self.__doc__, self._by_value = function, function.__doc__, by_value
        self._name = f"derived {id(self)}"

    def __get__(self, state: Any, owner: type | None = None) -> T:
        return self(state)

    def __call__(self, state: Any) -> T:
        known = vars(state)
        if self._name not in known:
            known[self._name] = self._latest(state)
        value: T = known[self._name]
        _record(state, self, value)
        return value

    def _latest(self, state: Any) -> object:
        if (latest := state.memo.get(self)) and latest[0].are_same_in(state):
            return latest[1]
        with recording(state, reads := Reads()):
            value = self.function(state)
        if self._by_value and latest and latest[1] == value:
            value = latest[1]
        state.memo[self] = (reads, value)
        return value


def derived(function: Callable[[Any], T]) -> Derived[T]:
    return Derived(function)


def derived_by_value(function: Callable[[Any], T]) -> Derived[T]:
    """A result that equals the last one counts as no change, and so spares whatever reads it."""
    return Derived(function, by_value=True)


class Setting(Derived[T]):
    """A choice that belongs to one panel, kept in the state's `settings`. `Store.choose` sets it."""

    def __init__(self, default: T) -> None:
        super().__init__(lambda state: state.settings.get(self, default), by_value=True)


def kept(work: Work[T]) -> Work[T]:
    """Work that is done once, for a page and an export that both need it."""
    results: list[T] = []

    def once(progress: Progress) -> T:
        if not results:
            results.append(work(progress))
        return results[0]

    return once


@dataclass(eq=False)
class Request(Generic[T]):
    work: Work[T]
    result: T | None = None


class Background(Derived[T | None]):
    """A value that is slow on any data, and so is None until a task has computed it.

    `plan` reads the state and gives the work, or None if there is none. The work must not read the state.
    A panel that shows the value runs the work, if it `is_wanted`. The next state has the result.
    """

    def __init__(
        self, plan: Callable[[Any], Work[T] | None], is_wanted: Callable[[Any], bool] = lambda state: True
    ) -> None:
        self.request = Derived(lambda state: Request(work) if (work := plan(state)) else None)
        super().__init__(lambda state: request.result if (request := self.request(state)) else None)
        self.is_wanted = is_wanted

    def _latest(self, state: Any) -> object:
        with recording(state, None):
            return self.function(state)
