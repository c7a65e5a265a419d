"""A grid of tiles, each a crop of one box or a whole picture with its boxes, from any split."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from PySide6.QtCore import QEvent, QRect, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QApplication, QMenu

from reviewer.core.geometry import Square, surroundings
from reviewer.imaging.header import PictureError, read_header
from reviewer.imaging.request import Orientation, PictureRequest, picture_request
from reviewer.metrics.box_refs import BoxRef, as_selection, position_of
from reviewer.metrics.outcomes import Selection
from reviewer.metrics.point import OperatingPoint
from reviewer.reports.tables import BoxRows
from reviewer.ui.canvas.overlay import draw_overlay
from reviewer.ui.canvas.scene import Scene
from reviewer.ui.exporting.reveal import show_in_folder
from reviewer.ui.gallery.crop_grid import GAP, CropGrid
from reviewer.ui.tasks.fetcher import Key
from reviewer.ui.widgets import theme
from reviewer.ui.widgets.basics import scaled
from reviewer.ui.widgets.guard import guarded
from reviewer.ui.widgets.theme import Role

STEP_KEYS = {Qt.Key.Key_Left: -1, Qt.Key.Key_A: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_D: 1}
_NAMED_FROM = 200  # pixels of a tile's side, from which there is room to name its boxes


@dataclass(frozen=True, eq=False)
class Tile:
    point: OperatingPoint
    image: int | Path  # a path is a file that belongs to no image
    box: BoxRef | None = None  # None is the whole picture
    title: str = ""
    remark: str = ""
    split: int | None = None  # its position
    beside: Sequence[BoxRef] = ()  # other boxes that its crop shows

    def request(self, orientation: Orientation) -> PictureRequest:
        if isinstance(self.image, Path):
            return PictureRequest(self.image, None, (0, 0), (640, 480), orientation)
        return picture_request(self.point.data, self.image, orientation)

    def scene(self) -> Scene | None:
        """Every object of its image, with its own box selected."""
        if isinstance(self.image, Path):
            return None
        rows = BoxRows(self.point, Selection(objects=self.point.data.objects_by_image.rows(self.image)))
        return Scene(rows, selected=position_of(rows, self.box))


class Tiles(Protocol):
    """A list will do. A long one makes each tile only when it is asked for."""

    def __len__(self) -> int: ...

    def __getitem__(self, place: int, /) -> Tile: ...


@dataclass(frozen=True)
class _Cell:
    tile: Tile
    key: Key
    scene: Scene | None
    into_crop: QTransform


def _whole(request: PictureRequest) -> Square:
    width, height = request.blank
    if request.stated is None and request.path:
        with suppress(PictureError, OSError):
            width, height = request.shown_size(read_header(request.path))
    side = max(width, height)
    return (width - side) / 2, (height - side) / 2, side


@guarded
class TileGrid(CropGrid[_Cell]):
    moved = Signal(int)  # the user went to this place
    opened = Signal(int)

    def __init__(self, name: str, title: str) -> None:
        super().__init__(name, title)
        self.tiles: Tiles = []
        self._orientation: Orientation = "auto"
        self._columns = 0  # 0 is as many as fit

    @property
    def columns(self) -> int:
        return self._columns or super().columns

    def side_by_side(self, count: int) -> None:
        """So many tiles fill a row, however wide it is."""
        self._columns = count

    @property
    def count(self) -> int:
        return len(self.tiles)

    def show_tiles(self, tiles: Tiles, orientation: Orientation = "auto") -> None:
        if tiles is not self.tiles:
            self.tiles, self.current = tiles, None
            self.verticalScrollBar().setValue(0)
        self._orientation = orientation
        self._lay_out()

    def clear(self) -> None:
        self.show_tiles([])
        self.crops.clear()

    def _move(self, place: int, modifiers: Qt.KeyboardModifier) -> None:
        self.show_current(place, reveal=True)
        self.setAccessibleDescription(f"{self.tiles[place].title}. {self.tiles[place].remark}")
        self.moved.emit(place)

    def _open(self, place: int) -> None:
        self.opened.emit(place)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (place := self._place_at(event.position().toPoint())) is not None:
            self._move(place, event.modifiers())

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        place = self._place_at(event.pos()) if by_mouse else self.current
        if place is not None and (path := self.tiles[place].request(self._orientation).path):
            menu, copy = QMenu(self), QApplication.clipboard().setText
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addAction("Copy the file's &name", lambda: copy(path.name))
            menu.addAction("Copy its &path", lambda: copy(str(path.absolute())))
            menu.addAction("Show in the &folder", lambda: show_in_folder(path))
            menu.popup(event.globalPos())

    def event(self, event: QEvent) -> bool:
        """The keys that step through images step through the tiles here."""
        if isinstance(event, QKeyEvent) and (by := step_of(event)):
            if event.type() == QEvent.Type.KeyPress:
                self.step(by)
            event.accept()
            return True
        return super().event(event)

    def _cell(self, tile: Tile, side: int) -> _Cell:
        request = tile.request(self._orientation)
        scene: Scene | None
        if tile.box:
            rows = BoxRows(tile.point, as_selection([tile.box, *tile.beside]))
            square = surroundings(rows.xywh[position_of(rows, tile.box)], request.blank)
            scene = Scene(rows, frozenset({"labels"}))
        else:
            square, whole = _whole(request), tile.scene()
            scene = whole and Scene(whole.rows, frozenset(["labels"] * (side < _NAMED_FROM)))
        left, top, span = square
        into_crop = QTransform.fromScale(side / span, side / span).translate(-left, -top)
        return _Cell(tile, (request, (square, round(side * self.devicePixelRatioF()))), scene, into_crop)

    def paintEvent(self, event: QPaintEvent) -> None:
        side = self._pitch[0] - 2 * GAP
        self._cells = {
            place: self._cells.get(place) or self._cell(self.tiles[place], side)
            for place in self._places_drawn()
        }
        self.crops.want([cell.key for cell in self._cells.values()])
        with QPainter(self.viewport()) as painter:
            for place, cell in self._cells.items():
                crop = self._paint_crop(painter, cell.key, self.cell_rect(place), place == self.current)
                if cell.scene:
                    self._paint_boxes(painter, cell.scene, cell.into_crop, crop)
                if self.caption_lines:
                    self._paint_caption(
                        painter, crop, cell.tile.title, cell.tile.remark, theme.colour(Role.Text)
                    )

    def _paint_boxes(self, painter: QPainter, scene: Scene, into_crop: QTransform, crop: QRect) -> None:
        painter.save()
        painter.setClipRect(crop)
        painter.setViewport(crop)
        painter.setWindow(0, 0, crop.width(), crop.height())
        painter.setFont(scaled(self.font(), 0.85))
        draw_overlay(painter, scene, into_crop)
        painter.restore()


def step_of(event: QKeyEvent) -> int:
    is_plain = not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
    return STEP_KEYS.get(Qt.Key(event.key()), 0) if is_plain else 0
