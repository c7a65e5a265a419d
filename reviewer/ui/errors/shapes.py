"""What goes wrong with the masks, the rotated boxes or the keypoints."""

import math
from collections.abc import Callable

import numpy as np

from reviewer.core.arrays import Ints
from reviewer.core.notes import InputError
from reviewer.core.progress import Progress
from reviewer.core.tasks import Work, delayed
from reviewer.metrics.choices import MAX_IOU, MIN_IOU
from reviewer.metrics.evaluation import Evaluation
from reviewer.metrics.geometry_maps import unmeasured
from reviewer.metrics.outcomes import Selection
from reviewer.metrics.point import OperatingPoint
from reviewer.reports.columns import Text, cell
from reviewer.reports.figures import figure
from reviewer.reports.shapes import ShapeReport, shape_report
from reviewer.ui.panels.panel import Panel, shows
from reviewer.ui.state.derived import Background, derived, derived_by_value, recording
from reviewer.ui.state.snapshot import Focus, State
from reviewer.ui.state.store import Store
from reviewer.ui.widgets.basics import Line, column, row
from reviewer.ui.widgets.table import DataTable
from reviewer.ui.widgets.table_model import Col
from reviewer.ui.widgets.wording import worded

_MOST_AT_ONCE = 50_000  # predictions whose report keeps up with a slider
_REST_SECONDS = 0.12
_COLUMNS = {
    "masks": [
        Col("class"),
        Col("tp", 4, link=True),
        Col("box_iou", 7),
        Col("mask_iou", 8),
        Col("box_only", 8, link=True),
    ],
    "angles": [Col("angle_band"), Col("tp", 6, link=True), Col("share", 12, bar=True)],
    "keypoints": [
        Col("keypoint"),
        Col("accuracy", 8, bar=True),
        Col("wrong", 5.5, link=True),
        Col("swapped", 7.5, link=True),
        Col("distance", 8, optional=True),
        Col("labelled", 8, link=True, optional=True),
    ],
}


def _report_at(point: OperatingPoint, labels: Ints | None) -> ShapeReport | str:
    """Or else why there is none."""
    if (errors := point.shape_errors) is None:
        return "The model has no shapes to compare"
    try:
        return shape_report(point, errors, labels)
    except InputError as error:
        return worded(unmeasured(errors.measures.name, error))


@derived_by_value
def _evaluation(state: State) -> Evaluation:
    return state.evaluation.without_nms


@Background
def _measured(state: State) -> Work[bool]:
    """Measures nearly every pair that the sliders can bring up, so that they need not wait."""
    evaluation = _evaluation(state)
    with recording(state, None):
        ious = (MIN_IOU, MAX_IOU, state.iou)

    def work(progress: Progress) -> bool:
        for done, iou in enumerate(ious):
            progress("Measuring the shapes", done, len(ious))
            _report_at(evaluation.at(iou, -math.inf), None)
        return True

    return work


def _is_large(state: State) -> bool:
    return len(_evaluation(state).data.predictions) > _MOST_AT_ONCE


@Background
def _once_at_rest(state: State) -> Work[ShapeReport | str] | None:
    """On large data the report would take half of a frame, so it waits for the sliders to stop."""
    if not (_is_large(state) and _measured(state)):
        return None
    point, labels = state.point, state.chosen
    return delayed(_REST_SECONDS, lambda _: _report_at(point, labels))


@derived
def _report(state: State) -> ShapeReport | str | None:
    """None while the last one stands in for it."""
    if not _measured(state):
        return "Measuring the shapes…"
    return _once_at_rest(state) if _is_large(state) else _report_at(state.point, state.chosen)


class ShapesPanel(Panel):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._report: ShapeReport
        self._lead = Line(quiet=True)
        self._lead.setObjectName("shape_means")
        self.counts = DataTable("Shape errors", [Col("error"), Col("count", 4, link=True)])
        self.counts.horizontalHeader().hide()
        self.counts.opened.connect(self._open_count)
        self.table = DataTable("Shapes", [])
        self.table.opened.connect(self._open_cell)
        self.setLayout(column(self.counts, row(self._lead, margin=3), self.table, grow=self.table, spacing=0))

    def forget(self) -> None:
        super().forget()
        self._lead.clear()

    @shows(_measured, _once_at_rest, _report)
    def _show_report(
        self, state: State, measured: object, at_rest: object, report: ShapeReport | str | None
    ) -> None:
        if report is None:
            self._lead.setText("Updating…")
            return
        self.counts.setVisible(not isinstance(report, str))
        if isinstance(report, str):
            self.table.empty = report
            self.table.set_columns([])
            self.table.show_rows({})
            self._lead.clear()
            return
        self._report = report
        titles, predictions = zip(*report.counts.values(), strict=True)
        self.counts.show_rows({"error": Text.of(titles), "count": np.array([*map(len, predictions)])})
        self.counts.fit_rows(len(titles))
        self._lead.setText(report.lead)
        table, rows = report.rows
        of_several = report.name == "keypoints" and len({cell(table["class"], i) for i in rows}) > 1
        self.table.empty = "There are no matches to measure"
        columns = [
            col for col in _COLUMNS[report.name] if col.key != "swapped" or "swapped_poses" in report.counts
        ]
        self.table.set_columns([Col("class")] * of_several + columns)
        self.table.show_rows(table, rows)

    def _open_count(self, place: int) -> None:
        key, (title, _) = list(self._report.counts.items())[place]
        self._drill(title.lower(), lambda report: report.counts[key][1])

    def _open_cell(self, place: int, key: str) -> None:
        table, name = self._report.rows[0], self._report.name
        if not any(col.link and col.key == key for col in _COLUMNS[name]):
            key = "wrong" if name == "keypoints" else "tp"
        subject = cell(table[_COLUMNS[name][0].key], place)
        self._drill(f"{subject}: {figure(key).title}", lambda report: report.boxes(place, key))

    def _drill(self, title: str, rows_of: Callable[[ShapeReport], Ints]) -> None:
        name = self._report.name

        def pick(state: State) -> Selection:
            report = _report_at(state.point, None)
            if isinstance(report, str) or report.name != name:  # the model or the geometry has changed
                return Selection()
            return Selection(rows_of(report))

        self.store.drill(Focus(title, pick, follows_labels=True), self.store.state.labels)
