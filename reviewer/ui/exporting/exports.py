"""Everything that the window writes. The slow part of each runs in the background."""

from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePosixPath

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QWidget

from reviewer.api.results.comparison import COMPARISON_FILES
from reviewer.api.results.evaluation import REPORT_FILES
from reviewer.api.review.applied import AppliedReview
from reviewer.core.notes import InputError, Note
from reviewer.core.progress import Progress
from reviewer.core.wording import counted
from reviewer.imaging.decode import Picture, read_picture
from reviewer.imaging.request import picture_request
from reviewer.review.shapes import NeedsShape
from reviewer.ui.canvas.backdrop import render
from reviewer.ui.canvas.scene import Scene
from reviewer.ui.panels.plot import Plot
from reviewer.ui.review.dialogs import inform, offer_boxes_only
from reviewer.ui.state.store import Store
from reviewer.ui.tasks.runner import TaskRunner
from reviewer.ui.widgets.basics import scaled
from reviewer.ui.widgets.saving import (
    PICTURE_TYPES,
    ask_file,
    ask_folder,
    ask_new_folder,
    complain,
    may_replace,
    write_image,
)
from reviewer.ui.widgets.wording import worded

_LEAST_SIDE = 1000  # a smaller picture is enlarged, so that its labels can be read
_MOST_SIDE = 4000


class Exports:
    """Each method asks for its path unless it is given one."""

    def __init__(self, window: QWidget, store: Store) -> None:
        self._window, self._store = window, store
        self.runner = TaskRunner(window)

    def _run(self, path: Path, work: Callable[[Progress], None]) -> None:
        self.runner.run(
            work,
            lambda _: self._store.said.emit(f"Saved {path}"),
            lambda error: complain(self._window, error),
        )

    def _is_free(self) -> bool:
        if self.runner.busy:
            self._store.said.emit("Another export is still running")
        return not self.runner.busy

    def _file(self, path: Path | None, title: str, name: str, types: str) -> Path | None:
        return (path or ask_file(self._window, title, name, types)) if self._is_free() else None

    def _folder(self, path: Path | None, title: str, names: tuple[str, ...]) -> Path | None:
        folder = (path or ask_folder(self._window, title)) if self._is_free() else None
        return folder if folder and may_replace(self._window, [folder / name for name in names]) else None

    def csv(self, path: Path | None = None) -> None:
        result = self._store.state.result
        if folder := self._folder(path, "Export the CSV report into a folder", REPORT_FILES):
            self._run(folder, lambda progress: result().write_csv(folder, progress))

    def _applied(self) -> AppliedReview:
        state = self._store.state
        return AppliedReview(state.review, state.evaluation, state.project.inputs)

    def verdicts(self, path: Path | None = None) -> None:
        if file := self._file(path, "Export the verdicts", "verdicts.csv", "CSV (*.csv)"):
            self._run(file, partial(self._applied().export_verdicts, file))

    def fixed_labels(self, kind: str, path: Path | None = None) -> None:
        applied = self._applied()

        def done(folder: Path, notes: list[Note]) -> None:
            self._store.said.emit(f"Saved {folder}")
            remarks = [worded(note) for note in notes]
            if unfit := sum(effect.entry.corrects for effect in applied.review.unfit):
                count = counted(unfit, "correction")
                remarks.insert(0, f"Not applied, as they no longer fit: {count}. See Review > All verdicts.")
            if remarks:
                inform(self._window, "\n\n".join([f"Saved {folder}", *remarks]))

        def failed(error: InputError) -> None:
            if isinstance(error, NeedsShape):
                offer_boxes_only(self._window, self._store, error, "Nothing was written.")
            else:
                complain(self._window, error)

        title = "Name a new folder for the corrected labels"
        if self._is_free() and (folder := path or ask_new_folder(self._window, title, "corrected-labels")):
            write = partial(applied.export_labels, folder, kind, process=True)
            self.runner.run(write, lambda notes: done(folder, notes), failed)

    def comparison_csv(self, path: Path | None = None) -> None:
        compare = self._store.state.comparison
        if folder := self._folder(path, "Export the comparison into a folder", COMPARISON_FILES):
            self._run(folder, lambda progress: compare(progress).write_csv(folder, progress))

    def html(self, path: Path | None = None) -> None:
        state = self._store.state
        result, compare = state.result, state.comparison if state.comparing else None

        def write(file: Path, progress: Progress) -> None:
            result().write_html(file, progress, compare(progress).comparison if compare else None)

        if file := self._file(path, "Export the HTML report", "report.html", "HTML (*.html)"):
            self._run(file, partial(write, file))

    def picture(self, path: Path | None = None) -> None:
        state = self._store.state
        name = f"{PurePosixPath(state.data.images.names[state.image]).stem}-boxes.png"
        request, inputs = picture_request(state.data, state.image, state.orientation), state.project.inputs
        scene, font = Scene(state.rows, state.hidden), scaled(self._window.font(), 1)

        def save(file: Path, picture: Picture) -> None:
            side = min(
                max(round(picture.full_width * max(picture.frame) / picture.frame[0]), _LEAST_SIDE),
                _MOST_SIDE,
            )
            image = render(picture, scene, font, QSize(side, side), max(side // _LEAST_SIDE, 1))
            self._run(file, lambda progress: write_image(file, image, inputs))

        if file := self._file(path, "Save the picture with its boxes", name, PICTURE_TYPES):
            self.runner.run(
                lambda progress: read_picture(request, _MOST_SIDE), lambda picture: save(file, picture)
            )

    def plot(self, plot: Plot, path: Path | None = None) -> None:
        inputs = self._store.state.project.inputs
        if file := self._file(path, "Save the plot", f"{plot.objectName()}.png", PICTURE_TYPES):
            image = plot.as_image()
            self._run(file, lambda progress: write_image(file, image, inputs))
