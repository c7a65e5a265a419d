"""Holds the state. Every part of the window reads it and asks for changes here, and nowhere else."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QPainter, QTransform

from reviewer.api.class_thresholds import ByClass, ByModel
from reviewer.api.project import Project
from reviewer.core.setup import Setup
from reviewer.metrics.box_refs import BoxRef, box_at, position_of
from reviewer.metrics.choices import MAX_IOU, MIN_IOU
from reviewer.metrics.geometries.choice import default_geometry
from reviewer.review.judging.review import AnyBox
from reviewer.review.verdicts import BoxKey
from reviewer.ui.state.derived import Setting
from reviewer.ui.state.modes import FIRST_ORDER, NOUNS, carried_over
from reviewer.ui.state.pending import PendingChanges
from reviewer.ui.state.relabelled import at_same_place
from reviewer.ui.state.snapshot import Focus, Listing, State

# Fields that no slow value depends on, or that must never be behind what the user has typed or saved.
_QUICK = {"listing", "hidden", "orientation", "reviews", "settings", "goal", "corrected"}


class Store(QObject):
    changed = Signal()
    replaced = Signal()  # other data is open, or the same under other settings; `changed` follows
    relabelled = Signal()  # the objects of the same data have other rows; `changed` follows
    zoom_wanted = Signal()  # to the selected box
    setup_wanted = Signal(Setup)  # the same or other files, with other settings
    save_wanted = Signal(object)  # a plot
    repaint_wanted = Signal()  # a decoration has changed
    command_wanted = Signal(str)  # one of the menus', by its name
    menu_wanted = Signal(object, bool)  # a context menu to fill: for the selected boxes, or else the image
    said = Signal(str)  # a passing message

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._state: State | None = None
        self.pending = PendingChanges(self, lambda: self.state, self._adopt)
        self.pending.abandoned.connect(self._renew)
        self._held: list[str] | None = None
        # Panels that draw on the picture add themselves here. The transform maps boxes to the canvas.
        self.decorations: list[Callable[[QPainter, QTransform], None]] = []

    @property
    def loaded(self) -> bool:
        return self._state is not None

    @property
    def state(self) -> State:
        assert self._state is not None
        return self._state

    def change(self, **changes: Any) -> None:
        """Every view follows in the same frame. Where that would stall the window, the frame comes later.

        Going to an image or a box never waits, since the next key acts on it. Nor do the quick fields.
        """
        if "image" in changes or (changes and changes.keys() <= _QUICK):
            self._set(replace(self.state, **changes))
        else:
            self.pending.add(changes)

    def choose(self, settings: Mapping[Setting[Any], object]) -> None:
        self.change(settings={**self.state.settings, **settings})

    @property
    def coming(self) -> State:
        """The state with all that has been asked for. Its derived values would be slow."""
        return replace(self.state, **self.pending.wanted)

    def _adopt(self, **changes: Any) -> None:
        state = at_same_place(self.state, replace(self.state, **changes))
        narrowed = changes.get("labels") or changes.get("focus")
        if narrowed and len(state.image_order) and state.image not in state.image_order:
            state = replace(state, image=int(state.image_order[0]), box=None)
        self._set(state)

    def _renew(self) -> None:
        """A `Background` value may have been waiting for the state that was given up."""
        self._state = replace(self.state)

    def _set(self, state: State) -> None:
        old = self._state
        # Boxes that have gone out of sight must not stay selected, and get a verdict unseen.
        if old and state.also and state.also is old.also and _view(old) != _view(state):
            state = replace(state, also=())
        if old and state.drawn and state.drawn is old.drawn and _place(old) != _place(state):
            state = replace(state, drawn=())
        self._state = state
        if old and old.project.origin is not state.project.origin:
            self.replaced.emit()
        elif old and old.project.corrections is not state.project.corrections:
            self.relabelled.emit()
        if old and self.pending.is_overruled(old, state):
            self.pending.cancel()
        self._announce("changed")

    def _announce(self, signal: str) -> None:
        if self._held is None:
            getattr(self, signal).emit()
        else:
            self._held.append(signal)

    @contextmanager
    def as_one_change(self) -> Iterator[None]:
        """The panels follow once, at the end, and not after each step."""
        held: list[str] = []
        self._held = held
        try:
            yield
        finally:
            self._held = None
            for signal in dict.fromkeys(held):
                self._announce(signal)

    def open(self, project: Project) -> None:
        """Shows the worst image. If the truth is the one already open, the user keeps their place."""
        old, setup, reviews = self._state, project.setup, project.review.reviews
        old = old and at_same_place(old, replace(old, project=old.project.with_original_labels()))
        model = setup.model if 0 <= setup.model < len(project.models) else 0
        state = State(
            project,
            setup.iou,
            setup.conf,
            project.class_confs,
            project.goal,
            model,
            (0, model or 1),
            listing=Listing(sort=FIRST_ORDER[project.mode]),
            reviews=reviews,
        )
        project.auditor.beside_window = True
        project.also_read += old.project.also_read if old else []  # the anchor set outlasts the data
        kept = {name: getattr(old, name) for name in _kept_fields(old, state)} if old else {}
        kept |= carried_over(old, state) if old else {}
        state = replace(state, **kept)
        self._set(state if "image" in kept else replace(state, image=int(next(iter(state.image_order), 0))))

    def change_setup(self, **changes: Any) -> None:
        self.setup_wanted.emit(replace(self.state.setup, **changes))

    def choose_geometry(self, name: str) -> None:
        """The data's own is remembered as no choice, so that it follows the data."""
        if name != self.state.evaluation.geometry.name:
            own = default_geometry([model.data for model in self.state.project.models])
            self.change_setup(geometry=None if name == own else name)

    def set_iou(self, iou: float) -> None:
        self.change(iou=min(max(round(iou, 6), MIN_IOU), MAX_IOU))

    def nudge_iou(self, by: float) -> None:
        self.set_iou(self.coming.iou + by)

    def set_conf(self, conf: float) -> None:
        self.change(conf=conf, class_confs=self._class_confs_without(self.coming.model))

    def set_class_conf(self, by_class: ByClass | None) -> None:
        """Gives the model on show a confidence for each class, or takes them away."""
        others = self._class_confs_without(model := self.coming.model)
        if by_class is None:
            self.change(class_confs=others)
        else:
            self.change(class_confs={**others, model: by_class}, equal_in="confidence")

    def use_confidence(self, model: int, conf: float) -> None:
        """Shows a model at exactly this confidence."""
        others = self._class_confs_without(model)
        self.change(**self._model_changes(model), conf=conf, class_confs=others, equal_in="confidence")

    def _class_confs_without(self, model: int) -> ByModel:
        return {other: each for other, each in self.coming.class_confs.items() if other != model}

    def nudge_conf(self, by: float) -> None:
        low, high = self.state.score_range
        self.set_conf(min(max(round(self.coming.conf + by * (high - low), 6), low), high))

    def show_model(self, model: int) -> None:
        self.change(**self._model_changes(model))

    def show_next_model(self) -> None:
        self.show_model((self.coming.model + 1) % len(self.state.project.models))

    def select_in(self, model: int, box: BoxRef | None) -> None:
        self.change(image=self.state.image, **self._model_changes(model))
        self.select(box)

    def _model_changes(self, model: int) -> dict[str, Any]:
        state = self.state
        keeps_box = model == state.model or (state.box is not None and state.box.is_object)
        pair = state.pair if model in state.pair else (state.pair[0], model)
        return {"model": model, "pair": pair, "box": state.box if keeps_box else None}

    def show_page(self, page: str) -> None:
        self.change(pages=(page,))

    def _trail_to(self, page: str) -> tuple[str, ...]:
        pages = self.state.pages
        return (*(pages[: pages.index(page)] if page in pages else pages), page)

    def _trail_to_picture(self) -> tuple[str, ...]:
        return self.state.pages if self.state.page in ("picture", "side") else self._trail_to("picture")

    def show_image(self, image: int) -> None:
        state = self.state
        self.change(
            image=image, box=state.box if image == state.image else None, pages=self._trail_to_picture()
        )

    def select(self, box: AnyBox | None) -> None:
        self.select_several([] if box is None else [box])

    def select_several(self, boxes: Sequence[AnyBox]) -> None:
        """The last is the current one."""
        rows = [box for box in boxes if isinstance(box, BoxRef)]
        drawn = tuple(box for box in boxes if isinstance(box, BoxKey))
        image = self.state.image_of(boxes[-1]) if boxes else self.state.image
        self.change(box=rows[-1] if rows else None, also=tuple(rows[:-1]), drawn=drawn, image=image)

    def toggle_selected(self, box: AnyBox) -> None:
        selected = self.state.selected
        others = [each for each in selected if each != box]
        self.select_several(others if box in selected else [*others, box])

    def show_suspect(self, box: BoxRef, queue: Focus) -> None:
        """In the gallery if that is on show, else in its picture."""
        if self.state.focus is not queue:
            self.change(focus=queue, image=self.state.image)
        (self.select if self.state.page == "gallery" else self.inspect)(box)

    def inspect(self, box: AnyBox | None) -> None:
        """Shows the picture zoomed to a box, or else to a selected drawn one. Esc comes back."""
        if (box := box or next(reversed(self.state.drawn), None)) is None:
            return
        pages = self.state.pages
        self.change(
            box=box if isinstance(box, BoxRef) else None,
            drawn=(box,) if isinstance(box, BoxKey) else (),
            image=self.state.image_of(box),
            pages=pages if pages[-1] == "side" else (*(p for p in pages if p != "picture"), "picture"),
        )
        self._announce("zoom_wanted")

    def drill(self, focus: Focus | None, labels: tuple[int, ...] = (), model: int | None = None) -> None:
        """Opens exactly these boxes in the gallery. Other filters would hide some, so they are lifted."""
        state = self.state
        listing = Listing(sort=state.listing.sort, descending=state.listing.descending)
        changes = self._model_changes(state.model if model is None else model) | {"box": None}
        self.change(focus=focus, labels=labels, listing=listing, pages=self._trail_to("gallery"), **changes)

    def change_listing(self, **changes: Any) -> None:
        self.change(listing=replace(self.state.listing, **changes))

    def clear_filters(self) -> None:
        self.change(focus=None, labels=(), listing=replace(self.state.listing, unreviewed=False))

    def toggle_layer(self, layer: str) -> None:
        self.change(hidden=self.state.hidden ^ {layer})

    def back(self) -> None:
        state = self.state
        if len(state.pages) > 1:
            leaves_gallery = state.page == "gallery"
            self.change(pages=state.pages[:-1], **({"focus": None} if leaves_gallery else {}))
        elif (state.box or state.added_selected) and state.page != "gallery":
            self.select(None)
        elif state.focus or state.labels or state.unreviewed_only:
            self.clear_filters()
        else:
            self.show_page("picture")

    def step_image(self, step: int) -> None:
        if len(onward := self.onward(step)):
            self.show_image(int(onward[0]))

    def onward(self, step: int) -> np.ndarray:
        """The listed images from the next one on, round to the current one."""
        order = self.state.image_order[::step]
        here = np.flatnonzero(order == self.state.image)
        return np.roll(order, -1 - int(here[0])) if len(here) else order

    def step_error(self, step: int, unreviewed: bool = False) -> None:
        """Goes through the selection within an image, then on to the next listed image that has any."""
        state = self.state
        boxes = state.review.unreviewed(state.selection) if unreviewed else state.selection
        stops = np.flatnonzero(state.rows_among(boxes))[::step]
        here = position_of(state.rows, state.box)
        stops = stops if here is None else stops[(stops - here) * step > 0]
        if not len(stops) or state.image not in state.image_order:
            onward = self.onward(step)
            onward = onward[state.per_image(boxes)[onward] > 0]
            if not len(onward):
                text = "Every {} has a verdict" if unreviewed else "There are no {}s to step through"
                self.said.emit(text.format(NOUNS[state.mode]))
                return
            state = replace(state, image=int(onward[0]))
            stops = np.flatnonzero(state.rows_among(boxes))[::step]
        self._set(replace(state, box=box_at(state.rows, stops[0]), pages=self._trail_to_picture()))


def _view(state: State) -> tuple[object, ...]:
    return state.box, state.point, state.focus, state.labels, state.listing, state.page


def _place(state: State) -> tuple[object, ...]:
    return state.image, state.box, state.page


def _kept_fields(old: State, new: State) -> list[str]:
    """Those that outlast opening other data. The more of it is the same, the more they are."""
    before, after = old.project.models[0].data, new.project.models[0].data
    same_path = (before.source and before.source.gt) == (after.source and after.source.gt)
    if not (same_path and before.images.names == after.images.names and before.classes == after.classes):
        return ["settings"]
    kept = ["settings", "image", "labels", "listing", "hidden", "orders", "orientation"]
    kept += ["corrected"] if new.project.mode != "unlabelled" and new.label_changes else []
    if old.focus and old.focus.lasting:
        kept.append("focus")
    if as_many_models := len(old.project.models) == len(new.project.models):
        kept += ["model", "pair", "equal_in"]
        kept += ["pages"] if old.project.mode == new.project.mode else []  # other modes have other pages
    if before.predictions.score is after.predictions.score and (as_many_models or old.model == new.model):
        kept += ["box", "iou", "conf"]
        if old.focus and (
            not old.focus.of_geometry or old.evaluation.geometry.name == new.evaluation.geometry.name
        ):
            kept.append("focus")
    return kept
