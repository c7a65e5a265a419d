"""Reasons to doubt the figures themselves: misread files, suspect labels, leaks and too little data."""

import math

import numpy as np

from reviewer.core.arrays import Bools, Ints
from reviewer.core.wording import Sentence
from reviewer.health.findings.chance import LEAST_IMAGES
from reviewer.health.findings.errors import Errors, examples, f1
from reviewer.health.findings.finding import Finding
from reviewer.health.findings.training import Training
from reviewer.metrics.decisions.thresholds import FEW_OBJECTS
from reviewer.metrics.outcomes import Outcome
from reviewer.metrics.point import OperatingPoint
from reviewer.review.suspects import SuspectKind, Suspects

_LEAST_SUSPICION = 0.6
_WIDE = 0.15  # an interval of recall
_FEW_IMAGES = 10
_Z = 1.96


def misread(point: OperatingPoint) -> Finding | None:
    """Where the files seem to be read wrongly, any other finding would describe that mistake."""
    note = next((note for note in point.data.notes if note.is_diagnosis), None)
    if note is None:
        return None
    sentence = Sentence("The figures are probably wrong as a whole: {cause}", cause=note.cause)
    return Finding("input", sentence, point.fp + point.fn, note.remedy, title="Misread files")


def suspect_labels(errors: Errors, suspects: Suspects, claimed: Bools) -> Finding | None:
    """The errors on which the model is sure enough that the label may be at fault, unless `claimed`."""
    data, suspects = errors.data, suspects[suspects.suspicion >= _LEAST_SUSPICION]
    of_objects, of_predictions = np.full(len(data.objects), -1), np.full(len(data.predictions), -1)
    of_objects[suspects.row[suspects.is_object]] = suspects.kind[suspects.is_object]
    of_predictions[suspects.row[~suspects.is_object]] = SuspectKind.MISSING_LABEL
    kind = np.where(claimed, -1, errors.boxes.column(of_objects, of_predictions))
    missing, renamed, twice = (
        kind == each for each in (SuspectKind.MISSING_LABEL, SuspectKind.WRONG_CLASS, SuspectKind.DUPLICATE)
    )
    which = missing | renamed | twice
    if len(np.unique(errors.image[which])) < LEAST_IMAGES:
        return None
    counts = [int(each.sum()) for each in (missing, renamed, twice)]
    templates = (
        "{count:# confident prediction has|# confident predictions have} no label",
        "{count:# label is|# labels are} confidently given another class",
        "{count:# label is|# labels are} drawn twice",
    )
    parts = [Sentence(each, count=count) for each, count in zip(templates, counts, strict=True) if count]
    sentence = Sentence("Some errors may be the labels' own: {parts}.", parts=parts)
    remedy = Sentence(
        "Go through the review queue. The gain holds only if the model is right about them all."
    )
    point, found = errors.point, counts[0] + counts[1]
    gain = f1(point.tp + found, max(point.fp - found, 0), point.fn - counts[1] - counts[2]) - errors.f1
    return errors.finding("suspect-labels", which, sentence, remedy, gain, title="Suspect labels")


def leak(errors: Errors, images: Ints) -> Finding | None:
    """`images` are the evaluated ones that the model was also trained or tuned on."""
    point, data = errors.point, errors.data
    if not len(images):
        return None
    rest = point.images.pooled(np.setdiff1d(np.arange(len(data.images)), images))
    template = "{count:,} of {images:# image|# images} {count:has a twin|have twins} in another split"
    if rest.f1 is None:
        template += ", so these figures say nothing of new images."
    else:
        template += ": F1 is {now:.1%} with {count:it|them} and {then:.1%} without."
    values = {"count": len(images), "images": len(data.images), "now": errors.f1, "then": rest.f1}
    remedy = Sentence("Keep each scene in one split. An export can leave out the training twins.")
    boxes = point.boxes(Outcome.TP, Outcome.FP, Outcome.FN)
    boxes = boxes.where(np.isin(boxes.column(data.objects.image, data.predictions.image), images))
    sentence, shown = Sentence(template, **values), examples(point, boxes)
    return Finding("leak", sentence, len(images), remedy, None, boxes, images, shown, "Leaked images")


def recall_interval(errors: Errors) -> tuple[float, float]:
    """Wilson's at 95%, for as many independent objects as these are worth, given that they share images."""
    point, counts = errors.point, errors.point.images
    objects, recall = point.tp + point.fn, point.recall or 0
    spread = float(((counts.tp - recall * counts.objects) ** 2).sum())
    images = int(np.count_nonzero(counts.objects))
    worth = float(images)
    if spread and images > 1:
        worth = min(objects, objects**2 * recall * (1 - recall) / spread * (images - 1) / images)
    middle = (recall + _Z**2 / (2 * worth)) / (1 + _Z**2 / worth)
    half = _Z * math.sqrt(recall * (1 - recall) / worth + _Z**2 / (4 * worth**2)) / (1 + _Z**2 / worth)
    return max(middle - half, 0), min(middle + half, 1)


def too_little_data(errors: Errors, label: int | None, training: Training) -> Finding | None:
    """`label` is a class that looks weak, though that may be chance."""
    point, kind, title = errors.point, "too-little-data", "Too little data"
    objects, images = point.tp + point.fn, int(np.count_nonzero(point.images.objects))
    remedy = Sentence("Label more images for evaluation, from as many different scenes as you can.")
    if not objects:
        return Finding(kind, Sentence("Too little data: no labelled object counts."), 0, remedy, title=title)
    (low, high), counts = recall_interval(errors), point.classes
    few = np.count_nonzero((counts.objects > 0) & (counts.objects < FEW_OBJECTS))
    if high - low > _WIDE or images < _FEW_IMAGES:
        template = (
            "Too little data to show any but large weaknesses: with {objects:# object|# objects} in "
            "{images:# image|# images}, recall may lie anywhere from {low:.0%} to {high:.0%}"
        )
    elif 2 * few > np.count_nonzero(counts.objects):
        template = (
            "Too little data to judge {few:,} of {classes:,} classes, which have under {least} objects each"
        )
    else:
        return None
    values = {
        "objects": objects,
        "images": images,
        "low": low,
        "high": high,
        "few": few,
        "least": FEW_OBJECTS,
    }
    said = Sentence(template, classes=np.count_nonzero(counts.objects), **values)

    if label is None:
        return Finding(kind, Sentence("{said}.", said=said), objects, remedy, title=title)
    name, trained = errors.data.classes[label], training.count(label)
    sentence = Sentence(
        "{said}; {name} looks weak ({tp:,} of {own:,} found"
        + ", with {trained:# training object|# training objects}" * (trained is not None)
        + "), but the data cannot confirm it.",
        said=said,
        name=name,
        tp=int(counts.tp[label]),
        own=int(counts.objects[label]),
        trained=trained,
    )
    which = errors.is_miss & (errors.label == label)
    return errors.finding(kind, which, sentence, remedy, None, title=f"{name}: missed", classes=[name])
