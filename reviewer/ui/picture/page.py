"""The current picture with its boxes, for one model or two side by side."""

from collections.abc import Hashable, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import Qt

from reviewer.imaging.decode import Picture, read_picture
from reviewer.imaging.request import PictureRequest, picture_request
from reviewer.metrics.box_refs import as_selection, box_at, position_of
from reviewer.reports.figures import confidence_text, five_places
from reviewer.ui.canvas.legend import Legend
from reviewer.ui.canvas.scene import Scene
from reviewer.ui.canvas.tone import TONE
from reviewer.ui.canvas.viewport import Viewport
from reviewer.ui.canvas.widget import Canvas
from reviewer.ui.panels.panel import Panel, shows
from reviewer.ui.state.queue import SUSPECTS, queued_suspect, upcoming
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.tasks.fetcher import Fetcher, Key
from reviewer.ui.widgets.basics import Line, column, row, shortened, tip, tool_button
from reviewer.ui.widgets.wording import without_hash

_PREVIEW_SIDE = 1400  # a picture is first decoded at about this size, and whole only when zoomed into
_WHOLE = np.inf
_CACHE_BYTES = 200 * 2**20
_AHEAD = (1, -1, 2)


def _read(request: PictureRequest, sides: Sequence[float]) -> list[Picture]:
    return [read_picture(request, side) for side in sides]


def _bytes(picture: Picture) -> int:
    return 2**16 if picture.pixels is None else picture.pixels.nbytes


class PicturePage(Panel):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.viewport = Viewport(self)
        self.canvas, self.second = Canvas("canvas", self.viewport), Canvas("second_canvas", self.viewport)
        self.pictures: Fetcher[Picture] = Fetcher(self, _read, _bytes, _CACHE_BYTES)
        self._request: PictureRequest | None = None
        self._models: Sequence[int] = ()
        self._neighbours: list[Key] = []
        self._opened: Hashable = None
        self._shown: Hashable = None
        self._caption = Line(quiet=True, align=Qt.AlignmentFlag.AlignRight)
        steps = (
            tool_button("‹", partial(store.step_image, -1), "Previous image (A)"),
            tool_button("›", partial(store.step_image, 1), "Next image (D)"),
            tool_button("Next error", partial(store.step_error, 1), "Next error, across images (Tab)"),
        )
        self._onward = steps[2]
        steps[0].setAccessibleName("Previous image")
        steps[1].setAccessibleName("Next image")
        footer = self._footer = row(Legend(store), self._caption, *steps, grow=self._caption, spacing=2)
        self.setLayout(column(both := row(self.canvas, self.second, spacing=3), footer, grow=both, spacing=2))
        self.setFocusProxy(self.canvas)
        self.setMinimumWidth(320)  # or a longer legend would narrow the docks
        self.second.hide()

        for side, canvas in enumerate((self.canvas, self.second)):
            canvas.picked.connect(partial(self._pick, side))
            canvas.toggled.connect(partial(self._toggle, side))
            canvas.double_clicked.connect(lambda i: self.viewport.fit() if i is None else self.zoom_to_box())
            canvas.decorations = store.decorations
            store.changed.connect(canvas.update)  # the decorations read the state as they are drawn
            store.repaint_wanted.connect(canvas.update)
        self.pictures.arrived.connect(self._show_picture)
        self.viewport.changed.connect(self._show_picture)
        store.zoom_wanted.connect(self.zoom_to_box)

    def forget(self) -> None:
        super().forget()
        for canvas in (self.canvas, self.second):
            canvas.show_scene(None)

    @shows()
    def _show_image(self, state: State) -> None:
        if self._opened is not state.data.images:  # loaded again, so the pictures may have changed too
            self._opened, self._request = state.data.images, None
            self.pictures.clear()
        side_by_side = state.page == "side"
        self._models = state.pair if side_by_side else (state.model,)
        self.second.setVisible(side_by_side)
        for canvas, model in zip((self.canvas, self.second), self._models, strict=False):
            shown = model == state.model
            rows = state.rows if shown else state.rows_of(model)
            box = state.box if shown or (state.box and state.box.is_object) else None
            emphasised = state.rows_selected if shown and state.focus else None
            suspect = queued_suspect(state, state.box) if shown else None
            if suspect:  # it has a partner of its own
                emphasised = state.rows_among(as_selection(state.boxes))
            conf = confidence_text(rows.point.conf, five_places)
            title = f"{shortened(state.project.names[model])}, confidence {conf}"
            against = suspect.partner if suspect else None
            scene = Scene(rows, state.hidden, emphasised, position_of(rows, box), not suspect, against)
            canvas.show_scene(scene, title if side_by_side else "")

        order = state.image_order
        place = np.flatnonzero(order == state.image)
        among = f"{place[0] + 1:,} of {len(order):,}" if len(place) else "not listed"
        name = state.data.images.names[state.image]
        self._caption.setText(f"{without_hash(name)}  ·  {among} ")
        self._caption.setToolTip(tip(name))
        if self._request is None or self._shown != (state.image, state.orientation):
            ahead = order[(place.sum() + np.array(_AHEAD)) % len(order)].tolist() if len(order) else []
            if state.focus is SUSPECTS:
                ahead = [state.image_of(box) for box in upcoming(state, len(_AHEAD))]
            self._neighbours = [(self._request_for(state, image), _PREVIEW_SIDE) for image in ahead]
            self._request, self._shown = (
                self._request_for(state, state.image),
                (state.image, state.orientation),
            )
            self.viewport.fit()
        if self.has_moved(state, "box") and (xywh := self._selected_box()) is not None:
            self.viewport.reveal(self.canvas.size(), self.canvas.picture.frame, xywh)

    @shows()
    def _share_footer(self, state: State) -> None:
        self._onward.setVisible(state.mode == "scored")
        self._footer.setStretch(0, 0 if state.mode == "scored" else 2)  # for the key to the classes

    @shows()
    def _show_tone(self, state: State) -> None:
        self.canvas.tone = self.second.tone = TONE(state)

    def _request_for(self, state: State, image: int) -> PictureRequest:
        # Always the first model's, so that flipping between models never changes a blank frame.
        return picture_request(state.project.models[0].data, image, state.orientation)

    def _show_picture(self) -> None:
        request = self._request
        if request is None:
            return
        preview, whole = (request, _PREVIEW_SIDE), (request, _WHOLE)
        picture = self.pictures.get(whole) or self.pictures.get(preview) or Picture(request.blank)
        for canvas in (self.canvas, self.second):
            if canvas.picture is not picture:
                canvas.show_picture(picture)
        wanted: list[Key] = [whole if whole in self.pictures else preview]
        drawn_width = self.canvas.transform.m11() * picture.frame[0] * self.devicePixelRatioF()
        if picture.pixels is not None and picture.pixels.shape[1] < min(
            drawn_width / 1.1, picture.full_width - 1
        ):
            wanted.append(whole)
        self.pictures.want([*wanted, *self._neighbours])

    def _pick(self, side: int, i: int | None) -> None:
        scene = (self.canvas, self.second)[side].scene
        self.store.select_in(
            self._models[side], None if i is None or scene is None else box_at(scene.rows, i)
        )

    def _toggle(self, side: int, i: int) -> None:
        if self._models[side] == self.store.state.model:
            self.store.toggle_selected(box_at(self.store.state.rows, i))
        else:
            self._pick(side, i)

    def _selected_box(self) -> np.ndarray | None:
        return self.store.state.selected_xywh

    def zoom_to_box(self) -> None:
        if (xywh := self._selected_box()) is not None:
            frame = self.canvas.picture.frame
            if suspect := queued_suspect(self.store.state, self.store.state.box):
                xywh = suspect.scene(xywh, frame)
            self.viewport.zoom_to(self.canvas.size(), frame, xywh)

    def actual_size(self) -> None:
        picture = self.canvas.picture
        wanted = (
            (picture.full_width or max(picture.frame[0], 640)) / picture.frame[0] / self.devicePixelRatioF()
        )
        self.canvas.zoom(wanted / self.canvas.transform.m11())
