"""A pyqtgraph plot in the window's colours, on a square from 0 to 1."""

import html
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QImage, QKeyEvent, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QGraphicsEllipseItem, QGraphicsItem, QMenu

from reviewer.core.arrays import Floats
from reviewer.ui.state.store import Store
from reviewer.ui.widgets import theme
from reviewer.ui.widgets.basics import scaled, shortened
from reviewer.ui.widgets.guard import guarded
from reviewer.ui.widgets.theme import Role

CORNERS = 150  # of a curve: about as many as the eye can tell apart
_PANS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Down: (0, -1), Qt.Key.Key_Up: (0, 1)}
_ZOOM = 1.6
_LEGEND_ROWS = 5  # more would cover the curves
_CACHED = QGraphicsItem.CacheMode.DeviceCoordinateCache


@guarded
class Plot(pg.PlotWidget):  # type: ignore[misc]
    """The wheel zooms, the middle button or the arrows pan, and the left button points."""

    pointed = Signal(float, float)  # the left button is down at this x and y

    def __init__(self, store: Store, name: str, x_title: str, y_title: str) -> None:
        super().__init__(enableMenu=False)
        self.setObjectName(name.lower().replace(" ", "_"))
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMinimumSize(160, 80)
        self._store = store
        self._titles = {"bottom": x_title, "left": y_title}
        self._curves: list[Any] = []
        self._legend_entries: Sequence[tuple[str, QColor]] = ()
        self._legend_rows = _LEGEND_ROWS
        self._home = (0.0, 1.0)
        item = self.getPlotItem()
        item.hideButtons()
        item.showGrid(True, True, 0.12)
        item.layout.setContentsMargins(4, 8, 12, 2)
        self._legend = item.addLegend(offset=(6, -4), verSpacing=-8, labelTextSize="8pt")
        for side in self._titles:
            axis = item.getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setStyle(tickFont=scaled(self.font(), 0.85), maxTickLevel=0, hideOverlappingLabels=False)
            axis.setTickDensity(1.6)
            axis.setCacheMode(_CACHED)
        item.getAxis("left").setTicks([[(tick / 4, f"{tick / 4:g}") for tick in range(5)]])
        item.getAxis("left").setWidth(3 * self.fontMetrics().height())
        self._dots: list[QGraphicsEllipseItem] = []
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.span(0, 1)
        self.restyle()

    def span(self, low: float, high: float) -> None:
        """Sets the whole range of x, and shows it."""
        self._home, margin = (low, high), (high - low) * 0.035
        self.getViewBox().setLimits(xMin=low - margin, xMax=high + margin, yMin=-0.05, yMax=1.06)
        self.getViewBox().setRange(xRange=(low - margin, high + margin), yRange=(-0.05, 1.06), padding=0)

    def restyle(self) -> None:
        self.setBackground(theme.colour(Role.Base))
        quiet = theme.colour(Role.PlaceholderText)
        for side, title in self._titles.items():
            axis = self.getPlotItem().getAxis(side)
            axis.setPen(quiet)
            axis.setTextPen(quiet)
            axis.setLabel(title, color=quiet.name())
        entries, self._legend_entries = self._legend_entries, ()
        self.show_legend(entries)

    def set_x_title(self, title: str) -> None:
        if title != self._titles["bottom"]:
            self._titles["bottom"] = title
            self.getPlotItem().getAxis("bottom").setLabel(title)
            self.getPlotItem().getAxis("bottom").resizeEvent()  # centres it

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and "_dots" in vars(self):
            self.restyle()
        super().changeEvent(event)

    def show_curves(self, curves: Sequence[tuple[Floats, Floats, QColor, bool]]) -> None:
        """Each is x, y, its colour, and whether it is bold. Points that are undefined are left out."""
        while len(self._curves) < len(curves):
            self._curves.append(pg.PlotCurveItem(antialias=True, skipFiniteCheck=True))
            self._curves[-1].setSegmentedLineMode("on")
            self._curves[-1].setCacheMode(_CACHED)
            self.addItem(self._curves[-1])
        for i, item in enumerate(self._curves):
            item.setVisible(i < len(curves))
            if i < len(curves):
                x, y, colour, bold = curves[i]
                defined = ~np.isnan(x + y)
                item.setData(x[defined], y[defined], pen=pg.mkPen(colour, width=2 if bold else 1))

    def show_dots(self, dots: Sequence[tuple[float, float, QColor]], size: int = 11) -> None:
        """They are Qt's own items, because pyqtgraph's take a millisecond to move."""
        while len(self._dots) < len(dots):
            self._dots.append(dot := QGraphicsEllipseItem(self.getViewBox().childGroup))
            dot.setFlag(QGraphicsItem.GraphicsItemFlag.ItemIgnoresTransformations)
            dot.setZValue(5)
        for dot in self._dots[len(dots) :]:
            dot.hide()
        outline = QPen(theme.colour(Role.Base), 1.5)
        for dot, (x, y, colour) in zip(self._dots, dots, strict=False):
            dot.setRect(-size / 2, -size / 2, size, size)
            dot.setPen(outline)
            dot.setBrush(colour)
            dot.setPos(x, y)
            dot.show()

    def show_legend(self, entries: Sequence[tuple[str, QColor]]) -> None:
        if entries != self._legend_entries:
            self._legend_entries = entries
            self._legend.clear()
            self._legend.setColumnCount(max(-(-len(entries) // self._legend_rows), 1))
            self._legend.setLabelTextColor(theme.colour(Role.Text))
            for text, colour in entries:
                self._legend.addItem(_Swatch(colour), html.escape(shortened(text, 28)))
        self._legend.setVisible(bool(entries))

    def show_legend_above(self, entries: Sequence[tuple[str, QColor]]) -> None:
        """In one row over the plot, for one that has no corner to spare."""
        self._legend_rows = 1
        self.show_legend(entries)
        self.getPlotItem().layout.setContentsMargins(4, 24 if entries else 8, 12, 2)
        self._legend.setParentItem(self.getPlotItem())
        self._legend.anchor((1, 0), (1, 0), (-6, -6))

    def as_image(self) -> QImage:
        """At three times its size on screen."""
        image = QImage(self.viewport().size() * 3, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(3)
        cached = [item for item in self.scene().items() if item.cacheMode() == _CACHED]
        for item in cached:
            item.setCacheMode(QGraphicsItem.CacheMode.NoCache)
        self.viewport().render(image)
        for item in cached:
            item.setCacheMode(_CACHED)
        image.setDevicePixelRatio(1)
        return image

    def _point(self, event: QMouseEvent) -> bool:
        if event.buttons() != Qt.MouseButton.LeftButton:
            return False
        place = self.getViewBox().mapSceneToView(QPointF(self.mapToScene(event.position().toPoint())))
        self.pointed.emit(place.x(), place.y())
        return True

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self._point(event):
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self._point(event):
            super().mouseMoveEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if pan := _PANS.get(Qt.Key(event.key())):
            self.getViewBox().translateBy(np.ptp(self.viewRange(), axis=1) * pan / 8)
        else:
            event.ignore()

    def zoom(self, factor: float) -> None:
        self.getViewBox().scaleBy((1 / factor, 1 / factor))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Zoom &in", lambda: self.zoom(_ZOOM))
        menu.addAction("Zoom &out", lambda: self.zoom(1 / _ZOOM))
        menu.addAction("Show &all", lambda: self.span(*self._home))
        menu.addAction("&Save plot…", lambda: self._store.save_wanted.emit(self))
        menu.popup(event.globalPos())


@guarded
class _Swatch(pg.ItemSample):  # type: ignore[misc]
    def __init__(self, colour: QColor) -> None:
        super().__init__(pg.PlotCurveItem())
        self._colour = colour

    def paint(self, painter: Any, *_: Any) -> None:
        painter.fillRect(2, 9, 14, 3, self._colour)
