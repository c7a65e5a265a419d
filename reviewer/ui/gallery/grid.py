"""A scrolling grid of crops. Only the cells in sight are explained, decoded and drawn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPoint, QRect, Qt, Signal, SignalInstance
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent, QTransform
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from reviewer.api.review.queue import Suspect
from reviewer.core.arrays import Bools, Ints
from reviewer.core.geometry import Square, surroundings
from reviewer.imaging.crops import read_crops
from reviewer.imaging.decode import Pixels
from reviewer.imaging.request import Orientation, PictureRequest, picture_request
from reviewer.metrics.box_refs import BoxRef, box_at, position_of
from reviewer.metrics.outcomes import Outcome, Selection
from reviewer.metrics.point import OperatingPoint
from reviewer.reports.figures import COLOURS
from reviewer.reports.sentences import heading, sentence
from reviewer.reports.tables import OUTCOME_NAMES, BoxRows
from reviewer.review.judging.review import Review
from reviewer.ui.canvas.boxes import LIGHT_FILL, box_pen
from reviewer.ui.canvas.look import Look
from reviewer.ui.canvas.overlay import BLANK, GREEN, draw_tag
from reviewer.ui.canvas.tone import NEUTRAL
from reviewer.ui.state.queue import box_remark
from reviewer.ui.tasks.fetcher import Fetcher, Key, as_image
from reviewer.ui.widgets import theme
from reviewer.ui.widgets.basics import configured, scaled
from reviewer.ui.widgets.guard import guarded
from reviewer.ui.widgets.theme import Role

CACHE_BYTES = 96 * 2**20
_GAP = 4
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
    outcome: Outcome
    title: str
    why: str
    partner: BoxRef | None
    into_crop: QTransform


def _read(request: PictureRequest, parts: Sequence[tuple[Square, int]]) -> list[Pixels | None]:
    return read_crops(request, [square for square, _ in parts], parts[0][1])


@guarded
class GalleryGrid(QAbstractScrollArea):
    chosen = Signal(object)  # a list: the box that the user went to, or with Shift the whole span up to it
    toggled = Signal(object)  # a `BoxRef`, with Ctrl held
    opened = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        configured(
            self, objectName="gallery", accessibleName="Gallery of crops", frameShape=QFrame.Shape.NoFrame
        )
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.entries: Entries | None = None
        self.current: int | None = None
        self.selected: Sequence[BoxRef] = ()
        self._is_selected: set[BoxRef] = set()
        self.review: Review | None = None
        self.tone = NEUTRAL
        self.crops: Fetcher[Pixels | None] = Fetcher(
            self, _read, lambda p: 1024 if p is None else p.nbytes, CACHE_BYTES
        )
        self.crops.arrived.connect(self.viewport().update)
        self._least_side = 150
        self._cells: dict[int, _Cell] = {}

    @property
    def count(self) -> int:
        return len(self.entries or ())

    @property
    def columns(self) -> int:
        return max(self.viewport().width() // (self._least_side + 2 * _GAP), 1)

    @property
    def _pitch(self) -> tuple[int, int]:
        width = max(self.viewport().width() // self.columns, 40)
        return width, width + 3 * self.fontMetrics().height()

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

    def set_crop_side(self, side: int) -> None:
        self._least_side = side
        self._lay_out()
        self.show_current(self.current, reveal=True)

    def _lay_out(self) -> None:
        self._cells = {}
        bar, pitch, height = self.verticalScrollBar(), self._pitch[1], self.viewport().height()
        bar.setRange(0, min(max(-(-self.count // self.columns) * pitch - height, 0), 2**31 - 1))
        bar.setPageStep(height)
        bar.setSingleStep(pitch // 4)
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def show_current(self, place: int | None, reveal: bool) -> None:
        self.current = place
        if place is not None and reveal:
            bar, pitch = self.verticalScrollBar(), self._pitch[1]
            top = place // self.columns * pitch
            bar.setValue(min(max(bar.value(), top + pitch - self.viewport().height()), top))
        self.viewport().update()

    def cell_rect(self, place: int) -> QRect:
        (width, height), (row, column) = self._pitch, divmod(place, self.columns)
        return QRect(column * width, row * height - self.verticalScrollBar().value(), width, height)

    def _place_at(self, point: QPoint) -> int | None:
        width, height = self._pitch
        place = (point.y() + self.verticalScrollBar().value()) // height * self.columns + point.x() // width
        return place if point.x() // width < self.columns and 0 <= place < self.count else None

    def _announce(self, signal: SignalInstance, place: int) -> None:
        if self.entries:
            signal.emit(box_at(self.entries, place))

    def _move(self, place: int, modifiers: Qt.KeyboardModifier) -> None:
        if not self.entries:
            return
        extends = self.selected and modifiers & Qt.KeyboardModifier.ShiftModifier
        first = position_of(self.entries, self.selected[0]) if extends else None
        step = 1 if first is None or place >= first else -1
        places = range(place if first is None else first, place + step, step)
        self.chosen.emit([box_at(self.entries, at) for at in places[:_MOST_SELECTED]])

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

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (place := self._place_at(event.position().toPoint())) is not None:
            self._announce(self.opened, place)

    def step(self, by: int, modifiers: Qt.KeyboardModifier = Qt.KeyboardModifier.NoModifier) -> None:
        if self.count:
            start = by if abs(by) >= self.count else 0 if self.current is None else self.current + by
            self._move(min(max(start, 0), self.count - 1), modifiers)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, page = Qt.Key, self.columns * max(self.viewport().height() // self._pitch[1], 1)
        steps = {
            key.Key_Right: 1,
            key.Key_Down: self.columns,
            key.Key_PageDown: page,
            key.Key_End: self.count,
        }
        steps |= {
            key.Key_Left: -1,
            key.Key_Up: -self.columns,
            key.Key_PageUp: -page,
            key.Key_Home: -self.count,
        }
        if event.key() in steps:
            self.step(steps[key(event.key())], event.modifiers())
        elif event.key() in (key.Key_Return, key.Key_Enter) and self.count:
            self._announce(self.opened, self.current or 0)
        else:
            event.ignore()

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
            title, why = f"{OUTCOME_NAMES[rows.outcome[i]]}  {heading(rows, i)}", sentence(rows, i)
            if suspect := entries.suspect(box_at(entries, place)):
                title, why, partner = suspect.title, suspect.why, suspect.partner
            around = suspect.with_partner(rows.xywh[i]) if suspect else rows.xywh[i]
            left, top, span = square = surroundings(around, request.blank)
            into_crop = QTransform.fromScale(side / span, side / span).translate(-left, -top)
            self._cells[place] = _Cell(
                box_at(entries, place),
                (request, (square, round(side * self.devicePixelRatioF()))),
                Outcome(rows.outcome[i]),
                title,
                why,
                partner,
                into_crop,
            )
        cells = [self._cells[place] for place in places.tolist()]
        entries.look.prepare([box for cell in cells for box in (cell.box, cell.partner) if box])

    def _places_drawn(self) -> range:
        height, top = self._pitch[1], self.verticalScrollBar().value()
        return range(
            top // height * self.columns,
            min(((top + self.viewport().height()) // height + 1) * self.columns, self.count),
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        width, places = self._pitch[0], self._places_drawn()
        self._cells = {place: cell for place, cell in self._cells.items() if place in places}
        if self.entries and (new := [place for place in places if place not in self._cells]):
            self._explain(self.entries, np.array(new), width - 2 * _GAP)
        self.crops.want([self._cells[place].key for place in places])
        with QPainter(self.viewport()) as painter:
            if not self.count:
                painter.setPen(theme.colour(Role.PlaceholderText))
                painter.drawText(
                    self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, "No such boxes at these thresholds"
                )
            for place in places:
                cell = self._cells[place]
                self._paint_cell(painter, cell, self.cell_rect(place), cell.box in self._is_selected)

    def _paint_cell(self, painter: QPainter, cell: _Cell, area: QRect, current: bool) -> None:
        side, line = area.width() - 2 * _GAP, self.fontMetrics().height()
        crop = QRect(area.x() + _GAP, area.y() + _GAP, side, side)
        if current:
            painter.setPen(QPen(theme.colour(Role.Highlight), 2))
            painter.setBrush(theme.colour(Role.Highlight, 0.18))
            painter.drawRect(area.adjusted(1, 1, -1, -1))
        if (pixels := self.crops.get(cell.key)) is None:
            painter.fillRect(crop, BLANK)
        else:
            painter.drawImage(crop, self.tone.applied(as_image(pixels)))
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
            pen = box_pen(COLOURS.get(cell.outcome, "white"), cell.box.is_object, 2)
            look.draw_one(painter, into_crop, cell.box, pen, True, 0 if is_shaded else LIGHT_FILL)
        if self.review and self.entries and (said := box_remark(self.review, self.entries.point, cell.box)):
            painter.setFont(scaled(self.font(), 0.88))
            draw_tag(painter, said, GREEN, crop.topLeft(), side)
        painter.setClipping(False)

        painter.setFont(scaled(self.font(), 0.95, bold=True))
        painter.setPen(theme.outcome_ink(cell.outcome))
        title = painter.fontMetrics().elidedText(cell.title, Qt.TextElideMode.ElideMiddle, side)
        painter.drawText(QRect(crop.x(), crop.bottom() + 3, side, line), Qt.TextFlag.TextSingleLine, title)
        painter.setFont(scaled(self.font(), 0.88))
        painter.setPen(theme.colour(Role.Text))
        below = QRect(crop.x(), crop.bottom() + 2 + line, side, 2 * painter.fontMetrics().height())
        why = painter.fontMetrics().elidedText(cell.why, Qt.TextElideMode.ElideRight, int(1.8 * side))
        painter.drawText(below, Qt.TextFlag.TextWordWrap, why)
