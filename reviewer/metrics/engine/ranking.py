"""The one order in which predictions are matched and counted."""

from typing import TYPE_CHECKING

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints, best_first, offsets, run_starts, stable_order
from reviewer.core.cached import cached_property
from reviewer.core.dataset import Dataset

if TYPE_CHECKING:
    from reviewer.metrics.nms.suppressor import Suppression


class Ranking:
    """Predictions by class, then falling score; equal scores go by image, then file order.

    A *rank* is a position in this order, and a *row* is a position in `Dataset.predictions`.
    A prediction that NMS suppresses has no rank. Nor have those of the rest that are beyond `max_dets` of
    their image and class, or `image_cap` of their image.
    """

    def __init__(
        self,
        data: Dataset,
        max_dets: int | None = None,
        image_cap: int | None = None,
        suppression: "Suppression | None" = None,
    ) -> None:
        self._data, self._caps, self.suppression = data, (max_dets, image_cap), suppression
        predictions = data.predictions
        by_image = data.predictions_by_image.order
        if suppression is not None:
            by_image = by_image[np.flatnonzero(~suppression.mask.take(by_image))]
        if image_cap is not None and data.predictions_by_image.counts.max(initial=0) > image_cap:
            image = predictions.image.take(by_image)
            best = by_image.take(best_first(image, predictions.score.take(by_image)))
            by_image = best[np.arange(len(best)) - offsets(np.bincount(image)).take(image) < image_cap]
        label, score = predictions.label.take(by_image), predictions.score.take(by_image)
        order = best_first(label, score)
        # The ranks of class c are bounds[c] up to bounds[c + 1].
        self.bounds = offsets(np.bincount(label, minlength=len(data.classes)))
        if max_dets is not None:
            order = order[_places(predictions.image[by_image[order]], self.bounds) < max_dets]
            self.bounds = offsets(np.bincount(label[order], minlength=len(data.classes)))
        self.rows: Ints = by_image.take(order)
        self.score: Floats = score.take(order)

    def __len__(self) -> int:
        return len(self.rows)

    def after(self, suppression: "Suppression") -> "Ranking":
        """This ranking without the suppressed. It is sorted again only if that lets others under a cap."""
        if len(self) < len(self._data.predictions):
            return Ranking(self._data, *self._caps, suppression)
        result = self.only(~suppression.mask)
        result.suppression = suppression
        return result

    def only(self, rows: Bools) -> "Ranking":
        """This ranking with only the marked prediction rows."""
        kept, result = np.flatnonzero(rows.take(self.rows)), object.__new__(Ranking)
        result._data, result._caps, result.suppression = self._data, self._caps, self.suppression
        result.bounds = np.searchsorted(kept, self.bounds)
        result.rows, result.score = self.rows.take(kept), self.score.take(kept)
        return result

    @cached_property
    def rank_of(self) -> Ints:
        """The rank of each row, or -1."""
        ranks = np.full(len(self._data.predictions), -1, np.int32)
        ranks[self.rows] = np.arange(len(self), dtype=np.int32)
        return ranks

    @cached_property
    def image(self) -> Ints:
        """The image of each rank."""
        return self._data.predictions.image.take(self.rows)

    @cached_property
    def place(self) -> Ints:
        """For each rank, how many better predictions share its image and class."""
        return _places(self.image, self.bounds)

    def cuts(self, conf: float | Floats, labels: Ints | slice = slice(None)) -> Ints:
        """For each class in `labels`, its first rank that scores under `conf`. All are bisected at once."""
        low, high = self.bounds[:-1][labels], self.bounds[1:][labels]
        for _ in range(int((high - low).max(initial=0)).bit_length()):
            middle = (low + high) >> 1
            passes = (self.score.take(middle, mode="clip") >= conf) & (middle < high)
            low, high = np.where(passes, middle + 1, low), np.where(passes, high, middle)
        return low


def _places(image: Ints, bounds: Ints) -> Ints:
    """`Ranking.place`, from the image of each rank and the `bounds` of the classes."""
    label = np.repeat(np.arange(len(bounds) - 1, dtype=np.min_scalar_type(len(bounds))), np.diff(bounds))
    order = stable_order(image)
    new_group = run_starts(label.take(order))
    new_group[offsets(np.bincount(image))[:-1]] = True
    position = np.arange(len(order), dtype=np.int32)
    places = np.empty_like(position)
    places[order] = position - np.maximum.accumulate(position * new_group)
    return places
