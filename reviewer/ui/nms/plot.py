"""One figure against the NMS setting, by class and across classes."""

import numpy as np

from reviewer.core.setup import MIN_NMS, NMS_OFF
from reviewer.metrics.decisions.nms_sweep import Sweep
from reviewer.ui.nms.changer import NmsSetting
from reviewer.ui.panels.plot import Plot
from reviewer.ui.state.store import Store
from reviewer.ui.widgets import theme

_LEAST_SPAN = 0.02  # of the figures, so that a negligible gain looks flat


class SweepPlot(Plot):
    """Its scale follows the figures. The dot marks the setting in use."""

    def __init__(self, store: Store, figure: str, title: str) -> None:
        super().__init__(store, f"{title} against NMS", f"{title} against NMS", "")
        self._figure, self._heights = figure, (0.0, 1.0)
        self._shown: Sweep | None = None
        self.setMinimumSize(140, 130)
        self.getPlotItem().getAxis("bottom").setTicks(
            [[(0.25, "0.25"), (0.5, "0.5"), (0.75, "0.75"), (1, "off")]]
        )
        self.getPlotItem().getAxis("left").setTicks(None)
        self.getPlotItem().getAxis("left").setWidth(self.fontMetrics().horizontalAdvance("0.000") + 2)
        self.span(MIN_NMS, NMS_OFF)

    def span(self, low: float, high: float) -> None:
        super().span(low, high + 0.03)  # room for the last tick
        self._home = (low, high)
        self.getViewBox().setYRange(*vars(self).get("_heights", (0, 1)), padding=0.1)

    def show_sweep(self, sweep: Sweep | None, setting: NmsSetting) -> None:
        lines = [self._line(sweep, any_class) for any_class in (False, True)] if sweep else []
        figures = np.concatenate([[], *(y[~np.isnan(y)] for _, y in lines)])
        if not len(figures):
            lines = []
        elif sweep is not self._shown:
            middle, span = (figures.min() + figures.max()) / 2, max(np.ptp(figures), _LEAST_SPAN)
            self._heights = (middle - span / 2, middle + span / 2)
            self.span(MIN_NMS, NMS_OFF)
        if sweep is not self._shown or not lines:
            self.show_curves([(x, y, theme.series(i), True) for i, (x, y) in enumerate(lines)])
        self._shown, at = sweep, setting.iou or NMS_OFF
        dots = [(at, float(np.interp(at, *line)), theme.series(i)) for i, line in enumerate(lines)]
        self.show_dots([dot for dot in dots[setting.any_class :][:1] if not np.isnan(dot[1])])

    def _line(self, sweep: Sweep, any_class: bool) -> tuple[np.ndarray, np.ndarray]:
        trials = [sweep.off, *(trial for trial in sweep.trials if trial.nms_any_class == any_class)][::-1]
        values = [getattr(trial, self._figure) for trial in trials]
        return np.array([trial.nms or NMS_OFF for trial in trials]), np.array(values, float)
