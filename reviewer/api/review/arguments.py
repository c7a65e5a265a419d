"""Checking what a Python user passes to a review session."""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from numbers import Integral
from typing import TYPE_CHECKING, Any, TypeAlias

from reviewer.core.notes import InputError
from reviewer.core.wording import Option
from reviewer.metrics.box_refs import BoxRef
from reviewer.review.judging.merging import Conflict
from reviewer.review.judging.review import AnyBox, Review
from reviewer.review.verdicts import BoxKey, Xywh

if TYPE_CHECKING:
    from reviewer.core.shapes.shape import Shape

ShapeLike: TypeAlias = "Shape | Mapping[str, Any] | str"  # the last is JSON
Box = tuple[str, int] | AnyBox  # "object" or "prediction", and its row in the dataset; or a label's key
SIDES = ("prediction", "object")  # by whether a box is an object


def _several(given: object) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str | BoxKey) else [given]


def box_refs(review: Review, boxes: Box | Iterable[Box]) -> list[AnyBox]:
    """From one box or several."""
    is_one = isinstance(boxes, tuple | list) and len(boxes) == 2 and isinstance(boxes[1], Integral)
    return [_box_ref(review, box) for box in ([boxes] if is_one else _several(boxes))]


def _box_ref(review: Review, box: Any) -> AnyBox:
    match box:
        case BoxKey():
            if found := box if review.is_added(box) else review.box_of(box):
                return found
            raise InputError("no-such-label", "{@boxes} names a label that is not there: {key}", key=str(box))
        case BoxRef():
            is_object, row = box
        case ["object" | "prediction" as side, Integral() as number] if not isinstance(number, bool):
            is_object, row = side == "object", int(number)
        case _:
            cause = 'each of {@boxes} must be ("object", row) or ("prediction", row), not {given!r}'
            raise InputError("not-a-box", cause, given=box)
    count = len(review.lookup.side(is_object))
    if not 0 <= row < count:
        cause = "{@boxes} names {side} {row}, but the rows start at 0 and there {count:is #|are #}"
        raise InputError("no-such-row", cause, side=SIDES[is_object], row=row, count=count)
    return BoxRef(is_object, row)


def as_xywh(keyword: str, box: Sequence[float] | None) -> Xywh:
    with suppress(TypeError, ValueError):
        x, y, width, height = map(float, () if box is None or isinstance(box, str) else box)
        if all(map(math.isfinite, (x, y, width, height))) and min(width, height) > 0:
            return x, y, width, height
    cause = "{option} must be left, top, width and height, with both sides above 0, not {given!r}"
    raise InputError("bad-box", cause, option=Option(keyword), given=box)


def box_and_shape(box_keyword: str, box: Sequence[float] | None, shape: object) -> tuple[Xywh | None, str]:
    """The shape as an entry holds it. If it has a mask or a rotation, the box is the one around that."""
    xywh = None if box is None else as_xywh(box_keyword, box)
    if shape is None:
        return xywh, ""
    from reviewer.review.reshaping.fitting import box_around
    from reviewer.review.reshaping.stored import from_values, to_json

    checked = from_values(shape)
    return box_around(checked) or xywh, to_json(checked)


def class_name(review: Review, keyword: str, name: str) -> str:
    """As the data spells it, unless it is new."""
    if not isinstance(name, str) or not name.strip():
        cause = "{option} must be the name of a class, not {given!r}"
        raise InputError("bad-class", cause, option=Option(keyword), given=name)
    return review.lookup.spelt(name)


def image_key(review: Review, image: str | int) -> BoxKey:
    """From its name or its position."""
    index = review.lookup.image(image) if isinstance(image, str) else image
    if not isinstance(index, Integral) or not 0 <= int(index) < len(review.data.images):
        cause = "{@image} must be the name or the position of one of the images, not {given!r}"
        raise InputError("no-such-image", cause, given=image)
    return review.lookup.image_key(int(index))


def image_keys(review: Review, images: str | int | Iterable[str | int]) -> list[BoxKey]:
    """From one image or several."""
    return list(dict.fromkeys(image_key(review, image) for image in _several(images)))


def entry_keys(review: Review, keys: BoxKey | Iterable[BoxKey]) -> list[BoxKey]:
    """From one key or several."""
    for key in (several := _several(keys)):
        if not isinstance(key, BoxKey) or key not in review.entries:
            cause = "{@keys} must come from the key column of verdicts(), which does not have {given!r}"
            raise InputError("no-such-entry", cause, given=key)
    return several


def conflict_list(conflicts: Conflict | Iterable[Conflict]) -> list[Conflict]:
    """From one conflict or several."""
    for each in (several := _several(conflicts)):
        if not isinstance(each, Conflict):
            cause = "{@conflicts} must come from merge(), not {given!r}"
            raise InputError("not-a-conflict", cause, given=each)
    return several
