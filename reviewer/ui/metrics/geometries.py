"""A button for each geometry that can be matched, with its mAP. There are none where there is no choice."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QToolButton, QWidget

from reviewer.metrics.choices import GEOMETRIES
from reviewer.metrics.geometry_maps import GeometryMap
from reviewer.reports.figures import decimal
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.widgets.basics import configured, label, row, scaled, tip, tool_button
from reviewer.ui.widgets.wording import worded


class GeometryButtons(QWidget):
    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self._buttons = {name: self._button(name) for name in GEOMETRIES}
        self._caption = configured(label("mAP50–95", quiet=True), font=scaled(self.font(), 0.88))
        buttons = self._buttons.values()
        layout = row(self._caption, *buttons, grow=dict.fromkeys(buttons, 1), spacing=4)
        layout.setContentsMargins(4, 0, 2, 0)
        self.setLayout(layout)

    def _button(self, name: str) -> QToolButton:
        button = tool_button("", lambda: self._choose(name))
        configured(button, objectName=f"geometry_{name}", accessibleName=f"Match {GEOMETRIES[name].lower()}")
        configured(button, checkable=True, focusPolicy=Qt.FocusPolicy.TabFocus)
        button.setProperty("option", True)
        button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        return button

    def _choose(self, name: str) -> None:
        """The buttons go on marking the geometry of the figures until the new ones are ready."""
        self._buttons[name].setChecked(name == self._store.state.evaluation.geometry.name)
        self._store.choose_geometry(name)

    def show_maps(self, state: State, maps: Mapping[str, GeometryMap] | None) -> None:
        self._caption.setVisible(len(state.geometries) < 3)
        for name, button in self._buttons.items():
            button.setVisible(name in state.geometries)
            button.setChecked(is_matched := name == state.evaluation.geometry.name)
            title, found = GEOMETRIES[name], (maps or {}).get(name)
            hint = [f"{title} are matched." if is_matched else f"Click to match {title.lower()}."]
            value = "…"
            if found:
                map50, value = map(decimal, found.figures(state.chosen).values())
                hint += [f"mAP50–95 {value}, mAP50 {map50}.", *map(worded, found.notes)]
            button.setText(f"{title.split()[0]}  {value}")
            button.setToolTip(tip("\n".join(hint)))
