"""Any number of models, best first."""

from dataclasses import asdict

from reviewer.api.project import Project
from reviewer.api.results.base import Result
from reviewer.api.results.evaluation import EvaluationResult
from reviewer.core.progress import Progress, no_progress
from reviewer.core.source import StrPath
from reviewer.metrics.decisions.thresholds import Goal
from reviewer.reports.columns import ResultTable, Table, from_records, public, records
from reviewer.reports.labels_used import label_figures, with_label_columns
from reviewer.reports.ranking import ModelRanking
from reviewer.reports.summary import Summary, input_notes, named_notes, nms_figures, note_records
from reviewer.reports.tables import class_table


class RankResult(Result):
    """`best` names the model with the highest mAP50–95, and is None where none has an mAP.

    `tied` names those that the data cannot tell from it, and `best_for_goal` the best for the goal.
    """

    def __init__(
        self,
        project: Project,
        iou: float,
        goal: Goal,
        resamples: int,
        seed: int = 0,
        progress: Progress = no_progress,
    ) -> None:
        self.ranking = ranking = ModelRanking.of(
            project.names, project.models, iou, goal, resamples, seed, progress
        )
        super().__init__(project, named_notes(project.names, list(map(input_notes, project.models))))
        self._iou = iou
        self.best: str | None = ranking.rows[0]["name"] if ranking.rows[0]["standing"] else None
        self.best_for_goal: str = ranking.goal_row["name"]
        self.tied: list[str] = [row["name"] for row in ranking.rows if row["standing"] == "cannot tell"]

    def __str__(self) -> str:
        return str(self.ranking)

    @property
    def models(self) -> ResultTable:
        """A row for each model, best first."""
        return public(self._table())

    def write_html(self, path: StrPath, progress: Progress = no_progress) -> None:
        """Writes the report of `--html`: the ranking, and then the best model for the goal."""
        model = self.ranking.best_for_goal
        result = EvaluationResult(self.project, model, self.ranking.at_goal[model].point)
        result.write_html(path, progress, ranking=self.ranking)

    def _table(self) -> Table:
        return from_records([row | {"missed_by": ", ".join(row["missed_by"])} for row in self.ranking.rows])

    def _figures(self) -> Summary:
        first, ranking = self.project.models[0], self.ranking
        counts = [nms_figures(self.project.models[model])["suppressed"] for model in ranking.order]
        return {
            "protocol": first.protocol.name,
            "geometry": first.geometry.name,
            **label_figures(first.data),
            "iou": self._iou,
            "nms": first.nms,
            "nms_any_class": first.nms_any_class,
            "goal": asdict(self.ranking.goal),
            "best": self.best,
            "best_for_goal": self.best_for_goal,
            "models": [row | {"suppressed": count} for row, count in zip(ranking.rows, counts, strict=True)],
            "notes": note_records(self.notes),
        }

    def _testable(self) -> Summary:
        ranking = self.ranking
        best = ranking.order[0]
        return ranking.rows[0] | {
            "classes": records(class_table(self.project.models[best], ranking.at_goal[best].point)),
            "for_goal": ranking.goal_row,
            "models": {row["name"]: row for row in ranking.rows},
        }

    def _main_table(self) -> ResultTable:
        return self.models

    def _csv_tables(self, progress: Progress) -> dict[str, Table]:
        return {"ranking.csv": with_label_columns(self._table(), self.project.models[0].data)}
