"""Whether a row of a dataset is drawn as its box, as its shape, or as both."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtGui import QPainter, QPen, QTransform

from reviewer.core.arrays import Floats, Ints
from reviewer.core.dataset import Boxes, Dataset
from reviewer.metrics.box_refs import BoxRef
from reviewer.metrics.point import OperatingPoint
from reviewer.ui.canvas.boxes import box_pen, draw_boxes
from reviewer.ui.canvas.viewport import mapped

if TYPE_CHECKING:  # plain boxes never load it
    from reviewer.ui.canvas.drawings import Drawing

_NOWHERE = (np.nan,) * 4


def has_shapes(data: Dataset) -> bool:
    return data.objects.shapes is not None or data.predictions.shapes is not None


@dataclass(frozen=True)
class Look:
    """Where boxes are matched, a thin shape lies in its box. Otherwise the shape stands in for the box.

    Keypoints without bones keep a thin box.
    """

    data: Dataset
    geometry: str = "box"
    with_shapes: bool = False

    @classmethod
    def of(cls, point: OperatingPoint, hidden: Collection[str] = ()) -> "Look":
        return cls(point.data, point.scope.geometry.name, has_shapes(point.data) and "shapes" not in hidden)

    def is_boxed(self, drawing: "Drawing | None") -> bool:
        """Whether a row with this drawing shows its box."""
        return drawing is None or self.geometry == "box" or drawing.is_loose

    def side(self, is_object: bool) -> Boxes:
        return self.data.objects if is_object else self.data.predictions

    def drawings(self, is_object: bool, rows: Ints) -> "list[Drawing | None]":
        """None for a row that has nothing to draw but its box."""
        if not self.with_shapes or self.side(is_object).shapes is None:
            return [None] * len(rows)
        from reviewer.ui.canvas.drawings import drawings_of

        return drawings_of(self.data, self.side(is_object), rows, self.geometry)

    def drawing(self, box: BoxRef) -> "Drawing | None":
        return self.drawings(box.is_object, np.array([box.row]))[0]

    def prepare(self, boxes: Collection[BoxRef]) -> None:
        """Shapes are read much more quickly together than one by one."""
        for is_object in False, True:
            self.drawings(is_object, np.array([box.row for box in boxes if box.is_object == is_object], int))

    def extents(self, is_object: bool, rows: Ints) -> Floats:
        """(n, 4) the box around all that is drawn of each row."""
        xywh = self.side(is_object).xywh[rows]
        drawings = self.drawings(is_object, rows)
        bounds = np.reshape([_NOWHERE if each is None else each.bounds for each in drawings], (-1, 4))
        xywh[~np.array([*map(self.is_boxed, drawings)], bool)] = np.nan
        low, high = np.fmin(bounds[:, :2], xywh[:, :2]), np.fmax(bounds[:, 2:], xywh[:, :2] + xywh[:, 2:])
        return np.hstack([low, high - low])

    def draw(
        self,
        painter: QPainter,
        transform: QTransform,
        is_object: bool,
        rows: Ints,
        pen: QPen,
        halo: bool = False,
        fill: float = 0,
    ) -> None:
        """`fill` is the opacity of the pen's colour inside a shape."""
        drawings = self.drawings(is_object, rows) if self.with_shapes else []
        if shaped := [drawing for drawing in drawings if drawing is not None]:
            from reviewer.ui.canvas.shapes import draw_shapes

            thin = box_pen(pen.color(), bool(pen.dashPattern()), max(pen.width() - 1, 1))
            if self.geometry == "box":
                draw_shapes(painter, shaped, transform, thin, fill / 2, halo=False)
            else:
                draw_shapes(painter, shaped, transform, pen, fill, halo)
                loose = rows[[drawing is not None and drawing.is_loose for drawing in drawings]]
                draw_boxes(painter, mapped(transform, self.side(is_object).xywh[loose]), thin)
                rows = rows[[drawing is None for drawing in drawings]]
        draw_boxes(painter, mapped(transform, self.side(is_object).xywh[rows]), pen, halo)

    def draw_one(
        self, painter: QPainter, transform: QTransform, box: BoxRef, pen: QPen, halo: bool, fill: float = 0
    ) -> None:
        self.draw(painter, transform, box.is_object, np.array([box.row]), pen, halo, fill)
