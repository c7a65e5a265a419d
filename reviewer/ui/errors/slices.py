"""Metrics by object size, shape, crowding, folder or the user's own columns. The worst come first."""

from collections.abc import Callable
from functools import cache, lru_cache

from reviewer.core.arrays import Ints
from reviewer.core.progress import Progress
from reviewer.metrics.choices import COCO_SIDES, parse_sides
from reviewer.metrics.errors.slices import SliceMetrics
from reviewer.metrics.outcomes import Selection
from reviewer.reports.columns import Table
from reviewer.reports.tables import slice_rows
from reviewer.ui.panels.panel import Panel
from reviewer.ui.state import focuses
from reviewer.ui.state.derived import derived, recording
from reviewer.ui.state.pending import Work
from reviewer.ui.state.snapshot import Focus, State
from reviewer.ui.state.store import Store
from reviewer.ui.widgets.basics import Choice, button, column, row
from reviewer.ui.widgets.dialogs import ask_text
from reviewer.ui.widgets.saving import ask_existing, attempt
from reviewer.ui.widgets.table import DataTable
from reviewer.ui.widgets.table_model import COUNT_LINKS, Col


@derived
def _rows(state: State) -> Callable[[SliceMetrics], tuple[Table, Ints]]:
    point, chosen = state.point, state.chosen
    return lru_cache(1)(lambda metrics: slice_rows(metrics, point, chosen))


class SlicesPanel(Panel):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._title = ""
        self._metrics: SliceMetrics | None = None
        self._runner = self.new_runner()
        self._choice = Choice("Slice by", self._choose)
        columns = [
            Col("slice"),
            Col("objects", 6, link=True),
            Col("precision", 5, "Prec."),
            Col("recall", 5),
            Col("map", 6, bar=True),
        ]
        self.table = DataTable(
            "Slices",
            [*columns, *COUNT_LINKS[1:], Col("f1", 5, optional=True), Col("tp", 4, link=True, optional=True)],
            empty="There are no boxes",
        )
        self.table.opened.connect(self._open)
        sizes = button("Sizes…", self.ask_sizes, "Choose where object sizes are cut")
        add = button(
            "Add CSV…",
            self.ask_columns,
            "A CSV with a row for each image. Each of its columns becomes a slicing.",
        )
        self.setLayout(
            column(row(self._choice, sizes, add, grow=self._choice, margin=2), self.table, spacing=0)
        )

    def forget(self) -> None:
        super().forget()
        self._metrics = None

    def _choose(self, title: str) -> None:
        self._title = title
        self._cut(self.store.state)

    def _cut(self, state: State) -> None:
        """Sorting the boxes into slices is the slow part, so it is done in the background."""
        cuts, scope = state.project.slicings(state.model), state.evaluation.scope
        self._title, self._metrics = self._title if self._title in cuts else next(iter(cuts)), None
        self._choice.set_options((name, f"By {name}") for name in cuts)
        self._choice.show_value(self._title)
        self.table.show_rows({})
        with recording(state, None):  # the first rows are made ahead, but the slices do not depend on them
            cut, rows = cuts[self._title], _rows(state)

        def work(progress: Progress) -> SliceMetrics:
            rows(metrics := SliceMetrics(scope, cut()))
            return metrics

        self._runner.run(work, self._show)

    def slow_work(self, state: State) -> Work | None:
        metrics = self._metrics
        if metrics is None or not self._reads or state.evaluation is not self.store.state.evaluation:
            return None  # the slices are yet to be made
        return lambda state: _rows(state)(metrics)

    def _show(self, metrics: SliceMetrics) -> None:
        self._metrics = metrics
        self.redraw()

    def refresh(self, state: State) -> None:
        self.follow(state, self._cut)
        if self._metrics is not None:
            self.table.show_rows(*_rows(state)(self._metrics))

    def _open(self, which: int, key: str) -> None:
        title, work = self._title, self.store.state.project
        slicing = cache(lambda model: work.slicings(model)[title]())

        def pick(state: State) -> Selection:
            return slicing(state.model).boxes(state.point, which)

        name = slicing(self.store.state.model).names[which]
        self.store.drill(focuses.column(key, Focus(f"{title} {name}", pick)), self.store.state.labels)

    def ask_sizes(self) -> None:
        current = ", ".join(f"{side:g}" for side in self.store.state.project.setup.sizes or COCO_SIDES)
        prompt = "Cut at these sides, in pixels. A box's side is the square root of its area."

        def cut(text: str) -> None:
            self._title = "object size"
            attempt(self, lambda: self.store.change_setup(sizes=parse_sides(text)))

        ask_text(self, "sizes", "Object sizes", prompt, current, cut)

    def ask_columns(self) -> None:
        if path := ask_existing(self, "A CSV with a row for each image", "Tables (*.csv *.tsv *.txt)"):
            self.store.change_setup(slice_by=path)
