"""Every split of a dataset: what it holds, and what is wrong with it."""

from pathlib import Path

from reviewer.api.corrected_audit import auditor_of
from reviewer.api.project import Project
from reviewer.api.results.base import Result
from reviewer.core.files import input_files, write_file
from reviewer.core.progress import Progress, no_progress
from reviewer.core.setup import DEFAULT_TRAIN_SIZE
from reviewer.core.source import StrPath
from reviewer.core.wording import counted
from reviewer.formats.io.files import absolute
from reviewer.metrics.point import OperatingPoint
from reviewer.reports.audit import tables
from reviewer.reports.audit.figures import audit_figures, audit_sizes, leak_figures, leak_rows, twin_counts
from reviewer.reports.columns import ResultTable, Table, from_records, public
from reviewer.reports.summary import Summary, note_records

_PLAIN_NAMES = ("data.yaml", "labels", "annotations")  # that say less than their folder's does


class AuditResult(Result):
    """`audit` has the images and objects behind each number.

    `model` has the figures of any predictions, on `all` their images and `without_leaked`.
    """

    def __init__(
        self,
        project: Project,
        train_size: int = DEFAULT_TRAIN_SIZE,
        progress: Progress = no_progress,
        model: int = 0,
        point: OperatingPoint | None = None,  # by default the project's
    ) -> None:
        self.audit = audit = auditor_of(project).audit(progress, train_size, True)
        self.findings = audit.findings
        self.leaked, self.repeated, self.labelled_differently = twin_counts(audit).values()
        self.model: Summary | None = None
        evaluation, notes = project.models[model], list(audit.notes)
        if project.mode == "scored" and (evaluation.data.source or len(evaluation.data.predictions)):
            progress("Evaluating", 0, 0)
            self.model = leak_figures(audit, evaluation, point or project.point(model))
            of_labels = {note for split in audit.splits for note in split.data.notes}
            notes += [note for note in evaluation.data.notes if note not in of_labels]
        super().__init__(project, notes)

    def __str__(self) -> str:
        found = counted(len(self.findings), "finding") if self.findings else "nothing wrong was found"
        return f"{audit_sizes(self.audit)}; {found}"

    @property
    def splits(self) -> ResultTable:
        return public(tables.split_table(self.audit))

    @property
    def classes(self) -> ResultTable:
        """A row for each class and split."""
        return public(tables.class_table(self.audit))

    @property
    def images(self) -> ResultTable:
        return public(tables.image_table(self.audit))

    @property
    def distributions(self) -> ResultTable:
        return public(tables.distribution_table(self.audit))

    @property
    def duplicates(self) -> ResultTable:
        """A row for each image of each group."""
        return public(tables.duplicate_table(self.audit))

    @property
    def problems(self) -> ResultTable:
        """A row for each image, file or box that a check found."""
        return public(tables.problem_table(self.audit))

    def write_html(self, path: StrPath, progress: Progress = no_progress) -> None:
        """Writes the report of `--html`."""
        from reviewer.reports.audit.html_report import audit_html

        source = self.project.models[0].data.source
        gt = absolute(source.gt) if source else Path("arrays")
        name = gt.parent.name if gt.name.lower() in _PLAIN_NAMES else gt.name
        write_file(Path(path), audit_html(self.audit, name, self.model, self.notes, progress), self._inputs())

    def _inputs(self) -> list[Path]:
        return [
            *super()._inputs(),
            *(path for split in self.audit.splits for path in input_files(split.data)),
        ]

    def _figures(self) -> Summary:
        model = {"model": self.model} if self.model else {}
        return audit_figures(self.audit) | model | {"notes": note_records(self.notes)}

    def _testable(self) -> Summary:
        """Splits go by their names, and `*` passes over a class that no split uses."""
        figures = self._figures()
        for row, unused in zip(figures["classes"], self.audit.classes.unused, strict=True):
            row["objects"] = {} if unused else row["objects"]
        splits = {
            row["name"]: {key: row[key] for key in row if key not in ("role", "same_as")}
            for row in figures["splits"]
        }
        counts = {key: len(figures[key]) for key in ("duplicates", "findings")}
        return figures | counts | {"splits": splits} | ({} if self.audit.has_pixels else {"duplicates": None})

    def _main_table(self) -> ResultTable:
        return public(tables.finding_table(self.audit)) if self.findings else self.splits

    def _csv_tables(self, progress: Progress) -> dict[str, Table]:
        audit = self.audit
        files = {
            "findings": tables.finding_table(audit),
            "splits": tables.split_table(audit),
            "classes": tables.class_table(audit),
            "images": tables.image_table(audit),
            "distributions": tables.distribution_table(audit),
            "duplicates": tables.duplicate_table(audit),
            "problems": tables.problem_table(audit),
        }
        if self.model:
            files["model"] = from_records(leak_rows(self.model))
        return {f"audit_{name}.csv": table for name, table in files.items()}
