"""The operating point: IoU, confidence, protocol, class and model."""

from functools import partial

import numpy as np
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from reviewer.core.wording import counted
from reviewer.metrics.choices import MAX_IOU, MIN_IOU
from reviewer.metrics.protocols import PROTOCOLS, own_protocol
from reviewer.reports.columns import Text, sorted_rows
from reviewer.reports.figures import confidence_text, figure, five_places
from reviewer.reports.tables import classes_in_use
from reviewer.ui.panels.panel import Panel, shows
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.widgets.basics import STRETCH, Choice, button, configured, label, row, tip, tool_button
from reviewer.ui.widgets.guard import guarded
from reviewer.ui.widgets.threshold import Threshold

_SIMILARITIES = {
    "IoU": "overlap",
    "ProbIoU": "ProbIoU, which is Ultralytics' likeness of two rotated boxes",
    "OKS": "object keypoint similarity",
}


def _labelled(choice: Choice) -> QWidget:
    return configured(QWidget(), layout=row(label(choice.accessibleName()), choice))


@guarded
class Controls(Panel):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._iou = Threshold("iou", "IoU", "", 100, store.set_iou)
        self._conf = Threshold(
            "confidence", "Confidence", f"{figure('conf').meaning} Keys: [ and ]", 200, store.set_conf
        )
        hint = "In this model, each class has its own confidence. Click to go back to one for all."
        self._per_class = tool_button("per class  ✕", lambda: store.set_class_conf(None), hint, chip=True)
        self._per_class.setObjectName("per_class")
        hint = "Model A at the slider's confidence sets a target, which each model matches. Click to undo."
        self._matched = tool_button("", lambda: store.change(equal_in="confidence"), hint, chip=True)
        self._matched.setAccessibleName("Give every model the same confidence")
        self._protocol = Choice("Protocol", self._choose_protocol, letters=9)
        self._class = Choice("Class", lambda labels: store.change(labels=labels), letters=11)
        self._model = Choice("Model", store.show_model, letters=12)
        self._model.setToolTip("The model on show. M flips to the next.")
        hint = "Non-maximum suppression: removes the predictions that overlap a better one. Click to tune it."
        self._nms = button("NMS", lambda: store.command_wanted.emit("tune_nms"), hint)
        self._nms.setObjectName("nms_button")
        hint = "Your place and your review are kept."
        ask = partial(store.command_wanted.emit, "add_predictions")
        self._add = configured(button("Add predictions or a model…", ask, hint), objectName="add_predictions")
        self._add.hide()
        self._protocol_field, self._model_field = _labelled(self._protocol), _labelled(self._model)
        for choice in (self._protocol, self._class, self._model):
            choice.setMinimumWidth(90)
        sliders = row(
            self._iou,
            self._conf,
            self._per_class,
            self._matched,
            grow={self._iou: 4, self._conf: 5},
            spacing=10,
        )
        lists = row(
            self._nms, self._protocol_field, self._class, self._model_field, self._add, STRETCH, spacing=10
        )
        self._halves, self._row = (sliders, lists), row(sliders, lists, grow={sliders: 100}, spacing=10)
        self.setLayout(self._row)
        self.setMinimumWidth(1)  # a toolbar hides what it has no room for
        store.pending.deferred.connect(lambda: self._show_thresholds(store.state))

    def event(self, event: QEvent) -> bool:
        """In a narrow window, the lists go under the sliders."""
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            fits = sum(half.minimumSize().width() for half in self._halves) + 10 <= self.width()
            direction = QBoxLayout.Direction.LeftToRight if fits else QBoxLayout.Direction.TopToBottom
            if direction != self._row.direction():
                self._row.setDirection(direction)
                self._row.setSpacing(10 if fits else 2)
        return super().event(event)

    def _choose_protocol(self, name: str) -> None:
        """The list goes on naming the protocol of the figures until the new ones are ready."""
        state = self.store.state
        self._protocol.show_value(state.evaluation.protocol.name)
        self.store.change_setup(protocol=None if name == own_protocol(state.data).name else name)

    @shows()
    def _show_thresholds(self, state: State) -> None:
        """Those that are wanted, even while the figures are behind."""
        coming = self.store.coming
        self._iou.show_value(coming.iou, MIN_IOU, MAX_IOU)
        self._conf.show_value(coming.conf, *state.score_range)

    @shows()
    def _show_what_applies(self, state: State) -> None:
        scored, source = state.mode == "scored", state.data.source
        has_predictions = source is None or source.pred is not None
        self._iou.setVisible(scored)
        self._protocol_field.setVisible(scored)
        self._conf.setVisible(has_predictions)
        self._add.setVisible(not has_predictions)
        # Without outcomes there is nothing to tune it by, so it only says what was asked for.
        self._nms.setVisible(scored or (has_predictions and state.evaluation.nms is not None))
        self._nms.setEnabled(scored)
        self.setFocusProxy(
            self._iou.slider if scored else self._conf.slider if has_predictions else self._class
        )

    @shows()
    def _name_similarity(self, state: State) -> None:
        hint = f"A match needs at least this {_SIMILARITIES[state.similarity]}. Keys: {{ and }}"
        self._iou.set_title(state.similarity, hint)

    @shows()
    def _show_nms(self, state: State) -> None:
        iou, any_class = state.evaluation.nms, state.evaluation.nms_any_class
        self._nms.setText("NMS off" if iou is None else f"NMS {five_places(iou)}{', any class' * any_class}")

    @shows()
    def _show_equal_in(self, state: State) -> None:
        self._matched.setVisible(state.equal_in != "confidence")
        if state.equal_in != "confidence":
            self._matched.setText(f"matched: {confidence_text(state.point.conf, five_places)}  ✕")

    @shows()
    def _list_choices(self, state: State) -> None:
        self._per_class.setVisible(state.class_conf is not None and state.mode != "labels")
        self._conf.setEnabled(state.data.predictions.scored)
        self._protocol.set_options(
            (name, p.title) for name, p in PROTOCOLS.items() if p.applies_to(state.data)
        )
        self._protocol.show_value(state.evaluation.protocol.name)
        self._protocol.setToolTip(tip(f"The protocol. {state.evaluation.protocol.description}"))
        self._model.set_options(enumerate(state.project.names))
        self._model.show_value(state.model)
        self._model_field.setVisible(state.comparing)

        names = state.data.classes
        listed = sorted_rows(
            Text.of(names), np.union1d(classes_in_use(state.evaluation), state.labels).astype(int), False
        )
        several = (
            [(state.labels, counted(len(state.labels), "class", "classes"))] if len(state.labels) > 1 else []
        )
        self._class.set_options(
            [((), "All classes"), *several, *(((each,), names[each]) for each in listed.tolist())]
        )
        self._class.show_value(state.labels)
