"""Any shape as the four corners of a rotated box, and those as a centre, a size and an angle."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reviewer.core.arrays import Floats
from reviewer.core.shapes import quads
from reviewer.core.shapes.enclosing import enclosing_corners
from reviewer.core.shapes.shape import Shape

_QUARTER_TURN = np.pi / 2
_NEARLY = 1e-3  # of 45 degrees


def corners_of(shape: Shape, xywh: Sequence[float]) -> Floats:
    """(4, 2) the shape's own, or the smallest rectangle around its mask, or else the box's."""
    corners = enclosing_corners(shape)
    return quads.from_upright(np.array([xywh], float))[0] if corners is None else corners


class AngleHabit(NamedTuple):
    """How a file states a rectangle, of the four ways. Angles are as `quads.from_rotated` takes them."""

    low: float = -np.inf
    high: float = np.inf
    is_wide: bool = False  # the width is the longer side

    @classmethod
    def of(cls, boxes: Floats) -> "AngleHabit":
        """From (n, 5). Every known range of angles ends at multiples of 45 degrees."""
        eighths = boxes[:, 4] / (_QUARTER_TURN / 2)
        low, high = np.floor(eighths.min() + _NEARLY), np.ceil(eighths.max() - _NEARLY)
        return cls(
            low * _QUARTER_TURN / 2, high * _QUARTER_TURN / 2, bool((boxes[:, 2] >= boxes[:, 3]).all())
        )

    def box(self, corners: Floats, near: float = 0) -> list[float]:
        """Centre, size and angle of the smallest rectangle around them. Of equals, the angle is `near`est."""
        x, y, long, short, angle = quads.to_rotated(corners[None])[0].tolist()
        ways = [
            [x, y, *((short, long) if turns % 2 else (long, short)), angle + turns * _QUARTER_TURN]
            for turns in range(-5, 6)
        ]

        def oddness(way: list[float]) -> tuple[bool, float, float]:
            _, _, width, height, angle = way
            is_tall = self.is_wide and width < height * (1 - 1e-9)
            return is_tall, max(self.low - angle, angle - self.high, 1e-9), abs(angle - near)

        return min(ways, key=oddness)
