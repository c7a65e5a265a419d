"""What one entry does in a dataset, whatever the other entries say."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from reviewer.core.notes import InputError, Note
from reviewer.imaging.frames import clipped, in_whole_pixels, rounded
from reviewer.review.judging.overlapping import overlapping
from reviewer.review.recognition.lookup import BoxLookup, as_tuple
from reviewer.review.recognition.recogniser import Recogniser
from reviewer.review.verdicts import Entry, ShapedBox, Xywh

if TYPE_CHECKING:
    from reviewer.core.shapes.shape import Shape
    from reviewer.review.reshaping.truth import TruthShapes

ALREADY_THERE = 0.8  # the IoU from which a box to be added is a label that its class already has
_AGREES = 0.5  # the IoU from which a prediction agrees with a corrected label
LEFT_OUT = Note("image-left-out", "the image has no predictions, so the verdict counts only in exports")
_IGNORED_ALREADY = Note("ignored-already", "the truth ignores that already")


@dataclass(frozen=True)
class Effect:
    """An entry with the rows that it concerns in one dataset. Each index is -1 where there is none."""

    entry: Entry
    image: int
    row: int = -1  # of the box that was judged, on its own side
    pred: int = -1  # the prediction that it is about, or that agrees with the corrected label
    box: Xywh | None = None  # the entry's `new_box`, as the truth can hold it
    problem: Note | None = None  # why it no longer fits, and so has no effect
    set_aside: bool = False  # the problem is that it may be about another picture, frame or class
    shape: "Shape | None" = None  # all of the shape that goes with `box`, in a truth that has shapes
    added: int = -1  # of the object that it adds, where the corrected labels are the dataset's own

    @property
    def obj(self) -> int:
        return self.row if self.entry.key.side == "object" else self.added

    @property
    def corrects(self) -> bool:
        return self.entry.corrects and not self.problem

    def label_in(self, lookup: BoxLookup) -> ShapedBox:
        """The box and the shape, once corrected."""
        return ShapedBox(self.box, self.shape) if self.box else lookup.shaped_at(self.entry.key)


def effect_alone(
    entry: Entry, lookup: BoxLookup, recogniser: Recogniser, truth: "TruthShapes | None"
) -> Effect:
    key, image = entry.key, lookup.image(entry.key.image)
    if image < 0 and recogniser.lookup.image(key.image) >= 0:
        return Effect(entry, image, problem=LEFT_OUT)
    if image < 0:
        return Effect(entry, image, problem=Note("no-such-image", "the image is not in the data"))
    if why_set_aside := recogniser.why_set_aside(entry):
        return Effect(entry, image, problem=why_set_aside, set_aside=True)
    row = lookup.row(key)
    box = entry.new_box and _as_label(entry.new_box, lookup, image)
    if problem := _problem(entry, lookup, image, row, box):
        return Effect(entry, image, row, problem=problem)
    label = ShapedBox(box) if box else lookup.to_compare(key, False)
    if box and truth:
        from reviewer.review.reshaping.corrections import corrected_label

        try:
            label = corrected_label(lookup, truth, entry, image, row, box)
        except InputError as error:
            return Effect(entry, image, row, problem=Note(error.code, error.template, **error.values))
    if box and entry.adds and entry.verdict == "ignore":
        objects, (rows, _) = (
            lookup.data.objects,
            overlapping(lookup, True, image, label, ALREADY_THERE, entry.label),
        )
        if (objects.crowd[rows] | objects.difficult[rows]).any():
            return Effect(entry, image, row, problem=_IGNORED_ALREADY)
    pred = row if key.side == "prediction" and row >= 0 else _agreeing(entry, label, lookup, image)
    return Effect(entry, image, row, pred, box and label.xywh, shape=label.shape if box else None)


def _as_label(xywh: Xywh, lookup: BoxLookup, image: int) -> Xywh:
    """Inside the picture, and in whole pixels among VOC labels that are."""
    box, data = np.array(xywh, float), lookup.data
    if frame := lookup.frame(image):
        box = clipped(box, frame)
    if data.load_info.gt_family == "voc" and in_whole_pixels(data, image):
        box = rounded(box)
    return as_tuple(box)


def _problem(entry: Entry, lookup: BoxLookup, image: int, row: int, box: Xywh | None) -> Note | None:
    images = lookup.data.images
    if entry.key.side == "object" and row < 0:
        return Note("no-such-object", "the truth has no such object")
    if box and (images.sizes[image, 0] > 2 if max(entry.xywh) <= 1.5 else images.relative[image]):
        return Note("mixed-units", "one of the box and its image is in fractions, one in pixels")
    if box and min(box[2:]) <= 0:
        return Note("outside-picture", "the box covers none of the picture")
    return None


def _agreeing(entry: Entry, corrected: ShapedBox, lookup: BoxLookup, image: int) -> int:
    """The prediction that a corrected label agrees with."""
    key, found = entry.key, lookup.data.predictions

    def best(label: str, box: ShapedBox) -> int:
        rows, _ = overlapping(lookup, False, image, box, _AGREES, label)
        return int(rows[found.score[rows].argmax()]) if len(rows) else -1

    pred = (
        best(entry.label, corrected if corrected.has_region else ShapedBox(entry.xywh))
        if entry.corrects and not entry.removes
        else -1
    )
    if pred >= 0 or not entry.corrects or key.side != "object":
        return pred
    # The prediction that found the label as it was, unless another label explains it too.
    pred = best(key.label, lookup.to_compare(key, False))
    if pred < 0:
        return -1
    labels, _ = overlapping(lookup, True, image, lookup.shaped(False, pred), _AGREES, key.label)
    return pred if len(labels) == 1 else -1
