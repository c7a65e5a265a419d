"""Which objects a set of anchors can learn."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QSignalBlocker, Qt
from PySide6.QtGui import QHideEvent, QPainter, QTransform
from PySide6.QtWidgets import QDoubleSpinBox, QMenu, QStackedWidget, QToolButton

from reviewer.anchors.coverage import Coverage
from reviewer.anchors.custom import read_set, set_file
from reviewer.anchors.rule import Matches
from reviewer.anchors.sets import PRESETS, AnchorSet
from reviewer.api.results.anchors import AnchorsResult
from reviewer.core.files import write_file
from reviewer.core.notes import InputError
from reviewer.core.wording import counted
from reviewer.metrics.choices import MAX_IOU, MIN_IOU
from reviewer.reports.anchors import by_class, by_size
from reviewer.reports.figures import percent
from reviewer.ui.anchors import ANCHOR_COMMANDS
from reviewer.ui.anchors.dialog import AnchorDialog
from reviewer.ui.anchors.overlay import ObjectAnchors
from reviewer.ui.anchors.plots import BinPlot, RecallPlot, ShapePlot, SpreadPlot
from reviewer.ui.anchors.selected import assigned, selected_object
from reviewer.ui.anchors.survey import (
    ANCHORS,
    FIRST_VIEW,
    IMAGE_SIZE,
    IOU,
    SUGGEST,
    VIEW,
    coverage,
    current_survey,
    suggestion,
)
from reviewer.ui.anchors.tables import GroupTable, SuggestionView
from reviewer.ui.panels.panel import Panel, shows
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.tasks.progress import TaskProgress
from reviewer.ui.tasks.saver import Saver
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
from reviewer.ui.widgets.guard import guarded
from reviewer.ui.widgets.saving import ask_existing, attempt
from reviewer.ui.widgets.wording import capitalized, worded

View = BinPlot | GroupTable | SuggestionView
_CANCELLED = "Cancelled. Choose another view to start again."
_NO_SIZES = (
    "A detector resizes boxes with their picture, and no image here has a known size. "
    "Open the pictures too, or give a size under More, Edit anchors."
)


@guarded
class AnchorsPanel(Panel):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._sets = list(PRESETS.values())
        self._saver = Saver(self, store.said.emit)
        self._selected: ObjectAnchors | None = None
        self._about_selected = ""
        store.decorations.insert(0, self._draw_selected)  # under the review's marks

        # A plot is slow to make, so each view is made when it is first shown.
        self._makers: dict[str, Callable[[], View]] = {
            FIRST_VIEW: partial(SpreadPlot, store),
            "By class": partial(GroupTable, store, "Class", by_class, ("forced_only", True)),
            "By size": partial(GroupTable, store, "Size at input", by_size),
            "Shapes": partial(ShapePlot, store),
            "Recall": partial(RecallPlot, store),
            SUGGEST: partial(SuggestionView, store, self._save),
        }
        self._made: dict[str, View] = {}
        self._message = configured(label(quiet=True, wrap=True), objectName="anchor_message", margin=12)
        self._message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._stack = QStackedWidget()
        self._stack.addWidget(self._message)
        self._assemble()

    def _assemble(self) -> None:
        self._set_choice = Choice("Anchor set", self.use, letters=7)
        self._view_choice = Choice(
            "Anchor view",
            lambda name: self.store.choose({VIEW: name}),
            {name: name for name in self._makers},
            10,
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
            keyboardTracking=False,
        )
        self._iou.valueChanged.connect(lambda iou: self.store.choose({IOU: round(iou, 2)}))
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
        bars = [TaskProgress(self.runners[value]) for value in (coverage, suggestion)]
        for bar in bars:
            bar.cancel.clicked.connect(lambda: self._message.setText(_CANCELLED))
        bars.append(TaskProgress(self._saver))
        self.setLayout(column(top, self._stack, *bars, bottom, grow=self._stack, margin=2, spacing=3))

    def use(self, anchors: AnchorSet) -> None:
        """Looks at the dataset with these anchors, at the threshold that they are trained with."""
        self.store.choose({ANCHORS: anchors, IOU: round(min(max(anchors.iou, MIN_IOU), MAX_IOU), 2)})

    def edit(self) -> None:
        dialog = AnchorDialog(self, ANCHORS(self.store.state), IMAGE_SIZE(self.store.state))
        dialog.settled.connect(lambda anchors, size: self.store.choose({ANCHORS: anchors, IMAGE_SIZE: size}))
        dialog.open()

    def forget(self) -> None:
        super().forget()
        self._select(None)
        for plot in self.findChildren(BinPlot):
            plot.forget()

    def catch_up(self) -> None:
        super().catch_up()
        if not self.on_show:
            self._select(None)

    def hideEvent(self, event: QHideEvent) -> None:
        self.catch_up()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self.show_again()

    @shows()
    def _show_settings(self, state: State) -> None:
        """The sets are the presets, and the latest of the user's of each name."""
        if (anchors := ANCHORS(state)) not in self._sets:
            own = [each for each in self._sets[len(PRESETS) :] if each.name != anchors.name]
            self._sets = [*PRESETS.values(), *own, anchors]
        self._set_choice.set_options((each, shortened(each.name)) for each in self._sets)
        self._set_choice.show_value(anchors)
        with_recall = state.mode == "scored" or VIEW(state) == "Recall"
        self._view_choice.set_options(
            (name, name) for name in self._makers if with_recall or name != "Recall"
        )
        self._view_choice.show_value(VIEW(state))
        with QSignalBlocker(self._iou):
            self._iou.setValue(IOU(state))

    @shows(assigned)
    def _show_selected(self, state: State, matches: Matches | None) -> None:
        which, covered = selected_object(state), coverage(state)
        if covered is not None and matches is not None and isinstance(which, int):
            self._select(found := ObjectAnchors.of(covered, matches, which, IOU(state)))
            self._about_selected = found.sentence
        else:
            self._select(None)
            self._about_selected = which if isinstance(which, str) else ""
        self._describe()

    def _select(self, anchors: ObjectAnchors | None) -> None:
        if anchors is not self._selected:
            self._selected = anchors
            self.store.repaint_wanted.emit()

    def _draw_selected(self, painter: QPainter, transform: QTransform) -> None:
        if self._selected and "boxes" not in self.store.state.hidden:
            self._selected.draw(painter, transform)

    def _view(self, name: str) -> View:
        if name not in self._made:
            view = self._made[name] = self._makers[name]()
            self._stack.addWidget(view)
            if isinstance(view, BinPlot):
                view.described.connect(self._describe)
        return self._made[name]

    @shows(coverage, suggestion)
    def _show_survey(self, state: State, covered: Coverage | None, suggested: Coverage | None) -> None:
        survey, name = current_survey(state), VIEW(state)
        self._forced.setVisible(survey is not None)
        if survey:
            text = f"{survey.total['forced_only']:,} forced ({percent(survey.total['forced_share'])})"
            configured(self._forced, text=text, accessibleName=f"Objects with only a forced anchor: {text}")
        if survey is None or (name == SUGGEST and suggested is None):
            self._say("Working…")
        elif isinstance(view := self._view(name), RecallPlot) and not len(state.data.predictions):
            self._say("Recall needs predictions")
        else:
            view.show_survey(survey)
            self._stack.setCurrentWidget(view)

    def _say(self, text: str) -> None:
        self._message.setText(text)
        self._stack.setCurrentWidget(self._message)

    def show_failure(self, error: InputError) -> None:
        unsized = error.code == "unknown-sizes"
        self._say(_NO_SIZES if unsized else capitalized(worded(error.cause)))

    def _describe(self, pointed_at: str = "") -> None:
        text, notes = pointed_at or self._about_selected, []
        if (covered := coverage(self.store.state)) is not None:
            unsized = covered.unsized and f"{counted(covered.unsized, 'object')} left out: no image size"
            text = text or unsized or "Select an object to see its anchors"
            notes = [worded(note) for note in covered.notes]
        self._status.setText(text)
        self._status.setToolTip(tip("\n".join([text, *notes])))

    def _open_forced(self) -> None:
        if survey := current_survey(self.store.state):
            self.store.drill(survey.focus("Anchors", "forced_only"), survey.labels)

    def open_set(self) -> None:
        if path := ask_existing(self, "Open an anchor set", "Anchor sets (*.json *.yaml *.yml)"):
            self.store.state.project.also_read.append(path)
            attempt(self, lambda: self.use(read_set(path)))

    def save_set(self) -> None:
        self._save(ANCHORS(self.store.state))

    def _save(self, anchors: AnchorSet) -> None:
        if path := self._saver.ask("Save the anchor set", "anchors.json", "JSON (*.json)"):
            inputs = self.store.state.project.inputs
            self._saver.save(path, lambda to, _: write_file(to, set_file(anchors), inputs))

    def export_targets(self) -> None:
        state = self.store.state
        if (covered := coverage(state)) is None:
            self.store.said.emit("Targets can be exported once the Anchors panel shows its results")
        elif path := self._saver.ask("Export the training targets", "anchor-targets.csv", "CSV (*.csv)"):
            self._saver.save(path, AnchorsResult(state.project, covered, IOU(state)).write_targets)
