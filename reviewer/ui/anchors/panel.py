"""Which objects a set of anchors can learn. The panel holds the settings, and runs the slow work."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QSignalBlocker, Qt
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QDoubleSpinBox, QMenu, QStackedWidget, QToolButton

from reviewer.anchors.coverage import Coverage
from reviewer.anchors.sets import PRESETS, AnchorSet
from reviewer.anchors.suggest import suggest
from reviewer.api.project import Project
from reviewer.core.notes import InputError
from reviewer.core.wording import counted
from reviewer.metrics.choices import MAX_IOU, MIN_IOU
from reviewer.reports.anchors import by_class, by_size
from reviewer.reports.figures import percent
from reviewer.ui.anchors import ANCHOR_COMMANDS
from reviewer.ui.anchors.dialog import AnchorDialog
from reviewer.ui.anchors.files import AnchorFiles
from reviewer.ui.anchors.plots import BinPlot, RecallPlot, ShapePlot, SpreadPlot
from reviewer.ui.anchors.selected import Selected
from reviewer.ui.anchors.survey import Survey
from reviewer.ui.anchors.tables import GroupTable, SuggestionView
from reviewer.ui.panels.panel import Panel
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.tasks.progress import TaskProgress
from reviewer.ui.widgets.basics import (
    Choice,
    Line,
    column,
    configured,
    label,
    row,
    shortened,
    tip,
    tool_button,
)
from reviewer.ui.widgets.wording import worded

View = BinPlot | GroupTable | SuggestionView
_SUGGEST = "Suggest"
_NO_SIZES = (
    "A detector resizes boxes with their picture, and no image here has a known size. "
    "Open the pictures too, or give a size under More, Edit anchors."
)


class AnchorsPanel(Panel):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._anchors = PRESETS["retinanet"]
        self._sets = list(PRESETS.values())
        self._image_size: tuple[float, float] | None = None
        self._work: Project | None = None  # what the survey is of, or is being made of
        self._survey: Survey | None = None
        self._drawn: object = None
        self._runner, self._files = self.new_runner(), AnchorFiles(self, store)
        self.selected = Selected(self, store)
        self.selected.changed.connect(self._describe)

        # A plot is slow to make, so each view is made when it is first shown.
        self._makers: dict[str, Callable[[], View]] = {
            "IoU spread": partial(SpreadPlot, store),
            "By class": partial(GroupTable, store, "Class", by_class, ("forced_only", True)),
            "By size": partial(GroupTable, store, "Size at input", by_size),
            "Shapes": partial(ShapePlot, store),
            "Recall": partial(RecallPlot, store),
            _SUGGEST: partial(SuggestionView, store, self._use_suggestion, self._save_suggestion),
        }
        self._views: dict[str, View] = {}
        self._message = configured(label(quiet=True, wrap=True), objectName="anchor_message", margin=12)
        self._message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._stack = QStackedWidget()
        self._stack.addWidget(self._message)
        self._assemble()
        self._list_sets()

    def _assemble(self) -> None:
        self._set_choice = Choice("Anchor set", self.use, letters=7)
        self._view_choice = Choice(
            "Anchor view", self._choose_view, {name: name for name in self._makers}, 10
        )
        self._iou = configured(
            QDoubleSpinBox(),
            objectName="anchor_iou",
            accessibleName="Least IoU of a positive anchor",
            toolTip=tip("An anchor is given to an object from this IoU. It does not affect the metrics."),
            minimum=MIN_IOU,
            maximum=MAX_IOU,
            singleStep=0.05,
            prefix="IoU ",
            value=self._anchors.iou,
            keyboardTracking=False,
        )
        self._iou.valueChanged.connect(lambda: self.redraw())
        menu = QMenu(self)
        for method, text in ANCHOR_COMMANDS.items():
            menu.addAction(text, getattr(self, method))
        more = configured(QToolButton(), text="More", objectName="anchor_menu", accessibleName="More")
        more.setMenu(menu)
        more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self._forced = tool_button("", self._open_forced, "Objects whose only anchor is forced", chip=True)
        self._forced.setObjectName("forced_only")
        self._status = configured(Line(quiet=True), objectName="anchor_status")

        top = row(self._set_choice, self._view_choice, self._iou, more, grow=self._set_choice, spacing=3)
        bottom = row(self._status, self._forced, grow=self._status)
        progress = (TaskProgress(runner) for runner in (self._runner, self._files.runner))
        self.setLayout(column(top, self._stack, *progress, bottom, grow=self._stack, margin=2, spacing=3))
        self._runner.busy_changed.connect(self._show_busy)

    def use(self, anchors: AnchorSet) -> None:
        """Looks at the dataset with these anchors, at the threshold that they are trained with."""
        self._anchors = anchors
        self._list_sets()
        with QSignalBlocker(self._iou):
            self._iou.setValue(anchors.iou)
        self._restart()

    def edit(self) -> None:
        dialog = AnchorDialog(self, self._anchors, self._image_size)
        dialog.settled.connect(self._take_edits)
        dialog.open()

    def _take_edits(self, anchors: AnchorSet, image_size: tuple[float, float] | None) -> None:
        self._anchors, self._image_size = anchors, image_size
        self._list_sets()
        self._restart()

    def _list_sets(self) -> None:
        """The presets, and the latest of the user's sets of each name."""
        if (anchors := self._anchors) not in self._sets:
            own = [each for each in self._sets[len(PRESETS) :] if each.name != anchors.name]
            self._sets = [*PRESETS.values(), *own, anchors]
        self._set_choice.set_options((each, shortened(each.name)) for each in self._sets)
        self._set_choice.show_value(anchors)

    def _drop(self) -> None:
        self._runner.cancel()
        self.selected.clear()
        self._work = self._survey = self._drawn = None
        for view in self._views.values():
            view.forget()

    def _restart(self) -> None:
        self._drop()
        self.redraw()

    def forget(self) -> None:
        super().forget()
        self._drop()

    def catch_up(self) -> None:
        super().catch_up()
        if not self.on_show:
            self.selected.clear()

    def hideEvent(self, event: QHideEvent) -> None:
        self.catch_up()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self._survey:
            self._drawn = None
            self.redraw()

    def refresh(self, state: State) -> None:
        if self._work is not state.project:
            self._drop()
            self._work = state.project
            subject = (state.evaluation.scope, self._anchors, self._image_size)
            self._runner.run(lambda progress: Coverage(*subject, progress), self._take_coverage, self._refuse)
        survey, iou = self._survey, round(self._iou.value(), 2)
        if survey and (survey.iou, survey.labels) != (iou, state.labels):
            survey = self._survey = replace(survey, iou=iou, labels=state.labels)
        self._forced.setVisible(survey is not None)
        if survey is None:
            self._stack.setCurrentWidget(self._message)
            self._describe()
        else:
            self.selected.follow(survey, state)
            self._show_view(survey, state)

    def _view(self, name: str) -> View:
        if name not in self._views:
            view = self._views[name] = self._makers[name]()
            self._stack.addWidget(view)
            if isinstance(view, BinPlot):
                view.described.connect(self._describe)
        return self._views[name]

    def _show_view(self, survey: Survey, state: State) -> None:
        name = self._view_choice.currentText()
        view = self._view(name)
        point = state.point if view.follows_point else None
        if self._drawn == (survey, name, point):
            return
        self._drawn = (survey, name, point)
        text = f"{survey.total['forced_only']:,} forced ({percent(survey.total['forced_share'])})"
        configured(self._forced, text=text, accessibleName=f"Objects with only a forced anchor: {text}")
        if name == _SUGGEST and survey.suggested is None:
            self._stack.setCurrentWidget(self._message)
            self._runner.run(
                lambda progress: suggest(survey.coverage, survey.iou, None, progress), self._take_suggestion
            )
        elif point is not None and not len(state.data.predictions):
            self._message.setText("Recall needs predictions")
            self._stack.setCurrentWidget(self._message)
        else:
            view.show_survey(survey, point)
            self._stack.setCurrentWidget(view)

    def _choose_view(self, name: str) -> None:
        if self._survey is None and not self._runner.busy:
            self._drop()  # to try again after Cancel
        self.redraw()

    def _show_busy(self, busy: bool) -> None:
        self._message.setText("Working…" if busy else "Cancelled. Choose another view to start again.")

    def _take_coverage(self, coverage: Coverage) -> None:
        self._survey = Survey(coverage, self._anchors.iou, ())
        self.redraw()

    def _take_suggestion(self, suggested: Coverage) -> None:
        if self._survey:
            self._survey = replace(self._survey, suggested=suggested)
            self.redraw()

    def _refuse(self, error: InputError) -> None:
        unsized = error.code == "unknown-sizes"
        self._message.setText(_NO_SIZES if unsized else worded(error.cause).capitalize())

    def _describe(self, pointed_at: str = "") -> None:
        text, notes = pointed_at or self.selected.text, []
        if self._survey:
            coverage = self._survey.coverage
            unsized = coverage.unsized and f"{counted(coverage.unsized, 'object')} left out: no image size"
            text = text or unsized or "Select an object to see its anchors"
            notes = [worded(note) for note in coverage.notes]
        self._status.setText(text)
        self._status.setToolTip(tip("\n".join([text, *notes])))

    def _open_forced(self) -> None:
        if survey := self._survey:
            everything = np.ones(len(survey.coverage), bool)
            self.store.drill(survey.focus("Anchors", everything, "forced_only"), survey.labels)

    def open_set(self) -> None:
        self._files.open_set(self.use)

    def save_set(self) -> None:
        self._files.save_set(self._anchors)

    def export_targets(self) -> None:
        if self._survey:
            self._files.export_targets(self._survey)
        else:
            self.store.said.emit("Targets can be exported once the Anchors panel shows its results")

    def _use_suggestion(self) -> None:
        if self._survey and self._survey.suggested:
            self._view_choice.show_value(next(iter(self._makers)))
            self._take_edits(self._survey.suggested.anchors, self._image_size)

    def _save_suggestion(self) -> None:
        if self._survey and self._survey.suggested:
            self._files.save_set(self._survey.suggested.anchors)
