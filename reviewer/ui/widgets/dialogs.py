"""Small dialogs and their frame: a line of text, the list of keys, and the same data under each protocol."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QGridLayout, QLayout, QLineEdit, QWidget

from reviewer.metrics.protocols import PROTOCOLS
from reviewer.reports.columns import Table, records
from reviewer.reports.figures import confidence_text, figure
from reviewer.reports.summary import protocol_table
from reviewer.ui.state.snapshot import State
from reviewer.ui.tasks.jobs import Lane
from reviewer.ui.widgets.basics import STRETCH, Part, column, configured, dialog_buttons, label, row
from reviewer.ui.widgets.progress import LaneProgress

_Button = QDialogButtonBox.StandardButton
_MOST_ROWS = 27  # in a column of keys, so that the list fits a small screen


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


def _grid(down: int) -> QGridLayout:
    return configured(QGridLayout(), horizontalSpacing=16, verticalSpacing=down)


def _plain(text: str) -> str:
    return text.replace("&", "").rstrip("…")


def _native(key: QKeySequence) -> str:
    """In the system's own terms: Qt's Ctrl is ⌘ on macOS."""
    return key.toString(QKeySequence.SequenceFormat.NativeText)


def _keys_of(action: QAction) -> str:
    return "  or  ".join(map(_native, action.shortcuts()[:2]))


def _mouse_uses() -> dict[str, str]:
    control = _native(QKeySequence("Ctrl+A")).removesuffix("A")
    return {
        "Zoom at the pointer": "Wheel",
        "Pan": "Drag",
        "Select a box": "Click",
        "Select several": f"{control}Click",
    }


def show_keys(parent: QWidget, menus: Mapping[str, Sequence[QAction]]) -> None:
    grid = _grid(2)
    groups = {
        _plain(title): {_plain(action.text()): _keys_of(action) for action in actions}
        for title, actions in menus.items()
    } | {"Mouse": _mouse_uses()}
    down = across = 0
    for title, keys in groups.items():
        if down + len(keys) >= _MOST_ROWS:
            down, across = 0, across + 2
        grid.addWidget(label(title, quiet=True), down, across + 1, Qt.AlignmentFlag.AlignBottom)
        for place, (what, key) in enumerate(keys.items(), down + 1):
            grid.addWidget(label(key, size=1), place, across, Qt.AlignmentFlag.AlignRight)
            grid.addWidget(label(what), place, across + 1)
        down += len(keys) + 2
    open_dialog(new_dialog(parent, "keys", "Keys"), grid, buttons=_Button.Close)


def show_protocols(parent: QWidget, state: State) -> None:
    dialog, grid = new_dialog(parent, "protocols", "Why is my mAP different?"), _grid(12)
    evaluation, point, lane = state.evaluation, state.point, Lane(dialog)

    def fill(table: Table) -> None:
        for i, key in enumerate(table):
            align = Qt.AlignmentFlag.AlignLeft if figure(key).is_text else Qt.AlignmentFlag.AlignRight
            grid.addWidget(label(figure(key).title, quiet=True), 0, i, align)
            for place, entry in enumerate(records(table), 1):
                text = PROTOCOLS[entry[key]].title if key == "protocol" else figure(key).write(entry[key])
                cell = label(text, wrap=key == "rules", size=float(key == "protocol"))
                cell.setMinimumWidth(380 if key == "rules" else 0)
                grid.addWidget(cell, place, i, align)

    where = f"IoU {point.iou:.2f}, confidence {confidence_text(point.conf)}"
    lead = label(f"Tools disagree because their rules do. These are the same boxes under each, at {where}.")
    dialog.finished.connect(lane.shut_down)
    open_dialog(dialog, lead, grid, buttons=_Button.Close, beside=[LaneProgress(lane)])
    if layout := dialog.layout():
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
    lane.run(lambda job: protocol_table(evaluation, point, job), fill)
