"""Noticing predictions that were made on only a small part of the truth's images."""

import numpy as np

from reviewer.core.arrays import Bools
from reviewer.core.notes import Note, Reading
from reviewer.formats.checks.boxes import CUT_CONFIDENCE
from reviewer.formats.pairing.agreement import Coverage
from reviewer.formats.pairing.class_pairs import PairedClasses
from reviewer.formats.pairing.frames import Sides

_FEWEST_MISSING = 5  # images; fewer prove nothing
_MARGIN = 0.25  # the share of images by which those without predictions must exceed what is expected
_FEW = (
    "The predictions cover only {count:,} of the {total:,} images, and every object on the others counts as "
    "missed."
)
_OTHER_IMAGES = (
    "The two sides have only {count:# image|# images} in common, of the ground truth's {total:,} and the "
    "predictions' {predicted:,}."
)


def few_images(
    sides: Sides, predicted: Bools, classes: PairedClasses, sample: Sides, covered: Coverage
) -> list[Note]:
    """`predicted` marks the catalog's images that the predictions name. `covered` is of `sample`."""
    truth, pred = sides.truth, sides.pred
    count, total = int(predicted.sum()), len(predicted)
    if not count or 2 * count >= total or total - count < _FEWEST_MISSING:
        return []

    # A model rightly has nothing for an image without objects of its classes.
    findable = np.isin(classes.of_truth, classes.of_pred)
    objects = np.bincount(truth.image[findable[truth.label] | ~findable.any()], minlength=total)
    missing = ~predicted[objects > 0]
    if missing.sum() < _FEWEST_MISSING or missing.mean() <= 0.5:
        return []
    if 4 * count < len(pred.images) and missing.mean() > 0.75:
        remedy = "Check that both are of the same split."
        values = {"count": count, "total": total, "predicted": len(pred.images)}
        return [Note("nothing-matches", _OTHER_IMAGES, remedy=remedy, repair=None, **values)]
    # The share of these images on which the model would have found nothing, had it seen them.
    expected = float(((1 - _recall(sample, covered)) ** objects[objects > 0]).mean())
    if missing.mean() <= expected + _MARGIN:
        return []
    remedy = "If the model was run on just those, use {@only_predicted}."
    repair = Reading("Only the images that have predictions", {"only_predicted": True})
    return [Note("few-images", _FEW, remedy=remedy, repair=repair, count=count, total=total)]


def _recall(sample: Sides, covered: Coverage) -> float:
    """The chance that an object gives rise to a prediction, on an image that the model has seen."""
    score = sample.pred.columns.score
    if score is not None and len(score) and 0 <= score.min() < CUT_CONFIDENCE:
        return 1.0  # with so low a cut, nearly every image gets some
    # An image is in the sample for having a prediction, so its first match is no evidence.
    images = len(np.unique(sample.truth.image[covered.objects[covered.predictions >= 0]]))
    return (covered.matches - images + 1) / (len(covered.objects) - images + 2)
