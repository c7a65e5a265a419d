"""Shapes as annotation tools describe them: turned rectangles, ellipses, polygons and patches of pixels."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reviewer.core.shapes.masks import is_too_large
from reviewer.core.shapes.rle import Rle
from reviewer.core.shapes.shape import Shape, as_points
from reviewer.formats.readers.shared.collector import Collector, Corners, Drawn, Point, extent

MOST_PATCH_PIXELS = 200_000_000  # of a mask that has to be expanded to be read
_ELLIPSE_POINTS = 64  # which hold 99.8% of its area


def _turned(points: Sequence[Point], degrees: float, pivot: Point) -> list[Point]:
    """Clockwise on screen."""
    angle, (px, py) = math.radians(degrees) if math.isfinite(degrees) else math.nan, pivot
    cos, sin = round(math.cos(angle), 15), round(math.sin(angle), 15)
    return [(px + (x - px) * cos - (y - py) * sin, py + (x - px) * sin + (y - py) * cos) for x, y in points]


def quadrilateral(corners: Sequence[Point]) -> Drawn:
    return Drawn(extent(corners), Shape(corners=tuple(corners)), own_box=False)


def rotated_box(box: Corners, degrees: float, pivot: Point | None = None) -> Drawn:
    """A box that is turned clockwise on screen about `pivot`, which defaults to its centre."""
    left, top, right, bottom = box
    corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
    return quadrilateral(_turned(corners, degrees, pivot or ((left + right) / 2, (top + bottom) / 2)))


def polygon(points: Sequence[Point]) -> Drawn:
    """One or two points enclose nothing, and leave only the box around them."""
    return Drawn(extent(points), Shape(polygons=(tuple(points),)) if len(points) > 2 else None, own_box=False)


def ellipse(x: float, y: float, across: float, down: float, degrees: float) -> Drawn:
    """A polygon, from the centre and the radii. It reaches as far as the ellipse does on every side."""
    ((cos, sin),) = _turned([(1, 0)], degrees, (0, 0))
    widest, tallest = math.atan2(-down * sin, across * cos), math.atan2(down * cos, across * sin)
    turns = [step / _ELLIPSE_POINTS for step in range(_ELLIPSE_POINTS)]
    turns += [(angle / math.tau + half) % 1 for angle in (widest, tallest) for half in (0, 0.5)]
    angles = sorted({round(turn, 12) % 1 * math.tau for turn in turns})
    points = [(x + across * math.cos(angle), y + down * math.sin(angle)) for angle in angles]
    return polygon(_turned(points, degrees, (x, y)))


def united(parts: Sequence[Drawn]) -> Drawn:
    """One object from several, whose mask is the union of theirs."""
    shapes = [part.shape for part in parts if part.shape]
    polygons = tuple(polygon for each in shapes for polygon in each.as_polygons() or (each.corners,))
    box = extent([corner for part in parts for corner in (part.box[:2], part.box[2:])])
    return Drawn(box, Shape(polygons=polygons), own_box=False)


def check_patch(width: float, height: float, out: Collector) -> None:
    """To be called before a mask of this size is decoded."""
    if not (width >= 1 and height >= 1 and width % 1 == height % 1 == 0):
        raise out.error("bad-mask", "a mask's width and height must be whole numbers above 0")
    if width * height > MOST_PATCH_PIXELS:
        template = "a mask of {width:,.0f}×{height:,.0f} pixels is too large; the limit is {most:,} pixels"
        raise out.error("bad-mask", template, width=width, height=height, most=MOST_PATCH_PIXELS)


def cropped_rle(pixels: NDArray[Any], left: int, top: int, size: tuple[int, int]) -> Rle:
    """As `Rle.of`, but quick for a small object, and without the pixels that lie outside the picture."""
    pixels = pixels[max(-top, 0) : max(size[1] - top, 0), max(-left, 0) : max(size[0] - left, 0)]
    rows = np.flatnonzero(pixels.any(axis=1))
    if not len(rows):
        return Rle.of(np.zeros((1, 1), bool), size=size)
    band = pixels[rows[0] : rows[-1] + 1]
    first, last = np.flatnonzero(band.any(axis=0))[[0, -1]].tolist()
    return Rle.of(band[:, first : last + 1], max(left, 0) + first, max(top, 0) + int(rows[0]), size)


def patch_mask(pixels: NDArray[Any], left: float, top: float, size: tuple[int, int] | None) -> Shape:
    """The mask of pixels that lie at `left` and `top`. Without the picture's `size`, it is polygons."""
    if size and not is_too_large(np.array([size]))[0] and math.isfinite(left + top):
        return Shape(rle=cropped_rle(pixels, round(left), round(top), size))
    own = Shape(rle=cropped_rle(pixels, 0, 0, (pixels.shape[1], pixels.shape[0])))
    return Shape(polygons=tuple(as_points(np.add(each, (left, top))) for each in own.as_polygons()))
