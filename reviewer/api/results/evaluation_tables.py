"""The tables of one model at one operating point."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from reviewer.api.results.base import Result
from reviewer.api.results.box_tables import box_table, explained_table
from reviewer.core.progress import no_progress
from reviewer.metrics.decisions.thresholds import calibration
from reviewer.metrics.evaluation import Evaluation
from reviewer.metrics.outcomes import Outcome, Selection
from reviewer.metrics.point import OperatingPoint
from reviewer.metrics.slices import Slicing
from reviewer.reports import tables
from reviewer.reports.columns import ResultTable, Table, public

if TYPE_CHECKING:
    from reviewer.review.judging.review import Review


class EvaluationTables(Result):
    """The part of an `EvaluationResult` that is tables."""

    model: int
    evaluation: Evaluation
    point: OperatingPoint
    review: "Review | None"

    @property
    def classes(self) -> ResultTable:
        return public(tables.class_table(self.evaluation, self.point))

    @property
    def images(self) -> ResultTable:
        return public(tables.image_table(self.point.data, self.point.images))

    @property
    def boxes(self) -> ResultTable:
        """Every prediction that reaches the confidence, and every missed object."""
        return public(box_table(self.point, self.review, no_progress))

    @property
    def explained(self) -> ResultTable:
        """The false positives, then the missed objects, each with `why` in a sentence."""
        return public(explained_table(self.point, self.point.boxes(Outcome.FP, Outcome.FN)))

    @property
    def suppressed(self) -> ResultTable:
        """The predictions that reach the confidence but that NMS suppresses. `why` names the better box."""
        return public(explained_table(self.point, Selection(self.point.suppressed())))

    @property
    def pr_curves(self) -> ResultTable:
        return public(tables.curve_table(self.point))

    @property
    def reliability(self) -> ResultTable:
        """Ten bins of score: how many predictions, their mean score, and the share of them that is right."""
        return public(vars(calibration(self.point, self.point.hits.pred, self.point.false_positives)))

    @property
    def confusion(self) -> ResultTable:
        return public(tables.confusion_table(self.point))

    @property
    def slices(self) -> ResultTable:
        return public(self._slice_table())

    def _slice_table(self) -> Table:
        return tables.slice_table(self.point, self._slicings)

    @property
    def _slicings(self) -> dict[str, Callable[[], Slicing]]:
        slicings = self.project.slicings(self.model)
        if self.review:
            from reviewer.review.tags import tag_slicings, tagged

            slicings |= tag_slicings(tagged(self.review), self.point)
        return slicings
