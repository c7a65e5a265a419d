"""The regions of the VGG Image Annotator as columns: each one's box, outline, class and score."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec
import numpy as np

from reviewer.core.arrays import Ints
from reviewer.core.notes import InputError, Reading
from reviewer.core.wording import Option
from reviewer.formats.labels import Labels, Request
from reviewer.formats.readers.shared.collector import Corners, corners_to_xywh
from reviewer.formats.readers.shared.headers import is_score, key_of
from reviewer.formats.readers.shared.packing import packed_boxes
from reviewer.formats.readers.tables.plan import given_names
from reviewer.formats.readers.tables.spare_columns import NOT_CLASSES

if TYPE_CHECKING:  # plain boxes never load it
    from reviewer.core.shapes.shape import Shape

_CLASS_KEY = re.compile(r"(?i)(object[ _]?)?(class(es)?|labels?|category)([ _]?name)?")
_NO_BOX, _NOT_FINITE = (math.nan,) * 4, (math.inf,) * 4


class Outline(msgspec.Struct, gc=False):
    """A region's `shape_attributes`, in pixels."""

    name: str
    x: float = math.inf  # so that a number that a shape lacks is refused as not finite
    y: float = math.inf
    width: float = math.inf
    height: float = math.inf
    cx: float = math.inf
    cy: float = math.inf
    r: float = math.inf
    rx: float = math.inf
    ry: float = math.inf
    theta: float = 0  # in radians, clockwise
    all_points_x: tuple[float, ...] = ()
    all_points_y: tuple[float, ...] = ()


class Regions(NamedTuple):
    """The outlines of some regions."""

    boxes: bytes  # four float64 each: left, top, width and height. They are NaN for points and lines
    shapes: list["Shape | None"]

    @classmethod
    def of(cls, outlines: Sequence[Outline | None]) -> "Regions":
        regions = [
            ((each.x, each.y, each.width, each.height), None)
            if each and each.name == "rect"
            else _drawn(each)
            for each in outlines
        ]
        return cls(packed_boxes(box for box, _ in regions), [shape for _, shape in regions])


class Attributes(NamedTuple):
    """The attributes of some regions."""

    regions: int
    columns: dict[str, list[Any]]  # those that any of them has filled in

    @classmethod
    def of(cls, attributes: Sequence[dict[str, Any] | None]) -> "Attributes":
        regions = [each or {} for each in attributes]
        columns = {key: [each.get(key) for each in regions] for key in set().union(*regions)}
        filled = {
            key: values
            for key, values in columns.items()
            if any(each not in (None, "", {}) for each in values)
        }
        return cls(len(regions), filled)


def _drawn(region: Outline | None) -> tuple[Corners, "Shape | None"]:
    from reviewer.formats.readers.shared.outlines import ellipse, polygon

    match region:
        case Outline(name="circle"):
            drawn = ellipse(region.cx, region.cy, region.r, region.r, 0)
        case Outline(name="ellipse"):
            drawn = ellipse(region.cx, region.cy, region.rx, region.ry, math.degrees(region.theta))
        case Outline(name="polygon") if len(region.all_points_x) != len(region.all_points_y):
            return _NOT_FINITE, None
        case Outline(name="polygon") if region.all_points_x:
            drawn = polygon(list(zip(region.all_points_x, region.all_points_y, strict=True)))
        case _:
            return _NO_BOX, None
    return (corners_to_xywh(drawn.box), drawn.shape) if math.isfinite(sum(drawn.box)) else (_NOT_FINITE, None)


def with_outlines(labels: Labels, parts: Sequence[Regions], rows: Ints) -> Labels:
    """`rows` has the region of each box."""
    if not any(any(part.shapes) for part in parts):
        return labels
    from reviewer.core.shapes.table import Shapes

    of_regions = [shape for part in parts for shape in part.shapes]
    shapes = [of_regions[row] for row in rows.tolist()]
    own_boxes = 2 * sum(map(bool, shapes)) <= len(shapes)
    return replace(labels, choices=[replace(labels.columns, shapes=Shapes.of(shapes), own_boxes=own_boxes)])


def attribute_columns(parts: Sequence[Attributes], request: Request) -> dict[str, Any]:
    """The columns `class` and `score`, if the regions have them."""
    filled = {
        key: list(chain.from_iterable(part.columns.get(key) or [None] * part.regions for part in parts))
        for key in sorted({key for part in parts for key in part.columns})
    }
    scores = [filled.pop(key) for key in list(filled) if is_score(key)]
    columns = {"score": scores[0]} if scores else {}
    if (chosen := _class_key(filled, request)) is not None:
        columns["class"] = values = filled[chosen]
        if dict in map(type, values):
            columns["class"] = [_ticked(each) if isinstance(each, dict) else each for each in values]
    return {header: np.fromiter(values, object) for header, values in columns.items()}


def _ticked(checkboxes: dict[str, object]) -> str:
    return " + ".join(sorted(name for name, on in checkboxes.items() if on))


def _class_key(filled: dict[str, list[Any]], request: Request) -> str | None:
    """The attribute that the user names, that is called the class, or that is the only one to hold text."""
    keys = sorted(filled)
    named = [name.lower() for name in given_names(request.columns)]
    if "class" in named[: len(keys)]:
        return keys[named.index("class")]
    called = [key for key in keys if _CLASS_KEY.fullmatch(key)]
    possible = [key for key in keys if not NOT_CLASSES.search(key_of(key))]
    likely = called or [key for key in possible if dict not in map(type, filled[key])] or possible
    if len(likely) < 2:
        return likely[0] if likely else None
    keyword = request.spec.columns_option.keyword
    values = {key: ",".join("class" if each == key else "-" for each in keys) for key in likely}
    raise InputError(
        "which-attribute",
        "any of the region attributes {keys} could be the class",
        request.path,
        remedy="Choose one, in that order, with {options}",
        readings=[Reading(f"The class is “{key}”", {keyword: value}) for key, value in values.items()],
        keys=likely,
        options=[Option(keyword, value) for value in values.values()],
    )
