"""Labels made on unlabelled pictures. A box is one only if it was accepted or drawn, on a checked image."""

from dataclasses import replace

import numpy as np

from reviewer.core.arrays import Ints
from reviewer.core.dataset import Images
from reviewer.core.notes import InputError, Note
from reviewer.metrics.outcomes import Selection
from reviewer.metrics.point import OperatingPoint
from reviewer.review.judging.corrected import Corrected, corrected
from reviewer.review.judging.review import Review

_UNCHECKED = "Only checked images are labelled. Left out: {count:# image|# images}."
_WAITING = "Left out with them: {count:# accepted box|# accepted boxes} on {names:3}."
_UNDECIDED = (
    "Not written as labels, since nobody has accepted or rejected {count:it|them}: "
    "{count:# prediction|# predictions} on checked images ({names:3})."
)
_NO_MODEL = "No model is open, so the classes are numbered in the order in which they were first used."
_UNFIT = "Not applied, since the picture has changed or gone: {count:# verdict|# verdicts}."


def undecided(review: Review, rows: Ints) -> Ints:
    """Those of some predictions that were neither accepted nor rejected, even on a checked image."""
    return rows[~review.has_verdict(np.zeros(len(rows), bool), rows)]


def labelled(review: Review, point: OperatingPoint | None = None) -> Corrected:
    """Of the checked images alone. `point` says which predictions were on show."""
    whole = _with_own_shapes(review.of_whole_truth())
    if not whole.checked.any():
        remedy = "Mark an image as checked once all its objects are labelled: Space in the window"
        raise InputError("nothing-checked", "no image has been checked, so none is labelled", remedy=remedy)
    fixed, kept = corrected(whole).data, np.flatnonzero(whole.checked)
    every, is_kept = fixed.images, whole.checked[fixed.objects.image]
    names = tuple(every.names[image] for image in kept.tolist())
    objects = fixed.objects.take(is_kept)
    data = replace(
        fixed,
        images=Images(
            names, [every.paths[image] for image in kept.tolist()], every.sizes[kept], every.relative[kept]
        ),
        objects=replace(objects, image=np.searchsorted(kept, objects.image)),
        predictions=fixed.predictions.take(slice(0)),
        notes=_notes(whole, fixed.objects.image[~is_kept]) + (_passed_over(review, point) if point else []),
        load_info=replace(fixed.load_info, truth_classes=tuple(fixed.classes), truth_images=names),
    )
    return Corrected(replace(data, objects=objects.take(slice(0))), data, np.full(len(objects), -1))


def _with_own_shapes(review: Review) -> Review:
    """The labels keep the shapes that they were given, whatever the model that is open now can predict."""
    shaped = [each.entry for each in review.corrections if each.entry.fixed_shape]
    if not shaped:
        return review
    from reviewer.core.dataset import Boxes
    from reviewer.core.shapes.table import Shapes
    from reviewer.review.reshaping.stored import from_json
    from reviewer.review.reshaping.truth import TruthShapes

    classes = review.classes
    label = np.array([classes.index(entry.label) for entry in shaped])
    shapes = Shapes.of([from_json(entry.fixed_shape) for entry in shaped])
    boxes = Boxes(label * 0, label, np.array([entry.xywh for entry in shaped]), shapes=shapes)
    blank = Review(review.data, review.recogniser)
    blank.truth_shapes = TruthShapes(replace(review.data, classes=classes), boxes)
    return blank.updated(review.entries.values())


def _names(review: Review, images: Ints) -> list[str]:
    return [review.data.images.names[image] for image in np.unique(images).tolist()]


def _notes(review: Review, waiting: Ints) -> list[Note]:
    """`waiting` has the image of each label that is on an unchecked one."""
    unfit = sum(each.set_aside or each.image < 0 for each in review.unfit)
    notes = [
        Note("unchecked-images", _UNCHECKED, count=int((~review.checked).sum())),
        Note("unchecked-labels", _WAITING, count=len(waiting), names=_names(review, waiting)),
        Note("verdicts-unfit", _UNFIT, count=unfit),
    ]
    data = review.data
    kept = [note for note in data.notes if note.code == "labels-nearby"]
    if not data.classes and len(review.classes) > 1:
        kept.append(Note("own-numbering", _NO_MODEL, remedy="Give the model, or its classes with {@names}."))
    return kept + [note for note in notes if note.values["count"]]


def passed_over(review: Review, point: OperatingPoint) -> Selection:
    """The predictions on show that have no verdict though their image is checked. They are no labels."""
    return Selection(undecided(review, point.used[review.checked[review.data.predictions.image[point.used]]]))


def _passed_over(review: Review, point: OperatingPoint) -> list[Note]:
    images = review.data.predictions.image[passed_over(review, point).predictions]
    note = Note("undecided-predictions", _UNDECIDED, count=len(images), names=_names(review, images))
    return [note] if len(images) else []
