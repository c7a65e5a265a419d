"""All that can be asked of a review. `ReviewSession` adds the changes."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from reviewer.api.class_thresholds import ByModel, remembered
from reviewer.api.review.added import added_table
from reviewer.api.review.applied import AppliedReview
from reviewer.api.review.arguments import SIDES
from reviewer.api.review.history import ReviewHistory
from reviewer.api.review.queue import Queues, suspect_table
from reviewer.core.cached import cached_property
from reviewer.core.dataset import Dataset
from reviewer.core.files import input_files
from reviewer.core.notes import InputError, Note
from reviewer.core.progress import Progress, no_progress
from reviewer.core.setup import Setup
from reviewer.core.source import StrPath
from reviewer.metrics.choices import check_count, check_number
from reviewer.metrics.evaluation import Evaluation
from reviewer.metrics.point import OperatingPoint
from reviewer.reports.columns import ResultTable, public
from reviewer.reports.summary import Summary
from reviewer.reports.tags import tag_table
from reviewer.reports.verdicts import verdict_table
from reviewer.review.judging.review import Review
from reviewer.review.tags import tagged


class ReviewReading(ReviewHistory):
    """It answers for one model at one operating point, and writes nothing to the review file."""

    def __init__(
        self,
        models: Sequence[Evaluation],
        setup: Setup,
        also_read: list[Path],
        progress: Progress = no_progress,
    ) -> None:
        """The models share one truth. `setup` names the review file, the model and the thresholds."""
        super().__init__([model.data for model in models], setup, also_read, progress)
        self.models, self.queues = models, Queues(models)

    def __repr__(self) -> str:
        return f"{type(self).__name__}(entries={len(self.review.entries)}, path={str(self.path)!r})"

    @property
    def model(self) -> int:
        return self.bookmark.setup.model

    @property
    def review(self) -> Review:
        """The entries, laid over the data of the model in use."""
        return self.reviews[self.model]

    @cached_property
    def point(self) -> OperatingPoint:
        """The outcomes of the model in use. They decide which box of the other side a verdict is about."""
        return self._point_of(self.bookmark.setup)

    @property
    def class_confs(self) -> ByModel:
        """The confidence for each class, of the models that have their own."""
        return self._class_confs_of(self.bookmark.setup)

    def _class_confs_of(self, setup: Setup) -> ByModel:
        return remembered(setup, [model.data for model in self.models])

    def _point_of(self, setup: Setup) -> OperatingPoint:
        model, by_name = self.models[setup.model], self._class_confs_of(setup).get(setup.model)
        conf = setup.conf if by_name is None else model.class_confidences(by_name, setup.conf)
        return model.at(setup.iou, conf)

    def use(self, *, model: int | None = None, iou: float | None = None, conf: float | None = None) -> None:
        """Turns to another model, by its position, or to other thresholds. `conf` is for every class."""
        setup = self.bookmark.setup
        if model is not None:
            check_count("model", model)
            check_number("model", model, 0, len(self.models) - 1)
            setup = replace(setup, model=int(model))
        if iou is not None:
            check_number("iou", iou)
            setup = replace(setup, iou=float(iou))
        if conf is not None:
            check_number("conf", conf)
            setup = replace(setup, conf=float(conf), model_thresholds=(), class_conf=None, thresholds=None)
        self.point, self.bookmark = self._point_of(setup), replace(self.bookmark, setup=setup)

    def applied(self) -> AppliedReview:
        """The review as it is now, with what other windows have saved. Raises if its file was refused."""
        self.catch_up()
        if self.error:
            raise self.error
        inputs = [*input_files(*(model.data for model in self.models)), *self._also_read]
        point = self.point if self.review.data.mode == "unlabelled" else None
        return AppliedReview(self.review, self.models[self.model], inputs, point=point)

    def suspects(self, progress: Progress = no_progress) -> ResultTable:
        """The labels that are likeliest to be wrong, the most suspect first."""
        review, found = self.applied().review, self.queues.ranked(self.model, progress).at(self.point)
        boxes = zip((SIDES[side] for side in found.is_object.tolist()), found.row.tolist(), strict=True)
        return ResultTable(
            {"box": list(boxes)} | public(suspect_table(found, review, self.point.scope.geometry))
        )

    def verdicts(self) -> ResultTable:
        """Every entry, in the columns of the exported CSV. `key` stands in place of `evidence`."""
        review = self.applied().review
        table = public(verdict_table(review, cell_size=sys.maxsize))
        del table["evidence"]
        table["key"] = [effect.entry.key for effect in review.effects]
        return table

    def tags(self) -> ResultTable:
        """Each tag in use, with its images, its boxes and their outcomes."""
        return public(tag_table(tagged(self.applied().review).values(), self.point))

    def corrected(self) -> Dataset:
        """The data with its labels corrected."""
        return self.applied().corrected()

    def added(self) -> ResultTable:
        """The labels that were drawn, or accepted from a prediction, as they now are."""
        return added_table(self.applied().review.effects)

    def summary(self) -> Summary:
        """The figures against the corrected labels: `reviewed` in the JSON of `evaluate`."""
        if self.review.data.mode == "unlabelled":
            raise InputError("no-label-files", "these pictures are unlabelled, so there are no figures")
        return self.applied().summary(self.point, self.bookmark.setup.conf)

    def export_verdicts(self, path: StrPath, progress: Progress = no_progress) -> None:
        """Writes every entry as CSV."""
        self.applied().export_verdicts(path, progress)

    def export_labels(
        self, folder: StrPath, format: str | None = None, progress: Progress = no_progress
    ) -> list[Note]:
        """Writes the corrected labels into a new or empty folder, by default in the truth's own format.

        The notes say which verdicts had no effect, and what the format could not keep.
        """
        applied = self.applied()
        return applied.notes + applied.export_labels(folder, format, progress)
