"""Asking where to read or write, and saying when that fails."""

import os
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QBuffer, QObject, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from reviewer.core.files import write_file
from reviewer.core.notes import InputError
from reviewer.ui.widgets.settings import settings, text_setting
from reviewer.ui.widgets.wording import worded

T = TypeVar("T")
PICTURE_TYPES = "PNG (*.png);;JPEG (*.jpg *.jpeg)"


def _remembered(key: str, chosen: str, is_folder: bool = False) -> Path | None:
    if not chosen:
        return None
    settings().setValue(key, chosen if is_folder else str(Path(chosen).parent))
    return Path(chosen)


def ask_existing(parent: QWidget, title: str, types: str = "", folder: Path | None = None) -> Path | None:
    chosen, _ = QFileDialog.getOpenFileName(parent, title, str(folder or text_setting("open_folder")), types)
    return _remembered("open_folder", chosen)


def ask_folder(parent: QWidget, title: str, key: str) -> Path | None:
    return _remembered(
        key, QFileDialog.getExistingDirectory(parent, title, text_setting(key)), is_folder=True
    )


def ask_export_folder(parent: QWidget, title: str, name: str) -> Path | None:
    """The chosen folder if it is empty, or else a new one in it: `name`, `name-2` and so on."""
    title = f"{title}: choose an empty folder, or one in which to make “{name}”"
    if not (text := QFileDialog.getExistingDirectory(parent, title, text_setting("save_folder"))):
        return None
    chosen = Path(text)
    try:
        is_used = os.path.ismount(chosen) or any(chosen.iterdir())
    except OSError:  # it is new, or else writing will say what is wrong
        is_used = False
    settings().setValue("save_folder", str(chosen if is_used else chosen.parent))
    within = (chosen / (f"{name}-{number}" if number > 1 else name) for number in count(1))
    return next(each for each in within if not os.path.lexists(each)) if is_used else chosen


def ask_file(parent: QWidget, title: str, name: str, types: str) -> Path | None:
    """A file to write. Without a suffix, it takes that of the suggested `name`."""
    start = str(Path(text_setting("save_folder"), name))
    path = _remembered("save_folder", QFileDialog.getSaveFileName(parent, title, start, types)[0])
    if path is None or path.suffix:
        return path
    path = path.with_suffix(Path(name).suffix)
    return path if _may_replace(parent, path) else None


def _may_replace(parent: QWidget, path: Path) -> bool:
    if not path.exists():
        return True
    box = _message(parent, QMessageBox.Icon.Question, f"{path.parent} already holds {path.name}. Replace?")
    box.setStandardButtons(QMessageBox.StandardButton.Yes | QMessageBox.StandardButton.Cancel)
    return box.exec() == QMessageBox.StandardButton.Yes


def _message(parent: QWidget, icon: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(icon, "Detection Reviewer", text, QMessageBox.StandardButton.Ok, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def show_refusal(part: QObject, error: Exception) -> None:
    """In the window that `part` belongs to. Several views may meet one error, and it is shown once."""
    while (owner := part.parent()) is not None:
        part = owner
    if not isinstance(part, QWidget):
        raise error
    if not any(box.isVisible() and box.text() == worded(error) for box in part.findChildren(QMessageBox)):
        _message(part, QMessageBox.Icon.Warning, worded(error)).open()


def attempt(parent: QWidget, action: Callable[[], T]) -> T | None:
    """Gives None if the action is refused, and then says why."""
    try:
        return action()
    except InputError as error:
        show_refusal(parent, error)
        return None


def write_image(path: Path, image: QImage, inputs: Sequence[Path] = ()) -> None:
    """Safe on any thread."""
    buffer = QBuffer()
    kind = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}.get(path.suffix.lower())
    if kind is None or not image.save(buffer, kind, 92 if kind == "JPEG" else 80):  # type: ignore[call-overload]
        raise InputError("picture-type", "a picture can be saved as .png or .jpg", path)
    write_file(path, bytes(buffer.data().data()), inputs)
