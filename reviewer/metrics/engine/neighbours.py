"""What lies near each prediction, of any class. None of it depends on the operating point."""

from typing import NamedTuple

import numpy as np

from reviewer.core.arrays import Floats, Grouping, Ints, expand_ranges, fold_at, offsets, owners
from reviewer.core.cached import cached_property
from reviewer.metrics.engine.scope import Scope
from reviewer.metrics.outcomes import Codes, Reason
from reviewer.metrics.overlaps.search import Pairs


class Nearest(NamedTuple):
    """For each prediction row, the object it overlaps most (the first of equals, or -1) and their IoU."""

    obj: Ints
    iou: Floats


class Neighbours:
    """The overlaps that explain errors. Ignored objects explain nothing, so they are left out."""

    def __init__(self, scope: Scope, background_iou: float, pairs: Pairs) -> None:
        """`pairs` are the overlaps of any class, from `background_iou` or lower."""
        self._data = data = scope.data
        self._background, self._pairs, self._ignored = background_iou, pairs, scope.ignored
        # One slot for each prediction and its own class, one for each and the others, and one to discard.
        count = len(data.predictions)
        is_other = data.predictions.label.take(pairs.pred) != data.objects.label.take(pairs.obj)
        slot = is_other * count + pairs.pred
        slot[np.flatnonzero((pairs.iou < background_iou) | scope.ignored.take(pairs.obj))] = 2 * count
        # Not `zeros`, whose memory would be first touched under the GIL.
        best, obj = np.full(2 * count + 1, 0.0), np.full(2 * count + 1, -1, np.int32)
        fold_at(np.maximum, best, slot, pairs.iou)
        top = np.flatnonzero(pairs.iou == best.take(slot))
        # Read as unsigned, -1 is the largest value, so it stays only where there is no object.
        fold_at(np.minimum, obj.view(np.uint32), slot.take(top), pairs.obj.take(top).astype(np.uint32))
        self.same_class = Nearest(obj[:count], best[:count])
        self.other_class = Nearest(obj[count:-1], best[count:-1])

    @cached_property
    def _by_object(self) -> Grouping:
        return Grouping(self._pairs.obj, len(self._data.objects))

    def around(self, objects: Ints) -> Pairs:
        """The pairs of these object rows. In the result, `obj` is a position in `objects`."""
        groups = self._by_object
        counts = groups.counts[objects] * ~self._ignored[objects]
        which = groups.order[expand_ranges(groups.bounds[objects], counts)]
        pairs = Pairs(self._pairs.pred[which], owners(offsets(counts)), self._pairs.iou[which])
        return pairs[pairs.iou >= self._background]

    def reasons(self, predictions: Ints | slice, iou: float) -> Codes:
        """TIDE's type for each of these predictions, supposing that it is not a true positive."""
        same, other = self.same_class.iou[predictions], self.other_class.iou[predictions]
        # In order of precedence. A false positive that overlaps its own class enough can only have met
        # an object that was taken.
        rules = (
            (Reason.LOCALIZATION, (same >= self._background) & (same <= iou)),
            (Reason.CLASS, other >= iou),
            (Reason.DUPLICATE, same >= iou),
            (Reason.BACKGROUND, other <= self._background),
        )
        reason = np.full(len(same), Reason.BOTH, np.int8)
        for code, applies in reversed(rules):
            reason += applies * (np.int8(code) - reason)  # a masked write, without its branches
        return reason
