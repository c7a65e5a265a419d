"""Which boxes count."""

from dataclasses import dataclass

import numpy as np

from reviewer.core.arrays import Bools, Ints, offsets, repeated_rows
from reviewer.core.cached import cached_property
from reviewer.core.dataset import Dataset, Federated
from reviewer.metrics.engine.ranking import Ranking
from reviewer.metrics.engine.tally import ImageTally
from reviewer.metrics.geometries.base import Geometry
from reviewer.metrics.outcomes import Codes, Outcome
from reviewer.metrics.protocols import Protocol


@dataclass(frozen=True, eq=False)
class Scope:
    """The boxes that count under a protocol, or within one of COCO's size ranges.

    A *counted* rank is a prediction that is a false positive unless it matches something.
    """

    data: Dataset
    ranking: Ranking
    protocol: Protocol
    geometry: Geometry
    present: Bools  # for each object: it can be matched at all
    ignored: Bools  # for each object: it is never missed, and a prediction on it is neither right nor wrong
    ignored_if_unmatched: Bools | None  # for each rank: it is not counted. None where all are counted

    @cached_property
    def objects(self) -> Ints:
        """How many objects of each class count."""
        return np.bincount(self.data.objects.label, ~self.ignored, len(self.data.classes)).astype(np.intp)

    @cached_property
    def objects_per_image(self) -> Ints:
        return np.bincount(self.data.objects.image[~self.ignored], minlength=len(self.data.images))

    def counted(self, ranks: Ints) -> Ints:
        """Those of `ranks` that are counted."""
        ignored = self.ignored_if_unmatched
        return ranks if ignored is None else ranks[np.flatnonzero(~ignored[ranks])]

    def counted_before(self, ranks: Ints) -> Ints:
        """How many counted ranks come before each of `ranks`."""
        return ranks if self._running_count is None else self._running_count[ranks]

    @cached_property
    def _running_count(self) -> Ints | None:
        return None if self.ignored_if_unmatched is None else offsets(~self.ignored_if_unmatched)

    @cached_property
    def counted_per_image(self) -> ImageTally:
        ranks = None if self.ignored_if_unmatched is None else np.flatnonzero(~self.ignored_if_unmatched)
        return ImageTally(self.ranking, len(self.data.images), ranks)

    @cached_property
    def unmatched_outcome(self) -> Codes:
        """For each prediction row, its `Outcome` if it reaches the confidence and matches nothing."""
        outcome = np.where(self.ranking.rank_of < 0, np.int8(Outcome.UNUSED), np.int8(Outcome.FP))
        if self.ignored_if_unmatched is not None:
            outcome[self.ranking.rows[self.ignored_if_unmatched]] = Outcome.IGNORED
        return outcome


def present_objects(geometry: Geometry, protocol: Protocol) -> Bools:
    """For each object: the protocol keeps it in the truth, so a prediction can match it."""
    objects = geometry.data.objects
    if protocol.plain_truth:
        columns = objects.image, objects.label, *objects.xywh.T, objects.difficult, objects.crowd
        return ~objects.crowd & ~repeated_rows(*columns)
    return geometry.object_areas > 0 if protocol.skips_empty_objects else np.ones(len(objects), bool)


def protocol_scope(geometry: Geometry, ranking: Ranking, protocol: Protocol, present: Bools) -> Scope:
    data, uncounted = geometry.data, [geometry.uncounted_predictions]
    if protocol.skips_empty_predictions:
        uncounted.append(geometry.prediction_areas() <= 0)
    if protocol.federated and data.federated is not None:
        uncounted.append(_unchecked(data, present, data.federated))
    ignored = ~present | data.objects.crowd | data.objects.difficult | geometry.ignored_objects
    marks = [each[ranking.rows] for each in uncounted if each is not None]
    return Scope(
        data, ranking, protocol, geometry, present, ignored, np.any(marks, axis=0) if marks else None
    )


def _unchecked(data: Dataset, present: Bools, lvis: Federated) -> Bools:
    """For each prediction: nobody made sure to label every object of its class in its image."""

    def cells(image: Ints, label: Ints) -> Ints:
        return image.astype(np.int64) * len(data.classes) + label

    labelled = cells(data.objects.image[present], data.objects.label[present])
    checked = np.setdiff1d(np.concatenate([labelled, cells(*lvis.negative.T)]), cells(*lvis.not_exhaustive.T))
    return ~np.isin(cells(data.predictions.image, data.predictions.label), checked)
