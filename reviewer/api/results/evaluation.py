"""One model at one operating point."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from reviewer.api.project import Project
from reviewer.api.results.box_tables import box_table
from reviewer.api.results.evaluation_tables import EvaluationTables
from reviewer.core.cached import cached_property
from reviewer.core.files import write_file
from reviewer.core.notes import InputError, Note
from reviewer.core.progress import Progress, no_progress
from reviewer.core.setup import DEFAULT_CONF
from reviewer.core.source import StrPath
from reviewer.core.wording import as_flag, sentence
from reviewer.metrics.choices import RESAMPLES
from reviewer.metrics.geometry_maps import GeometryMap, geometry_choices, geometry_maps, unmeasured
from reviewer.metrics.point import OperatingPoint
from reviewer.reports import tables
from reviewer.reports.columns import ResultTable, Table, public
from reviewer.reports.figures import confidence_text, decimal, exact, percent
from reviewer.reports.summary import (
    Summary,
    key_value_table,
    note_records,
    settings,
    similarity_text,
    summary,
)

if TYPE_CHECKING:
    from reviewer.api.review.applied import AppliedReview
    from reviewer.health.findings.finding import Finding
    from reviewer.reports.comparison import Comparison
    from reviewer.reports.ranking import ModelRanking
    from reviewer.reports.shapes import ShapeReport

REPORT_FILES = tuple(
    f"{name}.csv" for name in ("summary", "classes", "images", "boxes", "pr_curves", "confusion", "slices")
)
SHAPES_FILE = "shapes.csv"  # joins them where there are shapes
FINDINGS_FILE = "findings.csv"  # joins them where findings are asked for


class EvaluationResult(EvaluationTables):
    """The figures are named as in the JSON, and are None where undefined. The tables are the CSV report's.

    `evaluation` and `point` hold the arrays behind them.
    """

    def __init__(
        self,
        project: Project,
        model: int,
        point: OperatingPoint,
        verdicts: "AppliedReview | None" = None,
        conf: float = DEFAULT_CONF,
        every_geometry: bool = False,
    ) -> None:
        """Where `point` has a confidence for each class, `conf` is for those that the `verdicts` bring in.

        `every_geometry` gives the mAP of each, as the window does, even where one was chosen.
        """
        self._one_geometry = bool(project.setup.geometry) and not every_geometry
        self.model, self.name = model, project.names[model]
        self.evaluation, self.point = project.models[model], point
        self._verdicts, self._conf = verdicts, conf
        self.review = project.review_of(model, verdicts.review) if verdicts else None
        self._findings: list[Finding] | None = None
        self._reports_findings = False
        super().__init__(project, self.evaluation.notes)
        self._notes += verdicts.notes if verdicts else []
        self.geometry = self.evaluation.geometry.name
        self.tp, self.fp, self.fn = point.tp, point.fp, point.fn
        self.precision, self.recall, self.f1 = point.precision, point.recall, point.f1
        self.miss_rate, self.false_alarm_rate = point.miss_rate, point.false_alarm_rate
        self.map, self.map50 = point.map, self.evaluation.map50
        self.map75, self.map50_95 = self.evaluation.map75, self.evaluation.map50_95

    @classmethod
    def of(
        cls, project: Project, progress: Progress, findings: bool = False, corrected: bool = False
    ) -> "EvaluationResult":
        """Of the first model, with the project's own settings and verdict files. `findings` join its JSON."""
        verdicts = None
        if project.setup.verdicts:
            from reviewer.api.review.applied import apply_verdicts

            verdicts = apply_verdicts(project.models[0], project.setup.verdicts, progress)
            project = project.with_corrected_labels(verdicts.review) if corrected else project
        result = cls(project, 0, project.point(explain=True), verdicts, project.setup.conf)
        if findings:
            result._reports_findings = True
            result._find(progress)
        return result

    def __str__(self) -> str:
        return sentence(
            "At {similarity} {iou} and confidence {conf}, {name} finds {tp:,} of "
            "{objects:# object|# objects}, with {fp:# false positive|# false positives}. "
            "Precision {precision}, recall {recall}, mAP50 {map50}, mAP50–95 {map50_95}.",
            name=self.name,
            similarity=similarity_text(self.evaluation),
            iou=exact(self.point.iou),
            conf=confidence_text(self.point.conf),
            tp=self.tp,
            objects=self.tp + self.fn,
            fp=self.fp,
            precision=percent(self.precision),
            recall=percent(self.recall),
            map50=decimal(self.map50),
            map50_95=decimal(self.map50_95),
        )

    @property
    def findings(self) -> "list[Finding]":
        """Why the model is weak, the most important first. The first use may measure the pictures."""
        return list(self._find(no_progress))

    def _find(self, progress: Progress) -> "list[Finding]":
        from reviewer.api.findings import findings_of

        if self._findings is None:
            self._findings = findings_of(self.project, self.model, self.point, progress, review=self.review)
        return self._findings

    @property
    def errors(self) -> dict[str, Any]:
        """`fp` and `fn` count the errors by reason, and `map_cost` is the mAP that each type costs."""
        return self.point.errors

    @property
    def coco(self) -> dict[str, float | None]:
        """The twelve figures that pycocotools prints, or its ten for keypoints, whatever the protocol."""
        return self.evaluation.coco_summary()

    @cached_property
    def _geometry_maps(self) -> dict[str, GeometryMap]:
        names = [self.geometry] if self._one_geometry else geometry_choices([self.evaluation])
        return geometry_maps(self.evaluation, names)

    @property
    def geometries(self) -> dict[str, dict[str, float | None]]:
        """`map50` and `map50_95` in each geometry that both sides have, or only in one that was chosen."""
        return {name: each.figures() for name, each in self._geometry_maps.items()}

    @cached_property
    def _shapes(self) -> "tuple[ShapeReport | None, list[Note]]":
        if (errors := self.point.shape_errors) is None:
            return None, []
        from reviewer.reports.shapes import shape_report

        try:
            return shape_report(self.point, errors), []
        except InputError as error:
            return None, [unmeasured(errors.measures.name, error)]

    @property
    def shape_report(self) -> "ShapeReport | None":
        return self._shapes[0]

    @property
    def shape_errors(self) -> Summary | None:
        """What goes wrong with the masks, rotated boxes or keypoints. None for plain boxes."""
        return self.shape_report.figures() if self.shape_report else None

    @property
    def shapes(self) -> ResultTable:
        """Masks by class, angle errors by size, or each keypoint. It is empty for plain boxes."""
        return public(self.shape_report.table if self.shape_report else {})

    def _slow_notes(self) -> list[Note]:
        notes = [note for each in self._geometry_maps.values() for note in each.notes]
        codes = {note.code for note in notes}
        return notes + [note for note in self._shapes[1] if note.code not in codes]

    @cached_property
    def reviewed(self) -> Summary | None:
        """With verdicts, the figures against the corrected labels, unless all the figures are."""
        if self.project.corrections:
            return None
        return self._verdicts.summary(self.point, self._conf) if self._verdicts else None

    @cached_property
    def _summary(self) -> Summary:
        figures = summary(self.evaluation, self.point) | {"geometries": self.geometries}
        if self.point.shape_errors:
            figures["shape_errors"] = self.shape_errors
        return figures | ({"reviewed": self.reviewed} if self.reviewed else {})

    def _figures(self) -> Summary:
        found = (
            {"findings": [each.to_dict(as_flag) for each in self.findings]} if self._reports_findings else {}
        )
        return self._summary | found | {"notes": note_records(self.notes)}

    def _main_table(self) -> ResultTable:
        return self.classes

    def _csv_tables(self, progress: Progress) -> dict[str, Table]:
        point = self.point
        contents = (
            key_value_table(self._figures() | {"input": settings(point.data)}),
            tables.class_table(self.evaluation, point),
            tables.image_table(point.data, point.images),
            box_table(point, self.review, progress),
            tables.curve_table(point),
            tables.confusion_table(point),
            self._slice_table(),
        )
        more = {SHAPES_FILE: self.shape_report.table} if self.shape_report else {}
        if self._reports_findings:
            from reviewer.reports.findings import findings_table

            more[FINDINGS_FILE] = findings_table(self.findings)
        return dict(zip(REPORT_FILES, contents, strict=True)) | more

    def write_html(
        self,
        path: StrPath,
        progress: Progress = no_progress,
        comparison: "Comparison | None" = None,
        ranking: "ModelRanking | None" = None,
        resamples: int = RESAMPLES,
        seed: int = 0,
    ) -> None:
        """Writes the self-contained report of `--html`. It leads with the `ranking` of all models."""
        from reviewer.api.findings import affordable_findings
        from reviewer.api.results.report_notes import report_notes
        from reviewer.reports.html_report import html_report
        from reviewer.reports.ranking import ModelRanking

        project = self.project
        ranking = ranking or ModelRanking.of(
            project.names, project.models, self.point.iou, project.goal, resamples, seed, progress
        )
        findings, left_out = (
            affordable_findings(project, self.model, self.point, progress, ranking.goal, self.review)
            if self._findings is None
            else (self._findings, [])
        )
        page = html_report(
            (self.name, self.evaluation, self.point),
            ranking,
            self._slicings,
            [*report_notes(project, self.model), *self._slow_notes(), *left_out],
            self.geometries,
            self.shape_report,
            comparison,
            findings,
            progress,
        )
        write_file(Path(path), page, self.project.inputs)

    def write_fixed_labels(
        self, folder: StrPath, format: str | None = None, progress: Progress = no_progress
    ) -> None:
        """Writes the truth with the verdicts applied into a new folder. Any remarks join the `notes`."""
        if self._verdicts is None:
            raise InputError("needs-option", "there is nothing to fix without {@verdicts}")
        self.notes += self._verdicts.export_labels(Path(folder), format, progress)
