"""What `evaluate` does with `--verdicts`."""

from argparse import Namespace

from reviewer.cli import steps
from reviewer.core.notes import Note
from reviewer.metrics.evaluation import Evaluation
from reviewer.metrics.point import OperatingPoint
from reviewer.reports.verdicts import reviewed_summary
from reviewer.review.export import write_labels
from reviewer.review.judging.corrected import corrected
from reviewer.review.judging.merging import undisputed
from reviewer.review.judging.review import Review
from reviewer.review.storage.verdict_files import read_verdicts


class Verdicts:
    """The verdicts of every file, the figures that they give, and notes on those that had no effect."""

    def __init__(self, arguments: Namespace, evaluation: Evaluation, point: OperatingPoint) -> None:
        self._arguments, blank = arguments, Review(evaluation.data)
        self.review, conflicts = undisputed(
            blank, [read_verdicts(path, blank) for path in arguments.verdicts]
        )
        self.figures = reviewed_summary(self.review, evaluation, point, arguments.conf)
        clashes = (
            Note("verdicts-conflict", "{text}", text=f"Verdicts conflict, so neither is applied. {each}.")
            for each in conflicts
        )
        self.notes = [*clashes, *self.review.notes()]

    def write_labels(self) -> None:
        if folder := self._arguments.fixed_labels:
            with steps.progress_line() as progress:
                self.notes += write_labels(
                    corrected(self.review), folder, self._arguments.fixed_format, progress
                )
