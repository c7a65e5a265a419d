"""The errors of shape at one operating point."""

import numpy as np

from reviewer.core.arrays import Bools, Ints
from reviewer.core.cached import cached_property
from reviewer.metrics.box_outcomes import BoxOutcomes
from reviewer.metrics.errors.shapes.measures import ShapeMeasures
from reviewer.metrics.outcomes import Outcome, Reason
from reviewer.metrics.overlaps.search import Pairs

# A false positive of these kinds has no object of its class near it, in the geometry that is matched.
_ASTRAY = (Reason.BACKGROUND, Reason.BOTH)


class ShapeErrors:
    """In the pairs that it gives, `iou` is the shape's. A faulty shape raises `InputError` when it is met."""

    def __init__(self, point: BoxOutcomes, measures: ShapeMeasures) -> None:
        self._point, self.measures = point, measures

    def _pairs(self, pred: Ints, obj: Ints) -> Pairs:
        pred, obj = pred[obj >= 0], obj[obj >= 0]
        return Pairs(pred, obj, self.measures.shape_iou(pred, obj))

    def _suspects(self, pred: Ints) -> tuple[Ints, Ints, Bools]:
        """Those that a better shape could mend, their near misses, and which of them have none."""
        point = self._point
        pred = pred[point.prediction_outcome[pred] == Outcome.FP]
        reason, partner = point.neighbours.reasons(pred, point.iou), point.neighbours.same_class.obj[pred]
        astray = np.isin(reason, _ASTRAY)
        kept = astray | (reason == Reason.LOCALIZATION)
        return pred[kept], np.where(astray, -1, partner)[kept], astray[kept]

    def _matches(self, pred: Ints) -> Pairs:
        pred = pred[self._point.prediction_outcome[pred] == Outcome.TP]
        return self._pairs(pred, self._point.matching.partners(pred)[0])

    @cached_property
    def matches(self) -> Pairs:
        """The true positives, but for those whose object has no shape to compare with."""
        hits = self._point.hits
        pairs = hits if self.measures.is_matched else self._pairs(hits.pred, hits.obj)
        return pairs[~np.isnan(pairs.iou)]

    def box_only_among(self, pred: Ints) -> Pairs:
        """Those whose box fits an object of their class, though their shape does not fit it.

        They are true positives where boxes are matched, and false positives where shapes are.
        """
        least, measures = self._point.iou, self.measures
        if measures.is_matched:
            pred, obj, astray = self._suspects(pred)
            obj[astray] = measures.nearest_box(pred[astray])
            pred, obj = pred[obj >= 0], obj[obj >= 0]
            pairs = self._pairs(pred, np.where(measures.box_iou(pred, obj) >= least, obj, -1))
        else:
            pairs = self._matches(pred)
        return pairs[pairs.iou < least]

    @cached_property
    def box_only(self) -> Pairs:
        if self.measures.is_matched:
            return self.box_only_among(self._point.false_positives)
        return self.matches[self.matches.iou < self._point.iou]

    def swapped_among(self, pred: Ints) -> Pairs:
        """The poses that miss the threshold, and would reach it with left and right put right."""
        least, measures, poses = self._point.iou, self.measures, self.measures.poses
        if not poses.has_twins:
            pred = pred[:0]
        if measures.is_matched:
            pred, near, _ = self._suspects(pred)
            mirrored = measures.nearest_mirrored(pred)
            pairs = self._pairs(np.tile(pred, 2), np.append(mirrored, near))
        else:
            pairs = self._matches(pred)
        pairs = pairs[pairs.iou < least]
        pairs = pairs[poses.unswapped_oks(pairs.pred, pairs.obj) >= least]
        pairs = pairs[np.flatnonzero(poses.points(pairs.pred, pairs.obj).swapped(least).any(axis=1))]
        return pairs[np.unique(pairs.pred, return_index=True)[1]]

    @cached_property
    def failed_by_swap(self) -> Pairs:
        """Those that fail for that alone: one for each object, and none for an object that is found."""
        point = self._point
        if not self.measures.is_matched:
            return self.swapped_among(self.box_only.pred)
        pairs = self.swapped_among(point.false_positives)
        pairs = pairs[point.object_outcome[pairs.obj] == Outcome.FN]
        pairs = pairs[np.argsort(point.scope.ranking.rank_of[pairs.pred])]
        return pairs[np.unique(pairs.obj, return_index=True)[1]]

    @cached_property
    def poses(self) -> Pairs:
        """Those whose points are counted: the matches, and what would be a match but for a swap."""
        return Pairs.concat([self.matches, self.failed_by_swap]) if self.measures.is_matched else self.matches
