"""The figures and reports of only some images and classes."""

from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np

from reviewer.api.results.box_tables import box_table, explained_table
from reviewer.api.results.evaluation import EvaluationResult
from reviewer.api.where import Conditions, Where
from reviewer.core.arrays import Bools, Ints
from reviewer.core.cached import cached_property
from reviewer.core.notes import InputError, Note
from reviewer.core.progress import Progress, no_progress
from reviewer.core.source import StrPath
from reviewer.core.wording import Sentence
from reviewer.metrics.choices import RESAMPLES
from reviewer.metrics.decisions.thresholds import Goal
from reviewer.metrics.narrowed import Narrowed
from reviewer.metrics.outcomes import Outcome, Selection
from reviewer.metrics.subset import Subset
from reviewer.reports import tables
from reviewer.reports.columns import ResultTable, Table, public, take
from reviewer.reports.summary import Summary

_COVERS = "Only the selection “{title}” is covered. The figures count every box of {classes} in {images}."
_CHOSEN_IMAGES = "They are no random sample, so the figures say little about the model at large."
_ONLY_BOXES = "The table of boxes lists only those that are selected."


class SelectionResult(EvaluationResult):
    """Its figures count all the boxes of the classes `labels`, or of every class, in the subset's images.

    The table of boxes has only the subset's own.
    """

    def __init__(self, whole: EvaluationResult, subset: Subset, labels: Ints | None = None) -> None:
        self._subset, self._labels = subset, labels
        self._narrowed = narrowed = Narrowed(whole.evaluation, subset.images, labels)
        project, verdicts = copy(whole.project), whole._verdicts
        project.models = [narrowed if each is whole.evaluation else each for each in project.models]
        if verdicts:
            verdicts = replace(verdicts, original=Narrowed(verdicts.original, subset.images, labels))
        point = narrowed.at(whole.point.iou, whole.point.conf)
        super().__init__(project, whole.model, point, verdicts, whole._conf, not whole._one_geometry)
        self._findings = []  # they are about all of the data

    def _slow_notes(self) -> list[Note]:
        data, labels, count = self.point.data, self._labels, len(self._subset.images)
        names = None if labels is None else [data.classes[label] for label in labels.tolist()]
        classes = Sentence("{names:5}", names=names) if names else "every class"
        is_all = count == len(data.images)
        template = "{count:the one image|all # images}" if is_all else "{count:,} of the {total:,} images"
        images = Sentence(template, count=count, total=len(data.images))
        template = " ".join(
            [_COVERS] + [_CHOSEN_IMAGES] * (not is_all) + [_ONLY_BOXES] * (not self._selected.all())
        )
        note = Note("selection", template, title=self._subset.title, classes=classes, images=images)
        return [note, *super()._slow_notes()]

    @cached_property
    def _selected(self) -> Bools:
        """For each row of the table of boxes. A found object is listed as the prediction that found it."""
        (rows, order), boxes = tables.reported_boxes(self.point), self._subset.boxes
        selected = np.where(
            rows.is_object, np.isin(rows.row, boxes.objects), np.isin(rows.row, boxes.predictions)
        )
        selected |= (rows.outcome == Outcome.TP) & np.isin(rows.partner, boxes.objects)
        return np.asarray(selected[order])

    def _class_table(self) -> Table:
        table = tables.class_table(self.evaluation, self.point)
        return table if self._labels is None else take(table, self._labels)

    def _image_table(self) -> Table:
        return take(tables.image_table(self.point.data, self.point.images), self._narrowed.images)

    @property
    def classes(self) -> ResultTable:
        return public(self._class_table())

    @property
    def images(self) -> ResultTable:
        return public(self._image_table())

    @property
    def boxes(self) -> ResultTable:
        return public(take(box_table(self.point, self.review, no_progress), np.flatnonzero(self._selected)))

    @property
    def suppressed(self) -> ResultTable:
        rows = self.point.suppressed(np.flatnonzero(self._narrowed.holds(self.point.data.predictions)))
        return public(explained_table(self.point, Selection(rows)))

    def _csv_tables(self, progress: Progress) -> dict[str, Table]:
        files = super()._csv_tables(progress)
        boxes = take(files["boxes.csv"], np.flatnonzero(self._selected))
        return files | {
            "classes.csv": self._class_table(),
            "images.csv": self._image_table(),
            "boxes.csv": boxes,
        }

    def _figures(self) -> Summary:
        def of_chosen(figures: Summary) -> Summary:
            rows = figures["classes"]
            return figures if self._labels is None else figures | {"classes": [rows[i] for i in self._labels]}

        figures = of_chosen(super()._figures()) | {"selection": self._subset.title}
        return figures | ({"reviewed": of_chosen(self.reviewed)} if self.reviewed else {})

    def write_html(
        self,
        path: StrPath,
        progress: Progress = no_progress,
        comparison: Any = None,
        ranking: Any = None,
        resamples: int = RESAMPLES,
        seed: int = 0,
    ) -> None:
        """Of this model alone, since images picked by one model's errors cannot rank it among others."""
        from reviewer.reports.ranking import ModelRanking

        alone = ModelRanking.of(
            [self.name], [self.evaluation], self.point.iou, Goal(), resamples, seed, progress
        )
        super().write_html(path, progress, None, alone, resamples, seed)


def selection_where(whole: EvaluationResult, where: Conditions, progress: Progress) -> SelectionResult:
    """Classes alone keep every image, since a class's AP counts its weak predictions too."""
    query, point = Where(where), whole.point
    review = (whole.review or whole.project.review_of(whole.model)) if "tag" in query.values else None
    subset = query.subset(whole.project, whole.model, point, review, progress)
    query.check()
    if list(query.values) == ["class"]:
        subset = replace(subset, images=np.arange(len(point.data.images)))
    if not len(subset.images):
        raise InputError("nothing-selected", "no image holds a box with {title}", title=query.title)
    return SelectionResult(
        whole, subset, np.unique(query.labels(point.data)) if "class" in query.values else None
    )
