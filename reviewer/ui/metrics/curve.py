"""The precision-recall curve, with the operating point on it."""

from dataclasses import dataclass

import numpy as np

from reviewer.core.arrays import Ints
from reviewer.metrics.curves import Curve, PooledCurve
from reviewer.reports.figures import SERIES_COLOURS
from reviewer.ui.panels.panel import Panel, shows
from reviewer.ui.panels.plot import CORNERS, Plot
from reviewer.ui.state.derived import derived
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.widgets import theme
from reviewer.ui.widgets.basics import column


@dataclass(frozen=True, eq=False)
class _Series:
    title: str
    model: int
    labels: Ints | None
    curve: PooledCurve


class CurvePanel(Panel):
    """One curve for each model or, when several classes are chosen, for each of those."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.plot = Plot(store, "PR curve", "Recall", "Precision")
        self.plot.setToolTip(
            "Click or drag to set the confidence. The bold line is interpolated and the thin one raw."
        )
        self.plot.pointed.connect(self._point_at)
        self.setLayout(column(self.plot))

    @shows()
    def _show_legend(self, state: State) -> None:
        entries = [(series.title, theme.series(i)) for i, series in enumerate(_series(state))]
        self.plot.show_legend(entries if len(entries) > 1 else [])

    @shows()
    def _show_curves(self, state: State) -> None:
        lines = []
        for i, (series, curve) in enumerate(_curves(state)):
            shown, recall = series.model == state.model, curve.counts.recall
            if shown:
                lines.append((recall, curve.counts.precision, theme.faded(theme.series(i), 0.45), False))
            x, y = recall, curve.interpolated_precision
            if curve.counts.tp.max(initial=0) <= CORNERS:  # else points are left out, and steps would mislead
                x, y = np.repeat(np.append(0, x), 2)[1:-1], np.repeat(y, 2)
            else:  # tied scores can put the first point far from the axis
                x, y = np.append(0, x), np.append(y[0], y)
            lines.append((x, y, theme.series(i), shown))
        self.plot.show_curves(lines if state.data.predictions.scored else [])

    @shows()
    def _show_points(self, state: State) -> None:
        totals = [state.point_of(series.model).classes.pooled(series.labels) for series in _series(state)]
        self.plot.show_dots(
            [
                (t.recall, t.precision, theme.series(i))
                for i, t in enumerate(totals)
                if t.recall is not None and t.precision is not None
            ]
        )

    def _point_at(self, recall: float, precision: float) -> None:
        state = self.store.state
        # At equal precision or false alarms, the slider is the confidence at which model A sets the target.
        model = state.model if state.equal_in == "confidence" or len(state.labels) > 1 else state.pair[0]
        curves = [curve for series, curve in _curves(state) if series.model == model]
        gaps = np.concatenate(
            [np.hypot(c.counts.recall - recall, c.counts.precision - precision) for c in curves]
        )
        if not np.isnan(gaps).all():
            self.store.set_conf(
                float(np.concatenate([curve.confidence for curve in curves])[np.nanargmin(gaps)])
            )


@derived
def _series(state: State) -> list[_Series]:
    def series(title: str, model: int, labels: Ints | None) -> _Series:
        return _Series(title, model, labels, state.pooled_curve(model, labels))

    if 1 < len(state.labels) <= len(SERIES_COLOURS):
        return [series(state.data.classes[label], state.model, np.array([label])) for label in state.labels]
    return [series(name, model, state.chosen) for model, name in enumerate(state.project.names)]


@derived
def _curves(state: State) -> list[tuple[_Series, Curve]]:
    models = state.project.models
    return [(each, each.curve(models[each.model].matching(state.iou), CORNERS)) for each in _series(state)]
