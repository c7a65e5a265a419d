"""Which classes are taken for which, at one operating point."""

import numpy as np

from reviewer.core.arrays import best_first
from reviewer.metrics.box_outcomes import BoxOutcomes
from reviewer.metrics.engine.greedy import one_to_one
from reviewer.metrics.outcomes import Outcome, Selection
from reviewer.metrics.overlaps.search import Pairs

BACKGROUND = -1


class Confusion:
    """The non-empty cells, as the columns `true`, `predicted` and `count`. Either class may be `BACKGROUND`.

    True positives fill the diagonal. Each false positive, best score first, then takes the missed object
    of another class that it overlaps most, at the same IoU. What remains is counted against background.
    So a row sums to the class's objects, and a column to its TP and FP.
    """

    def __init__(self, point: BoxOutcomes) -> None:
        objects, predictions = point.data.objects, point.data.predictions
        missed, false = point.false_negatives, point.false_positives
        pairs = point.neighbours.around(missed)
        pairs = pairs[(pairs.iou >= point.iou) & (point.prediction_outcome[pairs.pred] == Outcome.FP)]
        pairs = pairs[predictions.label[pairs.pred] != objects.label[missed[pairs.obj]]]
        rows, which = np.unique(pairs.pred, return_inverse=True)
        by_score = best_first(np.zeros_like(rows), predictions.score[rows])
        confused = one_to_one(Pairs(np.argsort(by_score)[which], pairs.obj, pairs.iou))
        confused_rows = rows[by_score[confused.pred]]
        self.mistaken = Pairs(confused_rows, missed[confused.obj], confused.iou)  # as rows

        alone = false[~np.isin(false, confused_rows)]
        self._predictions = np.concatenate([point.hits.pred, confused_rows, alone])
        self._objects = np.delete(missed, confused.obj)
        partners = np.concatenate([point.hits.obj, missed[confused.obj]])
        true = [objects.label[partners], np.full(len(alone), BACKGROUND), objects.label[self._objects]]
        predicted = [predictions.label[self._predictions], np.full(len(self._objects), BACKGROUND)]
        self._true, self._predicted = np.concatenate(true), np.concatenate(predicted)
        side = len(point.data.classes) + 1  # the background comes last
        cells, self.count = np.unique(self._true % side * side + self._predicted % side, return_counts=True)
        self.true, self.predicted = (np.where(c == side - 1, BACKGROUND, c) for c in divmod(cells, side))

    def boxes(self, true: int, predicted: int) -> Selection:
        """One box for each count in a cell: its prediction, or the object where there is none."""
        inside, split = (self._true == true) & (self._predicted == predicted), len(self._predictions)
        return Selection(self._predictions[inside[:split]], self._objects[inside[split:]])
