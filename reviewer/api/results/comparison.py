"""Whether model B is better than model A."""

from dataclasses import asdict

import numpy as np

from reviewer.api.project import Project
from reviewer.api.results.base import Result
from reviewer.api.results.evaluation import EvaluationResult
from reviewer.core.notes import Note
from reviewer.core.progress import Progress, no_progress
from reviewer.core.source import StrPath
from reviewer.metrics.choices import RESAMPLES, EqualIn, check_choice
from reviewer.metrics.decisions.comparison import Baseline, Changes, deltas
from reviewer.reports.columns import ResultTable, Table, Text, from_records, public
from reviewer.reports.comparison import CHANGE_TITLES, Comparison
from reviewer.reports.labels_used import label_figures, with_label_columns
from reviewer.reports.summary import Summary, named_notes
from reviewer.reports.tables import BoxRows

COMPARISON_FILES = ("comparison.csv", "comparison_classes.csv", "comparison_changes.csv")


class ComparisonResult(Result):
    """`a` and `b` are the models' own results. Each `delta` is B's figure less A's, with its interval."""

    def __init__(
        self,
        project: Project,
        pair: tuple[int, int],
        baseline: Baseline,
        changes: Changes,
        resamples: int = RESAMPLES,
        seed: int = 0,
        progress: Progress = no_progress,
    ) -> None:
        self.a = a = EvaluationResult(project, pair[0], changes.a)
        self.b = b = EvaluationResult(project, pair[1], changes.b)
        super().__init__(project, named_notes((a.name, b.name), (a._notes, b._notes)))
        self._resampling = (resamples, seed)
        models = (a.evaluation, b.evaluation)
        self.delta = deltas(models, (a.point, b.point), resamples, seed, progress)
        self.comparison = Comparison(models, (a.name, b.name), baseline, changes, self.delta)
        self.verdict = self.delta["map50_95"].verdict
        self.objects = dict(changes.objects)  # how many are found by `both`, `only_a`, `only_b` and `neither`

    @classmethod
    def of(
        cls, project: Project, equal: EqualIn, resamples: int, seed: int, progress: Progress
    ) -> "ComparisonResult":
        """Of the first two models, with the project's own settings."""
        baseline = Baseline(project.point(0), equal)
        changes = Changes(*(baseline.point_of(project.models[i], project.point(i).conf) for i in (0, 1)))
        if equal != "confidence" and 1 in project.class_confs:
            template = "The per-class confidences are for {b}, and are not used: {a} sets the baseline."
            remedy = "Give that model first."
            project.notes.append(
                Note("unused-thresholds", template, remedy=remedy, a=project.names[0], b=project.names[1])
            )
        return cls(project, (0, 1), baseline, changes, resamples, seed, progress)

    def _slow_notes(self) -> list[Note]:
        return named_notes((self.a.name, self.b.name), (self.a.notes, self.b.notes))

    def __str__(self) -> str:
        return self.comparison.verdict

    @property
    def deltas(self) -> ResultTable:
        return public(self.comparison.delta_table())

    @property
    def classes(self) -> ResultTable:
        return public(self.comparison.class_table())

    @property
    def changes(self) -> ResultTable:
        """Objects lost and gained, and false alarms new and gone, by the reason for the error."""
        return public(self._change_table())

    def changed_boxes(self, change: str) -> ResultTable:
        """The objects that are "lost" or "gained", or the false alarms that are "new" or "gone"."""
        check_choice("change", change, CHANGE_TITLES)
        return public(BoxRows(*self.comparison.changes.kinds[change]).table())

    def write_html(self, path: StrPath, progress: Progress = no_progress) -> None:
        """Writes the self-contained report of `--html`: model B's, with the comparison."""
        self.b.write_html(path, progress, self.comparison, None, *self._resampling)

    def _change_table(self) -> Table:
        rows = [
            {"change": CHANGE_TITLES[kind], "reason": reason, "count": count}
            for kind, reasons in self.comparison.change_counts().items()
            for reason, count in reasons.items()
        ]
        return from_records(rows, ("change", "reason", "count"))

    def _figures(self) -> Summary:
        return {
            "names": {"a": self.a.name, "b": self.b.name},
            **label_figures(self.a.point.data),
            "equal": {
                "in": self.comparison.baseline.equal_in,
                "reached": not self.comparison.short_of_baseline,
            },
            "a": self.a._figures(),
            "b": self.b._figures(),
            "delta": {name: asdict(delta) | {"verdict": delta.verdict} for name, delta in self.delta.items()},
            "objects": self.objects,
            "changes": self.comparison.change_counts(),
        }

    def _testable(self) -> Summary:
        return self._figures() | self.b._figures()

    def _main_table(self) -> ResultTable:
        return self.deltas

    def _csv_tables(self, progress: Progress) -> dict[str, Table]:
        every_row = np.zeros(len(self.delta), int)
        names: Table = {"model_a": Text([self.a.name], every_row), "model_b": Text([self.b.name], every_row)}
        contents = (
            with_label_columns(self.comparison.delta_table() | names, self.a.point.data),
            self.comparison.class_table(),
            self._change_table(),
        )
        return dict(zip(COMPARISON_FILES, contents, strict=True))
