"""Where the keyboard's focus goes, and which keys the focused control keeps from the window's shortcuts."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QContextMenuEvent, QKeyEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QLineEdit,
    QMenuBar,
    QPlainTextEdit,
    QTabBar,
    QWidget,
)

from reviewer.ui.canvas.widget import Canvas
from reviewer.ui.gallery.crop_grid import CropGrid
from reviewer.ui.panels.plot import Plot
from reviewer.ui.shell.centre import Centre
from reviewer.ui.shell.docks import Docks
from reviewer.ui.widgets.focus_ring import FocusRing
from reviewer.ui.widgets.guard import guarded

_CONTROLS = (
    QAbstractSpinBox,
    QLineEdit,
    QAbstractButton,
    QAbstractSlider,
    QComboBox,
    QPlainTextEdit,
    QTabBar,
    Plot,
)
_CONTROL_KEYS = (Qt.Key.Key_Tab, Qt.Key.Key_Backtab, Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Space)
_FIELDS = (QAbstractSpinBox, QLineEdit, QPlainTextEdit)
_EDITING_LETTERS = "ACVXYZ"  # with Ctrl: select all, copy, paste, cut, redo and undo
_RESTING_PLACES = (Canvas, CropGrid)  # they have a ring only when the focus is stepped to them


def stops_in(part: QWidget) -> list[QWidget]:
    """The widgets that can take the focus, in the order of their layout."""
    stops: list[QWidget] = []
    for widget in part.findChildren(QWidget):
        takes_focus = widget.focusPolicy() & Qt.FocusPolicy.TabFocus and widget.focusProxy() is None
        inner = bool(stops) and stops[-1].isAncestorOf(widget)
        if takes_focus and widget.isVisible() and widget.isEnabled() and not inner:
            stops.append(widget)
    return stops


@guarded
class Keyboard(QObject):
    """Qt's own order is that in which widgets were made, and takes in the panels behind other tabs."""

    def __init__(
        self,
        window: QWidget,
        centre: Centre,
        docks: Docks,
        sliders: QWidget,
        parts: Callable[[], Sequence[QWidget]],
    ) -> None:
        """`parts` gives the parts of the window that are on show, in order."""
        super().__init__(window)
        self._centre, self._docks, self._sliders, self._parts = centre, docks, sliders, parts
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(self._ring)
        app.focusChanged.connect(self._watch_field)

    def _watch_field(self, old: QWidget | None, new: QWidget | None) -> None:
        if isinstance(new, _FIELDS) and not isinstance(new.window(), QDialog):
            new.installEventFilter(self)

    def eventFilter(self, field: QObject, event: QEvent) -> bool:
        """On Linux, a field would take Ctrl+E, Ctrl+K and others for Emacs's keys. They are commands here."""
        if event.type() != QEvent.Type.ShortcutOverride or not isinstance(event, QKeyEvent):
            return False
        held = event.modifiers() & ~Qt.KeyboardModifier.ShiftModifier
        is_letter = Qt.Key.Key_A <= event.key() <= Qt.Key.Key_Z
        if (
            held != Qt.KeyboardModifier.ControlModifier
            or not is_letter
            or chr(event.key()) in _EDITING_LETTERS
        ):
            return False
        if isinstance(field, QAbstractSpinBox):
            field.interpretText()  # the command uses what has been typed
        event.ignore()
        return True

    def _ring(self, old: QWidget | None, new: QWidget | None) -> None:
        if new is None or QApplication.mouseButtons() or isinstance(new, (*_RESTING_PLACES, QMenuBar)):
            return
        owner: QObject | None = new
        while owner is not None and owner is not self.parent():
            owner = owner.parent()
        if owner is not None and new.window().windowType() != Qt.WindowType.Popup:
            FocusRing.put_on(new)

    @property
    def in_control(self) -> bool:
        return isinstance(QApplication.focusWidget(), _CONTROLS)

    def keeps(self, event: QKeyEvent) -> bool:
        """Tab and the arrows step through errors and images, except in a control."""
        return event.key() in _CONTROL_KEYS and self.in_control

    def step(self, by: int) -> None:
        stops = [stop for part in self._parts() for stop in stops_in(part)]
        here = QApplication.focusWidget()
        if stops:
            self.go_to(stops[(stops.index(here) + by) % len(stops)] if here in stops else stops[0])

    def enter(self, part: QWidget) -> None:
        if first := part.focusProxy() or next(iter(stops_in(part)), None):
            self.go_to(first)

    def go_to(self, widget: QWidget) -> None:
        widget.activateWindow()  # a panel may be floating
        widget.setFocus(Qt.FocusReason.TabFocusReason)
        FocusRing.put_on(widget)

    def next_control(self) -> None:
        """From its rest on the picture, the focus goes to the sliders first."""
        canvas = self._centre.picture.canvas
        if canvas.hasFocus() and not FocusRing.is_on(canvas):
            self.enter(self._sliders)
        else:
            self.step(1)

    def go_to_panel(self, name: str) -> None:
        self.enter(self._docks.bring_up(name))

    def go_to_page(self, page: str) -> None:
        self._centre.store.show_page(page)
        self._centre.activateWindow()  # the keyboard may be in a floating panel
        self._centre.take_focus()

    def back(self) -> None:
        if not self.in_control:
            self._centre.store.back()
        self._centre.take_focus()

    def show_options(self) -> None:
        """The context menu of the focused widget."""
        if widget := QApplication.focusWidget():
            at = widget.rect().center()
            event = QContextMenuEvent(QContextMenuEvent.Reason.Keyboard, at, widget.mapToGlobal(at))
            QApplication.sendEvent(widget, event)
