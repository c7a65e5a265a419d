"""What lies near each prediction, of any class. None of it depends on the operating point."""

from dataclasses import dataclass

import numpy as np

from reviewer.core.arrays import Floats, Grouping, Ints, expand_ranges
from reviewer.core.cached import cached_property
from reviewer.metrics.outcomes import Codes, Reason
from reviewer.metrics.overlaps import Pairs, find_overlaps
from reviewer.metrics.scope import Scope

# TIDE's background threshold: a smaller overlap than this is no relation at all.
BACKGROUND_IOU = 0.1


@dataclass(frozen=True, eq=False)
class Nearest:
    """For each prediction row, the object it overlaps most (the first of equals, or -1) and their IoU."""

    obj: Ints
    iou: Floats


class Neighbours:
    """Ignored objects explain nothing, so they are left out."""

    def __init__(self, scope: Scope, floor: float) -> None:
        self._data = data = scope.data
        self._floor = floor
        self._pairs = pairs = find_overlaps(
            data, floor, scope.protocol.plus_one, ~scope.ignored, any_class=True
        )
        # One slot for each prediction and its own class, then one for each and the others.
        count = len(data.predictions)
        slot = (
            data.predictions.label.take(pairs.pred) != data.objects.label.take(pairs.obj)
        ) * count + pairs.pred
        best, obj = np.zeros(2 * count), np.full(2 * count, -1, np.int32)
        np.maximum.at(best, slot, pairs.iou)
        top = np.flatnonzero(pairs.iou == best.take(slot))
        # Read as unsigned, -1 is the largest value, so it stays only where there is no object.
        np.minimum.at(obj.view(np.uint32), slot.take(top), pairs.obj.take(top).astype(np.uint32))
        self.same_class, self.other_class = (
            Nearest(obj[:count], best[:count]),
            Nearest(obj[count:], best[count:]),
        )

    @cached_property
    def _by_object(self) -> Grouping:
        return Grouping(self._pairs.obj, len(self._data.objects))

    def around(self, objects: Ints) -> Pairs:
        """The pairs of these object rows. In the result, `obj` is a position in `objects`."""
        groups = self._by_object
        counts = groups.counts[objects]
        which = groups.order[expand_ranges(groups.bounds[objects], counts)]
        return Pairs(
            self._pairs.pred[which], np.repeat(np.arange(len(objects)), counts), self._pairs.iou[which]
        )

    def reasons(self, predictions: Ints | slice, iou: float) -> Codes:
        """TIDE's type for each of these predictions, supposing that it is not a true positive."""
        same, other = self.same_class.iou[predictions], self.other_class.iou[predictions]
        # In order of precedence. A false positive that overlaps its own class enough can only have met
        # an object that was taken.
        rules = (
            (Reason.LOCALIZATION, (same >= self._floor) & (same <= iou)),
            (Reason.CLASS, other >= iou),
            (Reason.DUPLICATE, same >= iou),
            (Reason.BACKGROUND, other <= self._floor),
        )
        reason = np.full(len(same), Reason.BOTH, np.int8)
        for code, applies in reversed(rules):
            reason += applies * (np.int8(code) - reason)  # a masked write, without its branches
        return reason
