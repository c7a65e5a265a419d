"""Label Studio's regions other than the upright rectangle.

A rotation is in degrees, clockwise about a rectangle's top left corner or an ellipse's centre.
"""

from typing import Any

import numpy as np

from reviewer.core.arrays import Bools
from reviewer.formats.readers.shared import outlines
from reviewer.formats.readers.shared.collector import Collector, Drawn

_CHANNELS = 4  # of a brush's picture. The last is alpha


def drawn(region: dict[str, Any], width: float | None, height: float | None, out: Collector) -> Drawn | None:
    """In fractions of the picture. None for a brush that has painted nothing."""
    if isinstance(points := region.get("points"), list):
        if not all(isinstance(point, list) and len(point) == 2 for point in points):
            raise out.error("bad-point", "each point needs an x and a y")
        return outlines.polygon([(x / 100, y / 100) for x, y in out.points(points)])
    angle = out.optional(region.get("rotation"), "rotation") or 0
    if (angle or "rle" in region) and not (width and height):
        raise out.error("size-needed", "a rotated or painted region needs original_width and original_height")
    # Turning must happen in pixels, where the two axes have one scale.
    size = np.array([width or 1, height or 1])
    if "rle" in region:
        pixels = _painted(region["rle"], width or 0, height or 0, out)
        mask = outlines.patch_mask(pixels, 0, 0, None)
        if not mask.polygons:
            return None
        found = outlines.polygon(mask.polygons[0])
    else:
        is_ellipse = "radiusX" in region
        keys = ("x", "y", *(("radiusX", "radiusY") if is_ellipse else ("width", "height")))
        x, y, w, h = (
            np.array([out.number(region.get(key), key) for key in keys]) / 100 * [*size, *size]
        ).tolist()
        box = (x, y, x + w, y + h)
        found = (
            outlines.ellipse(x, y, w, h, angle) if is_ellipse else outlines.rotated_box(box, angle, (x, y))
        )
    left, top, right, bottom = (np.array(found.box) / [*size, *size]).tolist()
    shape = found.shape and found.shape.moved(lambda points: points / size)
    return Drawn((left, top, right, bottom), shape, own_box=False)


def _painted(rle: Any, width: float, height: float, out: Collector) -> Bools:
    outlines.check_patch(width, height, out)
    try:
        values, lengths = _runs(bytes(rle if isinstance(rle, list) else b""), int(width * height) * _CHANNELS)
    except (TypeError, ValueError):
        template = "the brush's RLE is broken, or is not that of a picture of {width:g}×{height:g} pixels"
        raise out.error("bad-mask", template, width=width, height=height) from None
    pixels = np.diff(np.cumsum(lengths) // _CHANNELS, prepend=0)  # whose alpha is in each run
    return np.repeat(np.array(values) > 0, pixels).reshape(int(height), int(width))


def _runs(packed: bytes, expected: int) -> tuple[list[int], list[int]]:
    """The value and the length of each run of channels. Raises `ValueError`.

    The bits start with how many values there are, a value's width, and four widths for a run's length.
    Each run then says whether it repeats one value, which of those widths it uses, and its length.
    """
    bits, at = f"{int.from_bytes(packed):0{8 * len(packed)}b}", 0

    def take(count: int) -> int:
        nonlocal at
        at += count
        if at > len(bits):
            raise ValueError
        return int(bits[at - count : at], 2)

    total, value_width, length_widths = take(32), take(5) + 1, [take(4) + 1 for _ in range(4)]
    values: list[int] = []
    lengths: list[int] = []
    done = 0
    while total == expected and done < total:
        repeats, length = take(1), take(length_widths[take(2)]) + 1
        values += [take(value_width) for _ in range(1 if repeats else length)]
        lengths += [length] if repeats else [1] * length
        done += length
    if done != expected:
        raise ValueError
    return values, lengths
