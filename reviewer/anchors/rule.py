"""The rule that gives anchors to objects.

1. An anchor whose best IoU reaches the threshold gets that object.
2. The highest remaining pair is assigned, overriding step 1, and both its ends leave the pool. This repeats
   while any pair overlaps, and does not depend on the threshold.

Among equal IoUs the lower anchor goes first, then the lower object.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from reviewer.core import geometry
from reviewer.core.arrays import Bools, Floats, Ints, best_first, offsets, run_starts, stable_order
from reviewer.core.geometry import from_corners
from reviewer.core.notes import InputError
from reviewer.core.parallel_arrays import ParallelArrays
from reviewer.core.setup import DEFAULT_IOU

BACKGROUND = -1


@dataclass(frozen=True, eq=False)
class Matches(ParallelArrays):
    """Pairs of an object and an anchor of its image."""

    obj: Ints
    anchor: Ints
    iou: Floats

    def favourites(self, most: Ints) -> "Matches":
        """By object and then best first, keeping `most[obj]` for each."""
        pairs = self[stable_order(self.anchor)]
        pairs = pairs[best_first(pairs.obj, pairs.iou)]
        rank = np.arange(len(pairs)) - offsets(np.bincount(pairs.obj))[pairs.obj]
        return pairs[rank < most[pairs.obj]]


# Given some objects, and how often each has asked before: the start of each one's list of anchors, best first
# and longer every time, and whether the list may go on. `obj` is a position among those that asked.
Choices = Callable[[Ints, Ints], tuple[Matches, Bools]]


def own_anchors(image: Ints, choices: Choices) -> tuple[Matches, Floats]:
    """Step 2, for objects in these images: each one's pair (anchor -1 if none is left), and its best IoU.

    Every object asks for its best anchor, an anchor keeps the best that asks, and the refused ask for their
    next. That ends where taking the highest pair each time would, and few objects read far down their list.
    """
    anchor, iou = np.array([BACKGROUND]), np.zeros(1)  # all lists end to end, after an entry for "none"
    start, at, stop, asked = np.zeros((4, len(image)), np.intp)
    goes_on = np.ones(len(image), bool)
    while len(wanting := np.flatnonzero((at == stop) & goes_on)):
        found, goes_on[wanting] = choices(wanting, asked[wanting])
        bounds = len(anchor) + offsets(np.bincount(found.obj, minlength=len(wanting)))
        anchor, iou = np.append(anchor, found.anchor), np.append(iou, found.iou)
        at[wanting] += bounds[:-1] - start[wanting]
        start[wanting], stop[wanting] = bounds[:-1], bounds[1:]
        asked[wanting] += 1
        while True:
            asking = np.flatnonzero(at < stop)
            kept = _winners(image[asking], anchor[at[asking]], iou[at[asking]])
            if len(kept) == len(asking):
                break
            at[np.delete(asking, kept)] += 1
    own = np.where(at < stop, at, 0)
    return Matches(np.arange(len(image)), anchor[own], iou[own]), iou[np.where(start < stop, start, 0)]


def positives(image: Ints, reaching: Matches, own: Matches) -> Matches:
    """The pair of each anchor that is not background, by image and anchor.

    `reaching` are all pairs at or above the threshold, in order of object, and `own` is from `own_anchors`.
    """
    own = own[own.anchor != BACKGROUND]
    pairs = Matches.concat([own, reaching])
    claim = np.append(np.full(len(own), 2.0), reaching.iou)  # above any IoU, so that step 2 overrides
    return pairs[_winners(image[pairs.obj], pairs.anchor, claim)]


def _winners(image: Ints, anchor: Ints, claim: Floats) -> Ints:
    """The position of the first of the highest claims on each anchor of each image."""
    keys = image.astype(np.int64) * (anchor.max(initial=0) + 1) + anchor
    order = best_first(keys, claim)
    return order[run_starts(keys[order])]


def assign_anchors(objects_xyxy: ArrayLike, anchors_xyxy: ArrayLike, iou: float = DEFAULT_IOU) -> Ints:
    """For each anchor, the index of its object, or -1 for background. Boxes are (n, 4) corners of one image.

    An anchor gets the object that it overlaps most, if their IoU reaches `iou`. Each object also gets one
    anchor of its own, even below that, as long as a free one overlaps it. Raises `InputError`.
    """
    if not 0 < iou <= 1:
        raise InputError("out-of-range", "the IoU must be above 0 and at most 1, not {given}", given=iou)
    objects, anchors = checked_corners(objects_xyxy, "objects"), checked_corners(anchors_xyxy, "anchors")
    left, top, right, bottom = anchors.T.copy()
    boxes, count = from_corners(anchors), len(objects)
    reaching, lists = [], []
    for index, (box, xywh) in enumerate(zip(objects, from_corners(objects), strict=True)):
        # Decided on the corners, because left + width can round past the edge of a box that only touches.
        near = np.flatnonzero((left < box[2]) & (right > box[0]) & (top < box[3]) & (bottom > box[1]))
        pairs = Matches(np.full(len(near), index), near, geometry.iou(boxes[near], xywh[None]))
        reaching.append(pairs[pairs.iou >= iou])
        # An object is refused at most once for each other object.
        lists.append(pairs[pairs.iou > 0].favourites(np.full(count, count)))
    image = np.zeros(count, np.intp)
    own, _ = own_anchors(image, lambda *_: (Matches.concat(lists), np.zeros(count, bool)))
    assigned = positives(image, Matches.concat(reaching), own)
    result = np.full(len(anchors), BACKGROUND)
    result[assigned.anchor] = assigned.obj
    return result


def checked_corners(boxes: ArrayLike, name: str) -> Floats:
    """The user's boxes as a checked (n, 4) array."""
    try:
        array = np.asarray(boxes, float)
    except (TypeError, ValueError) as error:
        raise InputError("bad-array", "this is not an array of numbers", place=name) from error
    if array.shape != (0,) and array.shape[1:] != (4,):
        template = "boxes must have the shape (n, 4), not {shape!s}"
        raise InputError("bad-array", template, place=name, shape=array.shape)
    array = array.reshape(-1, 4)
    faults = {
        "a corner is not a finite number": ~np.isfinite(array),
        "the box ends before it starts; corners are left, top, right, bottom": array[:, 2:] < array[:, :2],
    }
    for cause, wrong in faults.items():
        if wrong.any():
            raise InputError("bad-array", cause, place=f"{name}[{wrong.any(axis=1).argmax()}]")
    return array
