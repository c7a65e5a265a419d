"""The current image's boxes, each with the reason for its outcome."""

import numpy as np

from reviewer.api.review.added import with_added_rows
from reviewer.metrics.box_refs import BoxRef, box_at, position_of
from reviewer.metrics.outcomes import Outcome
from reviewer.reports.sentences import sentence
from reviewer.reports.tables import BoxRows
from reviewer.review.judging.effects import Effect
from reviewer.review.judging.review import AnyBox, Review
from reviewer.ui.canvas.colours import colour_of
from reviewer.ui.canvas.overlay import GREEN
from reviewer.ui.panels.panel import Panel, shows
from reviewer.ui.state.queue import box_remark, remark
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
    "unlabelled": "No boxes in this image",
}


class BoxesPanel(Panel):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._rows: BoxRows
        self._review: Review
        self._added: list[Effect] = []  # numbered after the rows
        name, score = Col("class"), Col("score", 5)
        coloured = Col(
            "class", swatch=lambda i: colour_of(self._rows, i) if i < len(self._rows) else GREEN.name()
        )
        why, about = (Col("reason", title=title, write=self._why) for title in ("Why", "About"))
        self._columns = {
            "scored": [Col("outcome", 9), name, score, Col("iou", 7), why],
            "labels": [coloured, about],
            "unlabelled": [coloured, score, about],
        }
        self.table = DataTable("Boxes", self._columns["scored"])
        self.table.picked.connect(lambda i: store.select(self.box_at(i)))
        self.table.opened.connect(lambda i: store.inspect(self.box_at(i)))
        self.table.menu_opening.connect(lambda menu, _: store.menu_wanted.emit(menu, True))
        self.setLayout(column(self.table))

    def box_at(self, i: int) -> AnyBox:
        return box_at(self._rows, i) if i < len(self._rows) else self._added[i - len(self._rows)].entry.key

    def _why(self, i: int) -> str:
        if i >= len(self._rows):
            return remark(self._added[i - len(self._rows)].entry, self._review.data.mode)
        said = box_remark(self._review, self._rows.point, box_at(self._rows, i))
        return f"{said}  ·  {sentence(self._rows, i)}" if said else sentence(self._rows, i)

    @shows()
    def _show_boxes(self, state: State) -> None:
        self.table.set_columns(self._columns[state.mode])
        self.table.empty = _EMPTY[state.mode]
        rows = self._rows = state.rows
        self._review, self._added = state.review, state.added
        # A found object is listed as the prediction that found it.
        found = rows.is_object & (rows.outcome == Outcome.TP)
        selected = position_of(rows, state.box)
        if selected is not None and found[selected]:
            selected = position_of(rows, BoxRef(False, int(rows.partner[selected])))
        listed = np.flatnonzero(~found)
        added = len(rows) + np.arange(len(state.added))
        drawn = [i for i in added.tolist() if self.box_at(i) in state.drawn]
        marked = drawn[-1:] if selected is None else [selected]
        listed = np.append(added, listed[np.argsort(_PLACE[rows.outcome[listed]], kind="stable")])
        self.table.show_rows(with_added_rows(rows.table(), state.added), listed, marked)
        if self.has_moved(state, "image"):
            self.table.scrollToTop()
        if self.has_moved(state, "box"):
            self.table.mark(marked, reveal=True)
