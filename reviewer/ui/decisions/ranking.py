"""Every model in one table, best first, each at its own confidence for the goal."""

from functools import partial

from reviewer.core.tasks import Work
from reviewer.metrics.decisions.standings import Standings, standings
from reviewer.reports.columns import from_records
from reviewer.reports.goals import AtGoal
from reviewer.reports.ranking import ModelRanking
from reviewer.ui.decisions.goal import GoalChoice
from reviewer.ui.panels.panel import Panel, shows
from reviewer.ui.state.derived import Background
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.tasks.progress import TaskProgress
from reviewer.ui.widgets.basics import STRETCH, button, column, label, row
from reviewer.ui.widgets.table import DataTable
from reviewer.ui.widgets.table_model import Col

_MOST_ROWS = 8  # in sight at once
_DIGITS = {
    "model": 0,
    "map50_95": 15.6,
    "standing": 8.5,
    "map50": 5,
    "conf": 8.5,
    "precision": 7,
    "recall": 5.7,
    "fp_per_image": 7,
    "for_goal": 9.5,
}


@Background
def _figures(state: State) -> Work[Standings]:
    models = state.project.models
    return lambda progress: standings(models, resamples=0, progress=progress)


@Background
def _at_goal(state: State) -> Work[list[AtGoal]]:
    return state.at_goal


@Background
def _intervals(state: State) -> Work[Standings] | None:
    """The figures come first, and their intervals follow."""
    return state.standings if _figures(state) else None


class RankingPanel(Panel):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._ranking: ModelRanking | None = None
        self._goal = GoalChoice("Ranking goal", lambda goal: store.change(goal=goal))
        hint = "Show the best model for the goal, at its own confidence. A double click does so for any model"
        self._use = button("Use the best", self._use_best, hint)
        self._answer = label(wrap=True)
        self._answer.setObjectName("ranking")
        columns = [
            Col(key, digits, write=partial(self._text, key), optional=key == "map50")
            for key, digits in _DIGITS.items()
        ]
        self.table = DataTable("Models", columns, empty="Ranking the models…")
        self.table.picked.connect(lambda i: self._ranking and store.show_model(self._ranking.order[i]))
        self.table.opened.connect(lambda i: self._ranking and self._use_model(self._ranking.order[i]))
        goal = row(self._goal, STRETCH, TaskProgress(self.runners[_intervals]), self._use)
        self.setLayout(column(goal, self.table, self._answer))
        self.setContentsMargins(0, 0, 0, 10)

    def forget(self) -> None:
        super().forget()
        self._ranking = None
        self._answer.setText("")

    @shows()
    def _show_goal(self, state: State) -> None:
        self._goal.show_goal(state.goal)

    @shows(_figures, _at_goal, _intervals)
    def _show_ranking(
        self,
        state: State,
        figures: Standings | None,
        at_goal: list[AtGoal] | None,
        intervals: Standings | None,
    ) -> None:
        """While a new answer is on its way, the last one stays, greyed, so that the page does not jump."""
        is_ready = bool(figures and at_goal)
        self._use.setEnabled(is_ready)
        self._answer.setEnabled(is_ready)
        if figures and at_goal:
            self._ranking = ranking = ModelRanking(
                state.project.names, intervals or figures, state.goal, at_goal
            )
            rows = [each | {"model": each["name"]} for each in ranking.rows]
            table = from_records(rows, [key for key in _DIGITS if key not in ("standing", "for_goal")])
            self.table.show_rows(table, marked=[ranking.order.index(state.model)])
            self.table.fit_rows(_MOST_ROWS)
            self._answer.setText(str(ranking))

    def _text(self, key: str, i: int) -> str:
        assert self._ranking is not None
        return self._ranking.cells(i)[key]

    def _use_best(self) -> None:
        if self._ranking:
            self._use_model(self._ranking.best_for_goal)

    def _use_model(self, model: int) -> None:
        if not self._ranking or not self._use.isEnabled():
            return
        if (conf := self._ranking.at_goal[model].figures["conf"]) is None:
            self.store.show_model(model)
        else:
            self.store.use_confidence(model, conf)
