"""How long work tells its caller how far it has got."""

from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

T = TypeVar("T")

# Told what the work is doing, how many steps are done, and how many there are (0 when unknown).
# It stops the work by raising, so report often, and only where it is safe to stop.
Progress = Callable[[str, int, int], None]


def no_progress(stage: str, done: int, total: int) -> None:
    """The `Progress` of a caller that shows none."""


def reported(items: Collection[T], stage: str, progress: Progress) -> Iterator[T]:
    """The items, with a report before every twentieth. For a loop whose steps are short."""
    for done, item in enumerate(items):
        if done % 20 == 0:
            progress(stage, done, len(items))
        yield item
