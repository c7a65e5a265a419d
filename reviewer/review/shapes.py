"""Corrections are boxes, and a box cannot say what an object's outline or rotation should be."""

from collections.abc import Iterable

from reviewer.core.dataset import Dataset, Shape
from reviewer.core.notes import InputError
from reviewer.formats.spec import Spec
from reviewer.review.judging.effects import Effect

BOUND_TO_BOX = Shape.OUTLINE | Shape.ROTATED
_ADDED = "Labels in this truth have {shape}, and the new {label} would have none."
_MOVED = "The {label} has {shape}, which would not follow a new box."
_IN_ALL = " In all, {count:,} verdicts cannot be written."


class NeedsShape(InputError):
    """A correction cannot be written truly. Reading the truth as `boxes-only` is the way round."""


def _all_outlined(data: Dataset) -> bool:
    """Whether the truth can train a segmenter, which a single plain box would end."""
    shapes = data.shapes[~data.objects.crowd]
    return bool(len(shapes) and (shapes & Shape.OUTLINE).all())


def check_shapes(data: Dataset, corrections: Iterable[Effect]) -> None:
    """Raises `NeedsShape`. A truth that is only ever written as boxes takes any correction."""
    if data.source is None or data.load_info.gt_family is None or data.load_info.boxes_only:
        return
    # A region to ignore is truly its box.
    boxed = [e for e in corrections if e.box and not (e.entry.adds and e.entry.verdict == "ignore")]
    if not boxed:
        return
    every = Shape.ROTATED if (data.shapes & Shape.ROTATED).any() else Shape.OUTLINE * _all_outlined(data)
    refused = [
        (effect, shape)
        for effect in boxed
        if (shape := every if effect.entry.adds else int(data.shapes[effect.obj]) & BOUND_TO_BOX)
    ]
    if not refused:
        return
    effect, shape = refused[0]
    spec = Spec.parse(data.source.gt_format, True)
    raise NeedsShape(
        "needs-shape",
        (_ADDED if effect.entry.adds else _MOVED) + (_IN_ALL if len(refused) > 1 else ""),
        remedy="To correct the boxes and export them without their shapes, use {option}",
        readings=[spec.reading("boxes-only")],
        shape="a rotation" if shape & Shape.ROTATED else "an outline",
        label=str(effect.entry.key),
        count=len(refused),
        option=spec.asking("boxes-only"),
    )
