"""The control that says what a confidence is chosen for."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from reviewer.metrics.choices import GoalKind
from reviewer.metrics.decisions.thresholds import Goal
from reviewer.ui.widgets.basics import Choice, configured, label, row

# Each goal's title, first value and largest value.
_GOALS: dict[GoalKind, tuple[str, float, float]] = {
    "f1": ("Best F1", 0, 0),
    "min_recall": ("Recall at least", 0.9, 1),
    "min_precision": ("Precision at least", 0.9, 1),
    "max_fp_per_image": ("FP per image at most", 0.1, 1000),
}


class GoalChoice(QWidget):
    def __init__(self, name: str, chosen: Callable[[Goal], object]) -> None:
        super().__init__()
        self._goal = Goal()
        titles: dict[object, str] = {kind: title for kind, (title, *_) in _GOALS.items()}
        self._kind = Choice(name, lambda kind: chosen(Goal(kind, _GOALS[kind][1])), titles, 17)
        self._kind.setMinimumWidth(90)
        self._value = configured(
            QDoubleSpinBox(),
            objectName=f"{self._kind.objectName()}_value",
            accessibleName=f"{name} value",
            decimals=3,
            singleStep=0.01,
            keyboardTracking=False,
        )
        self._value.valueChanged.connect(lambda value: chosen(Goal(self._goal.kind, round(value, 3))))
        self.setLayout(row(label("Goal"), self._kind, self._value))

    def show_goal(self, goal: Goal) -> None:
        self._goal = goal
        self._kind.show_value(goal.kind)
        self._value.setVisible(goal.kind != "f1")
        with QSignalBlocker(self._value):
            self._value.setMaximum(max(_GOALS[goal.kind][2], goal.value))
            self._value.setValue(goal.value)
