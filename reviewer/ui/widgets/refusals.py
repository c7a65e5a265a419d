"""Shows an `InputError` that was met on the way to a view, rather than by a command of the user's."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMessageBox, QWidget

from reviewer.core.notes import InputError
from reviewer.ui.widgets.saving import complain
from reviewer.ui.widgets.wording import worded


def show_refusal(part: QObject, error: InputError) -> None:
    """In the window that `part` belongs to. Several views may meet one error, and it is shown once."""
    while (owner := part.parent()) is not None:
        part = owner
    if not isinstance(part, QWidget):
        raise error
    if not any(box.isVisible() and box.text() == worded(error) for box in part.findChildren(QMessageBox)):
        complain(part, error)
