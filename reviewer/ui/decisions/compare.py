"""Under the ranking of all models: is model B better than model A, and where do they differ?"""

from functools import partial

from reviewer.api.results.comparison import ComparisonResult
from reviewer.core.progress import Progress
from reviewer.core.tasks import Work, delayed
from reviewer.metrics.choices import EQUAL_TITLES
from reviewer.metrics.outcomes import Reason, Selection
from reviewer.metrics.selections import by_reason
from reviewer.reports.columns import Table, Text, cell, from_records, length
from reviewer.reports.comparison import CHANGE_TITLES, FOUND_BY
from reviewer.reports.figures import confidence_text, figure, five_places, map_title, signed, words
from reviewer.ui.decisions.ranking import RankingPanel
from reviewer.ui.panels.panel import Panel, shows
from reviewer.ui.state.derived import Background, derived
from reviewer.ui.state.snapshot import Focus, State
from reviewer.ui.state.store import Store
from reviewer.ui.tasks.progress import TaskProgress
from reviewer.ui.widgets.basics import Choice, column, label, row
from reviewer.ui.widgets.table import DataTable
from reviewer.ui.widgets.table_model import Col

_SETTLE_SECONDS = 0.15  # so that nothing is resampled while a slider moves


@derived
def _counted_changes(state: State) -> list[tuple[str, Reason | None, int]]:
    """Each kind of change, in all and then by reason."""
    return [
        (kind, reason, len(boxes))
        for kind, errors in state.changes.kinds.items()
        for reason, boxes in [(None, errors[1]), *by_reason(*errors).items()]
    ]


@Background
def _compared(state: State) -> Work[ComparisonResult]:
    return delayed(_SETTLE_SECONDS, state.comparison)


@Background
def _figures_alone(state: State) -> Work[Table]:
    """They are on show while the images are resampled."""
    subject = (state.project, state.pair, state.baseline, state.changes)

    def work(progress: Progress) -> Table:
        table = ComparisonResult(*subject, resamples=0).comparison.distinct_deltas()
        return table | {"verdict": Text.of([""] * length(table))}

    return work


class ComparePage(Panel):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.compared: ComparisonResult | None = None
        self._deltas: Table = {}
        self._map_title = ""

        self._sides = [
            Choice(f"Model {letter}", partial(self._choose, side), letters=8)
            for side, letter in enumerate("AB")
        ]
        self._equal_in = Choice(
            "Compared at", lambda equal_in: store.change(equal_in=equal_in), dict(EQUAL_TITLES.items()), 15
        )
        self._verdict = label(wrap=True)
        self._verdict.setObjectName("verdict")
        self._verdict.setMinimumHeight(2 * self._verdict.fontMetrics().height())
        self._found = label(quiet=True, wrap=True)

        interval = Col("interval", 15, "95% interval", write=self._interval)
        self.deltas = DataTable(
            "Differences",
            [Col("metric", write=self._metric), Col("delta", 6), interval, Col("verdict", 9)],
            empty="Scoring the models…",
        )
        self.changes = DataTable("Changes", [Col("change", title="From A to B"), Col("count", 6, link=True)])
        self.changes.opened.connect(self._open)

        a, b = self._sides
        choices = row(label("A"), a, label("B"), b, label("at"), self._equal_in, grow={a: 1, b: 1})
        tables = row(self.deltas, self.changes, grow={self.deltas: 3, self.changes: 2})
        verdict = row(self._verdict, TaskProgress(self.runners[_compared]), grow=self._verdict)
        self.ranking = RankingPanel(store)
        self.setLayout(column(self.ranking, choices, verdict, tables, self._found, grow=tables, margin=4))
        self.setFocusProxy(self.changes)

    def _choose(self, side: int, model: int) -> None:
        pair = list(self.store.state.pair)
        if pair[1 - side] == model:
            pair.reverse()
        pair[side] = model
        self.store.change(pair=tuple(pair), model=pair[1], box=None, focus=None)

    @shows()
    def _list_models(self, state: State) -> None:
        for choice in self._sides:
            choice.set_options(enumerate(state.project.names))

    @shows()
    def _show_models(self, state: State) -> None:
        for choice, model in zip(self._sides, state.pair, strict=True):
            choice.show_value(model)
        self._equal_in.show_value(state.equal_in)

    def forget(self) -> None:
        super().forget()
        self.compared = None
        self._verdict.setText("")

    @shows(_counted_changes)
    def _list_changes(self, state: State, changes: list[tuple[str, Reason | None, int]]) -> None:
        rows = []
        for kind, reason, count in changes:
            title = CHANGE_TITLES[kind].capitalize() if reason is None else f"      {words(reason.key)}"
            rows.append({"change": title, "count": count})
        self.changes.show_rows(from_records(rows))
        a, b = (confidence_text(point.conf, five_places) for point in (state.changes.a, state.changes.b))
        self._found.setText(f"Confidence: A {a}, B {b}. {FOUND_BY.format(**state.changes.objects)}")

    @shows(_figures_alone, _compared)
    def _show_verdict(self, state: State, figures: Table | None, compared: ComparisonResult | None) -> None:
        self.compared = compared
        self._verdict.setText(str(compared) if compared else "")
        self._deltas = compared.comparison.distinct_deltas() if compared else figures or {}
        self._map_title = map_title(state.iou)
        self.deltas.show_rows(self._deltas)

    def _metric(self, i: int) -> str:
        key = cell(self._deltas["metric"], i)
        return self._map_title if key == "map" else figure(key).title

    def _interval(self, i: int) -> str:
        if self.compared is None:
            return "…"
        return " to ".join(signed(cell(self._deltas[end], i)) for end in ("low", "high"))

    def _open(self, i: int) -> None:
        (kind, reason, _), pair = _counted_changes(self.store.state)[i], self.store.state.pair
        model = pair[kind in ("lost", "new")]

        def pick(state: State) -> Selection:
            point, boxes = state.changes.kinds[kind]
            boxes = boxes if reason is None else by_reason(point, boxes).get(reason, Selection())
            # Objects are shared, but another model's predictions have other rows.
            return boxes if state.point is point else Selection(objects=boxes.objects)

        title = CHANGE_TITLES[kind] + ("" if reason is None else f": {words(reason.key)}")
        self.store.drill(Focus(title, pick, follows_labels=True), model=model)
