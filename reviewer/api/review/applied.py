"""Verdicts applied to one model's data, and the figures and exports that they give."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from reviewer.core.cached import cached_property
from reviewer.core.files import input_files
from reviewer.core.notes import InputError, Note
from reviewer.core.progress import Progress, no_progress
from reviewer.formats.registry import LABEL_FORMATS
from reviewer.metrics.evaluation import Evaluation
from reviewer.metrics.point import OperatingPoint
from reviewer.reports.csv_files import write_tables
from reviewer.reports.summary import Summary, summary
from reviewer.reports.verdicts import verdict_counts, verdict_table
from reviewer.review.judging.corrected import CAVEAT, at_same_point, corrected
from reviewer.review.judging.merging import Conflict, undisputed
from reviewer.review.judging.review import Review
from reviewer.review.storage.verdict_files import read_verdicts

AnyPath = str | PathLike[str]


@dataclass(frozen=True, eq=False)
class AppliedReview:
    """It never changes, so an export can run in the background while more verdicts are given."""

    review: Review
    original: Evaluation  # against the labels as they were read
    inputs: Sequence[Path] = ()  # never overwritten, any more than the data's own files
    conflicts: Sequence[Conflict] = ()  # neither side of which is applied

    @property
    def notes(self) -> list[Note]:
        """One for each conflict, and for each verdict that has no effect."""
        conflicts = [
            Note("verdicts-conflict", "Verdicts conflict, so neither is applied. {conflict}.", conflict=each)
            for each in self.conflicts
        ]
        return conflicts + self.review.notes()

    @cached_property
    def evaluation(self) -> Evaluation:
        """Against the corrected labels, under the original's protocol."""
        return Evaluation(corrected(self.review).data, self.original.protocol.name, self.original.max_dets)

    def summary(self, point: OperatingPoint, conf: float) -> Summary:
        """`reviewed` in the JSON of `evaluate`, at the thresholds of `point`, which is the original's.

        Where those are per class, `conf` is for the classes that the review brought in.
        """
        figures = summary(self.evaluation, at_same_point(self.evaluation, point, conf))
        del figures["notes"]
        return figures | {"verdicts": verdict_counts(self.review), "caveat": CAVEAT}

    def export_verdicts(self, path: AnyPath, progress: Progress = no_progress) -> None:
        """Writes every entry as CSV."""
        file, inputs = Path(path), [*input_files(self.review.data), *self.inputs]
        write_tables(file.parent, {file.name: verdict_table(self.review)}, inputs, progress)

    def export_labels(
        self, folder: AnyPath, format: str | None = None, progress: Progress = no_progress
    ) -> list[Note]:
        """Writes the corrected labels into a new or empty folder. The notes say what could not be kept.

        `format` is by default the truth's own, or else COCO.
        """
        from reviewer.review.export import write_labels  # slow to import, and seldom needed

        if format is not None and format not in LABEL_FORMATS:
            raise InputError(
                "unknown-label-format",
                "labels cannot be written as {format!r}",
                remedy="Choose from {choices}",
                format=format,
                choices=list(LABEL_FORMATS),
            )
        return write_labels(corrected(self.review), Path(folder), format, progress)


def apply_verdicts(
    original: Evaluation, paths: Sequence[AnyPath], progress: Progress = no_progress
) -> AppliedReview:
    """Reads tables of verdicts or review files. A box that they disagree about stays as the truth has it."""
    files, blank = list(map(Path, paths)), Review(original.data)
    review, conflicts = undisputed(blank, [read_verdicts(path, blank, progress) for path in files])
    return AppliedReview(review, original, files, conflicts)
