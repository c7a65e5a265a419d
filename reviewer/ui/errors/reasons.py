"""The errors by reason, and the mAP that each type costs."""

from PySide6.QtGui import QResizeEvent

from reviewer.core.tasks import Work, delayed
from reviewer.metrics.errors.causes import Cause
from reviewer.metrics.outcomes import Outcome, Reason
from reviewer.reports.columns import Table, from_records, records
from reviewer.reports.sentences import ERROR_KINDS, cause_meaning, reason_meaning
from reviewer.reports.tables import cause_counts, cost_column, reason_table
from reviewer.ui.panels.panel import Panel, shows
from reviewer.ui.state import focuses
from reviewer.ui.state.derived import Background, derived
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.widgets.basics import column
from reviewer.ui.widgets.guard import guarded
from reviewer.ui.widgets.table import DataTable
from reviewer.ui.widgets.table_model import Col

_SETTLE_SECONDS = 0.1  # so that no causes are sought while a slider moves


@derived
def _reasons(state: State) -> Table:
    errors = state.in_classes(state.point.boxes(Outcome.FP, Outcome.FN)) if state.labels else None
    return reason_table(state.point, errors)


@Background
def _costs(state: State) -> Work[dict[Reason, float | None]]:
    point = state.evaluation.at(state.iou)  # the confidence does not matter
    return lambda _: point.map_cost


@Background
def _causes(state: State) -> Work[dict[tuple[Outcome, Cause], int]]:
    point, errors = state.point, state.in_classes(state.point.boxes(Outcome.FP, Outcome.FN))
    return delayed(_SETTLE_SECONDS, lambda _: cause_counts(point, errors))


@guarded
class ErrorsPanel(Panel):
    """The costs are those of the whole dataset, so they are left out while classes are chosen."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        columns = [Col("outcome", 3, ""), Col("reason", 13.5), Col("count", 6, link=True), Col("map_cost", 8)]
        meaning = Col("meaning", write=self._meaning, hint=self._in_full)
        self.table = DataTable("Errors", [*columns, meaning])
        self._geometry = "box"
        longest = (reason_meaning(*kind, "mask") for kind in ERROR_KINDS)
        self._full_width = max(map(self.fontMetrics().horizontalAdvance, longest)) + 12
        self._causes: list[tuple[Outcome, Cause]] = []  # the rows under the reasons
        self.table.opened.connect(self._open)
        self.setLayout(column(self.table))

    def _meaning(self, i: int) -> str:
        roomy = self.table.columnWidth(self.table.model().columnCount() - 1) >= self._full_width
        return self._in_full(i, brief=not roomy)

    def _in_full(self, i: int, brief: bool = False) -> str:
        if i < len(ERROR_KINDS):
            return reason_meaning(*ERROR_KINDS[i], self._geometry, brief)
        return cause_meaning(*self._causes[i - len(ERROR_KINDS)], self._geometry, brief)

    def _open(self, i: int) -> None:
        cause = i - len(ERROR_KINDS)
        focus = focuses.reason(*ERROR_KINDS[i]) if cause < 0 else focuses.cause(*self._causes[cause])
        self.store.drill(focus, self.store.state.labels)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.table.squeeze_rows(len(ERROR_KINDS))

    @shows(_reasons, _costs, _causes)
    def _show_reasons(
        self,
        state: State,
        reasons: Table,
        costs: dict[Reason, float | None] | None,
        causes: dict[tuple[Outcome, Cause], int] | None,
    ) -> None:
        self._geometry, self._causes = state.evaluation.geometry.name, list(causes or {})
        rows = records(reasons | {"map_cost": cost_column(costs if costs and not state.labels else {})})
        rows += [
            {"outcome": outcome.name, "reason": f"of these, {cause.key}", "count": count, "map_cost": None}
            for (outcome, cause), count in (causes or {}).items()
        ]
        self.table.show_rows(from_records(rows))
