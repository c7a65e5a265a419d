"""The Review dock: the queue, the verdicts' keys, progress, and what the corrections do to the figures."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QGridLayout, QPushButton

from reviewer.api.review.queue import verdicts_given
from reviewer.core.notes import InputError
from reviewer.core.tasks import Work
from reviewer.core.wording import counted
from reviewer.metrics.box_refs import box_at, position_of
from reviewer.metrics.evaluation import Evaluation
from reviewer.reports.columns import Table, Text
from reviewer.reports.figures import words
from reviewer.review.suspects import SuspectKind, Suspects
from reviewer.review.verdicts import Verdict, verdict_words
from reviewer.ui.panels.panel import Panel, shows
from reviewer.ui.review.figures import SideBySide, rematched
from reviewer.ui.review.keys import key_grid
from reviewer.ui.review.progress import ReviewProgress
from reviewer.ui.state.derived import Background, derived
from reviewer.ui.state.queue import SUSPECTS, key_of
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.widgets.basics import STRETCH, Line, button, column, configured, row
from reviewer.ui.widgets.table import DataTable
from reviewer.ui.widgets.table_model import Col
from reviewer.ui.widgets.wording import worded

_VERDICT_HINTS: dict[Verdict, str] = {
    "model_error": "The labels are right as they are.",
    "missing_label": "Add the prediction to the labels.",
    "wrong_class": "Give the label the prediction's class.",
    "bad_box": "Give the label the prediction's box.",
    "not_an_object": "Remove the label.",
    "ignore": "Count this as neither right nor wrong.",
}
_TOOLS = {
    "choose_class": ("C  Class…", "Choose the class yourself."),
    "edit_box": ("B  Adjust box", "Drag the edges of the box, or the points of its shape."),
    "draw_object": ("X  Draw new", "Draw an object that both sides missed."),
    "write_note": ("F2  Note…", "Write a note on the box."),
}


@derived
def _titles(state: State) -> Text:
    """The suspicion, or else the verdict that was given."""
    queue, review, geometry = state.queue, state.reviews[state.model], state.evaluation.geometry.name
    titles = {kind.title(geometry): int(kind) for kind in SuspectKind}
    codes = queue.kind.copy()
    for position, entry in verdicts_given(queue, review).items():
        text = verdict_words(entry.verdict, geometry).capitalize()
        if entry.verdict == "checked":
            text = "Image checked"
        elif (
            queue.kind[position] == SuspectKind.DUPLICATE
            and review.effect_of(entry).obj != queue.row[position]
        ):
            text = "Twin removed" if entry.removes else "Twin judged"
        codes[position] = titles.setdefault(f"✓ {text}", len(titles))
    return Text(list(titles), codes)


@Background
def _ranking(state: State) -> Work[Suspects] | None:
    review, model = state.project.review, state.model
    return None if review.queues.is_ranked(model) else partial(review.queues.ranked, model)


class ReviewPanel(Panel):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        run = store.command_wanted.emit
        self._suspects = configured(Line(), objectName="suspects_progress")
        images = configured(Line(quiet=True), objectName="review_progress")
        progress = self._progress = ReviewProgress(store, images, "Suspects reviewed")
        progress.only.setObjectName("unreviewed")
        progress.unfit.setObjectName("unfit")
        onward = button("Next  (N)", partial(run, "next_suspect"), "The next suspect without a verdict")

        columns = [Col("kind", 13.5, "Suspect"), Col("class")]
        self.table = DataTable("Suspects", columns)
        self.table.picked.connect(self._show)
        self.table.opened.connect(self._show)
        self.table.setMinimumHeight(70)
        self.figures = SideBySide()
        top = column(
            self._suspects,
            progress.bar,
            images,
            progress.unfit,
            row(progress.only, STRETCH, onward),
            margin=3,
        )
        self.setLayout(column(top, self.table, self._keys(), self.figures, grow=self.table, spacing=2))
        self.setFocusProxy(self.table)

    def _keys(self) -> QGridLayout:
        verdicts = {
            str(v): (f"{key_of(v)}  {words(v).capitalize()}", hint) for v, hint in _VERDICT_HINTS.items()
        }
        return key_grid(self.store, verdicts | _TOOLS)

    def _show(self, position: int) -> None:
        state = self.store.state
        if (box := box_at(state.queue_on_show, position)).row >= 0:
            self.store.show_suspect(box, SUSPECTS)
        else:
            self.store.show_image(int(state.original_point.data.objects.image[state.queue.row[position]]))
            self.store.select(None)
            self.store.said.emit("That label has been removed, so only the original labels have it")

    def forget(self) -> None:
        super().forget()
        self.figures.forget()

    @shows()
    def _show_images(self, state: State) -> None:
        self._progress.show_state(state)

    @shows()
    def _name_bad_box(self, state: State) -> None:
        title = verdict_words("bad_box", state.evaluation.geometry.name).capitalize()
        for key in self.findChildren(QPushButton, "bad_box"):
            key.setText(f"{key_of('bad_box')}  {title}")

    @shows(rematched)
    def _show_figures(self, state: State, reviewed: Evaluation | None) -> None:
        self.figures.show_state(state, reviewed)

    def show_failure(self, error: InputError) -> None:
        if self.store.state.project.review.queues.is_ranked(self.store.state.model):
            super().show_failure(error)
        else:
            self._suspects.setText(f"No suspects: {worded(error)}")

    @shows(_ranking)
    def _list_suspects(self, state: State, ranking: Suspects | None) -> None:
        if not state.project.review.queues.is_ranked(state.model):
            self._suspects.setText("Ranking the suspects…")
            self._progress.bar.reset()
            self.table.empty = ""
            self.table.clear()
            return
        suspects, titles, data = state.queue, _titles(state), state.original_point.data
        done = titles.codes >= len(SuspectKind)
        table: Table = {
            "kind": titles,
            "class": Text(data.classes, suspects.column(data.objects.label, data.predictions.label)),
        }
        self.table.empty = "No suspect labels are left" if len(done) else "No label is suspect"
        self.table.show_rows(table, np.flatnonzero(~done) if state.unreviewed_only else None)
        self._suspects.setText(f"{done.sum():,} of {counted(len(done), 'suspect')} reviewed")
        self._progress.show_done(done)
        here = position_of(state.queue_on_show, state.box)
        self.table.mark([] if here is None else [here], reveal=self.has_moved(state, "box"))
