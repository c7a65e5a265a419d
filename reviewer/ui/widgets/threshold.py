"""A slider with its number."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QLocale, QSignalBlocker, Qt
from PySide6.QtWidgets import QDoubleSpinBox, QSlider, QWidget

from reviewer.reports.figures import five_places
from reviewer.ui.widgets.basics import configured, label, row, tip


class _Number(QDoubleSpinBox):
    """Holds every digit of a solved threshold, and shows up to five, rounded down."""

    def textFromValue(self, value: float) -> str:
        return five_places(value)

    def valueFromText(self, text: str) -> float:
        return (
            self.value()
            if text == self.textFromValue(self.value())
            else super().valueFromText(text.replace(",", "."))
        )

    def validate(self, text: str, position: int) -> Any:
        return super().validate(text.replace(",", "."), position)


class Threshold(QWidget):
    """A slider, and the number beside it."""

    def __init__(
        self, name: str, title: str, hint: str, steps: int, changed: Callable[[float], None]
    ) -> None:
        super().__init__(toolTip=tip(hint))
        self._steps = steps
        self.slider = configured(
            QSlider(Qt.Orientation.Horizontal), objectName=f"{name}_slider", accessibleName=title
        )
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.slider.setPageStep(steps // 20)
        self.slider.setMinimumWidth(70)
        self.number = configured(
            _Number(),
            objectName=name,
            accessibleName=title,
            decimals=17,
            singleStep=0.01,
            keyboardTracking=False,
        )
        self.number.setLocale(QLocale.c())
        self.number.setFixedWidth(self.fontMetrics().horizontalAdvance("0.00000") + 28)
        self.slider.valueChanged.connect(lambda position: changed(position / steps))
        # Stepping adds floats, and 0.25 + 0.05 must keep a prediction that scores 0.3.
        self.number.valueChanged.connect(
            lambda value: changed(short if abs((short := round(value, 6)) - value) < 1e-14 else value)
        )
        self._label = label(title)
        self.setLayout(row(self._label, self.slider, self.number, grow=self.slider))
        self.setMaximumWidth(400)

    def set_title(self, title: str, hint: str) -> None:
        self._label.setText(title)
        self.setToolTip(tip(hint))
        for control in (self.slider, self.number):
            control.setAccessibleName(title)

    def show_value(self, value: float, low: float, high: float) -> None:
        low, high = min(low, value), max(high, value)
        with QSignalBlocker(self.slider), QSignalBlocker(self.number):
            if (low, high) != (self.number.minimum(), self.number.maximum()):
                self.number.setRange(low, high)
                self.slider.setRange(*(round(np.clip(end, -1e6, 1e6) * self._steps) for end in (low, high)))
            self.number.setValue(value)
            self.slider.setValue(round(np.clip(value, -1e6, 1e6) * self._steps))
