"""Finds the anchors of whichever object is selected."""

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QPainter, QTransform

from reviewer.anchors.coverage import Coverage
from reviewer.anchors.rule import Matches
from reviewer.ui.anchors.overlay import ObjectAnchors
from reviewer.ui.anchors.survey import Survey
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.tasks.runner import TaskRunner

_Key = tuple[Coverage, int, float]  # with an image and a threshold


class Selected(QObject):
    """A selected prediction stands for the object that it matched."""

    changed = Signal()

    def __init__(self, parent: QObject, store: Store) -> None:
        super().__init__(parent)
        self._store, self._runner = store, TaskRunner(self)
        self._key: _Key | None = None
        self._assigned: Matches | None = None
        self._which: int | None = None
        self.anchors: ObjectAnchors | None = None
        self.text = ""
        store.decorations.insert(0, self._draw)  # under the review's marks

    def clear(self) -> None:
        if self._key or self.text:
            self._runner.cancel()
            self._key = self._assigned = None
            self._show(None, "")

    def follow(self, survey: Survey, state: State) -> None:
        if (box := state.box) is None:
            self._show(None, "")
            return
        coverage, row = survey.coverage, box.row if box.is_object else state.point.matched_object[box.row]
        found = np.flatnonzero(coverage.rows == row)
        if not len(found):
            self._show(None, "This object is left out" if row >= 0 else "This prediction has no object")
            return
        key = (coverage, int(coverage.image[found[0]]), survey.iou)
        if key != self._key:
            # Objects compete for anchors, so the whole image is assigned: slow, with thousands of them.
            self._key, self._assigned = key, None
            self._runner.run(
                lambda progress: coverage.assigned(np.flatnonzero(coverage.image == key[1]), key[2]),
                self._take,
            )
        self._show(int(found[0]), "")

    def _take(self, assigned: Matches) -> None:
        self._assigned = assigned
        if self._which is not None:
            self._show(self._which, "")

    def _show(self, which: int | None, otherwise: str) -> None:
        before, self._which, self.anchors = self.anchors, which, None
        if which is not None and self._key and self._assigned is not None:
            self.anchors = ObjectAnchors.of(self._key[0], self._assigned, which, self._key[2])
        self.text = self.anchors.sentence if self.anchors else otherwise
        self.changed.emit()
        if before or self.anchors:
            self._store.repaint_wanted.emit()

    def _draw(self, painter: QPainter, transform: QTransform) -> None:
        if self.anchors and "boxes" not in self._store.state.hidden:
            self.anchors.draw(painter, transform)
