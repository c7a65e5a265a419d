"""What lies behind a reason: one box over several objects, several on one, a near miss or mere noise."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints, expand_ranges, fold_at
from reviewer.core.geometry import from_corners, iou, to_corners
from reviewer.metrics.box_outcomes import BoxOutcomes
from reviewer.metrics.outcomes import Codes, Outcome, Selection
from reviewer.metrics.overlaps.search import Pairs

# A box spans its parts if each lies this far inside it, and the box around them all fits it this well, and
# by this much better than any one of them does.
_INSIDE, _FIT, _BETTER = 0.7, 0.6, 0.15
_SHARED = 0.25  # of the box, at most, that each further part covers a second time
FALSE_PER_FOUND = 4  # a lower confidence is usable while it adds under so many false positives an object


class Cause(IntEnum):
    NONE = 0
    MERGED = 1  # a prediction over several objects of its class, or one of those objects
    SPLIT = 2  # an object under several predictions of its class, or one of those predictions
    NEAR_MISS = 3  # a usable confidence would find this object
    NOISE = 4  # only a confidence that lets in mostly false positives would

    @property
    def key(self) -> str:
        return self.name.lower() if self else ""


class Causes(NamedTuple):
    """One entry for each box asked about: the predictions, then the objects."""

    cause: Codes  # `Cause.NONE` unless the box is an error
    # The objects merged; the predictions that split it; or the false positives that finding it would add.
    number: Ints
    whole: Ints  # the row of the prediction that merges or of the object that is split, or else -1


class Spans(NamedTuple):
    """Boxes that span several of the other side. There is one entry for each part, the closest last."""

    whole: Ints
    part: Ints
    parts: Ints  # how many its whole has


def causes(point: BoxOutcomes, boxes: Selection) -> Causes:
    result = Causes(np.zeros(len(boxes), np.int8), np.zeros(len(boxes), int), np.full(len(boxes), -1))
    first = len(boxes.predictions)
    false = np.flatnonzero(point.prediction_outcome[boxes.predictions] == Outcome.FP)
    missed = np.flatnonzero(point.object_outcome[boxes.objects] == Outcome.FN)

    low = missed[point.matching.found_by(boxes.objects[missed]) >= 0]
    usable, result.number[first + low] = _within_reach(point, boxes.objects[low])
    result.cause[first + low] = np.where(usable, Cause.NEAR_MISS, Cause.NOISE)

    errors = Selection(boxes.predictions[false], boxes.objects[missed])
    merged, split = merged_and_split(
        point, errors.column(point.data.objects.image, point.data.predictions.image)
    )
    for cause, spans, places, rows, among in (
        (Cause.SPLIT, split, false, errors.predictions, split.part),
        (Cause.SPLIT, split, first + missed, errors.objects, split.whole),
        (Cause.MERGED, merged, false, errors.predictions, merged.whole),
        (Cause.MERGED, merged, first + missed, errors.objects, merged.part),
    ):
        entry = _last_entry(rows, among)
        places, entry = places[entry >= 0], entry[entry >= 0]
        result.cause[places] = cause
        result.number[places], result.whole[places] = spans.parts[entry], spans.whole[entry]
    return result


def merged_and_split(point: BoxOutcomes, images: Ints) -> tuple[Spans, Spans]:
    """In these images, the predictions that span several objects, and the objects that span several.

    Only predictions that reach the confidence count, whether they are right or wrong.
    """
    data, pairs = point.data, _own_class_pairs(point, images)
    found, true = data.predictions.xywh, data.objects.xywh
    merged = _spans(pairs.pred, pairs.obj, found, true)
    match = point.matching.partners(pairs.pred)[0]
    pairs = pairs[(match < 0) | (match == pairs.obj)]  # one that found another object is no part of this
    return merged, _spans(pairs.obj, pairs.pred, true, found)


def _own_class_pairs(point: BoxOutcomes, images: Ints) -> Pairs:
    data, groups = point.data, point.data.objects_by_image
    # A pose is a set of points, which cannot span others.
    images = np.unique(images[:0] if point.scope.geometry.name == "keypoints" else images)
    objects = groups.order[expand_ranges(groups.bounds[images], groups.counts[images])]
    pairs = point.neighbours.around(objects)
    pairs = Pairs(pairs.pred, objects[pairs.obj], pairs.iou)
    pairs = pairs[point.prediction_outcome[pairs.pred] <= Outcome.FP]
    return pairs[data.predictions.label[pairs.pred] == data.objects.label[pairs.obj]]


def _spans(whole: Ints, part: Ints, whole_boxes: Floats, part_boxes: Floats) -> Spans:
    """`whole` and `part` are the rows of overlapping pairs."""
    inside = iou(part_boxes[part], whole_boxes[whole], np.ones(len(part), bool)) >= _INSIDE
    wholes, group = np.unique(whole, return_inverse=True)
    parts = np.bincount(group[inside], minlength=len(wholes))
    if parts.max(initial=0) < 2:
        return Spans(whole[:0], part[:0], parts[:0])
    single, best = iou(part_boxes[part], whole_boxes[whole]), np.zeros(len(wholes))
    fold_at(np.maximum, best, group, single)
    distinct = np.bincount(group, single * inside, len(wholes)) <= 1 + _SHARED * (parts - 1)
    kept = np.flatnonzero(inside & ((parts > 1) & distinct)[group])

    around = np.tile([[np.inf], [np.inf], [-np.inf], [-np.inf]], len(wholes))
    for side, edges in enumerate(to_corners(part_boxes[part[kept]]).T):
        fold_at(np.minimum if side < 2 else np.maximum, around[side], group[kept], edges)
    together = iou(from_corners(around.T[group[kept]]), whole_boxes[whole[kept]])
    kept = kept[together >= np.maximum(_FIT, best[group[kept]] + _BETTER)]
    kept = kept[np.argsort(single[kept], kind="stable")]
    return Spans(whole[kept], part[kept], parts[group[kept]])


def _last_entry(rows: Ints, among: Ints) -> Ints:
    """Where each of `rows` last stands in `among`, or -1."""
    if not len(among):
        return np.full(len(rows), -1)
    order = np.argsort(among, kind="stable")
    entry = order[np.searchsorted(among, rows, "right", order) - 1]
    return np.where(among[entry] == rows, entry, -1)


def _within_reach(point: BoxOutcomes, objects: Ints) -> tuple[Bools, Ints]:
    """For objects that are found under the confidence: whether that is usable, and its false positives.

    Each class's confidence is lowered to where it gains most, an object being worth `FALSE_PER_FOUND` false
    positives. What lies under that is noise.
    """
    matching, ranking = point.matching, point.scope.ranking
    labels, of_object = np.unique(point.data.objects.label[objects], return_inverse=True)
    starts = matching.hit_bounds[labels] + point.classes.tp[labels]
    counts = matching.hit_bounds[labels + 1] - starts
    hits, of_hit = expand_ranges(starts, counts), np.repeat(np.arange(len(labels)), counts)
    before = matching.false_before(ranking.bounds[labels]) + point.classes.fp[labels]
    added = matching.false_before_hits()[hits] - before[of_hit]
    gain = FALSE_PER_FOUND * (hits - starts[of_hit] + 1) - added

    most, last = np.ones(len(labels), int), np.full(len(labels), -1)
    fold_at(np.maximum, most, of_hit, gain)
    peaks = np.flatnonzero(gain == most[of_hit])
    fold_at(np.maximum, last, of_hit[peaks], peaks)
    place = np.searchsorted(matching.hit_ranks[hits], matching.found_at[objects])
    return place <= last[of_object], added[place]
