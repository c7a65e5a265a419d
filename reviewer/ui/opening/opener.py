"""Every way of opening data. A load that fails leaves the open data as it was."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from reviewer.api.project import Project
from reviewer.core.bundled import demo_setup, is_demo
from reviewer.core.setup import REVIEW_SUFFIX, Setup
from reviewer.core.tasks import delayed
from reviewer.review.storage.file import saved_setup
from reviewer.review.storage.index import reviews_folder
from reviewer.ui.opening.dialog import OpenDialog
from reviewer.ui.opening.drops import arranged, takes_pictures
from reviewer.ui.opening.loading import Failure, Sample, load, runs_models
from reviewer.ui.opening.reader import Allowed, LoadTask
from reviewer.ui.state.store import Store
from reviewer.ui.tasks.runner import TaskRunner
from reviewer.ui.widgets import settings
from reviewer.ui.widgets.saving import ask_existing

_FIRST_PAINT_SECONDS = 0.1  # left to the window alone


class Opener(QObject):
    def __init__(self, window: QWidget, store: Store) -> None:
        super().__init__(window)
        self._window, self._store = window, store
        self._dialog: OpenDialog | None = None
        self._unfinished: Setup | None = None  # whose models are running, or were stopped
        self.runner, self._ahead = TaskRunner(self), TaskRunner(self)
        self.model_runner = TaskRunner(self)  # its own, so that a change of the open data does not stop a run
        store.changed.connect(self._work_ahead)
        self._worked_on: object = None
        store.setup_wanted.connect(self._change)

    @property
    def dialog(self) -> OpenDialog:
        if self._dialog is None:
            self._dialog = OpenDialog(self._window)
            self._dialog.opened.connect(self._loaded)
            self._dialog.run_wanted.connect(lambda setup, allowed: self.open(setup, None, allowed))
        return self._dialog

    @property
    def _current(self) -> Setup:
        """The user's own open files, as a starting point."""
        own = self._store.loaded and not is_demo(self._store.state.setup)
        return self._store.state.setup if own else Setup()

    def ask(self) -> None:
        self.dialog.offer(self._unfinished or self._current)

    def add_predictions(self) -> None:
        self.dialog.offer(self._store.state.setup)
        self.dialog.form.ask_for_predictions()

    def drop(self, paths: Sequence[Path]) -> None:
        if len(paths) == 1 and paths[0].suffix.lower() == REVIEW_SUFFIX:
            self.resume(paths[0])
        else:
            joins = self._store.loaded and takes_pictures(self._store.state.data, paths)
            self.dialog.offer(arranged(paths, self._current, joins))

    def resume(self, path: Path | None = None) -> None:
        own = reviews_folder()
        if review := path or ask_existing(
            self._window, "Resume a review", f"Reviews (*{REVIEW_SUFFIX})", own if own.is_dir() else None
        ):
            self.runner.run(lambda progress: saved_setup(review), self.open)

    def open(self, setup: Setup, reading: LoadTask | None = None, allowed: Allowed = frozenset()) -> None:
        self._stop_loading()
        self._unfinished = setup if runs_models(setup) else None
        runner = self.model_runner if self._unfinished else self.runner
        runner.run(lambda progress: load(setup, progress, reading, allowed), self._loaded)

    def _stop_loading(self) -> None:
        self.runner.cancel()
        self.model_runner.cancel()

    def demo(self) -> None:
        self.open(demo_setup())

    def reload(self) -> None:
        if self._store.state.setup.sources:
            self.open(self._store.state.setup)
        else:
            self._store.said.emit("This data did not come from files")

    def ask_thresholds(self) -> None:
        if path := ask_existing(self._window, "Load per-class thresholds", "Thresholds (*.json *.csv)"):
            self._store.change_setup(thresholds=path, nms=None, nms_any_class=False)

    def remember(self) -> None:
        if self._current.sources:
            settings.remember(self._current)

    def _work_ahead(self) -> None:
        """Ranks the suspect labels while the user takes a first look, so that the queue opens at once."""
        project = self._store.state.project.origin
        if project is not self._worked_on:
            self._worked_on = project
            rank = delayed(_FIRST_PAINT_SECONDS, lambda progress: project.review.queues.rank_all(progress))
            self._ahead.run(rank, lambda _: None)

    def _change(self, setup: Setup) -> None:
        project = self._store.state.project
        if setup.sources != project.setup.sources:
            self.open(setup)
        else:
            datasets = [model.data for model in project.with_original_labels().models]
            self.runner.run(lambda progress: Project(datasets, setup).prepare(progress), self._store.open)

    def _loaded(self, result: Project | Failure | Sample) -> None:
        self._unfinished = None
        if isinstance(result, Failure):
            self.dialog.offer(result.setup, result)
            return
        assert isinstance(result, Project)
        self._stop_loading()
        self.remember()
        self._store.open(result)
        self.remember()
