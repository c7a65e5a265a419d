"""The confidences that meet a goal, with the NMS setting that does best."""

from reviewer.api.project import Project
from reviewer.api.results.thresholds import ThresholdsResult
from reviewer.core.progress import Progress
from reviewer.metrics.decisions.nms_sweep import Sweep, sweep
from reviewer.metrics.decisions.thresholds import Goal
from reviewer.reports.columns import Table, from_records, public
from reviewer.reports.nms_sweep import advice, sweep_summary
from reviewer.reports.summary import Summary


class TunedThresholdsResult(ThresholdsResult):
    """Every figure is with the suggested NMS. `nms_sweep` has a row for each setting that was tried."""

    def __init__(
        self,
        project: Project,
        model: int,
        iou: float,
        goal: Goal,
        resamples: int,
        seed: int,
        progress: Progress,
    ) -> None:
        self.sweep: Sweep = sweep(project.models[model], iou, goal, progress)
        tuned = project.with_nms(self.sweep.best.nms, self.sweep.best.nms_any_class)
        super().__init__(tuned, model, iou, goal, resamples, seed, progress)
        self._swept = sweep_summary(self.sweep)
        self.nms_sweep = public(from_records(self._swept["settings"]))

    def __str__(self) -> str:
        return f"{advice(self.sweep)} {super().__str__()}"

    def _figures(self) -> Summary:
        return super()._figures() | {"nms_sweep": self._swept}

    def _csv_tables(self, progress: Progress) -> dict[str, Table]:
        return super()._csv_tables(progress) | {"nms_sweep.csv": from_records(self._swept["settings"])}
