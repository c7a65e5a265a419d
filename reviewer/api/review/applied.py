"""Verdicts applied to one model's data, and the figures and exports that they give."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from reviewer.core.cached import cached_property
from reviewer.core.dataset import Dataset
from reviewer.core.files import input_files
from reviewer.core.notes import Note
from reviewer.core.progress import Progress, no_progress
from reviewer.core.source import StrPath
from reviewer.formats.registry import LABEL_FORMATS
from reviewer.metrics.choices import check_choice
from reviewer.metrics.evaluation import Evaluation
from reviewer.metrics.point import OperatingPoint
from reviewer.reports.csv_files import write_table
from reviewer.reports.labels_used import corrected_note
from reviewer.reports.summary import Summary, summary
from reviewer.reports.verdicts import verdict_counts, verdict_table
from reviewer.review.judging.corrected import corrected
from reviewer.review.judging.labelled import labelled
from reviewer.review.judging.merging import Conflict, merged
from reviewer.review.judging.review import Review
from reviewer.review.storage.verdict_files import read_verdicts


@dataclass(frozen=True, eq=False)
class AppliedReview:
    """It never changes, so an export can run in the background while more verdicts are given."""

    review: Review
    original: Evaluation  # against the labels as they were read
    inputs: Sequence[Path] = ()  # the files that `export_verdicts` never overwrites
    conflicts: Sequence[Conflict] = ()  # neither side of which is applied
    point: OperatingPoint | None = None  # on unlabelled pictures, it says which predictions were on show

    @property
    def notes(self) -> list[Note]:
        """One for each conflict, and for each verdict that has no effect."""
        text = "Verdicts conflict, so neither is applied. {conflict}."
        notes = [Note("verdicts-conflict", text, conflict=each) for each in self.conflicts]
        text = "No effect, as {problem}: {verdict} on {box}."
        for effect in self.review.of_whole_truth().unfit:
            verdict, box = effect.entry.summary or "note", str(effect.entry.key)
            notes.append(Note("verdicts-unfit", text, problem=effect.problem, verdict=verdict, box=box))
        return notes

    def corrected(self) -> Dataset:
        return marked_as_corrected(corrected(self.review).data, len(self.review.corrections))

    @cached_property
    def evaluation(self) -> Evaluation:
        """Against the corrected labels, under the original's protocol and geometry."""
        return self.original.but(data=self.corrected())

    def summary(self, point: OperatingPoint, conf: float) -> Summary:
        """`reviewed` in the JSON of `evaluate`. For the arguments, see `at_same_point`."""
        figures = summary(self.evaluation, at_same_point(self.evaluation, point, conf))
        del figures["notes"]
        return figures | {"verdicts": verdict_counts(self.review)}

    def export_verdicts(self, path: StrPath, progress: Progress = no_progress) -> None:
        """Writes every entry as CSV."""
        write_table(Path(path), verdict_table(self.review), self.inputs, progress)

    def export_labels(
        self,
        folder: StrPath,
        format: str | None = None,
        progress: Progress = no_progress,
        process: bool = False,
    ) -> list[Note]:
        """Writes the corrected labels into a new or empty folder. The notes say what could not be kept.

        `format` is by default the truth's own, or else COCO. With `process`, another process makes the
        files, so that a window stays responsive and the work can be stopped at any moment.
        """
        from reviewer.exporting.corrected_labels import write_labels  # slow to import, and seldom needed

        if format is not None:
            check_choice("format", format, LABEL_FORMATS)
        if self.review.data.load_info.unlabelled:
            made = labelled(self.review, self.point)
            return [*made.data.notes, *write_labels(made, Path(folder), format, progress, process)]
        return write_labels(corrected(self.review.of_whole_truth()), Path(folder), format, progress, process)


def marked_as_corrected(data: Dataset, corrections: int) -> Dataset:
    """So that every report on it says which labels it used."""
    load_info = replace(data.load_info, labels_used="corrected")
    return replace(data, notes=(corrected_note(data, corrections), *data.notes), load_info=load_info)


def at_same_point(reviewed: Evaluation, point: OperatingPoint, conf: float) -> OperatingPoint:
    """The outcomes against corrected labels, at the thresholds of a point of the original's.

    Where those are per class, `conf` is for the classes that the review brought in.
    """
    if not isinstance(point.conf, np.ndarray):
        return reviewed.at(point.iou, point.conf)
    by_name = dict(zip(point.data.classes, point.conf.tolist(), strict=True))
    return reviewed.at(point.iou, reviewed.class_confidences(by_name, conf))


def apply_verdicts(
    original: Evaluation, paths: Sequence[StrPath], progress: Progress = no_progress
) -> AppliedReview:
    """Reads tables of verdicts or review files. A box that they disagree about stays as the truth has it."""
    files, blank = list(map(Path, paths)), Review(original.data)
    review, conflicts = blank, list[Conflict]()
    for path in files:
        changes, more = merged(review, read_verdicts(path, blank, progress), progress)
        review, conflicts = review.updated(changes, progress), conflicts + more
    review = review.updated(conflict.ours.withdrawn() for conflict in conflicts)
    return AppliedReview(review, original, [*input_files(original.data), *files], conflicts)
