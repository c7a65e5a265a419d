"""Which classes are taken for which: the matrix, and its cells as a ranked list."""

import numpy as np

from reviewer.metrics.errors.confusion import BACKGROUND, Confusion
from reviewer.reports.tables import confusion_table
from reviewer.ui.errors.confusion_grid import ConfusionGrid, class_title
from reviewer.ui.panels.panel import Panel, shows
from reviewer.ui.state.derived import Setting, derived
from reviewer.ui.state.snapshot import Focus, State
from reviewer.ui.state.store import Store
from reviewer.ui.widgets.basics import Choice, column, row
from reviewer.ui.widgets.table import DataTable
from reviewer.ui.widgets.table_model import Col

_LISTS: dict[object, str] = {"classes": "Between classes", "errors": "With background", "all": "Every cell"}
_LISTED, _SHARES = Setting("classes"), Setting(False)


@derived
def _confusion(state: State) -> Confusion:
    return state.point.confusion


class ConfusionPage(Panel):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.grid = ConfusionGrid()
        columns = [
            Col("true_class", title="True"),
            Col("predicted_class", title="Predicted"),
            Col("count", 6, link=True),
        ]
        self.pairs = DataTable(
            "Confused pairs", columns, ("count", True), "No missed object was predicted as another class"
        )
        self.pairs.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * 36)
        scales: dict[object, str] = {False: "Counts", True: "Row shares"}
        scale = Choice("Matrix values", lambda shares: store.choose({_SHARES: shares}), scales, 8)
        listed = Choice("Listed pairs", lambda listed: store.choose({_LISTED: listed}), _LISTS)
        side = column(row(scale, listed, grow=listed), self.pairs)
        self.setLayout(row(self.grid, side, grow=self.grid, margin=4))
        self.setFocusProxy(self.pairs)
        self.grid.clicked.connect(self._open)
        self.pairs.opened.connect(self._open_pair)

    def forget(self) -> None:
        super().forget()
        self.grid.show_matrix(None, False)

    @shows(_confusion)
    def _show_matrix(self, state: State, confusion: Confusion) -> None:
        listed = (confusion.true != confusion.predicted) | (_LISTED(state) == "all")
        if _LISTED(state) == "classes":
            listed &= (confusion.true != BACKGROUND) & (confusion.predicted != BACKGROUND)
        if state.labels:
            listed &= np.isin(confusion.true, state.labels) | np.isin(confusion.predicted, state.labels)
        self.grid.show_matrix(state.point, _SHARES(state))
        self.pairs.show_rows(
            confusion_table(state.point, class_title(state.point, BACKGROUND)), np.flatnonzero(listed)
        )

    def _open_pair(self, cell: int) -> None:
        confusion = self.store.state.point.confusion
        self._open(int(confusion.true[cell]), int(confusion.predicted[cell]))

    def _open(self, true: int, predicted: int) -> None:
        title = " predicted as ".join(
            class_title(self.store.state.point, label) for label in (true, predicted)
        )
        self.store.drill(
            Focus(title, lambda state: state.point.confusion.boxes(true, predicted), lasting=True)
        )
