"""The label that adjusting a box by hand starts from, and the fix that it ends with."""

from contextlib import suppress
from dataclasses import replace

from reviewer.api.review.changes import paired, standing_label
from reviewer.core.notes import InputError
from reviewer.core.progress import no_progress
from reviewer.metrics.box_refs import BoxRef
from reviewer.metrics.point import OperatingPoint
from reviewer.review.judging.corrected_labels import ReviewOnCorrected
from reviewer.review.judging.review import AnyBox, Review
from reviewer.review.judging.rules import judged
from reviewer.review.suspects import Suspects
from reviewer.review.verdicts import BoxKey, ShapedBox


def label_to_adjust(
    review: Review, point: OperatingPoint, box: AnyBox, queue: Suspects | None
) -> tuple[ShapedBox, str]:
    """With its class. A prediction with no correction yet gives the label that accepting it would."""
    if key := standing_label(review, box, is_fix=True):
        review, entry = review.original, review.entry_at(key)
    elif isinstance(box, BoxRef) and box.is_object:
        review, entry = review.original, review.entry_of(box)
    else:
        review = review.blank() if isinstance(review, ReviewOnCorrected) else review
        entry = review.entry_of(box)
    is_object = isinstance(box, BoxRef) and box.is_object
    if not review.truth_shapes:
        return ShapedBox(entry.xywh), entry.label
    if isinstance(box, BoxRef) and not is_object and not entry.new_box:
        pair = paired(review, point, [box], queue, no_progress)[box]
        with suppress(InputError):
            accepted = judged(review, pair, "missing_label" if pair.is_unlabelled else "bad_box")
            entry = accepted.after(review.entry_at(accepted.key))
    effect = review.effect_alone(entry)
    label = effect.label_in(review.lookup) if effect.box or is_object else ShapedBox(entry.xywh)
    return label._replace(
        shape=label.shape and review.truth_shapes.parts_of(label.shape, entry.label)
    ), entry.label


def fix_for(box: AnyBox, before: ShapedBox, after: ShapedBox) -> dict[str, object]:
    """The keywords of `judge`. The parts of an object that were not touched stay exactly as they are."""
    old, new = before.shape, after.shape
    if not isinstance(box, BoxKey) and box.is_object and old and new:
        if replace(new, keypoints=()) == replace(old, keypoints=()):
            new = replace(new, corners=(), polygons=(), rle=None)
        if new.keypoints == old.keypoints:
            new = replace(new, keypoints=())
    return {"fixed_box": after.xywh} | ({"fixed_shape": new} if new else {})
