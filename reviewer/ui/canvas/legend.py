"""The key to the boxes. Each entry hides or shows its kind."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap

from reviewer.metrics.outcomes import Outcome, Reason
from reviewer.reports.figures import COLOURS
from reviewer.ui.canvas.boxes import box_pen, draw_boxes
from reviewer.ui.canvas.class_key import ClassKey
from reviewer.ui.canvas.colours import class_colour
from reviewer.ui.canvas.look import has_shapes
from reviewer.ui.canvas.overlay import BLANK, LOW_SCORE
from reviewer.ui.canvas.scene import LAYERS
from reviewer.ui.panels.panel import Panel, shows
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.widgets.basics import row, tool_button

ENTRIES = {
    "tp": ("TP", "predictions that match an object"),
    "fp": ("FP", "predictions that match no object"),
    "fn": ("FN", "objects that were missed"),
    "found": ("Found", "objects that were found"),
    "shapes": ("Shapes", "outlines, rotated boxes and skeletons (S)"),
    "suppressed": ("NMS", "predictions that NMS suppresses"),
    # These two come and go with the image, so they are last.
    "ignored": ("Ignored", "crowds, difficult objects and the predictions on them"),
    "low_score": ("Low score", "predictions that would match at a lower confidence"),
}
_OUTLINE = [(3, 9), (7, 3), (11, 6), (16, 4), (16, 12), (8, 13)]  # in the swatch of the shapes
_ICON = QSize(20, 16)


def _swatch(layer: str) -> QIcon:
    outcome, is_object = LAYERS.get(layer, (None, False))
    icon, lit = (
        QIcon(),
        COLOURS[outcome] if outcome is not None else "white" if layer == "shapes" else LOW_SCORE,
    )
    for state, colour in ((QIcon.State.On, lit), (QIcon.State.Off, "#555a64")):
        pixmap = QPixmap(_ICON * 2)
        pixmap.setDevicePixelRatio(2)
        pixmap.fill(BLANK)
        with QPainter(pixmap) as painter:
            if layer == "shapes":
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(box_pen(colour, False, 1.5))
                painter.drawPolygon([QPoint(*point) for point in _OUTLINE])
            else:
                draw_boxes(painter, np.array([[3.0, 3, 14, 10]]), box_pen(colour, is_object, 2))
        icon.addPixmap(pixmap, state=state)
    return icon


class Legend(Panel):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._buttons = {}
        for layer, (title, meaning) in ENTRIES.items():
            toggle = self._buttons[layer] = tool_button(
                title, partial(store.toggle_layer, layer), f"Show or hide {meaning}"
            )
            toggle.setObjectName(f"show_{layer}")
            toggle.setCheckable(True)
            toggle.setIcon(_swatch(layer))
            toggle.setIconSize(_ICON)
            toggle.setProperty("tight", True)
            toggle.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._classes = ClassKey()
        self.setLayout(row(*self._buttons.values(), self._classes, grow=self._classes, spacing=0))

    @shows()
    def _show_classes(self, state: State) -> None:
        self._classes.setVisible(state.mode != "scored")
        if state.mode != "scored":
            labels = np.unique(state.rows.label).tolist()
            self._classes.show_classes({state.data.classes[each]: class_colour(each) for each in labels})

    @shows()
    def _show_rare_kinds(self, state: State) -> None:
        self._buttons["ignored"].setVisible(Outcome.IGNORED in state.rows.outcome)
        self._buttons["low_score"].setVisible(Reason.LOW_CONFIDENCE in state.rows.reason)

    @shows()
    def _show_layers(self, state: State) -> None:
        scored = state.mode == "scored"
        for layer in ("tp", "fp", "fn", "found"):
            self._buttons[layer].setVisible(scored)
        self._buttons["shapes"].setVisible(has_shapes(state.data))
        self._buttons["suppressed"].setVisible(state.evaluation.nms is not None and state.mode != "labels")
        for layer, toggle in self._buttons.items():
            shown = not {layer, "boxes"} & state.hidden
            font = toggle.font()
            font.setStrikeOut(not shown)
            toggle.setFont(font)
            toggle.setChecked(shown)
