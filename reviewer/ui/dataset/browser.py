"""The pictures or boxes behind a number of the Dataset page: all as tiles, or one on a canvas."""

from functools import partial

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QStackedWidget

from reviewer.api.corrected_audit import auditor_of
from reviewer.core.wording import counted
from reviewer.imaging.decode import Picture, read_picture
from reviewer.imaging.request import PictureRequest
from reviewer.ui.canvas.tone import TONE
from reviewer.ui.canvas.viewport import Viewport
from reviewer.ui.canvas.widget import Canvas
from reviewer.ui.dataset.parts import OPENED, PLACE, Opened
from reviewer.ui.dataset.tiles import Tile, TileGrid, step_of
from reviewer.ui.dataset.visits import review_part
from reviewer.ui.panels.panel import Panel, shows
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.tasks.runner import TaskRunner
from reviewer.ui.widgets.basics import (
    Line,
    button,
    column,
    configured,
    literal,
    row,
    scaled,
    shortened,
    tool_button,
)
from reviewer.ui.widgets.guard import guarded

_OWN_PAGES = ("tiles", "tile")
_MOST_SIDE = 3000
_ZOOMS = {Qt.Key.Key_Plus: 1.4, Qt.Key.Key_Equal: 1.4, Qt.Key.Key_Minus: 1 / 1.4}


@guarded
class BrowserPage(Panel):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.grid = TileGrid("tiles", "Pictures or boxes behind the number")
        self.canvas = Canvas("tile_canvas", Viewport(self))
        self._reader = TaskRunner(self)
        self._on_canvas: object = None
        self._auditor = auditor_of(store.state.project)  # whose labels the tiles show
        self._title, self._current = Line(), Line(quiet=True)
        configured(self._title, objectName="tiles_title", font=scaled(self.font(), 1, bold=True))
        hint = "Opens these in their split, where their labels can be reviewed and exported."
        self._review = configured(button("", self._review_them, hint), objectName="review_tiles")
        self._stack = QStackedWidget()
        self._stack.addWidget(self.grid)
        self._stack.addWidget(self.canvas)
        back = tool_button("‹ Back", store.back, "Back (Esc)")
        header = row(back, self._title, self._review, grow=self._title, margin=3)
        self.setLayout(column(header, self._stack, row(self._current, margin=3), grow=self._stack, spacing=0))
        self.grid.moved.connect(lambda place: store.choose({PLACE: place}))
        self.grid.opened.connect(self._enlarge)
        self.canvas.double_clicked.connect(lambda _: self.canvas.viewport.fit())
        for signal in store.replaced, store.relabelled:
            signal.connect(lambda: QTimer.singleShot(0, self, self._leave_old_data))

    def _opened(self, state: State) -> Opened | None:
        return OPENED(state) if auditor_of(state.project) is self._auditor else None

    def _leave_old_data(self) -> None:
        state = self.store.state
        if auditor_of(state.project) is not self._auditor:
            self._auditor = auditor_of(state.project)
            pages = tuple(page for page in state.pages if page not in _OWN_PAGES)
            self.store.change(settings={**state.settings, OPENED: None}, pages=pages, image=state.image)

    def forget(self) -> None:
        super().forget()
        self._reader.cancel()
        self.grid.clear()
        self.canvas.show_scene(None)
        self._on_canvas = None

    def _enlarge(self, place: int) -> None:
        state = self.store.state
        self.store.change(
            settings={**state.settings, PLACE: place}, pages=(*state.pages, "tile"), image=state.image
        )

    def _review_them(self) -> None:
        if opened := self._opened(state := self.store.state):
            review_part(self.store, opened.views, opened.part, opened.tiles[PLACE(state) or 0])

    @shows()
    def _show_tiles(self, state: State) -> None:
        if (opened := self._opened(state)) is None:
            return
        count = counted(len(opened.tiles), *("box", "boxes") if opened.part.of_objects else ("image",))
        self._title.setText(f"{opened.part.title}  ·  {count}")
        self.grid.set_crop_side(150 if opened.part.of_objects else 220)
        self.grid.show_tiles(opened.tiles, state.orientation)

    @shows()
    def _show_current(self, state: State) -> None:
        if (opened := self._opened(state)) is None:
            return
        place, is_large = PLACE(state), state.page == "tile"
        tile = opened.tiles[place or 0]
        self.grid.tone = self.canvas.tone = TONE(state)
        self.grid.show_current(place, reveal=True)
        self._stack.setCurrentWidget(on_show := self.canvas if is_large else self.grid)
        self.setFocusProxy(on_show)
        splits = opened.views.splits
        where = f" in {shortened(splits[tile.split or 0].name, 20)}" if len(splits) > 1 else ""
        self._review.setText(literal(f"Review{where}"))
        self._review.setEnabled(isinstance(tile.image, int))
        text = "Enter opens one in its picture, and Esc comes back."
        if place is not None:
            text = f"{place + 1:,} of {len(opened.tiles):,}  ·  {tile.title}  ·  {tile.remark}"
        self._current.setText(text)
        if is_large and self._on_canvas != (subject := (opened, place, state.orientation)):
            self._on_canvas = subject
            self._load(tile, tile.request(state.orientation))
        self.canvas.update()

    def _load(self, tile: Tile, request: PictureRequest) -> None:
        self.canvas.show_scene(tile.scene())
        self._show_picture(tile, Picture(request.blank))
        self._reader.run(lambda _: read_picture(request, _MOST_SIDE), partial(self._show_picture, tile))

    def _show_picture(self, tile: Tile, picture: Picture) -> None:
        self.canvas.show_picture(picture)
        self.canvas.viewport.fit()
        if tile.box:
            xywh = tile.point.data.objects.xywh[tile.box.row]
            self.canvas.viewport.zoom_to(self.canvas.size(), picture.frame, xywh)

    def event(self, event: QEvent) -> bool:
        """On the canvas, the keys that step and zoom act on this picture, and not on the Picture page's."""
        if isinstance(event, QKeyEvent) and self.canvas.hasFocus():
            by, zoom = step_of(event), _ZOOMS.get(Qt.Key(event.key()))
            if by or zoom:
                if event.type() == QEvent.Type.KeyPress:
                    self.canvas.zoom(zoom) if zoom else self.grid.step(by)
                event.accept()
                return True
        return super().event(event)
