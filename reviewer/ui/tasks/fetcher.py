"""Decodes what is wanted in the background, most wanted first, into a cache of bounded size."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from reviewer.imaging.decode import Pixels
from reviewer.ui.tasks.runner import TaskRunner

Item = TypeVar("Item")
Key = tuple[Hashable, Hashable]  # (which picture, which part of it)

_THREADS = 2


class Fetcher(QObject, Generic[Item]):
    """`load(picture, parts)` returns an item for each part, so a picture is decoded once for them all."""

    arrived = Signal()

    def __init__(
        self, parent: QObject, load: Callable[..., Sequence[Item]], size: Callable[[Item], int], budget: int
    ) -> None:
        super().__init__(parent)
        self._load, self._size, self._budget = load, size, budget
        self._cache: OrderedDict[Key, Item] = OrderedDict()
        self.bytes = 0
        self._wanted: list[Key] = []
        self._loading: dict[TaskRunner, list[Key]] = {TaskRunner(self): [] for _ in range(_THREADS)}

    def __contains__(self, key: Key) -> bool:
        return key in self._cache

    def get(self, key: Key) -> Item | None:
        if key in self._cache:
            self._cache.move_to_end(key)
        return self._cache.get(key)

    def want(self, keys: Sequence[Key]) -> None:
        """Replaces the earlier wishes."""
        self._wanted = list(dict.fromkeys(keys))
        self._start()

    def clear(self) -> None:
        for runner in self._loading:
            runner.cancel()
        self._cache.clear()
        self.bytes, self._wanted = 0, []

    def _start(self) -> None:
        for runner in self._loading:
            under_way = {key for other, keys in self._loading.items() if other.busy for key in keys}
            missing = [key for key in self._wanted if key not in self._cache and key not in under_way]
            if missing and not runner.busy:
                self._run(runner, [key for key in missing if key[0] == missing[0][0]])

    def _run(self, runner: TaskRunner, keys: list[Key]) -> None:
        load, self._loading[runner] = self._load, keys
        runner.run(
            lambda progress: load(keys[0][0], [key[1] for key in keys]), lambda items: self._keep(keys, items)
        )

    def _keep(self, keys: list[Key], items: Sequence[Item]) -> None:
        self._cache.update(zip(keys, items, strict=True))
        self.bytes += sum(map(self._size, items))
        if self.bytes > self._budget:
            wanted = set(self._wanted)
            for key in list(self._cache):
                if self.bytes > self._budget and key not in wanted:
                    self.bytes -= self._size(self._cache.pop(key))
        self._start()
        self.arrived.emit()


def as_image(pixels: Pixels) -> QImage:
    """A view of the pixels, which must outlive it."""
    height, width, _ = pixels.shape
    return QImage(np.ascontiguousarray(pixels).data, width, height, 3 * width, QImage.Format.Format_BGR888)
