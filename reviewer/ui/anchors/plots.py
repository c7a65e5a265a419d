"""Plots of objects in bins. Each bin opens its boxes, by a click or by the arrows and Enter."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QMouseEvent

from reviewer.anchors.sets import AnchorSet
from reviewer.core.arrays import Floats, Ints
from reviewer.core.wording import counted
from reviewer.reports.anchors import BANDS, Groups
from reviewer.reports.columns import Table, cell
from reviewer.reports.figures import percent
from reviewer.ui.anchors.overlay import FORCED, MATCHED
from reviewer.ui.anchors.survey import Survey
from reviewer.ui.panels.plot import Plot
from reviewer.ui.state.store import Store
from reviewer.ui.widgets import theme
from reviewer.ui.widgets.guard import guarded
from reviewer.ui.widgets.theme import Role

_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Down: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Up: 1}
_LEAST_SIDE, _OCTAVES, _BINS = 2, 10, 20  # the shape plot runs from 2 to 2048 pixels, in half octaves


def numbers(table: Table, key: str) -> Floats:
    return np.asarray(table[key], float)


@guarded
class BinPlot(Plot):
    """A subclass draws in `show_survey`, and tells `set_bins` where its bins are."""

    described = Signal(str)  # the bin under the pointer or the keyboard's cursor

    def __init__(self, store: Store, name: str, x_title: str, y_title: str, subject: str) -> None:
        super().__init__(store, name, x_title, y_title)
        self.setMinimumHeight(90)
        self._subject = subject
        self._shown: tuple[Survey, Groups, Table] | None = None
        self._filled: Ints = np.zeros(0, np.intp)
        self._areas: Floats = np.zeros((0, 4))
        self._current: int | None = None
        self._bars, self._cursor = (pg.BarGraphItem(x0=[], y0=[], width=[], height=[]) for _ in range(2))
        self.addItem(self._bars)
        self.addItem(self._cursor)

    def show_survey(self, survey: Survey) -> None:
        raise NotImplementedError

    def span(self, low: float, high: float) -> None:
        """Leaves more room above and below, or so short a plot would lose its outer labels."""
        super().span(low, high)
        self.getViewBox().setLimits(yMin=-0.1, yMax=1.12)
        self.setYRange(-0.1, 1.12, padding=0)

    def set_bins(self, survey: Survey, groups: Groups, table: Table, areas: Floats) -> None:
        """`areas` are the left, bottom, width and height in which each group answers the pointer."""
        self._shown, self._areas = (survey, groups, table), areas
        self._filled = np.flatnonzero(numbers(table, "objects"))
        self._move_to(self._current if self._current in self._filled else None)

    def forget(self) -> None:
        self._shown, self._filled = None, self._filled[:0]

    def show_bars(self, areas: Floats, colours: list[QColor]) -> None:
        _place(self._bars, areas, brushes=colours, pen=pg.mkPen(None))

    def _move_to(self, which: int | None) -> None:
        before, self._current, text = self._current, which, ""
        outline = pg.mkPen(theme.colour(Role.Text), width=1.5)
        _place(
            self._cursor, self._areas[[] if which is None else [which]], brush=pg.mkBrush(None), pen=outline
        )
        if which is not None and self._shown:
            row = {key: cell(column, which) for key, column in self._shown[2].items()}
            rest = f"recall {percent(row['recall'])}" if "recall" in row else f"{row['forced_only']:,} forced"
            text = f"{row['name']}: {counted(row['objects'], 'object')}, {rest}"
        self.setAccessibleDescription(text)
        if which is not None or before is not None:
            self.described.emit(text)

    def _open(self) -> None:
        if self._current is not None and self._shown:
            survey, groups, _ = self._shown
            title = f"{self._subject} {groups.names[self._current]}"
            self._store.drill(survey.focus(title, "objects", groups.codes == self._current), survey.labels)

    def _hover(self, event: QMouseEvent) -> None:
        place = self.getViewBox().mapSceneToView(QPointF(self.mapToScene(event.position().toPoint())))
        areas = self._areas[self._filled]
        inside = np.array([place.x(), place.y()]) - areas[:, :2]
        under = self._filled[((inside >= 0) & (inside < areas[:, 2:])).all(axis=1)]
        self._move_to(int(under[0]) if len(under) else None)
        self.viewport().setCursor(
            Qt.CursorShape.PointingHandCursor if len(under) else Qt.CursorShape.ArrowCursor
        )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hover(event)
        super().mouseMoveEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._hover(event)
            self._open()
        super().mousePressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._move_to(None)

    def focusInEvent(self, event: QFocusEvent) -> None:
        if self._current is None and len(self._filled):
            self._move_to(int(self._filled[0]))

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._move_to(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._open()
        elif (step := _STEPS.get(Qt.Key(event.key()))) and len(self._filled):
            place = 0 if self._current is None else int(np.searchsorted(self._filled, self._current)) + step
            self._move_to(int(self._filled[place % len(self._filled)]))
        else:
            event.ignore()


def _place(bars: Any, areas: Floats, **style: object) -> None:
    bars.setVisible(bool(len(areas)))
    if len(areas):
        bars.setOpts(x0=areas[:, 0], y0=areas[:, 1], width=areas[:, 2], height=areas[:, 3], **style)


def _columns(bottom: Floats | float, height: Floats | float, gap: float = 0.006) -> Floats:
    """An area over each band of IoU."""
    return np.column_stack(np.broadcast_arrays(BANDS[:-1] + gap, bottom, np.diff(BANDS) - 2 * gap, height))


class SpreadPlot(BinPlot):
    """How many objects have each best-anchor IoU, and how many of them have no anchor at the threshold."""

    def __init__(self, store: Store) -> None:
        super().__init__(store, "Anchor spread", "Best-anchor IoU", "Objects", "Best IoU")

    def show_survey(self, survey: Survey) -> None:
        groups = survey.bands
        table = survey.table(groups)
        objects, matched = numbers(table, "objects"), numbers(table, "matched")
        most = max(objects.max(), 1)
        short = (objects - matched) / most
        colours = [QColor(colour) for colour in (FORCED, MATCHED) for _ in objects]
        self.show_bars(np.vstack([_columns(0, short), _columns(short, matched / most)]), colours)
        ticks = [
            (count / most, f"{count:,.0f}" if count < 1e4 else f"{count / 1e3:.0f}k")
            for count in (0, most // 2, most)
        ]
        self.getPlotItem().getAxis("left").setTicks([ticks])
        self.show_curves(
            [(np.full(2, survey.iou), np.arange(2.0), theme.colour(Role.PlaceholderText), False)]
        )
        self.set_bins(survey, groups, table, _columns(0, 1, gap=0))


class RecallPlot(BinPlot):
    """The model's recall in each band of best-anchor IoU. Bands with few objects are paler."""

    def __init__(self, store: Store) -> None:
        super().__init__(store, "Anchor recall", "Best-anchor IoU", "Recall", "Best IoU")

    def show_survey(self, survey: Survey) -> None:
        groups = survey.bands
        table = survey.table(groups, self._store.state.point)
        objects = numbers(table, "objects")
        # A sliver tells a recall of 0 from a band with no objects.
        heights = np.where(objects > 0, np.fmax(numbers(table, "recall"), 0.012), 0)
        colours = [theme.faded(theme.series(0), 0.9 if count >= 10 else 0.4) for count in objects]
        self.show_bars(_columns(0, heights), colours)
        self.set_bins(survey, groups, table, _columns(0, 1, gap=0))


class ShapePlot(BinPlot):
    """Objects by width and height at the detector's input, on log scales, under the anchors' shapes."""

    def __init__(self, store: Store) -> None:
        super().__init__(store, "Anchor shapes", "Width at input", "Height", "Size")
        sides = _LEAST_SIDE * 4 ** np.arange(_OCTAVES // 2 + 1)
        for side in ("left", "bottom"):
            ticks = zip(_along(sides).tolist(), map(str, sides), strict=True)
            self.getPlotItem().getAxis(side).setTicks([list(ticks)])
        edges = [f"{_LEAST_SIDE * 2 ** (i * _OCTAVES / _BINS):.0f}" for i in range(_BINS)]
        spans = [f"{low}–{high}" for low, high in zip(["0", *edges[1:]], [*edges[1:], "∞"], strict=True)]
        self._names = [f"{width} × {height}" for width in spans for height in spans]
        corners = np.column_stack(np.divmod(np.arange(_BINS**2), _BINS))
        self._cells = np.hstack([corners, np.ones_like(corners)]) / _BINS
        self._framed: list[list[float]] = []

    def show_survey(self, survey: Survey) -> None:
        bins = (_along(survey.coverage.xywh[:, 2:]) * _BINS).astype(int).clip(0, _BINS - 1)
        groups = Groups(self._names, bins[:, 0] * _BINS + bins[:, 1])
        table = survey.table(groups)
        objects, matched = numbers(table, "objects"), numbers(table, "matched")
        filled, most = np.flatnonzero(objects), objects.max()
        colours = [
            theme.faded(
                MATCHED if matched[i] * 2 > objects[i] else FORCED, 0.25 + 0.75 * (objects[i] / most) ** 0.5
            )
            for i in filled
        ]
        self.show_bars(self._cells[filled], colours)
        sets = [("anchors", survey.coverage.anchors, theme.colour(Role.Text))]
        if survey.suggested is not None:
            sets.append(("suggested", survey.suggested.anchors, theme.series(0)))
        self.show_dots([(x, y, colour) for _, anchors, colour in sets for x, y in _places(anchors)], size=6)
        self.show_legend_above([(name, colour) for name, _, colour in sets] if len(sets) > 1 else [])
        self.set_bins(survey, groups, table, self._cells)
        self._frame(np.vstack([self._cells[filled, :2], _places(survey.coverage.anchors)]))

    def _frame(self, places: Floats) -> None:
        """Zooms to what is drawn. The user's own zoom stays until that changes."""
        ranges = np.column_stack([places.min(axis=0) - 1 / _BINS, places.max(axis=0) + 2 / _BINS]).tolist()
        if ranges != self._framed:
            self._framed = ranges
            self.setRange(xRange=ranges[0], yRange=ranges[1], padding=0)


def _along(sides: Floats | Ints) -> Floats:
    """Where these lengths lie on an axis of the shape plot, from 0 to 1."""
    result: Floats = np.minimum(np.log2(np.maximum(sides / _LEAST_SIDE, 1)) / _OCTAVES, 1)
    return result


def _places(anchors: AnchorSet) -> Floats:
    return _along(np.vstack(anchors.shapes))
