"""A scrolling grid of crops. Only the cells in sight are explained, decoded and drawn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPoint, QRect, Qt, Signal, SignalInstance
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QTransform

from reviewer.api.review.queue import Suspect
from reviewer.core.arrays import Bools, Ints
from reviewer.core.geometry import surroundings
from reviewer.imaging.request import Orientation, picture_request
from reviewer.metrics.box_refs import BoxRef, box_at, position_of
from reviewer.metrics.outcomes import Outcome, Selection
from reviewer.metrics.point import OperatingPoint
from reviewer.reports.sentences import heading, sentence
from reviewer.reports.tables import OUTCOME_NAMES, BoxRows
from reviewer.review.judging.review import Review
from reviewer.ui.canvas.boxes import LIGHT_FILL, box_pen
from reviewer.ui.canvas.colours import colour_of, is_by_class
from reviewer.ui.canvas.look import Look
from reviewer.ui.canvas.overlay import GREEN, draw_tag
from reviewer.ui.gallery.crop_grid import GAP, CropGrid
from reviewer.ui.state.queue import box_remark
from reviewer.ui.tasks.fetcher import Key
from reviewer.ui.widgets import theme
from reviewer.ui.widgets.basics import scaled
from reviewer.ui.widgets.guard import guarded
from reviewer.ui.widgets.theme import Role

_MOST_SELECTED = 1000


@dataclass(frozen=True, eq=False)
class Entries:
    """Boxes in the order that they are shown."""

    point: OperatingPoint
    look: Look
    is_object: Bools
    row: Ints
    orientation: Orientation = "auto"
    suspect: Callable[[BoxRef], Suspect | None] = lambda box: None  # told in place of a box's outcome

    def __len__(self) -> int:
        return len(self.row)


@dataclass(frozen=True)
class _Cell:
    box: BoxRef
    key: Key
    outcome: Outcome | None  # None where the data has none
    colour: str
    title: str
    why: str
    partner: BoxRef | None
    into_crop: QTransform


@guarded
class GalleryGrid(CropGrid[_Cell]):
    chosen = Signal(object)  # a list: the box that the user went to, or with Shift the whole span up to it
    toggled = Signal(object)  # a `BoxRef`, with Ctrl held
    opened = Signal(object)

    def __init__(self) -> None:
        super().__init__("gallery", "Gallery of crops")
        self.entries: Entries | None = None
        self.selected: Sequence[BoxRef] = ()
        self._is_selected: set[BoxRef] = set()
        self.review: Review | None = None
        self.empty = ""

    @property
    def count(self) -> int:
        return len(self.entries or ())

    def show_entries(self, entries: Entries) -> None:
        self.entries = entries
        self._lay_out()

    def clear(self) -> None:
        """Keeps the place that is scrolled to, for the entries that follow."""
        self.entries, self.review, self.current, self._cells = None, None, None, {}
        self.select(())

    def select(self, boxes: Sequence[BoxRef]) -> None:
        if boxes != self.selected:
            self.selected, self._is_selected = boxes, set(boxes)

    def _announce(self, signal: SignalInstance, place: int) -> None:
        if self.entries:
            signal.emit(box_at(self.entries, place))

    def _open(self, place: int) -> None:
        self._announce(self.opened, place)

    def _move(self, place: int, modifiers: Qt.KeyboardModifier) -> None:
        if not self.entries:
            return
        extends = self.selected and modifiers & Qt.KeyboardModifier.ShiftModifier
        first = position_of(self.entries, self.selected[0]) if extends else None
        step = 1 if first is None or place >= first else -1
        places = range(place if first is None else first, place + step, step)
        self.chosen.emit([box_at(self.entries, at) for at in places[:_MOST_SELECTED]])

    def select_for_menu(self, at: QPoint | None) -> bool:
        """Selects the crop at a point, or the current one, unless it is selected. False if there is none."""
        if not self.entries or (place := self.current if at is None else self._place_at(at)) is None:
            return False
        if box_at(self.entries, place) not in self._is_selected:
            self._move(place, Qt.KeyboardModifier.NoModifier)
        return True

    def in_sight(self) -> list[BoxRef]:
        """The boxes of the crops whose middle is on show."""
        view = self.viewport().rect()
        places = [place for place in self._places_drawn() if view.contains(self.cell_rect(place).center())]
        return [box_at(self.entries, place) for place in places] if self.entries else []

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (place := self._place_at(event.position().toPoint())) is None:
            return
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._announce(self.toggled, place)
        else:
            self._move(place, event.modifiers())

    def _explain(self, entries: Entries, places: Ints, side: int) -> None:
        # `BoxRows` puts predictions before objects.
        places = places[np.argsort(entries.is_object[places], kind="stable")]
        is_object, row = entries.is_object[places], entries.row[places]
        rows = BoxRows(entries.point, Selection(row[~is_object], row[is_object]))
        requests = {
            image: picture_request(rows.point.data, image, entries.orientation)
            for image in set(rows.image.tolist())
        }
        for i, place in enumerate(places.tolist()):
            request, partner = requests[rows.image[i]], rows.partner_of(i)
            outcome = None if is_by_class(rows) else Outcome(rows.outcome[i])
            title = heading(rows, i) if outcome is None else f"{OUTCOME_NAMES[outcome]}  {heading(rows, i)}"
            why = sentence(rows, i)
            if suspect := entries.suspect(box_at(entries, place)):
                title, why, partner = suspect.title, suspect.why, suspect.partner
            around = suspect.with_partner(rows.xywh[i]) if suspect else rows.xywh[i]
            left, top, span = square = surroundings(around, request.blank)
            into_crop = QTransform.fromScale(side / span, side / span).translate(-left, -top)
            self._cells[place] = _Cell(
                box_at(entries, place),
                (request, (square, round(side * self.devicePixelRatioF()))),
                outcome,
                colour_of(rows, i),
                title,
                why,
                partner,
                into_crop,
            )
        cells = [self._cells[place] for place in places.tolist()]
        entries.look.prepare([box for cell in cells for box in (cell.box, cell.partner) if box])

    def paintEvent(self, event: QPaintEvent) -> None:
        width, places = self._pitch[0], self._places_drawn()
        self._cells = {place: cell for place, cell in self._cells.items() if place in places}
        if self.entries and (new := [place for place in places if place not in self._cells]):
            self._explain(self.entries, np.array(new), width - 2 * GAP)
        self.crops.want([self._cells[place].key for place in places])
        with QPainter(self.viewport()) as painter:
            if not self.count:
                painter.setPen(theme.colour(Role.PlaceholderText))
                painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, self.empty)
            for place in places:
                cell = self._cells[place]
                self._paint_cell(painter, cell, self.cell_rect(place), cell.box in self._is_selected)

    def _paint_cell(self, painter: QPainter, cell: _Cell, area: QRect, current: bool) -> None:
        crop = self._paint_crop(painter, cell.key, area, current)
        painter.setClipRect(crop)
        if self.entries:
            look, into_crop = self.entries.look, cell.into_crop * QTransform.fromTranslate(crop.x(), crop.y())
            if look.geometry == "keypoints":  # a small skeleton is lost on a bright picture
                painter.fillRect(crop, theme.faded("black", 0.35))
            is_shaded = False
            if cell.partner:
                if current and look.with_shapes:
                    from reviewer.ui.canvas.difference import draw_difference

                    is_shaded = bool(draw_difference(painter, look, into_crop, cell.box, cell.partner))
                is_faint = look.is_boxed(look.drawing(cell.partner))
                pen = box_pen(theme.faded("white", 0.75 if is_faint else 1), cell.partner.is_object, 1)
                look.draw_one(painter, into_crop, cell.partner, pen, False)
            pen = box_pen(cell.colour, cell.box.is_object, 2)
            look.draw_one(painter, into_crop, cell.box, pen, True, 0 if is_shaded else LIGHT_FILL)
        if self.review and self.entries and (said := box_remark(self.review, self.entries.point, cell.box)):
            painter.setFont(scaled(self.font(), 0.88))
            draw_tag(painter, said, GREEN, crop.topLeft(), crop.width())
        painter.setClipping(False)
        ink = theme.colour(Role.Text) if cell.outcome is None else theme.outcome_ink(cell.outcome)
        self._paint_caption(painter, crop, cell.title, cell.why, ink)
