"""How well the two sides agree on a sample of images. This is the evidence for or against a reading."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from reviewer.core.arrays import Bools, Floats, Grouping, Ints, best_first, expand_ranges, offsets, run_starts
from reviewer.core.geometry import iou
from reviewer.formats.labels import Labels
from reviewer.formats.pairing.frames import Sides

# Fewer agreeing boxes settle nothing: taking whichever reading matches one or two flatters the model.
ENOUGH_BOXES = 5

_SAMPLE_IMAGES = 64
_SAMPLE_BOXES = 6000
_MAX_PAIRS = 30_000
T = TypeVar("T")


class Coverage(NamedTuple):
    """Some objects, each with a prediction that covers it, whatever its class."""

    objects: Ints  # rows of the truth
    predictions: Ints  # for each, the row of a prediction at IoU 0.5 or more, or -1
    iou: Floats  # for each, its highest IoU with any prediction

    @property
    def quality(self) -> float:
        """From 0, when no object is covered, to 1 when all are covered exactly."""
        return float(np.clip((self.iou - 0.4) / 0.6, 0, 1).mean()) if len(self.iou) else 0.0

    @property
    def matches(self) -> int:
        return int((self.predictions >= 0).sum())


def spread(images: Bools, count: int) -> Bools:
    """At most `count` of the marked images, evenly spaced."""
    marked = np.flatnonzero(images)
    chosen = np.zeros(len(images), bool)
    chosen[marked[:: max(-(-len(marked) // count), 1)]] = True
    return chosen


def on_images(side: Labels, images: Bools) -> Labels:
    return side.take(np.flatnonzero(images[side.image]))


def sample_of(sides: Sides) -> Sides:
    """The boxes of a few images that have both objects and predictions."""
    objects, predictions = (
        np.bincount(side.image, minlength=len(sides.catalog)) for side in (sides.truth, sides.pred)
    )
    shared = (objects > 0) & (predictions > 0)
    affordable = int(_SAMPLE_BOXES * shared.sum() / max(predictions[shared].sum(), 1))
    chosen = spread(shared, min(max(affordable, 8), _SAMPLE_IMAGES))
    return replace(sides, truth=on_images(sides.truth, chosen), pred=on_images(sides.pred, chosen))


def on_wrong_images(sides: Sides) -> Sides:
    """With each image's predictions moved to another image, to see how much agreement is chance."""
    images, place = np.unique(sides.pred.image, return_inverse=True)
    return sides.with_side(replace(sides.pred, image=np.roll(images, 1)[place]))


def coverage(sides: Sides) -> Coverage:
    """Meant for a sample. Only an image's best predictions count: among hundreds, one fits by chance."""
    truth, pred, sizes = sides.truth, sides.pred, sides.sizes()
    images = len(sides.catalog)
    score = pred.columns.score
    ranked = Grouping(pred.image, images).order if score is None else best_first(pred.image, score)
    available = np.bincount(pred.image, minlength=images)
    allowed = available
    if score is not None:
        allowed = np.minimum(available, 2 * np.bincount(truth.image, minlength=images) + 3)

    objects = np.arange(len(truth))[:: int(allowed[truth.image].sum()) // _MAX_PAIRS + 1]
    counts = allowed[truth.image[objects]]
    owner = np.repeat(np.arange(len(objects)), counts)
    candidate = ranked[expand_ranges(offsets(available)[truth.image[objects]], counts)]
    ious = iou(sides.boxes(truth, sizes)[objects[owner]], sides.boxes(pred, sizes)[candidate])

    # Of the predictions that cover an object, the best scored is its partner.
    best, partner = np.zeros(len(objects)), np.full(len(objects), -1)
    np.maximum.at(best, owner, ious)
    covering = np.flatnonzero(ious >= 0.5)
    first = covering[run_starts(owner[covering])]
    partner[owner[first]] = candidate[first]
    return Coverage(objects, partner, best)


def closest(coverages: Iterable[Coverage]) -> Coverage:
    return max(coverages, key=lambda each: each.quality)


def contenders(coverages: dict[T, Coverage]) -> list[T]:
    """The readings that no other beats clearly. A few boxes, or a fit that luck could give, rule out none."""
    best = closest(coverages.values())
    decisive = best.matches >= ENOUGH_BOXES and best.quality >= 0.03 + 0.5 / len(best.iou)
    return [reading for reading, each in coverages.items() if not decisive or 2 * each.quality > best.quality]
