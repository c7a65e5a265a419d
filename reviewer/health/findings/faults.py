"""A finding for each way of failing, over all classes and slices."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reviewer.core.arrays import Bools
from reviewer.core.wording import Sentence
from reviewer.health.findings.chance import LEAST_IMAGES
from reviewer.health.findings.errors import Errors, Fault, examples
from reviewer.health.findings.finding import Finding
from reviewer.metrics.counts import Totals
from reviewer.metrics.outcomes import Selection

_TIGHT = 0.75
_FEW_MATCHES = 20
_BIAS = 1.1  # in the length of a side


class Wording(NamedTuple):
    title: str
    sentence: str
    mostly: str  # ends the sentence about a class or a slice
    remedy: str


WORDING = {
    Fault.WRONG_CLASS: Wording(
        "Wrong class",
        "{misses:# object is|# objects are} found but given the wrong class",
        "most of the misses are given another class",
        "Check in the confusion matrix that these classes are labelled consistently, and add examples that "
        "show how they differ.",
    ),
    Fault.MERGED: Wording(
        "Merged objects",
        "One prediction covers several neighbours, which loses {misses:# object|# objects}",
        "most of the misses share one prediction with a neighbour",
        "Check that training labels such objects one by one too, and add examples of objects that touch.",
    ),
    Fault.SPLIT: Wording(
        "Split objects",
        "Objects are predicted in pieces, which gives {false:# false alarm|# false alarms} and "
        "{misses:# miss|# misses}",
        "most of the errors are objects predicted in pieces",
        "Check that training labels long or partly hidden objects whole, and that tiles do not cut them.",
    ),
    Fault.LOCALIZATION: Wording(
        "Loose {shapes}",
        "Loose {shapes}: {misses:# object has|# objects have} a prediction of the right class that falls "
        "short of {similarity} {iou:g}",
        "most of the misses have a loose prediction",
        "See in the crops whether the label or the prediction is off. If labels vary, agree on a rule and "
        "redraw them; if not, train at a higher resolution.",
    ),
    Fault.LOW_CONFIDENCE: Wording(
        "Scored too low",
        "{misses:# object is|# objects are} found, but scored under the confidence threshold",
        "most of the misses are found at a lower confidence",
        "If misses cost more than false alarms, lower the confidence. More examples like these would raise "
        "their scores.",
    ),
    Fault.TAKEN: Wording(
        "Lost to a neighbour",
        "{misses:# object is|# objects are} missed because the prediction went to an overlapping label",
        "most of the misses overlap another label, which took the prediction",
        "Check for labels drawn twice. If the objects really overlap, raise the IoU of the model's NMS.",
    ),
    Fault.MISSED: Wording(
        "Not seen",
        "{misses:,} of {objects:# object|# objects} {misses:gets|get} no usable prediction",
        "most of the misses get no usable prediction",
        "Look for what they have in common, and add training images like them.",
    ),
    Fault.DUPLICATE: Wording(
        "Extra predictions",
        "{false:# false alarm is an extra prediction|# false alarms are extra predictions} on an object that "
        "already has one",
        "most of the false alarms are extra predictions on a found object",
        "Try a stricter NMS, or NMS across classes.",
    ),
    Fault.BACKGROUND: Wording(
        "False alarms on background",
        "{false:,} of {predictions:# prediction|# predictions} {false:is|are} on no labelled object",
        "most of the false alarms are on no labelled object",
        "Label those that are real objects. For the rest, add images of such background to training.",
    ),
}
_NEVER_LABELLED = (
    "See first whether those images were ever labelled. If they really hold no object, add such images to "
    "training."
)
_SHAPES = {"box": "boxes", "rotated": "rotated boxes", "mask": "masks", "keypoints": "poses"}


def fault_findings(errors: Errors) -> Iterator[Finding]:
    point, geometry = errors.point, errors.point.scope.geometry
    for fault, wording in WORDING.items():
        which = errors.fault == fault
        values = {
            "misses": errors.misses(which),
            "false": errors.false(which),
            "objects": point.tp + point.fn,
            "predictions": point.tp + point.fp,
            "shapes": _SHAPES[geometry.name],
            "similarity": geometry.similarity,
            "iou": point.iou,
        }
        if len(np.unique(errors.image[which])) < min(LEAST_IMAGES, len(errors.data.images)):
            continue
        said = Sentence(wording.sentence, **values)
        own = {Fault.LOCALIZATION: _bias, Fault.BACKGROUND: _on_empty_images}.get(fault)
        own_remark = own and own(errors, which)
        remark = own_remark or _commonest_class(errors, which)
        finding = errors.finding(
            fault.name.lower().replace("_", "-"),
            which,
            Sentence("{said}{remark}.", said=said, remark=remark),
            Sentence(_NEVER_LABELLED if own_remark and fault == Fault.BACKGROUND else wording.remedy),
            errors.gain_of(which),
            title=wording.title.format(**values),
        )
        if fault == Fault.MERGED and len(rows := finding.boxes.predictions):  # each holds its objects
            finding = replace(finding, examples=examples(point, Selection(rows)))
        yield finding


def _commonest_class(errors: Errors, which: Bools) -> Sentence | str:
    """Where one of several classes has most of these errors."""
    misses = which & errors.is_miss
    counts = np.bincount(errors.label[misses if misses.any() else which])
    if 2 * counts.max() <= counts.sum() or np.count_nonzero(errors.point.classes.objects) < 2:
        return ""
    template = (
        ", all of class {name}" if counts.max() == counts.sum() else ", {count:,} of them of class {name}"
    )
    return Sentence(template, count=int(counts.max()), name=errors.data.classes[int(counts.argmax())])


def _bias(errors: Errors, which: Bools) -> Sentence | str:
    """Where four in five of these loose predictions err in the same direction."""
    point, rows = errors.point, errors.boxes.where(which).predictions
    if len(rows) < _FEW_MATCHES / 2 or point.scope.geometry.name == "keypoints":
        return ""
    labelled = errors.data.objects.xywh[point.neighbours.same_class.obj[rows], 2:].prod(axis=1)
    scale = np.sqrt(errors.data.predictions.xywh[rows, 2:].prod(axis=1) / np.maximum(labelled, 1e-12))
    low, middle, high = np.quantile(scale, (0.2, 0.5, 0.8))
    if low < _BIAS and high > 1 / _BIAS:
        return ""
    return Sentence(", typically {scale:.1f} times as wide and tall as its label", scale=middle)


def _on_empty_images(errors: Errors, which: Bools) -> Sentence | str:
    count = int(np.count_nonzero(errors.data.objects_by_image.counts[errors.image[which]] == 0))
    return (
        Sentence(", {count:,} of them in images with no labels", count=count)
        if 2 * count > which.sum()
        else ""
    )


def loose_matches(errors: Errors) -> Finding | None:
    """Predictions that pass at this IoU cost no F1, however badly they fit."""
    point, geometry = errors.point, errors.point.scope.geometry
    loose = point.hits[point.hits.iou < _TIGHT]
    if len(loose) < _FEW_MATCHES or 2 * len(loose) < point.tp:
        return None
    shapes, boxes = _SHAPES[geometry.name], Selection(loose.pred)
    sentence = Sentence(
        "Loose {shapes}: {loose:,} of {matches:,} matches have an {similarity} under {tight}, and without "
        "them F1 would fall from {now:.0%} to {then:.0%}.",
        shapes=shapes,
        loose=len(loose),
        matches=point.tp,
        similarity=geometry.similarity,
        tight=_TIGHT,
        now=errors.f1,
        then=Totals(point.tp - len(loose), point.fp + len(loose), point.fn + len(loose)).f1,
    )
    remedy, images = Sentence(WORDING[Fault.LOCALIZATION].remedy), errors.data.predictions.image[loose.pred]
    shown, title = examples(point, boxes), f"Loose {shapes}"
    return Finding("localization", sentence, len(boxes), remedy, None, boxes, np.unique(images), shown, title)
