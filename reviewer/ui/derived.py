"""Values that follow from the state, and are computed again only when what they follow from has changed."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

import numpy as np

T = TypeVar("T")


def unchanged(before: Sequence[Any], after: Sequence[Any]) -> bool:
    """Arrays are never altered, so they are compared by identity."""
    return len(before) == len(after) and all(
        a is b or (not isinstance(a, np.ndarray) and not isinstance(b, np.ndarray) and a == b)
        for a, b in zip(before, after, strict=True)
    )


class Derived(Generic[T]):
    """Keeps its latest value in the owner's `memo`, which successive states share."""

    def __init__(self, function: Callable[[Any], T], inputs: Sequence[str]) -> None:
        self._function, self._inputs, self.__doc__ = function, inputs, function.__doc__

    def __get__(self, state: Any, owner: type | None = None) -> T:
        value: T = vars(state).setdefault(self._function.__name__, self(state))
        return value

    def __call__(self, state: Any) -> T:
        name = f"{self._function.__module__}.{self._function.__name__}"
        inputs = [getattr(state, key) for key in self._inputs]
        latest = state.memo.get(name)
        if latest is None or not unchanged(latest[0], inputs):
            latest = state.memo[name] = (inputs, self._function(state))
        value: T = latest[1]
        return value


def derived(*inputs: str) -> Callable[[Callable[[Any], T]], Derived[T]]:
    """A property, or a function of the state, that depends on just these attributes."""
    return lambda function: Derived(function, inputs)
