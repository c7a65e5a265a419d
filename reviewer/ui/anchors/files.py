"""What the panel reads and writes."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from reviewer.anchors.custom import read_set, set_file
from reviewer.anchors.sets import AnchorSet
from reviewer.core.files import write_file
from reviewer.core.progress import Progress
from reviewer.reports.anchors import target_table
from reviewer.reports.csv_files import write_table
from reviewer.ui.anchors.survey import Survey
from reviewer.ui.state.store import Store
from reviewer.ui.tasks.runner import TaskRunner
from reviewer.ui.widgets.saving import ask_existing, ask_file, attempt


class AnchorFiles:
    def __init__(self, panel: QWidget, store: Store) -> None:
        self._panel, self._store = panel, store
        self._read: list[Path] = []
        self.runner = TaskRunner(panel)

    def open_set(self, use: Callable[[AnchorSet], None]) -> None:
        if path := ask_existing(self._panel, "Open an anchor set", "Anchor sets (*.json *.yaml *.yml)"):
            self._read.append(path)
            attempt(self._panel, lambda: use(read_set(path)))

    def save_set(self, anchors: AnchorSet) -> None:
        def write(path: Path, inputs: list[Path], progress: Progress) -> None:
            write_file(path, set_file(anchors), inputs)

        self._save("Save the anchor set", "anchors.json", "JSON (*.json)", write)

    def export_targets(self, survey: Survey) -> None:
        def write(path: Path, inputs: list[Path], progress: Progress) -> None:
            write_table(path, target_table(survey.coverage, survey.iou, progress), inputs, progress)

        self._save("Export the training targets", "anchor-targets.csv", "CSV (*.csv)", write)

    def _save(
        self, title: str, name: str, types: str, write: Callable[[Path, list[Path], Progress], None]
    ) -> None:
        panel, said = self._panel, self._store.said
        if self.runner.busy:
            said.emit("Another export is still running")
        elif path := ask_file(panel, title, name, types):
            inputs = [*self._store.state.project.inputs, *self._read]
            self.runner.run(partial(write, path, inputs), lambda _: said.emit(f"Saved {path}"))
