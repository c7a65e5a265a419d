"""The errors by reason, the causes within each, and the mAP that each type costs."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu

from reviewer.core.progress import Progress
from reviewer.core.tasks import Work, delayed
from reviewer.metrics.errors.causes import Cause
from reviewer.metrics.outcomes import Outcome, Reason
from reviewer.metrics.selections import by_reason
from reviewer.reports.columns import Table, from_records, records
from reviewer.reports.figures import figure, whole, words
from reviewer.reports.sentences import ERROR_KINDS, cause_meaning, reason_meaning
from reviewer.reports.tables import cause_counts, cost_column, reason_table
from reviewer.ui.panels.panel import Panel, shows
from reviewer.ui.state import focuses
from reviewer.ui.state.derived import Background, Setting, derived
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.widgets.basics import column
from reviewer.ui.widgets.guard import guarded
from reviewer.ui.widgets.table import DataTable
from reviewer.ui.widgets.table_model import Col

_SETTLE_SECONDS = 0.1  # so that no causes are sought while a slider moves
_Kind = tuple[Outcome, Reason]
_Row = tuple[Outcome, Reason, Cause]  # with `Cause.NONE`, the whole reason
_UNFOLDED = Setting(frozenset[_Kind]())


@derived
def _reasons(state: State) -> Table:
    errors = state.in_classes(state.point.boxes(Outcome.FP, Outcome.FN)) if state.labels else None
    return reason_table(state.point, errors)


@Background
def _costs(state: State) -> Work[dict[Reason, float | None]]:
    point = state.evaluation.at(state.iou)  # the confidence does not matter
    return lambda _: point.map_cost


@Background
def _causes(state: State) -> Work[dict[_Row, int]]:
    point, errors = state.point, state.in_classes(state.point.boxes(Outcome.FP, Outcome.FN))

    def count(progress: Progress) -> dict[_Row, int]:
        return {
            (outcome, reason, cause): number
            for reason, boxes in by_reason(point, errors).items()
            for (outcome, cause), number in cause_counts(point, boxes).items()
        }

    return delayed(_SETTLE_SECONDS, count)


@guarded
class ErrorsPanel(Panel):
    """A reason unfolds into its causes. The costs are the whole dataset's, so chosen classes have none."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        columns = [
            Col("outcome", 2.4, "", write=self._outcome),
            Col("reason", 14, write=self._reason),
            Col("count", 5, link=True, write=lambda i: self._counts[i]),
            Col("map_cost", 7.6, write=lambda i: self._costs[i]),
            Col("meaning", write=self._meaning, hint=self._in_full),
        ]
        self.table = DataTable("Errors", columns)
        self._geometry = "box"
        longest = (reason_meaning(*kind, "mask") for kind in ERROR_KINDS)
        self._full_width = max(map(self.fontMetrics().horizontalAdvance, longest)) + 12
        self._causes: list[_Row] = []  # kept while the next are sought, so that the rows keep still
        self._unfolded = frozenset[_Kind]()
        self._rows: list[_Row] = []
        self._counts: list[str] = []
        self._costs: list[str] = []
        self.table.opened.connect(self._open)
        self.table.clicked_row.connect(self._fold)
        self.table.menu_opening.connect(self._offer_causes)
        self.setLayout(column(self.table))

    def forget(self) -> None:
        super().forget()
        self._causes = []

    def _has_causes(self, i: int) -> bool:
        return not self._rows[i][2] and any(row[:2] == self._rows[i][:2] for row in self._causes)

    def _outcome(self, i: int) -> str:
        outcome, _, cause = self._rows[i]
        return "" if cause else outcome.name

    def _reason(self, i: int) -> str:
        outcome, reason, cause = self._rows[i]
        if cause:
            return f"    {words(cause.key)}"
        sign = " ▾" if (outcome, reason) in self._unfolded else " ▸"
        return words(reason.key) + sign * self._has_causes(i)

    def _meaning(self, i: int) -> str:
        roomy = self.table.columnWidth(self.table.model().columnCount() - 1) >= self._full_width
        return self._in_full(i, brief=not roomy)

    def _in_full(self, i: int, brief: bool = False) -> str:
        outcome, reason, cause = self._rows[i]
        if cause:
            return cause_meaning(outcome, cause, self._geometry, brief)
        return reason_meaning(outcome, reason, self._geometry, brief)

    def _open(self, i: int) -> None:
        outcome, reason, cause = self._rows[i]
        focus = focuses.cause(outcome, reason, cause) if cause else focuses.reason(outcome, reason)
        self.store.drill(focus, self.store.state.labels)

    def _fold(self, i: int) -> None:
        if self._has_causes(i):
            self.store.choose({_UNFOLDED: self._unfolded ^ {self._rows[i][:2]}})

    def _offer_causes(self, menu: QMenu, i: int) -> None:
        if self._has_causes(i):
            verb = "Hide" if self._rows[i][:2] in self._unfolded else "Show"
            menu.addAction(f"{verb} its &causes", lambda: self._fold(i))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.table.squeeze_rows(len(ERROR_KINDS))

    @shows(_reasons, _costs, _causes)
    def _show_reasons(
        self,
        state: State,
        reasons: Table,
        costs: dict[Reason, float | None] | None,
        causes: dict[_Row, int] | None,
    ) -> None:
        selected = [self._rows[i] for i in self.table.selected_rows()]
        self._geometry, self._unfolded = state.evaluation.geometry.name, _UNFOLDED(state)
        self._causes = self._causes if causes is None else list(causes)
        entries = records(reasons | {"map_cost": cost_column(costs if costs and not state.labels else {})})
        self._rows, self._counts, self._costs = [], [], []
        sorted_as = []
        for kind, entry in zip(ERROR_KINDS, entries, strict=True):
            within = [row for row in self._causes if row[:2] == kind and kind in self._unfolded]
            self._rows += [(*kind, Cause.NONE), *within]
            self._counts += [
                whole(entry["count"]),
                *(whole(causes[row]) if causes else "…" for row in within),
            ]
            self._costs += [figure("map_cost").write(entry["map_cost"]), *[""] * len(within)]
            sorted_as += [entry] * (1 + len(within))  # so that a cause stays under its reason
        marked = [i for i, row in enumerate(self._rows) if row in selected]
        self.table.show_rows(from_records(sorted_as), marked=marked)
