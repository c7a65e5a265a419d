"""Histograms with a bar for each split in every bin. A bar opens what it counts."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QGridLayout

from reviewer.core.wording import counted
from reviewer.health.audit.distributions import Distribution
from reviewer.reports.figures import percent
from reviewer.ui.dataset.sections import Section
from reviewer.ui.panels.panel import shows
from reviewer.ui.panels.plot import Plot
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.widgets import theme
from reviewer.ui.widgets.basics import Line, column, configured
from reviewer.ui.widgets.guard import guarded

_GROUP_WIDTH = 0.8  # of a bin, for its bars
_HEADROOM = 1.3  # above the tallest bar, for the legend
_ARROWS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}
_HINT = "Each bar is a share of its own split. Click one, or choose it with the arrows and press Enter."


@guarded
class Histogram(Plot):
    """Its bars are numbered from the left: every split of the first bin, then of the second, and so on."""

    opened = Signal(object)  # a `Part`
    described = Signal(str)

    def __init__(self, store: Store, distribution: Distribution) -> None:
        super().__init__(store, distribution.title, "", "")
        self.distribution = distribution
        self._current: int | None = None
        self._bars = pg.BarGraphItem(x=[0], height=[0], width=0)
        self._cursor = pg.BarGraphItem(x=[0], height=[0], width=0)
        self.addItem(self._cursor)
        self.addItem(self._bars)
        self.getPlotItem().showGrid(False, True, 0.12)
        self.getViewBox().setMouseEnabled(False, False)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    def show_distribution(self, distribution: Distribution) -> None:
        if distribution is not self.distribution:
            self.distribution, self._current = distribution, None
        splits, bins = distribution.counts.shape
        step = next(each for each in (0.05, 0.1, 0.2, 0.25) if 4 * each >= distribution.shares.max())
        top = max(distribution.shares.max(), step) * _HEADROOM
        self._width = _GROUP_WIDTH / splits
        self._middles = (np.arange(bins)[:, None] + (np.arange(splits) + 0.5) * self._width).ravel()
        self._middles += (1 - _GROUP_WIDTH) / 2
        # A bar of one box among a million must still be seen.
        heights = np.where(distribution.counts, np.fmax(distribution.shares / top, 0.015), 0).T.ravel()
        colours = [theme.series(split) for split in range(splits)]
        self._bars.setOpts(
            x=self._middles, height=heights, width=self._width, brushes=colours * bins, pen=pg.mkPen(None)
        )
        self._cursor.hide()
        ticks = [(share / top, f"{share:.0%}") for share in np.arange(0, min(top, 1.01), step)]
        self.getPlotItem().getAxis("left").setTicks([ticks])
        self.set_x_title(f"<b>{distribution.title}</b>: {distribution.axis}")
        self.span(0, bins)
        names = [split.name for split in distribution.splits] * (splits > 1)
        self.show_legend_above(list(zip(names, colours, strict=False)))
        self._name_bins()

    def _name_bins(self) -> None:
        """Every one, or as many as there is room for."""
        bins = self.distribution.bins
        widest = 0.85 * max(map(self.fontMetrics().horizontalAdvance, bins))
        every = int(np.ceil(widest * len(bins) / max(self.width() - 70, 1)))
        self.getPlotItem().getAxis("bottom").setTicks(
            [[(i + 0.5, name) for i, name in enumerate(bins)][::every]]
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if "distribution" in vars(self):
            self._name_bins()

    def _choose(self, bar: int) -> None:
        self._current, shown = bar, self.distribution
        brush = theme.colour(theme.Role.Text, 0.14)
        self._cursor.setOpts(
            x=[self._middles[bar]], height=[1], width=self._width, brush=brush, pen=pg.mkPen(None)
        )
        self._cursor.show()
        which, split = divmod(bar, len(shown.splits))
        count = counted(shown.counts[split, which], "object" if shown.of_objects else "image")
        share = f"{percent(shown.shares[split, which])} of {shown.splits[split].name}"
        self.setAccessibleDescription(text := f"{shown.title} {shown.bins[which]}: {count}, {share}")
        self.described.emit(text)

    def _open(self) -> None:
        if self._current is not None:
            self.opened.emit(self.distribution.part(*divmod(self._current, len(self.distribution.splits))))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place = self.getViewBox().mapSceneToView(QPointF(self.mapToScene(event.position().toPoint())))
        self._choose(int(np.abs(self._middles - place.x()).argmin()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        if event.button() == Qt.MouseButton.LeftButton:
            self._open()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The first click has opened it."""

    def leaveEvent(self, event: Any) -> None:
        if not self.hasFocus():
            self._cursor.hide()
            self.described.emit(_HINT)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The arrows pass over the bars that are empty."""
        filled = np.flatnonzero(self.distribution.counts.T.ravel()).tolist()
        if by := _ARROWS.get(Qt.Key(event.key())):
            onward = [bar for bar in filled[::by] if self._current is None or (bar - self._current) * by > 0]
            self._choose((onward or filled[::by])[0])
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._open()
        else:
            event.ignore()


class Plots(Section):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.plots: dict[str, Histogram] = {}
        self._grid = configured(QGridLayout(), spacing=6)
        self._line = configured(Line(quiet=True), objectName="bar_count")
        self.setLayout(column(self._grid, self._line, grow=self._grid))

    @shows()
    def _show_plots(self, state: State) -> None:
        if (shown := self.follow(state)) is None:
            return
        wanted = {each.key: each for each in shown.audit.distributions}
        for key, plot in self.plots.items():
            self._grid.removeWidget(plot)
            plot.setVisible(key in wanted)
        for place, (key, distribution) in enumerate(wanted.items()):
            if key not in self.plots:
                plot = self.plots[key] = Histogram(self.store, distribution)
                plot.opened.connect(lambda part: self.open_part(lambda audit: part))
                plot.described.connect(self._line.setText)
            self.plots[key].show_distribution(distribution)
            is_alone = place == len(wanted) - 1 and place % 2 == 0
            self._grid.addWidget(self.plots[key], *divmod(place, 2), 1, 1 + is_alone)
            if place == 0:
                self.setFocusProxy(self.plots[key])
        self._line.setText(_HINT)
