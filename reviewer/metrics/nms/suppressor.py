"""One model's predictions, ready for NMS at any setting."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import partial
from threading import Lock

import numpy as np

from reviewer.core.arrays import Bools, Ints, best_first, chunks, offsets
from reviewer.core.cached import cached_method, cached_property
from reviewer.core.notes import InputError, Note
from reviewer.core.parallel import CORES, parallel_map
from reviewer.core.progress import Progress, no_progress
from reviewer.core.setup import MIN_NMS
from reviewer.metrics.geometries.base import Geometry
from reviewer.metrics.nms.piles import suppressed_in_piles
from reviewer.metrics.nms.rivals import Rivals

MOST_PREDICTIONS = 200_000  # on one image

_BATCH_PAIRS = 3_000_000  # that could exist in the images which are searched at once
# Pairs take 16 bytes each. So many are kept, or more for many predictions. The images beyond are piles.
_KEPT_PAIRS, _FOR_PREDICTIONS = 8_000_000, 500_000
_BATCH_PILED = 50_000  # predictions

# By whether it works across classes.
_SUPPRESSED = {
    False: "NMS by class, above {similarity} {iou:g}, suppressed {count:,} of "
    "{of:# prediction|# predictions}.",
    True: "NMS across classes, above {similarity} {iou:g}, suppressed {count:,} of "
    "{of:# prediction|# predictions}.",
}
ONLY_FURTHER = "NMS here can only suppress further than the model did."


@dataclass(frozen=True, eq=False)
class _Search:
    least_iou: float
    rivals: list[Rivals]
    piles: list[Ints]  # batches of rows whose pairs were not listed, and are searched for each setting


class Suppressor:
    """The pairs of predictions are found once, and each setting then only goes through them."""

    def __init__(self, geometry: Geometry) -> None:
        self.geometry, self._data = geometry, geometry.data
        self._searches: dict[bool, _Search] = {}  # by whether they are across classes
        self._locks = {False: Lock(), True: Lock()}

    def __call__(self, iou: float, any_class: bool) -> "Suppression":
        # One setting needs only the pairs above it. A second is a sign of more to come.
        known = self._searches.get(any_class)
        search = self._search(min(MIN_NMS, iou) if known and known.least_iou > iou else iou, any_class)
        in_piles = partial(suppressed_in_piles, geometry=self.geometry, iou=iou, any_class=any_class)
        mask = np.zeros(len(self._data.predictions), bool)
        for rows in parallel_map(lambda rivals: rivals.suppressed(iou), search.rivals, len(mask)):
            mask[rows] = True
        for rows in parallel_map(in_piles, search.piles, len(mask) * self.geometry.cost):
            mask[rows] = True
        return Suppression(self.geometry, iou, any_class, mask)

    def prepare(self, any_class: bool, progress: Progress = no_progress) -> None:
        """Finds the pairs that any setting could need."""
        self._search(MIN_NMS, any_class, progress)

    def is_quick(self, any_class: bool) -> bool:
        """Whether a new setting needs no search."""
        search = self._searches.get(any_class)
        return search is not None and search.least_iou <= MIN_NMS and not search.piles

    def no_effect_from(self, any_class: bool, progress: Progress = no_progress) -> float:
        """The least setting, in hundredths, from which nothing is suppressed. It is 1 if boxes repeat."""

        def spares_all(hundredths: int) -> bool:
            progress("Trying NMS", 0, 0)
            return not self(hundredths / 100, any_class).count

        self.prepare(any_class, progress)
        return bisect_left(range(100), True, round(MIN_NMS * 100), key=spares_all) / 100

    def _search(self, least_iou: float, any_class: bool, progress: Progress = no_progress) -> _Search:
        with self._locks[any_class]:
            known = self._searches.get(any_class)
            if known is None or known.least_iou > least_iou:
                self._searches[any_class] = self._find(least_iou, any_class, progress)
            return self._searches[any_class]

    def _find(self, least_iou: float, any_class: bool, progress: Progress) -> _Search:
        predictions, counts = self._data.predictions, self._data.predictions_by_image.counts
        if counts.max(initial=0) > MOST_PREDICTIONS:
            raise InputError(
                "too-many-predictions",
                "NMS takes at most {most:,} predictions on an image, and this one has {count:,}",
                place=f"image {self._data.images.names[int(counts.argmax())]}",
                remedy="Save the predictions with a higher least score",
                most=MOST_PREDICTIONS,
                count=int(counts.max()),
            )
        rows = best_first(predictions.image, predictions.score)
        is_crowded = (counts**2 > _BATCH_PAIRS).take(predictions.image.take(rows))
        waiting = self._batches(rows[~is_crowded], _BATCH_PAIRS, power=2)
        find = partial(Rivals.among, geometry=self.geometry, least_iou=least_iou, any_class=any_class)
        found, room = list[Rivals](), _KEPT_PAIRS * max(len(rows) / _FOR_PREDICTIONS, 1)
        while len(found) < len(waiting) and sum(len(each.iou) for each in found) < room:
            progress("Finding the predictions that overlap", len(found), len(waiting))
            found += parallel_map(find, waiting[len(found) :][:CORES], len(rows) * self.geometry.cost)
        piled = np.concatenate([rows[is_crowded], *waiting[len(found) :]])
        return _Search(least_iou, found, self._batches(piled, _BATCH_PILED, power=1))

    def _batches(self, rows: Ints, size: int, power: int) -> list[Ints]:
        """Whole images, whose numbers of predictions, raised to the `power`, add up to about `size`."""
        bounds = np.flatnonzero(np.diff(self._data.predictions.image.take(rows), prepend=-1, append=-1))
        cuts = chunks(offsets(np.diff(bounds) ** power), size)
        return [rows[bounds[first] : bounds[stop]] for first, stop in cuts]


@dataclass(frozen=True, eq=False)
class Suppression:
    """What NMS does at one setting. `mask` is True for each prediction row that it suppresses."""

    geometry: Geometry
    iou: float
    any_class: bool
    mask: Bools

    @cached_property
    def count(self) -> int:
        return int(np.count_nonzero(self.mask))

    @cached_method
    def cause(self, row: int) -> tuple[int, float]:
        """The row of the prediction that suppressed this one, and their IoU."""
        data = self.geometry.data
        found, rows = data.predictions, data.predictions_by_image.rows(data.predictions.image[row])
        rows = rows[~self.mask[rows] & (self.any_class | (found.label[rows] == found.label[row]))]
        rows = rows[np.argsort(-found.score[rows], kind="stable")]
        overlaps = self.geometry.pair_iou(found, np.full(len(rows), row), found, rows)
        first = int(np.argmax(overlaps > self.iou))
        return int(rows[first]), float(overlaps[first])

    @property
    def note(self) -> Note:
        return Note(
            "nms",
            _SUPPRESSED[self.any_class],
            remedy="" if self.count else ONLY_FURTHER,
            similarity=self.geometry.similarity,
            iou=self.iou,
            count=self.count,
            of=len(self.mask),
        )
