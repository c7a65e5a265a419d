"""The confidences that meet a goal."""

from pathlib import Path
from typing import TYPE_CHECKING

from reviewer.api.project import Project
from reviewer.api.results.base import Result
from reviewer.core.files import write_file
from reviewer.core.progress import Progress, no_progress
from reviewer.core.setup import CONF_AFTER_NMS
from reviewer.core.source import StrPath
from reviewer.metrics.decisions.thresholds import Goal
from reviewer.reports.columns import ResultTable, Table, from_records, public
from reviewer.reports.csv_files import write_table
from reviewer.reports.labels_used import with_label_columns
from reviewer.reports.summary import Summary, input_notes
from reviewer.reports.thresholds import threshold_sentence, threshold_summary

if TYPE_CHECKING:
    from reviewer.metrics.decisions.nms_sweep import Sweep


class ThresholdsResult(Result):
    """`conf` and the rates are for all classes at one confidence, and None where there is no answer."""

    # With `tune_nms`: the settings that were tried, and the same as a table.
    sweep: "Sweep | None" = None
    nms_sweep: ResultTable | None = None

    def __init__(
        self,
        project: Project,
        model: int,
        iou: float,
        goal: Goal,
        resamples: int,
        seed: int = 0,
        progress: Progress = no_progress,
    ) -> None:
        evaluation = project.models[model]
        super().__init__(project, input_notes(evaluation))
        self.nms, self.nms_any_class = evaluation.nms, evaluation.nms_any_class
        self._summary = summary = threshold_summary(evaluation, iou, goal, resamples, seed, progress)
        self._resampling = (resamples, seed)
        overall = summary["overall"]
        self.conf: float | None = overall["conf"]
        self.precision: float | None = overall["precision"]
        self.recall: float | None = overall["recall"]
        self.f1: float | None = overall["f1"]
        self.reachable: bool = overall["reachable"]  # if not, `conf` is the nearest point
        self.price: str | None = overall["price"]  # a sentence, where the goal costs dearly
        self.missed_by: list[str] = summary["missed_by"]  # the classes that miss the goal at `conf`
        self.calibration_error: float | None = summary["calibration_error"]
        # Each class's own confidence, as `thresholds=` takes them.
        self.by_class: dict[str, float] = {
            row["name"]: row["conf"] for row in summary["classes"] if row["conf"] is not None
        }

    def __str__(self) -> str:
        return threshold_sentence(self._summary)

    @property
    def classes(self) -> ResultTable:
        return public(from_records(self._summary["classes"], ["name", *self._summary["overall"]]))

    def save(self, path: StrPath) -> None:
        """Writes a file that `thresholds=` reads: a table if its name ends in `.csv`, and else JSON."""
        if (file := Path(path)).suffix.lower() == ".csv":
            write_table(file, self._table(), self.project.inputs)
        else:
            write_file(file, self.to_json().encode() + b"\n", self.project.inputs)

    def write_html(self, path: StrPath, progress: Progress = no_progress) -> None:
        """Writes the report of `--html`, at the overall confidence."""
        from reviewer.api.results.ranking import RankResult

        goal = Goal(**self._summary["goal"])
        RankResult(self.project, self._summary["iou"], goal, *self._resampling, progress).write_html(
            path, progress
        )

    def _table(self) -> Table:
        """The first row, which has no name, is for all classes at one confidence."""
        rows = [{"name": ""} | self._summary["overall"], *self._summary["classes"]]
        if self.nms is None:
            return with_label_columns(from_records(rows), self.project.models[0].data)
        table = from_records([row | {"nms": self.nms, "nms_any_class": self.nms_any_class} for row in rows])
        table = {CONF_AFTER_NMS if name == "conf" else name: column for name, column in table.items()}
        return with_label_columns(table, self.project.models[0].data)

    def _figures(self) -> Summary:
        return self._summary

    def _testable(self) -> Summary:
        overall: Summary = self._summary["overall"]
        return self._summary | overall

    def _main_table(self) -> ResultTable:
        return self.classes

    def _csv_tables(self, progress: Progress) -> dict[str, Table]:
        return {"thresholds.csv": self._table()}
