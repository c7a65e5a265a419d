"""The anchors of the selected object, as the canvas draws them."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRect
from PySide6.QtGui import QColor, QPainter, QPolygonF, QTransform

from reviewer.anchors.coverage import Coverage
from reviewer.anchors.rule import Matches
from reviewer.core.arrays import Floats
from reviewer.core.wording import counted
from reviewer.reports.figures import SERIES_COLOURS
from reviewer.ui.canvas.boxes import box_pen, draw_boxes
from reviewer.ui.canvas.overlay import BACKDROP, draw_tag
from reviewer.ui.canvas.viewport import mapped
from reviewer.ui.widgets.theme import faded

MATCHED, FORCED = SERIES_COLOURS[1], SERIES_COLOURS[2]
_ON_PICTURE = "#2ee6b8"
_MOST_DRAWN = 300  # more would only fill the object in


@dataclass(frozen=True, eq=False)
class ObjectAnchors:
    xywh: Floats  # in the picture's own coordinates, best first
    iou: Floats
    forced: bool  # then there is just one
    best: float  # with any anchor, even one that went to another object

    @staticmethod
    def of(coverage: Coverage, assigned: Matches, which: int, threshold: float) -> "ObjectAnchors":
        """`assigned` are the positives of its image, and `which` is its position in the coverage."""
        mine = assigned[assigned.obj == which]
        mine = mine[np.argsort(-mine.iou, kind="stable")]
        image = coverage.image[mine.obj]
        xywh = coverage.grid.boxes(image, mine.anchor) / coverage.scale[image]
        return ObjectAnchors(xywh, mine.iou, bool((mine.iou < threshold).any()), coverage.best_iou[which])

    @property
    def sentence(self) -> str:
        if not len(self.iou):
            return "No anchor: " + ("other objects took them all" if self.best else "none overlaps it")
        text = "1 forced anchor, IoU" if self.forced else f"{counted(len(self.iou), 'anchor')}, best IoU"
        lost = f"; another object took its {self.best:.3f}" if self.best > self.iou[0] + 5e-4 else ""
        return f"{text} {self.iou[0]:.3f}{lost}"

    def draw(self, painter: QPainter, transform: QTransform) -> None:
        """The best anchor is bold, and the others are faint, with a dot at each centre."""
        if not len(self.iou):
            return
        boxes = mapped(transform, self.xywh[:_MOST_DRAWN])
        colour = FORCED if self.forced else _ON_PICTURE
        draw_boxes(painter, boxes[1:], box_pen(faded(colour, max(0.8 / len(boxes) ** 0.3, 0.2)), False, 1))
        draw_boxes(painter, boxes[:1], box_pen(colour, False, 2), halo=True)
        centres = QPolygonF([QPointF(x, y) for x, y in (boxes[:, :2] + boxes[:, 2:] / 2).tolist()])
        for ink, size in ((BACKDROP, 5), (QColor(colour), 3)):
            painter.setPen(box_pen(ink, False, size))
            painter.drawPoints(centres)

        text = f"{'forced' if self.forced else 'best'} anchor {self.iou[0]:.2f}"
        metrics, window = painter.fontMetrics(), painter.window()
        x, y, width, height = boxes[0].clip(-1e6, 1e6).round().astype(int).tolist()
        if QRect(x, y, width + 1, height + 1).intersects(window):
            # At its side, since the box's name is above it and a verdict below.
            left = min(x + width + 8, window.width() - metrics.horizontalAdvance(text) - 6)
            top = min(max(y + (height - metrics.height()) // 2, 0), window.height() - metrics.height())
            draw_tag(painter, text, colour, QPoint(left, top), window.width())
