"""Metrics by object size, shape, crowding, folder, picture or the user's columns. The worst come first."""

from functools import lru_cache

from reviewer.api.project import Project
from reviewer.core.arrays import Ints
from reviewer.core.progress import Progress
from reviewer.core.tasks import Work
from reviewer.metrics.choices import parse_sides
from reviewer.metrics.outcomes import Selection
from reviewer.metrics.slices import SliceMetrics, Slicing, usual_sides
from reviewer.reports.columns import Table
from reviewer.reports.tables import slice_rows
from reviewer.review.tags import tag_slicings
from reviewer.ui.panels.panel import Panel, shows
from reviewer.ui.state import focuses
from reviewer.ui.state.derived import Background, Setting, derived, derived_by_value, recording
from reviewer.ui.state.snapshot import Focus, State
from reviewer.ui.state.store import Store
from reviewer.ui.tasks.progress import TaskProgress
from reviewer.ui.widgets.basics import Choice, button, column, row
from reviewer.ui.widgets.dialogs import ask_text
from reviewer.ui.widgets.saving import ask_existing, attempt
from reviewer.ui.widgets.table import DataTable
from reviewer.ui.widgets.table_model import COUNT_LINKS, Col

_CHOSEN = Setting("")


@derived_by_value
def _titles(state: State) -> list[str]:
    with recording(state, None):  # it does not change the titles
        point = state.point
    return [*state.project.slicings(state.model, pictures=True), *tag_slicings(state.tags, point)]


def _cut(state: State, title: str) -> Work[Slicing]:
    project, model = state.project, state.model
    if title in project.slicings(model, pictures=True):
        return lambda progress: project.slicings(model, pictures=True, progress=progress)[title]()
    make = tag_slicings(state.tags, state.evaluation.at(state.iou))[title]
    return lambda _: make()


@derived_by_value
def _title(state: State) -> str:
    titles = _titles(state)
    return _CHOSEN(state) if _CHOSEN(state) in titles else next(iter(titles))


@Background
def _slices(state: State) -> Work[SliceMetrics]:
    cut, scope = _cut(state, _title(state)), state.evaluation.scope
    with recording(state, None):  # the slices do not depend on it
        point = state.point

    def work(progress: Progress) -> SliceMetrics:
        slice_rows(
            metrics := SliceMetrics(scope, cut(progress)), point, None
        )  # the first rows are the slowest
        return metrics

    return work


@derived
def _rows(state: State) -> tuple[Table, Ints | None]:
    metrics = _slices(state)
    return ({}, None) if metrics is None else slice_rows(metrics, state.point, state.chosen)


class SlicesPanel(Panel):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._choice = Choice("Slice by", lambda title: store.choose({_CHOSEN: title}))
        columns = [
            Col("slice"),
            Col("objects", 6, link=True),
            Col("precision", 5.6, "Prec.", optional=True),
            Col("recall", 5.6),
            Col("map", 4.6, bar=True),
        ]
        self.table = DataTable(
            "Slices",
            [*columns, *COUNT_LINKS[1:], Col("f1", 5, optional=True), Col("tp", 4, link=True, optional=True)],
        )
        self.table.opened.connect(self._open)
        sizes = button("Sizes…", self.ask_sizes, "Choose where object sizes are cut")
        add = button(
            "Add CSV…",
            self.ask_columns,
            "A CSV with a row for each image. Each of its columns becomes a slicing.",
        )
        progress = TaskProgress(self.runners[_slices])
        progress.cancel.clicked.connect(lambda: store.choose({_CHOSEN: ""}))  # or it would start again
        top = row(self._choice, sizes, add, grow=self._choice, margin=2)
        self.setLayout(column(top, self.table, progress, grow=self.table, spacing=0))

    @shows()
    def _list_slicings(self, state: State) -> None:
        self._choice.set_options((title, f"By {title}") for title in _titles(state))
        self._choice.show_value(_title(state))

    @shows(_slices, _rows)
    def _show_rows(self, state: State, slices: SliceMetrics | None, rows: tuple[Table, Ints | None]) -> None:
        self.table.empty = "" if slices is None else "There are no boxes"
        self.table.show_rows(*rows)

    def _open(self, which: int, key: str) -> None:
        title = _title(self.store.state)

        @lru_cache(4)
        def of_data(project: Project, model: int) -> Slicing | None:
            make = project.slicings(model, pictures=True).get(title)
            return make() if make else None

        def slicing(state: State) -> Slicing | None:
            """None once its tag has been taken off everything."""
            of_tag = tag_slicings(state.tags, state.point).get(title)
            return of_tag() if of_tag else of_data(state.project, state.model)

        def pick(state: State) -> Selection:
            return cut.boxes(state.point, which) if (cut := slicing(state)) else Selection()

        name = cut.names[which] if (cut := slicing(self.store.state)) else ""
        self.store.drill(
            focuses.column(key, Focus(f"{title} {name}", pick, of_geometry=True, follows_labels=True)),
            self.store.state.labels,
        )

    def ask_sizes(self) -> None:
        state = self.store.state
        sides = state.project.setup.sizes or usual_sides(state.evaluation.geometry)
        current = ", ".join(f"{side:g}" for side in sides)
        prompt = "Cut at these sides, in pixels. A box's side is the square root of its area."

        def cut(text: str) -> None:
            self.store.choose({_CHOSEN: "object size"})
            attempt(self, lambda: self.store.change_setup(sizes=parse_sides(text)))

        ask_text(self, "sizes", "Object sizes", prompt, current, cut)

    def ask_columns(self) -> None:
        if path := ask_existing(self, "A CSV with a row for each image", "Tables (*.csv *.tsv *.txt)"):
            self.store.change_setup(slice_by=path)
