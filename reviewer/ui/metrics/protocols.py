"""The same boxes under each protocol."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialogButtonBox, QGridLayout, QLayout, QWidget

from reviewer.api.results.protocols import ProtocolsResult
from reviewer.metrics.protocols import PROTOCOLS
from reviewer.reports.figures import distinct_figures, figure, map_title
from reviewer.reports.protocols import protocols_lead
from reviewer.ui.state.snapshot import State
from reviewer.ui.tasks.progress import TaskProgress
from reviewer.ui.tasks.runner import TaskRunner
from reviewer.ui.widgets.basics import configured, label
from reviewer.ui.widgets.dialogs import new_dialog, open_dialog
from reviewer.ui.widgets.wording import worded


def show_protocols(parent: QWidget, state: State) -> None:
    dialog, grid = new_dialog(parent, "protocols", "Why is my mAP different?"), QGridLayout()
    configured(grid, horizontalSpacing=16, verticalSpacing=12)
    point, runner = state.point, TaskRunner(dialog)

    def fill(result: ProtocolsResult) -> None:
        table = result.protocols
        keys = distinct_figures(table, point.iou)
        for i, key in enumerate(keys):
            align = Qt.AlignmentFlag.AlignLeft if figure(key).is_text else Qt.AlignmentFlag.AlignRight
            grid.addWidget(
                label(map_title(point.iou) if key == "map" else figure(key).title, quiet=True), 0, i, align
            )
            for place, entry in enumerate(table.rows(), 1):
                text = PROTOCOLS[entry[key]].title if key == "protocol" else figure(key).write(entry[key])
                cell = label(text, wrap=key == "rules", size=float(key == "protocol"))
                cell.setMinimumWidth(380 if key == "rules" else 0)
                grid.addWidget(cell, place, i, align)
        for note in result.explanations:
            grid.addWidget(label(worded(note), wrap=True), grid.rowCount(), 0, 1, len(keys))
        QTimer.singleShot(0, dialog, centre)  # once it has grown

    def centre() -> None:
        dialog.move(dialog.pos() + parent.geometry().center() - dialog.geometry().center())

    lead = label(f"Tools disagree because their rules do. {protocols_lead(point)}")
    dialog.finished.connect(runner.shut_down)
    open_dialog(
        dialog, lead, grid, buttons=QDialogButtonBox.StandardButton.Close, beside=[TaskProgress(runner)]
    )
    if layout := dialog.layout():
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
    runner.run(partial(ProtocolsResult, state.project, state.model, point), fill)
