"""Which boxes a label lies on. Two that both have a mask or a rotation are measured by those."""

from collections.abc import Callable

from reviewer.core.arrays import Floats, Ints
from reviewer.review.recognition.lookup import BoxLookup
from reviewer.review.verdicts import ShapedBox

_NEAR = 0.02  # the IoU of upright boxes under which their shapes are not compared


def box_floor(floor: float, by_shape: bool) -> float:
    """The least IoU of two upright boxes whose shapes may reach `floor`."""
    return min(floor, _NEAR) if by_shape else floor


def narrowed(
    lookup: BoxLookup,
    image: int,
    box: ShapedBox,
    near: tuple[Ints, Floats],
    box_of: Callable[[int], ShapedBox],
    floor: float,
) -> tuple[Ints, Floats]:
    """From rows and the IoUs of their upright boxes, those that reach `floor` by shape, and by how much."""
    rows, ious = near
    if not (box.has_region and len(rows)):
        return near
    from reviewer.review.reshaping.measuring import region_ious

    ious = region_ious(lookup.data, image, box, [box_of(row) for row in rows.tolist()], ious)
    return rows[ious >= floor], ious[ious >= floor]


def overlapping(
    lookup: BoxLookup, is_object: bool, image: int, box: ShapedBox, floor: float, label: str | None = None
) -> tuple[Ints, Floats]:
    """The rows of one side, and of one class or any, whose IoU with `box` reaches `floor`; and the IoUs."""
    if not lookup.side(is_object).shapes:
        box = ShapedBox(box.xywh)
    rows, ious = lookup.index(is_object, image).overlapping(box.xywh, box_floor(floor, box.has_region))
    if label is not None:
        same = lookup.side(is_object).label[rows] == lookup.label(label)
        rows, ious = rows.compress(same), ious.compress(same)
    return narrowed(lookup, image, box, (rows, ious), lambda row: lookup.shaped(is_object, row), floor)
