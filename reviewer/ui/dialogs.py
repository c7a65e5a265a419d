"""Small dialogs: the list of keys, and the same data under each protocol."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QGridLayout, QLayout, QWidget

from reviewer.metrics.protocols import PROTOCOLS
from reviewer.reports.columns import Table, records
from reviewer.reports.figures import confidence_text, figure
from reviewer.reports.summary import protocol_table
from reviewer.ui.jobs import Lane
from reviewer.ui.state import State
from reviewer.ui.widgets.basics import STRETCH, column, configured, label, row
from reviewer.ui.widgets.progress import LaneProgress

_MOUSE = {
    "Zoom at the pointer": "Wheel",
    "Pan": "Drag",
    "Select a box": "Click",
    "Select several": "Ctrl+Click",
}


def _dialog(parent: QWidget, name: str, title: str) -> tuple[QDialog, QDialogButtonBox, QGridLayout]:
    dialog = configured(QDialog(parent), objectName=name, windowTitle=title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    close = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    close.rejected.connect(dialog.reject)
    grid = QGridLayout()
    grid.setHorizontalSpacing(16)
    return dialog, close, grid


def show_keys(parent: QWidget, actions: Iterable[QAction]) -> None:
    dialog, close, grid = _dialog(parent, "keys", "Keys")
    keys = {
        action.text().replace("&", "").rstrip("…"): "  or  ".join(
            key.toString(QKeySequence.SequenceFormat.NativeText) for key in action.shortcuts()[:2]
        )
        for action in actions
        if action.shortcuts()
    } | _MOUSE
    rows = -(-len(keys) // 3)
    for i, (what, key) in enumerate(keys.items()):
        grid.addWidget(label(key, size=1), i % rows, i // rows * 2, Qt.AlignmentFlag.AlignRight)
        grid.addWidget(label(what), i % rows, i // rows * 2 + 1)
    dialog.setLayout(column(grid, close, margin=16, spacing=12))
    dialog.open()


def show_protocols(parent: QWidget, state: State) -> None:
    dialog, close, grid = _dialog(parent, "protocols", "Why is my mAP different?")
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
    layout = column(lead, grid, row(LaneProgress(lane), STRETCH, close), margin=16, spacing=14)
    layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
    dialog.setLayout(layout)
    dialog.finished.connect(lane.shut_down)
    lane.run(lambda job: protocol_table(evaluation, point, job), fill)
    dialog.open()
