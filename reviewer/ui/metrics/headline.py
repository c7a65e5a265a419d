"""The headline figures, for all classes or the chosen ones."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QFrame, QGridLayout, QSizePolicy

from reviewer.metrics.geometry_maps import GeometryMap
from reviewer.metrics.outcomes import Outcome
from reviewer.reports.figures import COLOURS, figure, map_title
from reviewer.reports.summary import headline
from reviewer.ui.metrics.geometries import GeometryButtons
from reviewer.ui.panels.panel import Panel, shows
from reviewer.ui.state import focuses
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.widgets import theme
from reviewer.ui.widgets.basics import Line, Sealed, column, configured, row, scaled, tip
from reviewer.ui.widgets.guard import guarded
from reviewer.ui.widgets.theme import Role

# The figures of each column. Of two in one place, one is on show.
_LARGE = (("precision",), ("recall",), ("f1",), ("map",))
_SMALL = (("false_alarm_rate",), ("miss_rate",), ("map50", "map75"), ("map50_95",))


@guarded
class _Count(QAbstractButton):
    """Its text is the count alone."""

    def __init__(self, outcome: Outcome, store: Store) -> None:
        key = outcome.name.lower()
        super().__init__()
        configured(self, objectName=key, accessibleName=outcome.name, focusPolicy=Qt.FocusPolicy.TabFocus)
        self._outcome = outcome
        self.clicked.connect(lambda: store.drill(focuses.column(key), store.state.labels))
        self.setToolTip(tip(f"{figure(key).meaning} Click to see them."))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(self.fontMetrics().height() + 12)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.colour(Role.Highlight) if self.hasFocus() else Qt.PenStyle.NoPen)
            painter.setBrush(theme.faded(COLOURS[self._outcome], 0.28 if self.underMouse() else 0.15))
            painter.drawRoundedRect(self.rect(), 5, 5)
            painter.setPen(theme.outcome_ink(self._outcome))
            painter.setFont(scaled(self.font(), 1.15, bold=True))
            painter.drawText(
                self.rect(), Qt.AlignmentFlag.AlignCenter, f"{self._outcome.name}  {self.text()}"
            )


class MetricsPanel(Panel):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._values: dict[str, Line | _Count] = {}
        self._titles: dict[str, Line] = {}
        counts = [_Count(outcome, store) for outcome in (Outcome.TP, Outcome.FP, Outcome.FN)]
        self._values |= {count.objectName(): count for count in counts}
        card = QFrame()
        card.setProperty("card", True)
        card.setLayout(
            column(self._figures(_LARGE, 1.55), row(*counts), self._figures(_SMALL, 1), margin=6, spacing=5)
        )
        self._geometries = GeometryButtons(store)
        self.setLayout(column(Sealed(card), self._geometries))
        self._geometries.hide()
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0") * 36)  # or the figures would be cut
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def _figures(self, columns: tuple[tuple[str, ...], ...], size: float) -> QGridLayout:
        grid = QGridLayout()
        grid.setSpacing(0)
        for i, key in ((i, key) for i, keys in enumerate(columns) for key in keys):
            title, value = (
                Line(True, Qt.AlignmentFlag.AlignHCenter),
                Line(False, Qt.AlignmentFlag.AlignHCenter),
            )
            title.setText(figure(key).title)
            title.setFont(scaled(self.font(), 0.88))
            value.setFont(scaled(self.font(), size, bold=True))
            value.setObjectName(key)
            value.setAccessibleName(figure(key).title)
            for place, line in enumerate((title, value)):
                grid.addWidget(line, place, i)
            self._titles[key], self._values[key] = title, value
        return grid

    @shows(vars(State)["geometry_maps"])
    def _show_geometries(self, state: State, maps: dict[str, GeometryMap] | None) -> None:
        self._geometries.setVisible(len(state.geometries) > 1)
        self._geometries.show_maps(state, maps)

    @shows()
    def _show_meanings(self, state: State) -> None:
        for key, title in self._titles.items():
            for line in (title, self._values[key]):
                line.setToolTip(tip(figure(key, state.similarity).meaning))

    @shows()
    def _show_figures(self, state: State) -> None:
        figures = headline(state.evaluation, state.point, state.chosen)
        for key, widget in self._values.items():
            widget.setText(figure(key).write(figures[key]))

    @shows()
    def _name_maps(self, state: State) -> None:
        """The large mAP follows the slider, and the small one never repeats it."""
        self._titles["map"].setText(map_title(state.iou))
        small = "map75" if state.iou == 0.5 else "map50"
        for key in ("map50", "map75"):
            self._titles[key].setVisible(key == small)
            self._values[key].setVisible(key == small)
