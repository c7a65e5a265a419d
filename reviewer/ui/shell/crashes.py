"""An unexpected exception becomes a dialog with details to copy, and the window carries on."""

import platform
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import TracebackType

from PySide6.QtCore import QTimer, qVersion
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QApplication, QDialog, QDialogButtonBox, QPlainTextEdit, QWidget

from reviewer.core.notes import InputError
from reviewer.ui.widgets.basics import button, configured, label
from reviewer.ui.widgets.dialogs import new_dialog, open_dialog
from reviewer.ui.widgets.saving import show_refusal

_APOLOGY = (
    "That did not work, through a fault in this program. Your files are unchanged, "
    "every verdict that is shown is saved, and you can carry on."
)


def _report(window: QWidget, error: BaseException) -> None:
    system = f"Python {platform.python_version()}, Qt {qVersion()}, {platform.platform()}"
    text = "".join(traceback.format_exception(error)) + system
    details = configured(
        QPlainTextEdit(text),
        readOnly=True,
        objectName="details",
        accessibleName="Details",
        tabChangesFocus=True,
    )
    details.setMinimumSize(640, 220)
    details.moveCursor(QTextCursor.MoveOperation.End)
    lead = label(_APOLOGY, wrap=True)

    def put_on_clipboard() -> None:
        QApplication.clipboard().setText(text)
        copy.setText("Copied")

    copy = configured(button("&Copy details", put_on_clipboard), objectName="copy_details")
    dialog, close = new_dialog(window, "crash", "Unexpected error"), QDialogButtonBox.StandardButton.Close
    open_dialog(dialog, lead, details, buttons=close, beside=[copy], grow=details)


def _show(window: QWidget, error: BaseException) -> None:
    if isinstance(error, InputError):  # no fault of ours
        show_refusal(window, error)
    elif not any(each.isVisible() for each in window.findChildren(QDialog, "crash")):
        _report(window, error)


@contextmanager
def shown_in(window: QWidget) -> Iterator[None]:
    in_painting: set[tuple[str, int | None]] = set()  # the places of such faults

    def take(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        frames = traceback.extract_tb(trace)
        if any(frame.name in ("paint", "paintEvent") for frame in frames):
            if (place := (frames[-1].filename, frames[-1].lineno)) in in_painting:
                return  # closing its dialog would only bring the next
            in_painting.add(place)
        if not isinstance(error, InputError):
            previous(kind, error, trace)
        QTimer.singleShot(0, window, lambda: _show(window, error))  # no dialog can open amid painting

    previous, sys.excepthook = sys.excepthook, take
    try:
        yield
    finally:
        sys.excepthook = previous
