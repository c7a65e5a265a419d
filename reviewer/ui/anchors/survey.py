"""What the panel's views show: one coverage, at one threshold, among the chosen classes. It uses no Qt."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from reviewer.anchors.coverage import Assignment, Coverage
from reviewer.anchors.sets import PRESETS
from reviewer.anchors.suggest import suggest
from reviewer.core.arrays import Bools, Ints
from reviewer.core.cached import cached_property
from reviewer.core.tasks import Work
from reviewer.metrics.outcomes import Selection
from reviewer.metrics.point import OperatingPoint
from reviewer.reports.anchors import Groups, as_one, by_best_iou, group_table
from reviewer.reports.columns import Table, records
from reviewer.reports.figures import words
from reviewer.reports.summary import Summary
from reviewer.ui.state.derived import Background, Setting, derived
from reviewer.ui.state.snapshot import Focus, State

FIRST_VIEW, SUGGEST = "IoU spread", "Suggest"
VIEW = Setting(FIRST_VIEW)
ANCHORS, IOU = Setting(PRESETS["retinanet"]), Setting(PRESETS["retinanet"].iou)
IMAGE_SIZE = Setting[tuple[float, float] | None](None)  # for images whose own is unknown

# What each column opens. Enter on a row gives no column.
_FITS = {fit.name.lower(): fit for fit in Assignment} | dict.fromkeys(
    ("forced_share", ""), Assignment.FORCED_ONLY
)


@dataclass(frozen=True, eq=False)
class Survey:
    coverage: Coverage
    iou: float
    labels: tuple[int, ...]  # none means all
    suggested: Coverage | None = None

    @cached_property
    def among(self) -> Ints | None:
        return np.flatnonzero(np.isin(self.coverage.label, self.labels)) if self.labels else None

    @cached_property
    def bands(self) -> Groups:
        return by_best_iou(self.coverage)

    @cached_property
    def total(self) -> Summary:
        return records(self.table(as_one(self.coverage)))[0]

    def table(self, groups: Groups, point: OperatingPoint | None = None) -> Table:
        return group_table(self.coverage, groups, self.iou, point, self.among)

    def focus(self, title: str, key: str, members: Bools | None = None) -> Focus:
        """The objects behind a cell of `table`. Columns that are not counts give all its `members`."""
        members = np.ones(len(self.coverage), bool) if members is None else members
        if key in _FITS:
            members = members & (self.coverage.fit(self.iou) == _FITS[key])
            title = f"{title}: {words(_FITS[key].name.lower())} at IoU {self.iou:g}"
        boxes = Selection(objects=self.coverage.rows[members])
        return Focus(title, lambda state: boxes)


@Background
def coverage(state: State) -> Work[Coverage]:
    """The models share their objects, so the first one's serve for all."""
    return partial(Coverage, state.project.models[0].scope, ANCHORS(state), IMAGE_SIZE(state))


def _suggesting(state: State) -> Work[Coverage] | None:
    covered = coverage(state)
    return None if covered is None else partial(suggest, covered, IOU(state), None)


suggestion = Background(_suggesting, is_wanted=lambda state: VIEW(state) == SUGGEST)


@derived
def current_survey(state: State) -> Survey | None:
    covered = coverage(state)
    return None if covered is None else Survey(covered, IOU(state), state.labels, suggestion(state))
