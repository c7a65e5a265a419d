"""The frame of a small dialog, and one that asks for a line of text."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QWidget

from reviewer.ui.widgets.basics import STRETCH, Part, column, configured, dialog_buttons, label, row

_Button = QDialogButtonBox.StandardButton


def new_dialog(parent: QWidget, name: str, title: str) -> QDialog:
    dialog = configured(QDialog(parent), objectName=name, windowTitle=title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return dialog


def open_dialog(
    dialog: QDialog, *parts: Part, buttons: _Button, beside: Sequence[Part] = (), grow: Part = None
) -> None:
    box = dialog_buttons(buttons)
    box.accepted.connect(dialog.accept)
    box.rejected.connect(dialog.reject)
    dialog.setLayout(column(*parts, row(*beside, STRETCH, box), grow=grow, margin=12, spacing=8))
    dialog.open()


def ask_text(
    parent: QWidget, name: str, title: str, prompt: str, text: str, written: Callable[[str], None]
) -> None:
    dialog = new_dialog(parent, f"{name}_dialog", title)
    field = configured(QLineEdit(text), objectName=name, accessibleName=title, minimumWidth=440)
    dialog.accepted.connect(lambda: written(field.text().strip()))
    open_dialog(dialog, label(prompt, wrap=True), field, buttons=_Button.Ok | _Button.Cancel)
    field.setFocus()
