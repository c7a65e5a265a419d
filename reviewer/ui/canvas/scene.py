"""Which boxes a canvas draws, and which of them is under the pointer."""

from dataclasses import dataclass

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints
from reviewer.metrics.outcomes import Outcome
from reviewer.reports.tables import BoxRows

# The layers that can be hidden, besides "labels" and "boxes" (all of them): (outcome, is an object).
LAYERS = {
    "tp": (Outcome.TP, False),
    "fp": (Outcome.FP, False),
    "fn": (Outcome.FN, True),
    "found": (Outcome.TP, True),
    "ignored": (Outcome.IGNORED, True),
}
_REACH = 5  # pixels from an edge that still count as on it


@dataclass(frozen=True, eq=False)
class Scene:
    rows: BoxRows
    hidden: frozenset[str] = frozenset()
    emphasised: Bools | None = None  # the rest are dimmed
    selected: int | None = None
    partners: bool = True  # whether a highlighted box is shown with its match or near miss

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

    def pick(self, boxes: Floats, x: float, y: float) -> int | None:
        """The box whose edge is at this point, else the smallest that holds it. All are in pixels."""
        drawn = self.drawn
        left, top, width, height = boxes[drawn].T
        outside = np.maximum(np.maximum(left - x, x - left - width), np.maximum(top - y, y - top - height))
        near = np.flatnonzero(outside <= _REACH)
        if not len(near):
            return None
        from_edge = np.abs(outside[near])
        best = np.lexsort(((width * height)[near], np.where(from_edge <= _REACH, from_edge, np.inf)))[0]
        return int(drawn[near[best]])
