"""Which boxes a canvas draws, and which of them is under the pointer."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QTransform

from reviewer.core.arrays import Bools, Floats, Ints
from reviewer.core.cached import cached_property
from reviewer.metrics.box_refs import BoxRef, box_at
from reviewer.metrics.outcomes import Outcome
from reviewer.reports.tables import BoxRows
from reviewer.ui.canvas.look import Look
from reviewer.ui.canvas.viewport import mapped

# What can be hidden, as (outcome, is an object). So can "labels", "shapes", "low_score" and all "boxes".
LAYERS = {
    "tp": (Outcome.TP, False),
    "fp": (Outcome.FP, False),
    "fn": (Outcome.FN, True),
    "found": (Outcome.TP, True),
    "ignored": (Outcome.IGNORED, True),
    "suppressed": (Outcome.SUPPRESSED, False),
}
REACH = 5  # pixels from an edge that still count as on it
_HELD, _IN_BOX, _NOT_HELD = range(3)


@dataclass(frozen=True, eq=False)
class Scene:
    rows: BoxRows
    hidden: frozenset[str] = frozenset()
    emphasised: Bools | None = None  # the rest are dimmed
    selected: int | None = None
    partners: bool = True  # whether a highlighted box is shown with its match or near miss
    against: BoxRef | None = None  # without `partners`, what the selected shape is compared with

    def partner_of(self, i: int) -> BoxRef | None:
        return self.rows.partner_of(i) if self.partners else None

    @property
    def compared(self) -> BoxRef | None:
        """What the selected row's shape is set against."""
        return None if self.selected is None else self.partner_of(self.selected) or self.against

    @property
    def drawn(self) -> Ints:
        """Positions in `rows`."""
        rows = self.rows
        shown = np.full(len(rows), "boxes" not in self.hidden)
        for layer in self.hidden & LAYERS.keys():
            outcome, is_object = LAYERS[layer]
            shown &= ~(
                (rows.outcome == outcome) & ((rows.is_object == is_object) | (outcome == Outcome.IGNORED))
            )
        return np.flatnonzero(shown)

    @cached_property
    def subdued(self) -> "Scene":
        """The background to an editor: it has no labels, and what is being edited is dimmed."""
        bright = np.ones(len(self.rows), bool) if self.emphasised is None else self.emphasised.copy()
        if self.selected is not None:
            bright[self.selected] = False
        return Scene(self.rows, self.hidden | {"labels"}, bright, partners=False)

    @cached_property
    def look(self) -> Look:
        return Look.of(self.rows.point, self.hidden)

    @cached_property
    def extents(self) -> Floats:
        """(n, 4) the box around all that is drawn of each row."""
        rows, drawn = self.rows, self.drawn
        if not self.look.with_shapes:
            return rows.xywh
        extents = rows.xywh.copy()
        for is_object in False, True:
            side = drawn[rows.is_object[drawn] == is_object]
            extents[side] = self.look.extents(is_object, rows.row[side])
        return extents

    def pick(self, transform: QTransform, window: QRectF, at: QPointF) -> int | None:
        """The row whose line is at this point of a canvas, else the smallest that holds it.

        A shape that holds it comes before the box around another shape.
        """
        drawn = self.drawn
        near = drawn[_outside(mapped(transform, self.extents[drawn]), at) <= REACH]
        boxes = mapped(transform, self.rows.xywh[near])
        outside = _outside(boxes, at)
        from_line, hold = np.abs(outside), np.where(outside <= 0, _HELD, _NOT_HELD)
        for nth, i in enumerate(near.tolist() if self.look.with_shapes else []):
            if drawing := self.look.drawing(box_at(self.rows, i)):
                from reviewer.ui.canvas.drawings import Sight

                sight, point = Sight(window, transform), transform.inverted()[0].map(at)
                is_boxed = self.look.is_boxed(drawing)
                to_box = from_line[nth] if is_boxed else np.inf
                in_box = _IN_BOX if is_boxed and outside[nth] <= 0 else _NOT_HELD
                from_line[nth] = min(drawing.distance(point, sight), to_box)
                hold[nth] = _HELD if drawing.holds(point, sight) else in_box
        from_line[from_line > REACH] = np.inf
        order = np.lexsort((boxes[:, 2] * boxes[:, 3], hold, from_line))
        order = order[(from_line[order] <= REACH) | (hold[order] != _NOT_HELD)]
        return int(near[order[0]]) if len(order) else None


def _outside(boxes: Floats, at: QPointF) -> Floats:
    """How far a point is outside each box. It is negative inside."""
    (left, top, width, height), x, y = boxes.T, at.x(), at.y()
    outside: Floats = np.max([left - x, x - left - width, top - y, y - top - height], axis=0)
    return outside
