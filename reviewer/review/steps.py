"""Progress through a loop over verdicts."""

from collections.abc import Collection, Iterator
from typing import TypeVar

from reviewer.core.progress import Progress

T = TypeVar("T")
_EVERY = 20


def reported(items: Collection[T], stage: str, progress: Progress) -> Iterator[T]:
    for done, item in enumerate(items):
        if done % _EVERY == 0:
            progress(stage, done, len(items))
        yield item
