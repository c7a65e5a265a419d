"""Small widgets and layouts. Qt reads labels and tooltips as HTML unless told not to, and these tell it."""

import html
from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from PySide6.QtCore import QObject, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QFont, QIcon, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QDialogButtonBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QStyleOptionComboBox,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from reviewer.ui.widgets import theme
from reviewer.ui.widgets.guard import guarded

Object = TypeVar("Object", bound=QObject)
STRETCH = None  # in a row or column, the space that takes what is left
Part = QWidget | QLayout | None
Growing = Part | Mapping[Part, int]  # the part that takes the spare room, or each one's share of it


def configured(target: Object, **properties: object) -> Object:
    """`target`, with these Qt properties set."""
    for name, value in properties.items():
        getattr(target, f"set{name[0].upper()}{name[1:]}")(value)
    return target


def tip(text: str) -> str:
    """`text` as a tooltip that wraps and shows it literally."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>" if text else ""


def literal(text: str) -> str:
    """`text` for a button or menu, where & would mark a shortcut."""
    return text.replace("&", "&&")


def shortened(text: str, most: int = 40) -> str:
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def scaled(font: QFont, factor: float, bold: bool = False) -> QFont:
    result = QFont(font)
    result.setPointSizeF(max(font.pointSizeF(), 1) * factor)
    result.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return result


def label(text: str = "", quiet: bool = False, wrap: bool = False, size: float = 0) -> QLabel:
    """With a `size`, as a multiple of the usual one, it is a heading."""
    result = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    result.setProperty("quiet", quiet)
    if wrap:
        result.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        result.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        result.setMinimumWidth(1)  # so that one long path cannot widen the window
    if size:
        result.setFont(scaled(result.font(), size, bold=True))
    return result


@guarded
class Line(QWidget):
    """One line of text that is cut short to fit. Unlike a label's, a change to it lays nothing out again."""

    def __init__(self, quiet: bool = False, align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft) -> None:
        super().__init__()
        self._text, self._align = "", align | Qt.AlignmentFlag.AlignVCenter
        self._ink = theme.Role.PlaceholderText if quiet else theme.Role.Text
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def text(self) -> str:
        return self._text

    def setText(self, text: str) -> None:
        if text != self._text:
            self._text = text
            self.setAccessibleDescription(text)
            self.update()

    def clear(self) -> None:
        self.setText("")

    def sizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self._text, Qt.TextElideMode.ElideMiddle, self.width())
        with QPainter(self) as painter:
            painter.setPen(theme.colour(self._ink))
            painter.drawText(self.rect(), self._align, text)


@guarded
class Sealed(QWidget):
    """Holds a widget of a fixed height, whose changes then no longer lay out the whole window again."""

    def __init__(self, content: QWidget) -> None:
        super().__init__()
        self._content = content
        content.setParent(self)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return self._content.sizeHint()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._content.resize(self.size())


def button(text: str, pressed: Callable[[], object], hint: str = "") -> QPushButton:
    result = configured(
        QPushButton(text), toolTip=tip(hint), autoDefault=False, focusPolicy=Qt.FocusPolicy.TabFocus
    )
    result.clicked.connect(lambda: pressed())
    return result


def dialog_buttons(which: QDialogButtonBox.StandardButton) -> QDialogButtonBox:
    """Without Qt's icons, which cannot be seen in the dark theme."""
    result = QDialogButtonBox(which)
    for each in result.buttons():
        each.setIcon(QIcon())
    return result


def tool_button(text: str, pressed: Callable[[], object], hint: str = "", chip: bool = False) -> QToolButton:
    name = text.replace("&", "") if any(map(str.isalnum, text)) else hint  # a symbol cannot be read out
    result = configured(QToolButton(), text=text, toolTip=tip(hint), accessibleName=name)
    result.setProperty("chip", chip)
    result.clicked.connect(lambda: pressed())
    return result


class Choice(QComboBox):
    """A list whose entries stand for values. `chosen` hears the user's choices, not `show_value`."""

    def __init__(
        self,
        name: str,
        chosen: Callable[..., object],
        options: Mapping[object, str] | None = None,
        letters: int = 12,
    ) -> None:
        super().__init__()
        configured(self, objectName=name.lower().replace(" ", "_"), accessibleName=name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(letters)
        self.setIconSize(QSize(0, 0))
        self.setMaxVisibleItems(24)
        self._values: list[object] = []
        self.set_options((options or {}).items())
        self.currentIndexChanged.connect(lambda index: chosen(self._values[index]))

    def set_options(self, options: Iterable[tuple[object, str]]) -> None:
        """The same options again leave the choice as it is."""
        pairs = list(options)
        if pairs == [(value, self.itemText(i)) for i, value in enumerate(self._values)]:
            return
        self._values = [value for value, _ in pairs]
        with QSignalBlocker(self):
            self.clear()
            self.addItems([text for _, text in pairs])

    def show_value(self, value: object) -> None:
        with QSignalBlocker(self):
            self.setCurrentIndex(self._values.index(value) if value in self._values else -1)

    def initStyleOption(self, option: QStyleOptionComboBox) -> None:
        super().initStyleOption(option)
        room = self.width() - int(1.6 * self.fontMetrics().height())
        option.currentText = self.fontMetrics().elidedText(
            self.currentText(), Qt.TextElideMode.ElideMiddle, room
        )

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 30, 500))
        super().showPopup()


def scroll_area(content: QWidget) -> QScrollArea:
    """Without a frame. The keyboard goes to the controls within."""
    return configured(
        QScrollArea(),
        widgetResizable=True,
        frameShape=QFrame.Shape.NoFrame,
        focusPolicy=Qt.FocusPolicy.NoFocus,
        widget=content,
    )


def _filled(
    layout: QBoxLayout, parts: Iterable[Part], grow: Growing, margin: int, spacing: int
) -> QBoxLayout:
    shares = grow if isinstance(grow, Mapping) else {grow: 1}
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, shares.get(part, 0))
        else:
            layout.addWidget(part, shares.get(part, 0))
    return layout


def row(*parts: Part, grow: Growing = None, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, grow, margin, spacing)


def column(*parts: Part, grow: Growing = None, margin: int = 0, spacing: int = 4) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, grow, margin, spacing)
