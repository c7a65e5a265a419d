"""Applies an NMS setting to every model: at once if that is quick, and else in a task."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from reviewer.api.project import Project
from reviewer.core.notes import InputError
from reviewer.core.progress import Progress
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.tasks.runner import TaskRunner
from reviewer.ui.widgets.saving import show_refusal


class NmsSetting(NamedTuple):
    iou: float | None = None  # None is off
    any_class: bool = False

    @classmethod
    def of(cls, state: State) -> "NmsSetting":
        return cls(state.evaluation.nms, state.evaluation.nms_any_class)


class NmsChanger(TaskRunner):
    """A task is left to finish while the slider moves on, and the newest setting then follows it."""

    refused = Signal()

    def __init__(self, parent: QObject, store: Store) -> None:
        super().__init__(parent)
        self._store, self._wanted = store, NmsSetting()
        store.replaced.connect(self.cancel)

    @property
    def wanted(self) -> NmsSetting:
        """The setting that is in force, or on its way."""
        return self._wanted if self.busy else NmsSetting.of(self._store.coming)

    def choose(self, setting: NmsSetting) -> None:
        if setting == self.wanted:
            return
        self._wanted, project = setting, self._store.state.project.with_nms(*setting)
        if self._is_quick(project, setting):
            self.cancel()
            self._store.change(project=project)
        elif not self.busy:
            self.run(partial(_prepared, project), partial(self._adopt, setting), self._refuse)

    def _is_quick(self, project: Project, setting: NmsSetting) -> bool:
        models = project.models
        is_small = sum(len(model.data.predictions) for model in models) <= self._store.pending.large
        has_pairs = setting.iou is None or all(each.suppressor.is_quick(setting.any_class) for each in models)
        return is_small and has_pairs and all(model.has_overlaps for model in models)

    def _adopt(self, setting: NmsSetting, project: Project) -> None:
        wanted = self._wanted
        if wanted != setting:
            self.choose(wanted)
        if wanted == setting or self.busy:
            self._store.change(project=project)

    def _refuse(self, error: InputError) -> None:
        self.refused.emit()
        show_refusal(self, error)


def _prepared(project: Project, progress: Progress) -> Project:
    for model in project.models:
        if model.nms is not None:
            model.suppressor.prepare(model.nms_any_class, progress)
        progress("Suppressing", 0, 0)
        model.prepare()
    return project
