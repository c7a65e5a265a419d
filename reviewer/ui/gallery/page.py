"""Crops of the selected boxes: all the errors, or the boxes behind a number that was clicked."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider

from reviewer.api.review.queue import suspicion_of
from reviewer.core.arrays import Bools, Ints
from reviewer.core.wording import counted
from reviewer.metrics.box_refs import as_selection, position_of
from reviewer.reports.columns import Column, Text, sorted_rows
from reviewer.reports.sentences import sentence
from reviewer.reports.tables import BoxRows, box_columns
from reviewer.ui.canvas.look import Look
from reviewer.ui.canvas.tone import TONE
from reviewer.ui.gallery.grid import Entries, GalleryGrid
from reviewer.ui.panels.panel import Panel, shows
from reviewer.ui.state.derived import derived
from reviewer.ui.state.modes import NOUNS
from reviewer.ui.state.queue import SUSPECTS, queued_suspect
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.widgets.basics import Choice, Line, column, configured, label, row
from reviewer.ui.widgets.settings import settings, text_setting
from reviewer.ui.widgets.wording import without_hash

_ORDERS = {
    ("score", True): "Highest score",
    ("score", False): "Lowest score",
    ("iou", True): "Highest {}",
    ("iou", False): "Lowest {}",
    ("size", True): "Largest",
    ("size", False): "Smallest",
    ("image", False): "By image",
    ("class", False): "By class",
    ("suspicion", True): "Most suspicious",
}
_NO_ORDER = {"scored": (), "labels": ("score", "iou"), "unlabelled": ("iou", "suspicion")}
_EMPTY = {
    "scored": "No such boxes at these thresholds",
    "labels": "No such objects",
    "unlabelled": "No such predictions at this confidence",
}


def _order_of(state: State) -> tuple[str, bool]:
    """The suspects have an order of their own."""
    suspects = state.focus is SUSPECTS
    usual = ("class", False) if state.mode == "labels" else ("score", True)
    return state.orders.get(suspects, ("suspicion", True) if suspects else usual)


@derived
def _arranged(state: State) -> tuple[Bools, Ints]:
    """For each crop in turn, whether it is an object, and its row."""
    boxes, (key, descending) = state.selection, _order_of(state)
    values: Column
    if key == "iou":
        values = BoxRows(state.point, boxes).iou
    elif key == "suspicion":
        values = suspicion_of(state.suspects, boxes, state.data)
    elif key == "class":
        values = Text(
            state.data.classes, boxes.column(state.data.objects.label, state.data.predictions.label)
        )
    elif key == "size" and (geometry := state.evaluation.geometry).name != "box":
        values = boxes.column(geometry.object_areas, geometry.prediction_areas())
    else:
        image, _, score, xywh = box_columns(state.data, boxes)
        values = image if key == "image" else score if key == "score" else xywh[:, 2] * xywh[:, 3]
    order = sorted_rows(values, np.arange(len(boxes)), descending)
    rows = np.concatenate([boxes.predictions, boxes.objects])[order]
    return order >= len(boxes.predictions), rows


class GalleryPage(Panel):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.grid = GalleryGrid()
        self._subject: object = None
        self._opened: object = None
        self._count, self._current = label(), Line(quiet=True)
        self._count.setObjectName("gallery_count")
        size = configured(
            QSlider(Qt.Orientation.Horizontal),
            minimum=110,
            maximum=360,
            pageStep=40,
            accessibleName="Crop size",
        )
        size.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        size.setFixedWidth(80)
        size.setValue(int(text_setting("crop_size", "160")))
        size.valueChanged.connect(self._resize_crops)
        self.grid.set_crop_side(size.value())
        order = self._choice = Choice("Gallery order", self._sort_by)
        footer = row(
            self._count, self._current, label("Size", quiet=True), size, order, grow=self._current, margin=2
        )
        self.setLayout(column(self.grid, footer, grow=self.grid, spacing=0))
        self.setFocusProxy(self.grid)
        self.grid.toggled.connect(store.toggle_selected)
        self.grid.chosen.connect(store.select_several)
        self.grid.opened.connect(store.inspect)

    def _resize_crops(self, side: int) -> None:
        settings().setValue("crop_size", side)
        self.grid.set_crop_side(side)

    def _sort_by(self, order: tuple[str, bool]) -> None:
        state = self.store.state
        self.store.change(orders={**state.orders, state.focus is SUSPECTS: order})

    def forget(self) -> None:
        super().forget()
        self.grid.clear()

    @shows()
    def _list_orders(self, state: State) -> None:
        orders = [order for order in _ORDERS if order[0] not in _NO_ORDER[state.mode]]
        self._choice.set_options((order, _ORDERS[order].format(state.similarity)) for order in orders)
        self.grid.empty = _EMPTY[state.mode]
        self._choice.show_value(_order_of(state))

    @shows(_arranged)
    def _show_crops(self, state: State, arranged: tuple[Bools, Ints]) -> None:
        if self._opened is not state.data.images:
            self._opened = state.data.images
            self.grid.crops.clear()
        if self._subject != (subject := (state.focus, state.labels, _order_of(state))):
            self._subject = subject
            self.grid.verticalScrollBar().setValue(0)
        boxes = state.selection
        look = Look.of(state.point, state.hidden)
        self.grid.show_entries(
            Entries(state.point, look, *arranged, state.orientation, partial(queued_suspect, state))
        )
        self._count.setText(
            counted(len(boxes), "box", "boxes") if state.focus else counted(len(boxes), NOUNS[state.mode])
        )

    @shows(_arranged)
    def _show_current(self, state: State, arranged: tuple[Bools, Ints]) -> None:
        place = position_of(self.grid.entries, state.box) if self.grid.entries else None
        self.grid.select(state.boxes)
        self.grid.review, self.grid.tone = state.review, TONE(state)
        self.grid.show_current(place, reveal=self.has_moved(state, "box"))
        text = "Enter opens a box in its picture, and Esc comes back."
        if place is not None and state.box is not None:
            why = sentence(BoxRows(state.point, as_selection([state.box])), 0)
            text = f"{without_hash(state.data.images.names[state.image])}: {why}"
        if place is not None and state.also:
            text = f"{len(state.boxes):,} selected. A verdict applies to them all."
        self._current.setText(text)
        self.grid.setAccessibleDescription(text)
