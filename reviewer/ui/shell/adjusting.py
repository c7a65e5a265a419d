"""The popup that sets brightness, contrast and gamma, and the sign that they are in force."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from reviewer.ui.canvas.tone import NEUTRAL, TONE
from reviewer.ui.panels.panel import Panel, shows
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.widgets.basics import button, column, configured, label, row, tool_button
from reviewer.ui.widgets.guard import guarded
from reviewer.ui.widgets.threshold import Threshold

# For each field of `Tone`: its least and greatest value, and what it does.
_SLIDERS = {
    "brightness": (-1, 1, "Lightens or darkens every pixel alike."),
    "contrast": (0.2, 4, "Above 1, it pulls light and dark apart."),
    "gamma": (0.2, 4, "Above 1, it lifts the shadows and spares the highlights."),
}


@guarded
class TonePopup(QFrame):
    def __init__(self, over: QWidget, store: Store) -> None:
        super().__init__(over, Qt.WindowType.Popup)
        configured(self, objectName="tone", accessibleName="Adjust the picture", fixedWidth=360)
        self.setProperty("card", True)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._store = store
        self._sliders = {
            name: Threshold(name, name.capitalize(), hint, 100, partial(self._set, name))
            for name, (_, _, hint) in _SLIDERS.items()
        }
        for title in (title for each in self._sliders.values() for title in each.findChildren(QLabel)):
            title.setFixedWidth(self.fontMetrics().horizontalAdvance("Brightness "))
        reset = configured(button("&Reset", lambda: store.choose({TONE: NEUTRAL})), objectName="reset_tone")
        note = label("This changes only the view.", quiet=True)
        self.setLayout(column(*self._sliders.values(), row(note, reset, grow=note), margin=10, spacing=6))
        store.changed.connect(self._follow)
        self._follow()
        self.move(over.mapToGlobal(QPoint(over.width() - self.width(), 30)))
        self.show()
        self._sliders["brightness"].slider.setFocus()

    def _set(self, name: str, value: float) -> None:
        self._store.choose({TONE: replace(TONE(self._store.state), **{name: value})})

    def _follow(self) -> None:
        for name, (low, high, _) in _SLIDERS.items():
            self._sliders[name].show_value(getattr(TONE(self._store.state), name), low, high)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The key that opened it closes it, as Esc does."""
        if event.key() == Qt.Key.Key_B and event.modifiers() == Qt.KeyboardModifier.ControlModifier:
            self.close()
        else:
            super().keyPressEvent(event)


class ToneSign(Panel):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        hint = "The pictures are not shown as they are. Click to reset."
        self._chip = tool_button("", lambda: store.choose({TONE: NEUTRAL}), hint, chip=True)
        configured(self._chip, objectName="tone_sign", accessibleName="Reset the picture's adjustments")
        self.setLayout(row(self._chip))

    @shows()
    def _show_tone(self, state: State) -> None:
        values = {name: getattr(TONE(state), name) for name in _SLIDERS}
        changed = [f"{name} {value:g}" for name, value in values.items() if value != getattr(NEUTRAL, name)]
        self._chip.setVisible(bool(changed))
        self._chip.setText(f"◐ {', '.join(changed)}  ✕")
