"""Corrections are boxes, and a box cannot say what an object's outline or rotation should be."""

from collections.abc import Iterable

from reviewer.core.dataset import Dataset, Shape
from reviewer.core.notes import InputError
from reviewer.core.wording import as_flag
from reviewer.formats.spec import Spec
from reviewer.review.judging.effects import Effect

BOUND_TO_BOX = Shape.OUTLINE | Shape.ROTATED  # keypoints stay true wherever the box goes


class NeedsShape(InputError):
    """A correction cannot be written truly. Reading the truth as `boxes-only` is the way round."""

    why = ""  # as a sentence, without that advice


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
    what = "a rotation" if shape & Shape.ROTATED else "an outline"
    cause = (
        f"Labels in this truth have {what}, and the new {effect.entry.key} would have none"
        if effect.entry.adds
        else f"The {effect.entry.key} has {what}, which would not follow a new box"
    )
    others = f" In all, {len(refused):,} verdicts cannot be written." if len(refused) > 1 else ""
    why = f"{cause}.{others}"
    spec = Spec.parse(data.source.gt_format, True)
    advice = (
        f"To correct the boxes and export them without their shapes, use {as_flag(spec.asking('boxes-only'))}"
    )
    refusal = NeedsShape("uncoded", "{text}", readings=[spec.reading("boxes-only")], text=f"{why} {advice}")
    refusal.why = why
    raise refusal
