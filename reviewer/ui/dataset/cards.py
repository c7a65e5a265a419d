"""A list of findings, each on a card with its sentence, its gain, a few crops and what to try."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication, QFrame, QWidget

from reviewer.health.findings.finding import GAIN_SCALE, Finding
from reviewer.imaging.request import Orientation
from reviewer.ui.canvas.tone import Tone
from reviewer.ui.dataset.tiles import Tile, TileGrid
from reviewer.ui.gallery.crop_grid import GAP
from reviewer.ui.widgets.basics import (
    STRETCH,
    column,
    configured,
    label,
    row,
    scaled,
    scroll_area,
    tip,
    tool_button,
)
from reviewer.ui.widgets.guard import guarded
from reviewer.ui.widgets.wording import worded

MOST_CROPS = 3
_CROP_SIDE = 76


@dataclass(frozen=True, eq=False)
class Entry:
    finding: Finding
    crops: Sequence[Tile]  # none where there are no pictures
    behind: str  # what a click opens, such as "38 boxes"; "" if nothing
    open: Callable[[], object]
    action: tuple[str, Callable[[], object]] | None = None  # the title of a button that follows its advice


def holds_focus(part: QWidget) -> bool:
    focused = part.window().focusWidget()
    return focused is not None and part.isAncestorOf(focused)


class _Strip(TileGrid):
    caption_lines = 0

    def __init__(self) -> None:
        super().__init__("", "Examples")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setFixedSize(MOST_CROPS * (_CROP_SIDE + 2 * GAP), _CROP_SIDE + 2 * GAP)
        self.set_crop_side(_CROP_SIDE)


@guarded
class Card(QFrame):
    """A click anywhere on it does what its first button does."""

    def __init__(self, opened: Callable[["Card"], object]) -> None:
        super().__init__()
        self.setProperty("card", True)
        self.entry: Entry | None = None
        self.sentence, self.advice, self.gain = label(wrap=True), label(quiet=True, wrap=True), label(size=1)
        self.sentence.setFont(scaled(self.font(), 1.1))
        self.gain.setToolTip(tip(GAIN_SCALE))
        for text in (self.sentence, self.advice):
            text.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.see = tool_button("See", lambda: opened(self), chip=True)
        self.apply = tool_button("Apply", self._apply, chip=True)
        self.strip = _Strip()
        buttons = row(self.see, self.apply, STRETCH, self.gain)
        words = column(self.sentence, self.advice, STRETCH, buttons, spacing=3)
        self.setLayout(row(words, column(self.strip, STRETCH), grow=words, margin=9, spacing=10))

    def show_entry(self, entry: Entry, orientation: Orientation) -> None:
        self.entry, finding = entry, entry.finding
        self.sentence.setText(worded(finding.sentence))
        self.advice.setText(worded(finding.remedy) if finding.remedy else "")
        configured(self.gain, text=finding.gain_text, visible=finding.gain is not None)
        action = entry.action[0] if entry.action else ""
        for button, text in ((self.see, entry.behind and f"See {entry.behind}"), (self.apply, action)):
            configured(button, text=text, visible=bool(text), accessibleName=text or button.accessibleName())
            button.setAccessibleDescription(
                f"{self.sentence.text()} {finding.gain_text} {self.advice.text()}"
            )
        self.setCursor(Qt.CursorShape.PointingHandCursor if entry.behind else Qt.CursorShape.ArrowCursor)
        self.strip.setVisible(bool(entry.crops))
        self.strip.show_tiles(entry.crops[:MOST_CROPS], orientation)

    def _apply(self) -> None:
        if self.entry and self.entry.action:
            self.entry.action[1]()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        is_click = event.button() == Qt.MouseButton.LeftButton and self.rect().contains(
            event.position().toPoint()
        )
        if is_click and self.see.isVisible():
            self.see.click()


class Cards(QWidget):
    """The keyboard rests on the card that was last opened, so that Esc from its boxes comes back to it."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setObjectName(name)
        self.cards: list[Card] = []
        self.heading = label(size=1)  # between two of the cards
        self.message = label(quiet=True, wrap=True)  # under the cards, or in their place
        self._last = 0
        self._list = column(self.heading, spacing=6)
        content = configured(QWidget(), layout=column(self._list, self.message, STRETCH, spacing=8))
        self._area = scroll_area(content)
        self.setLayout(column(self._area))
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(self._reveal)

    @property
    def on_show(self) -> list[Card]:
        return [card for card in self.cards if card.entry]

    def show_entries(self, entries: Sequence[Entry], message: str, orientation: Orientation = "auto") -> None:
        had_focus = holds_focus(self)
        self.setFocusProxy(None)  # type: ignore[arg-type]
        if had_focus:  # or a card that is hidden would hand the keyboard to some other part of the window
            self.setFocus()
        self._list.removeWidget(self.heading)
        self.heading.hide()
        while len(self.cards) < len(entries):
            self.cards.append(Card(self._open))
            self._list.addWidget(self.cards[-1])
        for place, (card, entry) in enumerate(zip(self.cards, entries, strict=False)):
            card.show_entry(entry, orientation)
            card.show()
            if entry.finding.heading:
                self._list.insertWidget(place, self.heading)
                configured(self.heading, text=entry.finding.heading, visible=True)
        for card in self.cards[len(entries) :]:
            card.entry = None
            card.hide()
        self.message.setText(message)
        self._rest_on(self._last)
        if had_focus:
            self.setFocus()

    def set_tone(self, tone: Tone) -> None:
        for card in self.cards:
            card.strip.tone = tone
            card.strip.viewport().update()

    def clear(self) -> None:
        self.show_entries([], "")
        for card in self.cards:
            card.strip.clear()

    def _rest_on(self, place: int) -> None:
        cards = self.on_show
        if resting := [card for card in (*cards[place:], *cards) if not card.see.isHidden()]:
            self.setFocusProxy(resting[0].see)

    def _open(self, card: Card) -> None:
        self._last = self.cards.index(card)
        self._rest_on(self._last)
        if card.entry:
            card.entry.open()

    def _reveal(self, old: QWidget | None, new: QWidget | None) -> None:
        if new is not None and (card := new.parentWidget()) in self.cards and not QApplication.mouseButtons():
            self._area.ensureWidgetVisible(card, 0, 0)
