"""Choose a confidence: see the rates against it, and solve for a goal, overall or for each class."""

from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, QTimer

from reviewer.api.results.thresholds import ThresholdsResult
from reviewer.core.notes import InputError
from reviewer.core.tasks import Work
from reviewer.core.wording import Sentence
from reviewer.metrics.choices import RESAMPLES
from reviewer.metrics.curves import PooledCurve
from reviewer.metrics.decisions.thresholds import Calibration, calibration
from reviewer.metrics.outcomes import Outcome
from reviewer.reports.columns import from_records
from reviewer.reports.figures import decimal, figure
from reviewer.reports.summary import Summary
from reviewer.reports.tables import RATES
from reviewer.reports.thresholds import rate_text, threshold_remark
from reviewer.ui.decisions.goal import GoalChoice
from reviewer.ui.panels.panel import Panel, shows
from reviewer.ui.panels.plot import Plot
from reviewer.ui.state import focuses
from reviewer.ui.state.derived import Background, derived
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.tasks.progress import QUIET_MILLISECONDS
from reviewer.ui.widgets import theme
from reviewer.ui.widgets.basics import STRETCH, button, column, label, row
from reviewer.ui.widgets.saving import ask_file, attempt
from reviewer.ui.widgets.table import DataTable
from reviewer.ui.widgets.table_model import Col
from reviewer.ui.widgets.theme import Role
from reviewer.ui.widgets.wording import capitalized, worded


@derived
def _pooled_curve(state: State) -> PooledCurve:
    return state.pooled_curve(state.model, state.chosen)


@derived
def _calibration(state: State) -> Calibration:
    right, wrong = (
        state.in_classes(state.point.boxes(which)).predictions for which in (Outcome.TP, Outcome.FP)
    )
    return calibration(state.point, right, wrong)


@Background
def _answer(state: State) -> Work[ThresholdsResult]:
    return _solving(state, resamples=0)


@Background
def _with_intervals(state: State) -> Work[ThresholdsResult] | None:
    """The answer comes first, and its intervals follow."""
    return _solving(state, RESAMPLES) if _answer(state) else None


def _solving(state: State, resamples: int) -> Work[ThresholdsResult]:
    subject = (state.project, state.model, state.iou, state.goal)
    return lambda progress: ThresholdsResult(*subject, resamples, progress=progress)


class ThresholdsPage(Panel):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.result: ThresholdsResult | None = None
        self._outdated = QTimer(self, singleShot=True, interval=QUIET_MILLISECONDS)
        self._outdated.timeout.connect(lambda: self._show(None, "Solving…"))

        self.rates = Plot(store, "Rates against confidence", "Confidence", "")
        self.rates.pointed.connect(
            lambda x, y: store.set_conf(round(float(np.clip(x, *store.state.score_range)), 3))
        )
        self.rates.show_legend_above([(figure(rate).title, theme.series(i)) for i, rate in enumerate(RATES)])
        self._line = pg.InfiniteLine(pen=pg.mkPen(theme.colour(Role.PlaceholderText), width=2))
        self._line.setCursor(Qt.CursorShape.SizeHorCursor)
        self.rates.addItem(self._line)
        self.reliability = Plot(store, "Reliability diagram", "Score", "Share that is right")

        self._goal = GoalChoice("Goal", lambda goal: store.change(goal=goal))
        self._answer = label(wrap=True)
        self._answer.setObjectName("threshold_answer")
        self._buttons = [
            button(
                "Use for all classes", self.use_overall, "Set the confidence found for all classes together"
            ),
            button("Use per class", self.use_per_class, "Give each class of this model its own confidence"),
            button("Save…", self.save, worded(Sentence("As JSON for {@thresholds}, or as a CSV table"))),
        ]
        columns = [Col("name"), Col("objects", 6), Col("conf", 8.5)]
        columns += [Col(rate, 12.6, write=partial(self._rate_text, rate)) for rate in RATES[:2]]
        columns += [Col("remark", write=lambda i: threshold_remark(self._classes[i]))]
        self._classes: list[Summary] = []
        self.table = DataTable("Class thresholds", columns)
        self.table.opened.connect(lambda label: store.drill(focuses.EVERYTHING, (label,)))

        plots = row(self.rates, self.reliability, grow={self.rates: 3, self.reliability: 2})
        goals = row(self._goal, STRETCH, *self._buttons)
        self.setLayout(
            column(plots, goals, self._answer, self.table, grow={plots: 5, self.table: 4}, margin=4)
        )
        self.setFocusProxy(self.table)

    def forget(self) -> None:
        super().forget()
        self._show(None)

    @shows()
    def _span_scores(self, state: State) -> None:
        self.rates.span(*state.score_range)

    @shows()
    def _show_rates(self, state: State) -> None:
        curve = _pooled_curve(state).evenly(state.evaluation.matching(state.iou))
        self.rates.show_curves(
            [
                (curve.confidence, getattr(curve.counts, rate), theme.series(i), True)
                for i, rate in enumerate(RATES)
            ]
        )

    @shows()
    def _show_confidence(self, state: State) -> None:
        point = state.point
        self._line.setVisible(not isinstance(point.conf, np.ndarray))
        self._line.setValue(float(np.mean(point.conf)))

    @shows(_calibration)
    def _show_reliability(self, state: State, bins: Calibration) -> None:
        perfect = np.array([0.0, 1.0])
        self.reliability.show_curves(
            [
                (perfect, perfect, theme.colour(Role.PlaceholderText), False),
                (bins.score, bins.precision, theme.series(0), True),
            ]
        )
        self.reliability.show_dots(
            [(x, y, theme.series(0)) for x, y in zip(bins.score, bins.precision, strict=True) if x >= 0], 7
        )
        self.reliability.set_x_title(f"Score (calibration error {decimal(bins.error)})")

    @shows()
    def _show_goal(self, state: State) -> None:
        self._goal.show_goal(state.goal)

    @shows(_answer, _with_intervals)
    def _show_answer(
        self, state: State, answer: ThresholdsResult | None, with_intervals: ThresholdsResult | None
    ) -> None:
        if answer:
            self._show(with_intervals or answer)
            self.table.mark(state.labels, reveal=True)
        else:
            self._outdated.start()  # a quick answer replaces the last without a flicker
            for action in self._buttons:
                action.setEnabled(False)

    def show_failure(self, error: InputError) -> None:
        self._show(None, f"{capitalized(worded(error))}.")

    def _show(self, result: ThresholdsResult | None, problem: str = "") -> None:
        self._outdated.stop()
        self.result, self._classes = result, result.classes.rows() if result else []
        found = result is not None and result.conf is not None
        answer = str(result) if result else problem
        bracketed = found and "recall_low" in self._classes[0]
        self._answer.setText(
            "All classes together. " * found + answer + " Brackets hold 95% intervals." * bracketed
        )
        judged = np.array([i for i, entry in enumerate(self._classes) if entry["objects"]], int)
        self.table.show_rows(from_records(self._classes, ("name", "objects", "conf", *RATES)), judged)
        for action in self._buttons:
            action.setEnabled(found)

    def _rate_text(self, rate: str, i: int) -> str:
        return rate_text(self._classes[i], rate)

    @property
    def _usable(self) -> ThresholdsResult | None:
        """The result, unless it is empty or a new one is on its way."""
        return self.result if self._buttons[0].isEnabled() else None

    def use_overall(self) -> None:
        if result := self._usable:
            assert result.conf is not None
            self.store.use_confidence(self.store.state.model, result.conf)

    def use_per_class(self) -> None:
        if result := self._usable:
            self.store.set_class_conf(result.by_class)

    def save(self) -> None:
        result = self._usable
        if result and (
            path := ask_file(self, "Save thresholds", "thresholds.json", "JSON (*.json);;CSV (*.csv)")
        ):
            attempt(self, partial(result.save, path))
