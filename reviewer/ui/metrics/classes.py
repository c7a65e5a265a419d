"""A row for each class. Choosing rows narrows the whole window to those classes."""

from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QTableView

from reviewer.reports.columns import Table
from reviewer.reports.tables import class_table, classes_in_use
from reviewer.reports.without_outcomes import class_contents
from reviewer.ui.canvas.colours import class_colour
from reviewer.ui.panels.panel import Panel, shows
from reviewer.ui.state import focuses, modes
from reviewer.ui.state.derived import derived
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.widgets.basics import Line, column, configured
from reviewer.ui.widgets.table import DataTable
from reviewer.ui.widgets.table_model import COUNT_LINKS, Col

_RATES = (Col("precision", 5.6, "Prec."), Col("recall", 5.6))
_WHERE_THERE_IS_ROOM = (
    Col("f1", 5, optional=True),
    Col("objects", 6, link=True, optional=True),
    *(Col(key, 8, optional=True) for key in ("ap50_95", "ap50", "ap75")),
)


@derived
def _contents(state: State) -> Table:
    return class_contents(state.data, modes.every_box(state))


class ClassesPanel(Panel):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._mode = "scored"
        self.table = DataTable("Classes", [], ("ap", False), "There are no classes")
        self.table.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        self.table.chosen.connect(lambda labels: store.change(labels=tuple(sorted(labels))))
        self.table.opened.connect(self._open)
        self._baseline = configured(Line(quiet=True), objectName="ap_baseline")
        self.setLayout(column(self._baseline, self.table, spacing=2))

    def _open(self, label: int, key: str) -> None:
        self.store.drill(focuses.column(key) if self.store.state.mode == "scored" else None, (label,))

    @shows()
    def _show_sort(self, state: State) -> None:
        if self._mode != state.mode:
            self._mode = state.mode
            self.table.show_sort(*(("ap", False) if state.mode == "scored" else ("boxes", True)))

    @shows()
    def _show_classes(self, state: State) -> None:
        if state.mode == "scored":
            self._show_figures(state)
        else:
            count = Col(
                "boxes",
                7 if state.mode == "labels" else 10,
                f"{modes.NOUNS[state.mode].capitalize()}s",
                link=True,
            )
            self._baseline.hide()
            self.table.set_columns([Col("name", swatch=class_colour), count, Col("images", 6)])
            self.table.show_rows(_contents(state), None, state.labels)
        if self.has_moved(state, "labels") and len(state.labels) == 1:
            self.table.mark(state.labels, reveal=True)

    def _show_figures(self, state: State) -> None:
        table = class_table(state.evaluation, state.point)
        per_class = isinstance(state.point.conf, np.ndarray)
        tp, *errors = COUNT_LINKS
        tp = replace(tp, optional=True)
        columns = [Col("name"), Col("ap", 4.6, bar=True), *_RATES, tp, *errors]
        self._baseline.setVisible(state.comparing)
        if state.comparing:
            rival = state.pair[state.model == state.pair[0]]
            table["ap_delta"] = state.point.ap - state.point_of(rival).ap
            self._baseline.setText(f" ΔAP is against {state.project.names[rival]}")
            columns.insert(2, Col("ap_delta", 5.6, optional=per_class))
        if per_class:
            columns.insert(1, Col("conf", 7, "Conf."))
        self.table.set_columns([*columns, *_WHERE_THERE_IS_ROOM])
        self.table.show_rows(table, classes_in_use(state.evaluation), state.labels)
