"""The reports, pictures and plots that the window writes. The slow part of each runs in the background."""

from functools import partial
from pathlib import Path, PurePosixPath

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QWidget

from reviewer.api.results.comparison import COMPARISON_FILES
from reviewer.api.results.evaluation import REPORT_FILES, SHAPES_FILE
from reviewer.core.progress import Progress
from reviewer.imaging.decode import Picture, read_picture
from reviewer.imaging.request import picture_request
from reviewer.reports.ranking import ModelRanking
from reviewer.ui.canvas.backdrop import render
from reviewer.ui.canvas.scene import Scene
from reviewer.ui.panels.plot import Plot
from reviewer.ui.state.store import Store
from reviewer.ui.tasks.saver import Saver
from reviewer.ui.widgets.basics import scaled
from reviewer.ui.widgets.saving import PICTURE_TYPES, ask_folder, may_replace, write_image

_LEAST_SIDE = 1000  # a smaller picture is enlarged, so that its labels can be read
_MOST_SIDE = 4000


class Exports:
    """Each method asks for its path unless it is given one."""

    def __init__(self, window: QWidget, store: Store) -> None:
        self._window, self._store = window, store
        self.saver = Saver(window, store.said.emit)

    def _folder(self, path: Path | None, title: str, names: tuple[str, ...]) -> Path | None:
        folder = (path or ask_folder(self._window, title)) if self.saver.is_free() else None
        return folder if folder and may_replace(self._window, [folder / name for name in names]) else None

    def csv(self, path: Path | None = None) -> None:
        result = self._store.state.result
        names = (*REPORT_FILES, SHAPES_FILE) if self._store.state.point.shape_errors else REPORT_FILES
        if folder := self._folder(path, "Export the CSV report into a folder", names):
            self.saver.save(folder, lambda to, progress: result().write_csv(to, progress))

    def comparison_csv(self, path: Path | None = None) -> None:
        compare = self._store.state.comparison
        if folder := self._folder(path, "Export the comparison into a folder", COMPARISON_FILES):
            self.saver.save(folder, lambda to, progress: compare(progress).write_csv(to, progress))

    def html(self, path: Path | None = None) -> None:
        state = self._store.state
        result, compare = state.result, state.comparison if state.comparing else None
        names, standings, goal, at_goal = state.project.names, state.standings, state.goal, state.at_goal

        def write(file: Path, progress: Progress) -> None:
            ranking = ModelRanking(names, standings(progress), goal, at_goal(progress))
            result().write_html(file, progress, compare(progress).comparison if compare else None, ranking)

        if file := self.saver.ask("Export the HTML report", "report.html", "HTML (*.html)", path):
            self.saver.save(file, write)

    def picture(self, path: Path | None = None) -> None:
        state = self._store.state
        name = f"{PurePosixPath(state.data.images.names[state.image]).stem}-boxes.png"
        request, inputs = picture_request(state.data, state.image, state.orientation), state.project.inputs
        scene, font = Scene(state.rows, state.hidden), scaled(self._window.font(), 1)

        def save(file: Path, picture: Picture) -> None:
            longest = round(picture.full_width * max(picture.frame) / picture.frame[0])
            side = min(max(longest, _LEAST_SIDE), _MOST_SIDE)
            image = render(picture, scene, font, QSize(side, side), max(side // _LEAST_SIDE, 1))
            self.saver.save(file, lambda to, _: write_image(to, image, inputs))

        if file := self.saver.ask("Save the picture with its boxes", name, PICTURE_TYPES, path):
            self.saver.run(lambda _: read_picture(request, _MOST_SIDE), partial(save, file))

    def plot(self, plot: Plot, path: Path | None = None) -> None:
        inputs = self._store.state.project.inputs
        if file := self.saver.ask("Save the plot", f"{plot.objectName()}.png", PICTURE_TYPES, path):
            image = plot.as_image()
            self.saver.save(file, lambda to, _: write_image(to, image, inputs))
