"""The errors by reason, and the mAP that each type costs."""

from reviewer.metrics.outcomes import Outcome, Reason
from reviewer.reports.sentences import REASON_MEANINGS
from reviewer.reports.tables import cost_column, reason_table
from reviewer.ui import focuses
from reviewer.ui.jobs import Lane
from reviewer.ui.state import State
from reviewer.ui.store import Store
from reviewer.ui.widgets.basics import column
from reviewer.ui.widgets.panel import Panel
from reviewer.ui.widgets.table import DataTable
from reviewer.ui.widgets.table_model import Col

_KINDS = list(REASON_MEANINGS)  # in the order of `reason_table`


class ErrorsPanel(Panel):
    """The costs are those of the whole dataset, so they are left out while classes are chosen."""

    follows = ("point", "labels")

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._costs: dict[Reason, float | None] = {}
        self._lane = Lane(self)
        columns = [Col("outcome", 3, ""), Col("reason", 13.5), Col("count", 6, link=True), Col("map_cost", 8)]
        self.table = DataTable(
            "Errors", [*columns, Col("meaning", write=lambda i: REASON_MEANINGS[_KINDS[i]])]
        )
        self.table.opened.connect(lambda i: store.drill(focuses.reason(*_KINDS[i]), store.state.labels))
        self.setLayout(column(self.table))

    def refresh(self, state: State) -> None:
        point = state.point
        if self.is_new(state, "evaluation", "iou"):
            self._costs = {}
            self._lane.run(lambda job: point.map_cost, self._show_costs)
        errors = state.in_classes(point.boxes(Outcome.FP, Outcome.FN)) if state.labels else None
        self.table.show_rows(
            reason_table(point, errors) | {"map_cost": cost_column({} if state.labels else self._costs)}
        )

    def _show_costs(self, costs: dict[Reason, float | None]) -> None:
        self._costs = costs
        self.refresh(self.store.state)
