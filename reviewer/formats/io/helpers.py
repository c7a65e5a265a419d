"""What the processes that `read_ahead` starts have decoded so far."""

from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any

from reviewer.core.tasks import Task


class Helpers:
    """Each task streams dictionaries, by file and piece. With no tasks, the reader decodes everything."""

    def __init__(self, tasks: Sequence[Task[Any]] = ()) -> None:
        self.tasks = tasks
        self._finished: dict[tuple[Path, Hashable], Any] = {}

    def take(self, path: Path, piece: Hashable) -> Any:
        """The decoded piece, or None. Once the reader meets a helper's work, the helpers stop."""
        for task in self.tasks:
            for batch in task.take():
                self._finished |= batch
            if (path, piece) in self._finished:
                task.cancel()
        return self._finished.pop((path, piece), None)
