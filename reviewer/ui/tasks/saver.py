"""Writes files in the background, one export at a time."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from reviewer.core.progress import Progress
from reviewer.ui.tasks.runner import TaskRunner
from reviewer.ui.widgets.saving import ask_export_folder, ask_file


class Saver(TaskRunner):
    def __init__(self, owner: QWidget, say: Callable[[str], object]) -> None:
        super().__init__(owner)
        self._owner, self._say = owner, say

    def is_free(self) -> bool:
        """If it is not, the user is told."""
        if self.busy:
            self._say("Another export is still running")
        return not self.busy

    def ask(self, title: str, name: str, types: str, path: Path | None = None) -> Path | None:
        """The file to write: `path`, or else the user's choice."""
        return (path or ask_file(self._owner, title, name, types)) if self.is_free() else None

    def ask_folder(
        self, title: str, name: str, path: Path | None = None, parent: QWidget | None = None
    ) -> Path | None:
        """Likewise for an export of several files, whose folder is always new or empty."""
        return (path or ask_export_folder(parent or self._owner, title, name)) if self.is_free() else None

    def save(self, path: Path, write: Callable[[Path, Progress], object], remark: str = "") -> None:
        self.run(partial(write, path), lambda _: self.say_saved(path, remark))

    def say_saved(self, path: Path, remark: str = "") -> None:
        self._say(f"Saved {path}" + f". {remark}" * bool(remark))
