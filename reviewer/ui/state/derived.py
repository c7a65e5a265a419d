"""Values that follow from the state, and are computed again only when something that they read has changed.

Nobody lists what a value depends on. The state records which of its fields and derived values are read.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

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

    def __init__(self, function: Callable[[Any], T]) -> None:
        self.function, self.__doc__ = function, function.__doc__
        self._name = f"{function.__module__}.{function.__name__}"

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
        with recording(state, None):
            if (latest := state.memo.get(self)) and latest[0].are_same_in(state):
                return latest[1]
        with recording(state, reads := Reads()):
            value = self.function(state)
        state.memo[self] = (reads, value)
        return value


def derived(function: Callable[[Any], T]) -> Derived[T]:
    return Derived(function)
