"""What the window needs of Python's garbage collector and of its switching between threads."""

import gc
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QObject, QTimer

_COLLECT_MILLISECONDS = 2000
_FROZEN_BY_PYTHON = 1000  # Python 3.12 freezes some hundreds of its own objects


class GarbageGuard(QObject):
    """Until it is closed, cycles are freed only on the window's thread, since they may hold Qt objects.

    Collection stays on, with its thresholds as they are. A collection that starts in another thread is made
    to save what it finds, which is then collected here.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = threading.get_ident()
        self._saved_from: int | None = None  # the length of `gc.garbage` when saving began
        self._due = 0  # the oldest generation that holds saved garbage, or 0 for none
        self._timer = QTimer(self, interval=_COLLECT_MILLISECONDS)
        self._timer.timeout.connect(self._collect)
        self._timer.start()
        gc.callbacks.append(self._on_collection)

    def close(self) -> None:
        if self._timer.isActive():
            self._timer.stop()
            gc.callbacks.remove(self._on_collection)
            self._stop_saving(2)

    def _on_collection(self, phase: str, info: dict[str, int]) -> None:
        if phase == "stop":
            self._stop_saving(info["generation"])
        elif threading.get_ident() != self._thread and not gc.get_debug() & gc.DEBUG_SAVEALL:
            self._saved_from = len(gc.garbage)
            gc.set_debug(gc.get_debug() | gc.DEBUG_SAVEALL)

    def _stop_saving(self, generation: int) -> None:
        start, self._saved_from = self._saved_from, None
        if start is not None:
            gc.set_debug(gc.get_debug() & ~gc.DEBUG_SAVEALL)
            if len(gc.garbage) > start:
                del gc.garbage[start:]  # their cycles keep them alive, a generation older
                self._due = max(self._due, min(generation + 1, 2))

    def _collect(self) -> None:
        generation, self._due = self._due, 0
        if generation:
            gc.collect(generation)


@contextmanager
def favouring_the_window() -> Iterator[None]:
    """Only for an application that is ours alone. All is as before afterwards."""
    interval, thresholds = sys.getswitchinterval(), gc.get_threshold()
    freezes = gc.get_freeze_count() < _FROZEN_BY_PYTHON  # a script's own could not be told from ours
    # A repaint calls into Python many times, each of which would wait 5 ms for a busy task.
    sys.setswitchinterval(0.0002)
    gc.set_threshold(10_000)  # or reading many verdicts would set off one full collection after another
    if freezes:  # or each full collection would stop the window to walk through every module
        gc.freeze()
    try:
        yield
    finally:
        sys.setswitchinterval(interval)
        gc.set_threshold(*thresholds)
        if freezes:
            gc.unfreeze()
