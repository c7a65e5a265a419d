"""The current image's boxes, each with the reason for its outcome."""

import numpy as np

from reviewer.metrics.box_refs import BoxRef, box_at, position_of
from reviewer.metrics.outcomes import Outcome
from reviewer.reports.sentences import sentence
from reviewer.reports.tables import BoxRows
from reviewer.review.judging.review import Review
from reviewer.ui.canvas.colours import colour_of
from reviewer.ui.panels.panel import Panel, shows
from reviewer.ui.state.queue import box_remark
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.widgets.basics import column
from reviewer.ui.widgets.table import DataTable
from reviewer.ui.widgets.table_model import Col

_PLACE = np.argsort(
    [Outcome.FP, Outcome.FN, Outcome.TP, Outcome.IGNORED, Outcome.UNUSED, Outcome.SUPPRESSED]
)  # errors first
_EMPTY = {
    "scored": "No boxes in this image at these thresholds",
    "labels": "No objects in this image",
    "unlabelled": "No predictions in this image at this confidence",
}


class BoxesPanel(Panel):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._rows: BoxRows
        self._review: Review
        name, score = Col("class", 15), Col("score", 5)
        coloured = Col("class", 20, swatch=lambda i: colour_of(self._rows, i))
        why, about = (Col("reason", title=title, write=self._why) for title in ("Why", "About"))
        self._columns = {
            "scored": [Col("outcome", 10), name, score, Col("iou", 7), why],
            "labels": [coloured, about],
            "unlabelled": [coloured, score, about],
        }
        self.table = DataTable("Boxes", self._columns["scored"])
        self.table.picked.connect(lambda i: store.select(box_at(self._rows, i)))
        self.table.opened.connect(lambda i: store.inspect(box_at(self._rows, i)))
        self.setLayout(column(self.table))

    def _why(self, i: int) -> str:
        said = box_remark(self._review, self._rows.point, box_at(self._rows, i))
        return f"{said}  ·  {sentence(self._rows, i)}" if said else sentence(self._rows, i)

    @shows()
    def _show_boxes(self, state: State) -> None:
        self.table.set_columns(self._columns[state.mode])
        self.table.empty = _EMPTY[state.mode]
        rows = self._rows = state.rows
        self._review = state.review
        # A found object is listed as the prediction that found it.
        found = rows.is_object & (rows.outcome == Outcome.TP)
        selected = position_of(rows, state.box)
        if selected is not None and found[selected]:
            selected = position_of(rows, BoxRef(False, int(rows.partner[selected])))
        listed = np.flatnonzero(~found)
        marked = [] if selected is None else [selected]
        self.table.show_rows(
            rows.table(), listed[np.argsort(_PLACE[rows.outcome[listed]], kind="stable")], marked
        )
        if self.has_moved(state, "image"):
            self.table.scrollToTop()
        if self.has_moved(state, "box"):
            self.table.mark(marked, reveal=True)
