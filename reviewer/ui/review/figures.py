"""The original figures beside those against the corrected labels."""

from dataclasses import dataclass, field
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout

from reviewer.api.review.applied import AppliedReview, at_same_point
from reviewer.core.progress import Progress
from reviewer.core.tasks import Work, delayed
from reviewer.metrics.choices import MIN_IOU
from reviewer.metrics.evaluation import Evaluation
from reviewer.reports.figures import DASH, figure
from reviewer.reports.labels_used import CAVEAT
from reviewer.reports.summary import SIDE_BY_SIDE, headline
from reviewer.review.judging.effects import Effect
from reviewer.review.judging.review import Review
from reviewer.ui.state.derived import Background, derived_by_value
from reviewer.ui.state.snapshot import State
from reviewer.ui.widgets.basics import Line, column, configured, label, scaled, tip

_SETTLE_SECONDS = 0.1  # lets the next suspect be drawn first
_SIDES = ("original", "reviewed")


@dataclass(frozen=True)
class _Corrections:
    """Verdicts that correct nothing leave it equal."""

    original: Evaluation
    effects: list[Effect]
    review: Review = field(compare=False)


@derived_by_value
def _corrections(state: State) -> _Corrections:
    applied = state.applied
    return _Corrections(applied.original, applied.review.corrections, applied.review)


@Background
def rematched(state: State) -> Work[Evaluation] | None:
    if state.project.corrections:  # the whole window has them
        return None
    made = _corrections(state)
    return delayed(_SETTLE_SECONDS, partial(_rematch, made.review, made.original)) if made.effects else None


def _rematch(review: Review, original: Evaluation, progress: Progress) -> Evaluation:
    progress("Correcting the labels", 0, 0)
    evaluation = AppliedReview(review, original).evaluation
    evaluation.class_ap  # noqa: B018
    progress("Matching", 0, 0)
    evaluation.at(MIN_IOU)  # so that no move of the slider has slow work left to do
    return evaluation


class SideBySide(QFrame):
    """Corrected labels are matched in the background. Until then the second column says that it is behind."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("card", True)
        self._original: Evaluation | None = None
        self._reviewed: Evaluation | None = None
        self._values: dict[tuple[str, str], Line] = {}
        self._headings = [Line(True, Qt.AlignmentFlag.AlignRight) for _ in _SIDES]
        self._headings[0].setText("Original")
        grid = QGridLayout()
        grid.setSpacing(0)
        for position, key in enumerate(SIDE_BY_SIDE, 1):
            grid.addWidget(title := Line(quiet=True), position, 0)
            title.setText(figure(key).title)
            title.setToolTip(tip(figure(key).meaning))
            for at, side in enumerate(_SIDES, 1):
                value = self._values[side, key] = Line(align=Qt.AlignmentFlag.AlignRight)
                value.setObjectName(f"{side}_{key}")
                value.setAccessibleName(f"{side.capitalize()} {figure(key).title}")
                value.setFont(scaled(self.font(), 1, bold=side == "reviewed"))
                grid.addWidget(value, position, at)
        for at, heading in enumerate(self._headings, 1):
            grid.addWidget(heading, 0, at)
        self._caveat = configured(label(CAVEAT, quiet=True, wrap=True), font=scaled(self.font(), 0.85))
        self.setLayout(column(grid, self._caveat, margin=6))

    def forget(self) -> None:
        self._original = self._reviewed = None

    def show_state(self, state: State, reviewed: Evaluation | None) -> None:
        original = _corrections(state).original
        if state.project.corrections:
            reviewed = state.evaluation
        elif not _corrections(state).effects:
            reviewed = original
        if reviewed or original is not self._original:
            self._original, self._reviewed = original, reviewed
        self._headings[1].setText("Corrected" if reviewed and not state.is_behind_labels else "Updating…")
        self._caveat.setVisible(bool(_corrections(state).effects))
        chosen = state.chosen
        known = None if chosen is None else chosen[chosen < len(original.data.classes)]
        before, after = headline(original, state.original_point, known), None
        if self._reviewed is original:
            after = before
        elif self._reviewed is not None:
            point = at_same_point(self._reviewed, state.point, state.conf)
            after = headline(self._reviewed, point, chosen)
        for (side, key), value in self._values.items():
            figures = before if side == "original" else after
            value.setText(DASH if figures is None else figure(key).write(figures[key]))
