"""The labels that are most likely to be wrong, judged by how the models disagree with them.

A suspicion runs from 0 to 1. It orders the queue, and is not a probability. It depends on neither of the
thresholds, so it is worked out once.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints, best_first, fold_at, ratio, run_starts
from reviewer.core.parallel_arrays import ParallelArrays
from reviewer.metrics.errors.causes import merged_and_split
from reviewer.metrics.evaluation import Evaluation
from reviewer.metrics.geometries.base import Geometry
from reviewer.metrics.outcomes import Outcome, Selection
from reviewer.metrics.overlaps.repeats import find_repeats
from reviewer.metrics.overlaps.search import Pairs, find_overlaps
from reviewer.metrics.point import OperatingPoint
from reviewer.review.judging.effects import ALREADY_THERE
from reviewer.review.judging.review import Review
from reviewer.review.verdicts import verdict_words

_COVERS = 0.5  # the IoU from which two boxes are on one thing
_TIGHT = 0.75  # the IoU from which a label and a prediction agree
_LEAST = 0.15  # anything less suspicious stays out of the queue


class SuspectKind(IntEnum):
    MISSING_LABEL = 0  # on a prediction; the others are on objects
    WRONG_CLASS = 1
    BAD_BOX = 2
    DUPLICATE = 3
    UNSEEN = 4

    def title(self, geometry: str) -> str:
        return verdict_words(self.name.lower(), geometry).capitalize()


@dataclass(frozen=True, eq=False)
class Suspects(ParallelArrays):
    """The most suspicious first. A box is listed once."""

    kind: Ints
    row: Ints  # of a prediction for a missing label, and else of an object
    partner: Ints  # the prediction that disagrees with an object, a duplicate's twin, or -1
    suspicion: Floats
    overlap: Floats  # with the partner, as the geometry measures it

    @property
    def is_object(self) -> Bools:
        result: Bools = self.kind != SuspectKind.MISSING_LABEL
        return result

    @property
    def boxes(self) -> Selection:
        return Selection(self.row[~self.is_object], self.row[self.is_object])

    def column(self, of_objects: np.ndarray, of_predictions: np.ndarray) -> np.ndarray:
        """Each suspect's value, from a column of whichever side it is on."""
        result = np.empty(len(self), np.result_type(of_objects, of_predictions))
        for side, values in ((True, of_objects), (False, of_predictions)):
            which = np.flatnonzero(self.is_object == side)
            result[which] = values[self.row[which]]
        return result

    def at(self, point: OperatingPoint) -> "Suspects":
        """Without the predictions that are under the confidence, or that match at this IoU."""
        every_object = np.ones(len(point.data.objects), bool)
        return self[self.column(every_object, point.prediction_outcome == Outcome.FP)]

    def moved(self, rows: Ints) -> "Suspects":
        """With each object at its new row, which is -1 if it has gone. See `CorrectedLabels.rows`."""
        row, partner, twins = self.row.copy(), self.partner.copy(), self.kind == SuspectKind.DUPLICATE
        row[self.is_object], partner[twins] = rows[row[self.is_object]], rows[partner[twins]]
        return replace(self, row=row, partner=partner)

    def reviewed(self, review: Review) -> Bools:
        """A verdict on either of two duplicates settles both."""
        done = review.reviewed(self.is_object, self.row)
        twins = np.flatnonzero(self.kind == SuspectKind.DUPLICATE)
        partners = self.partner[twins]
        done[twins] |= (partners < 0) | review.reviewed(np.ones(len(twins), bool), partners)  # -1: removed
        return done


def find_suspects(model: Evaluation, every_model: Sequence[Evaluation] = ()) -> Suspects:
    """The labels that `model` disagrees with. An object is unseen only if `every_model` misses it."""
    doubts, unseen = _Doubts(model), _unseen(model, every_model or [model])
    found = Suspects.concat([doubts.missing(), doubts.disputed(), doubts.duplicates(), unseen])
    if model.geometry.name == "keypoints":
        found = doubts.with_wrong_poses(found)
    found = doubts.without_merged_or_split(found[found.suspicion >= _LEAST])
    # A prediction that better explains a label's fault is not also a missing label.
    disputes = found[np.isin(found.kind, (SuspectKind.WRONG_CLASS, SuspectKind.BAD_BOX))]
    explains = _best(len(model.data.predictions), disputes.partner, disputes.suspicion)
    found = found[found.suspicion > found.column(np.zeros(len(model.data.objects)), explains)]
    # Each box keeps only its strongest suspicion.
    keys = found.row * 2 + found.is_object
    order = best_first(keys, found.suspicion)
    found = found[order[run_starts(keys[order])]]
    return found[np.argsort(-found.suspicion, kind="stable")]


def _suspects(
    kind: SuspectKind | Ints, row: Ints, suspicion: Floats, pairs: tuple[Ints, Floats] | None = None
) -> Suspects:
    """`pairs` are the partners and the overlaps with them."""
    partner, overlap = pairs or (np.full(len(row), -1), np.zeros(len(row)))
    return Suspects(np.broadcast_to(kind, len(row)), row, partner, suspicion, overlap)


def _nearby(model: Evaluation) -> Pairs:
    """Every object that counts, with each prediction of any class that touches it."""
    return model.neighbours(_COVERS).around(np.arange(len(model.data.objects)))


def _best(count: int, index: Ints, values: Floats) -> Floats:
    """For each of `count` indices, the largest of its `values`, or 0."""
    best = np.full(count, 0.0)
    fold_at(np.maximum, best, index, values)
    return best


class _Doubts:
    """The suspects that one model's predictions give, with a method for each kind of doubt."""

    def __init__(self, model: Evaluation) -> None:
        self.model, self.data, matching = model, model.data, model.standard_matchings[0]
        score = self.data.predictions.score
        low, high = score.min(initial=0), score.max(initial=1)
        self.score = (score - low) / (high - low)  # percentages and logits too
        self.least_score = float(low + _LEAST * (high - low))
        self.found_by = matching.found_by()
        self.taken = np.zeros(len(score), bool)  # by an object of its class
        self.taken[model.ranking.rows[np.concatenate([matching.hits.pred, matching.absorbed.pred])]] = True
        # The share of the matches that are tight. A model whose boxes wander is a poor judge of the labels'.
        self.tightness = ((matching.hits.iou >= _TIGHT).sum() + 2) / (len(matching.hits) + 2)

    def _trust(self, rows: Ints) -> Floats:
        """How often confident predictions of this class, and of this size, are right.

        A model that often sees what nobody labels, such as far-off people, says little by doing so again.
        """
        found, weight = self.data.predictions, self.score[rows] ** 4
        area = found.xywh[rows, 2] * found.xywh[rows, 3]
        size = np.searchsorted(np.quantile(area, (0.2, 0.4, 0.6, 0.8)) if len(rows) else [], area)
        trust = np.ones(len(rows))
        for group in (found.label[rows], size):
            right, total = np.bincount(group, weight * self.taken[rows]), np.bincount(group, weight)
            trust *= ((right + 2) / (total + 2))[group]
        return np.sqrt(trust).clip(0.35)  # or a class that nobody labelled would never come up

    def missing(self) -> Suspects:
        """A confident prediction, the more so the further it is from every label."""
        near = self.model.neighbours(_COVERS)
        rows = np.flatnonzero(self.score >= _LEAST)
        same, other = near.same_class.iou[rows], near.other_class.iou[rows]
        clear = ~self.taken[rows] & (np.maximum(same, other) < _COVERS)
        rows, suspicion = rows[clear], (self.score[rows] * self._trust(rows) * (1 - same - other / 2))[clear]
        # One object is asked about once, through the best of the predictions on it.
        repeats = find_repeats(
            self.data.predictions.take(rows), self.model.geometry, self.score[rows], _COVERS, any_class=True
        )
        suspicion[repeats.pred] = 0
        return _suspects(SuspectKind.MISSING_LABEL, rows, suspicion)

    def disputed(self) -> Suspects:
        """A confident prediction of another class or another box, less any that agrees with the label."""
        data, near, pairs = self.data, self.model.neighbours(_COVERS), _nearby(self.model)
        pairs = pairs[self.score[pairs.pred] >= _LEAST]
        same = data.predictions.label[pairs.pred] == data.objects.label[pairs.obj]
        score, free = self.score[pairs.pred], ~self.taken[pairs.pred]

        def support(least_iou: float) -> Floats:
            return _best(len(data.objects), pairs.obj, score * (same & (pairs.iou >= least_iou)))[pairs.obj]

        covers = free & (pairs.iou >= _COVERS) & (near.other_class.obj[pairs.pred] == pairs.obj)
        wrong_class = covers * (score - support(_COVERS)) * np.sqrt(pairs.iou)
        own = (free & (near.same_class.obj[pairs.pred] == pairs.obj)) | (
            self.found_by[pairs.obj] == pairs.pred
        )
        # Rising from nothing at a tight fit, and falling again where the two may be different things.
        looseness = np.interp(pairs.iou, (0.1, 0.3, _COVERS, _TIGHT), (0.3, 1, 1, 0))
        bad_box = own * (score - support(_TIGHT)) * looseness * self.tightness
        kind = np.where(same, SuspectKind.BAD_BOX, SuspectKind.WRONG_CLASS)
        return _suspects(kind, pairs.obj, np.where(same, bad_box, wrong_class), (pairs.pred, pairs.iou))

    def without_merged_or_split(self, found: Suspects) -> Suspects:
        """A prediction over several objects, or on a part of one, is no box to give a label or to add."""
        offered = np.where(found.is_object, found.partner, found.row)
        offers = np.flatnonzero(np.isin(found.kind, (SuspectKind.BAD_BOX, SuspectKind.MISSING_LABEL)))
        point = self.model.at(_COVERS, self.least_score)
        merged, split = merged_and_split(point, self.data.predictions.image[offered[offers]])
        is_kept = np.ones(len(found), bool)
        is_kept[offers] = ~np.isin(offered[offers], np.concatenate([merged.whole, split.part]))
        return found[is_kept]

    def with_wrong_poses(self, found: Suspects) -> Suspects:
        """A prediction with another pose in a label's very box is no missing label: it disputes that one."""
        objects, predictions = self.data.objects, self.data.predictions
        missing = found[~found.is_object]
        pairs = find_overlaps(predictions.take(missing.row), objects, Geometry(self.data), ALREADY_THERE)
        pairs = pairs[~objects.crowd[pairs.obj]]
        rows, support = missing.row[pairs.pred], np.append(self.score, 0)[self.found_by[pairs.obj]]
        oks = self.model.geometry.pair_iou(predictions, rows, objects, pairs.obj)
        wrong = _suspects(
            SuspectKind.BAD_BOX, pairs.obj, missing.suspicion[pairs.pred] - support, (rows, oks)
        )
        seen = (found.kind == SuspectKind.UNSEEN) & np.isin(found.row, pairs.obj)
        return Suspects.concat([found[~(seen | (~found.is_object & np.isin(found.row, rows)))], wrong])

    def duplicates(self) -> Suspects:
        """Two labels of one class on one spot: the one that the model does not find, or else the later."""
        rows, found = np.flatnonzero(~self.model.scope.ignored), np.append(self.score, 0)[self.found_by]
        pairs = find_repeats(
            self.data.objects.take(rows), self.model.geometry, found[rows], _TIGHT, any_class=False
        )
        one, twin = rows[pairs.pred], rows[pairs.obj]
        return _suspects(SuspectKind.DUPLICATE, one, pairs.iou * (1 - found[one] / 2), (twin, pairs.iou))


def _unseen(model: Evaluation, every_model: Sequence[Evaluation]) -> Suspects:
    """No prediction at any score. That says more of a large object, in a class that is usually seen."""
    objects, counts = model.data.objects, ~model.scope.ignored
    seen = np.zeros(len(objects), bool)
    for each in every_model:
        pairs = _nearby(each)
        same = each.data.predictions.label[pairs.pred] == objects.label[pairs.obj]
        seen[pairs.obj[same | (pairs.iou >= _COVERS)]] = True
    usually = ratio(np.bincount(objects.label[seen], minlength=len(model.data.classes)), model.scope.objects)
    rows, area = np.flatnonzero(counts & ~seen), objects.xywh[:, 2] * objects.xywh[:, 3]
    larger_than = np.searchsorted(np.sort(area), area[rows]) / max(len(area), 1)
    # Squared, because a model that misses many objects says little by missing one more.
    suspicion = usually[objects.label[rows]] ** 2 * (0.4 + 0.3 * larger_than)
    return _suspects(SuspectKind.UNSEEN, rows, suspicion)
