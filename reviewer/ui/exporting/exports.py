"""The reports, pictures and plots that the window writes. The slow part of each runs in the background."""

from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QWidget

from reviewer.api.results.base import Result
from reviewer.api.results.evaluation import EvaluationResult
from reviewer.core.progress import Progress
from reviewer.core.tasks import Work
from reviewer.exporting.destination import new_folder, source_folders
from reviewer.imaging.decode import Picture, read_picture
from reviewer.imaging.request import picture_request
from reviewer.reports.ranking import ModelRanking
from reviewer.ui.canvas.backdrop import render
from reviewer.ui.canvas.scene import Scene
from reviewer.ui.exporting.shown import is_filtered, reported
from reviewer.ui.panels.plot import Plot
from reviewer.ui.state.commands import Command
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.state.train_size import TRAIN_SIZE
from reviewer.ui.tasks.saver import Saver
from reviewer.ui.widgets.basics import scaled
from reviewer.ui.widgets.saving import PICTURE_TYPES, write_image

if TYPE_CHECKING:
    from reviewer.api.results.audit import AuditResult

_LEAST_SIDE = 1000  # a smaller picture is enlarged, so that its labels can be read
_MOST_SIDE = 4000


def _result(state: State, selection: bool) -> Callable[[], EvaluationResult]:
    """The slow work of a report."""
    whole = state.result
    if not selection:
        return whole
    from reviewer.api.results.selection import SelectionResult

    subset, labels = reported(state), state.chosen
    return lambda: SelectionResult(whole(), subset, labels)


def _audit(state: State) -> "Work[AuditResult]":
    from reviewer.api.results.audit import AuditResult

    return partial(AuditResult, state.project, TRAIN_SIZE(state), model=state.model, point=state.point)


def _report_title(kind: str, state: State, selection: bool) -> str:
    """While a filter is in force, it says what the report covers."""
    of = " of this selection" if selection else " of everything" * is_filtered(state)
    return f"{kind} report{of}"


class Exports:
    """Each method asks for its path unless it is given one."""

    def __init__(self, window: QWidget, store: Store) -> None:
        self._window, self._store = window, store
        self.saver = Saver(window, store.said.emit)

    def dataset(self, what: str = "") -> None:
        from reviewer.ui.exporting.dialog import ExportDialog

        if self.saver.is_free():
            ExportDialog(self._window, self._store.state, self.saver, what).open()

    def commands(self, can_report: Callable[[State], bool]) -> list[Command]:
        """The first entries of the Export menu."""

        def report(name: str, kind: str, keys: str) -> list[Command]:
            run = getattr(self, name)
            whole = Command(
                f"export_{name}",
                f"{kind} report…",
                run,
                keys,
                can_report,
                retitled=lambda s: f"{_report_title(kind, s, False)}…",
            )
            part = Command(
                f"export_{name}_selection",
                f"{name.upper()} report of this selection…",
                partial(run, selection=True),
                enabled=lambda state: can_report(state) and bool(len(state.image_order)),
                applies=lambda state: state.mode == "scored" and is_filtered(state),
            )
            return [whole, part]

        dataset = Command("export_dataset", "&Dataset, crops or files…", self.dataset, "Ctrl+D")
        return [dataset, *report("csv", "&CSV", "Ctrl+E"), *report("html", "&HTML", "Ctrl+Shift+E")]

    def _remark(self, selection: bool) -> str:
        is_wider = is_filtered(self._store.state) and not selection
        return "It covers everything. The Export menu also has a report of this selection." * is_wider

    def _tables(
        self, path: Path | None, title: str, name: str, result: Work[Result], remark: str = ""
    ) -> None:
        sources = source_folders(*(model.data for model in self._store.state.project.models))

        def write(folder: Path, progress: Progress) -> None:
            with new_folder(folder, sources=sources) as draft:
                result(progress).write_csv(draft.folder, progress)

        if folder := self.saver.ask_folder(title, name, path):
            self.saver.save(folder, write, remark)

    def csv(self, path: Path | None = None, selection: bool = False) -> None:
        state = self._store.state
        result, title = _result(state, selection), f"Export the {_report_title('CSV', state, selection)}"
        self._tables(path, title, "report", lambda _: result(), self._remark(selection))

    def audit_csv(self, path: Path | None = None) -> None:
        self._tables(path, "Export the audit", "audit", _audit(self._store.state))

    def audit_html(self, path: Path | None = None) -> None:
        audit = _audit(self._store.state)
        if file := self.saver.ask("Export the audit", "audit.html", "HTML (*.html)", path):
            self.saver.save(file, lambda to, progress: audit(progress).write_html(to, progress))

    def comparison_csv(self, path: Path | None = None) -> None:
        self._tables(path, "Export the comparison", "comparison", self._store.state.comparison)

    def html(self, path: Path | None = None, selection: bool = False) -> None:
        state = self._store.state
        result, compare = _result(state, selection), state.comparison if state.comparing else None
        names, standings, goal, at_goal = state.project.names, state.standings, state.goal, state.at_goal

        def write(file: Path, progress: Progress) -> None:
            if selection:
                result().write_html(file, progress)
                return
            ranking = ModelRanking(names, standings(progress), goal, at_goal(progress))
            result().write_html(file, progress, compare(progress).comparison if compare else None, ranking)

        title = f"Export the {_report_title('HTML', state, selection)}"
        if file := self.saver.ask(title, "report.html", "HTML (*.html)", path):
            self.saver.save(file, write, self._remark(selection))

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
