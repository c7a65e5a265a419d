"""An unexpected exception becomes a dialog with details to copy, and the window carries on."""

import platform
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import TracebackType

from PySide6.QtCore import Qt, qVersion
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget


@contextmanager
def shown_in(window: QWidget) -> Iterator[None]:
    box = QMessageBox(
        QMessageBox.Icon.Critical, "Unexpected error", "", QMessageBox.StandardButton.Close, window
    )
    box.setTextFormat(Qt.TextFormat.PlainText)
    copy = box.addButton("Copy details", QMessageBox.ButtonRole.ActionRole)
    copy.clicked.connect(lambda: QApplication.clipboard().setText(box.detailedText()))

    def show(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        previous(kind, error, trace)
        if not box.isVisible():  # a fault in painting would otherwise open one dialog after another
            system = f"Python {platform.python_version()}, Qt {qVersion()}, {platform.platform()}"
            box.setText(
                f"That did not work, through a fault in this program. Your files are unchanged.\n\n{error!r}"
            )
            box.setDetailedText("".join(traceback.format_exception(error)) + system)
            box.open()

    previous, sys.excepthook = sys.excepthook, show
    try:
        yield
    finally:
        sys.excepthook = previous
