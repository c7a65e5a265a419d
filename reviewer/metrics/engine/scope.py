"""Which boxes count."""

from dataclasses import dataclass

import numpy as np

from reviewer.core.arrays import Bools, Ints, offsets, repeated_rows
from reviewer.core.cached import cached_property
from reviewer.core.dataset import Dataset
from reviewer.metrics.engine.average_precision import AveragePrecision
from reviewer.metrics.engine.ranking import Ranking
from reviewer.metrics.engine.tally import ImageTally
from reviewer.metrics.outcomes import Codes, Outcome
from reviewer.metrics.protocols import Protocol


@dataclass(frozen=True, eq=False)
class Scope:
    data: Dataset
    ranking: Ranking
    protocol: Protocol
    present: Bools  # for each object: it can be matched at all
    ignored: Bools  # for each object: it is never missed, and a prediction on it is neither right nor wrong
    excused: Bools | None  # for each rank: it is ignored, not false, when it matches nothing

    @cached_property
    def objects(self) -> Ints:
        """How many objects of each class count."""
        return np.bincount(self.data.objects.label, ~self.ignored, len(self.data.classes)).astype(np.intp)

    @cached_property
    def objects_per_image(self) -> Ints:
        return np.bincount(self.data.objects.image[~self.ignored], minlength=len(self.data.images))

    @cached_property
    def average_precision(self) -> AveragePrecision:
        return AveragePrecision(self.protocol.ap_method, self.objects)

    def liable(self, ranks: Ints) -> Ints:
        """Those of `ranks` that would be false positives if they matched nothing."""
        return ranks if self.excused is None else ranks[np.flatnonzero(~self.excused[ranks])]

    @cached_property
    def liable_per_image(self) -> ImageTally:
        ranks = None if self.excused is None else np.flatnonzero(~self.excused)
        return ImageTally(self.ranking, len(self.data.images), ranks)

    @cached_property
    def unmatched_outcome(self) -> Codes:
        """For each prediction row, its `Outcome` if it reaches the confidence and matches nothing."""
        outcome = np.where(self.ranking.rank_of < 0, np.int8(Outcome.UNUSED), np.int8(Outcome.FP))
        if self.excused is not None:
            outcome[self.ranking.rows[self.excused]] = Outcome.IGNORED
        return outcome

    @cached_property
    def _liable_before(self) -> Ints | None:
        return None if self.excused is None else offsets(~self.excused)

    def liable_before(self, ranks: Ints) -> Ints:
        """How many liable ranks come before each of `ranks`."""
        return ranks if self._liable_before is None else self._liable_before[ranks]


def present_objects(data: Dataset, protocol: Protocol) -> Bools:
    objects = data.objects
    if protocol.plain_truth:
        columns = objects.image, objects.label, *objects.xywh.T, objects.difficult, objects.crowd
        return ~objects.crowd & ~repeated_rows(*columns)
    return objects.area > 0 if protocol.skips_empty_objects else np.ones(len(objects), bool)


def protocol_scope(data: Dataset, ranking: Ranking, protocol: Protocol, present: Bools) -> Scope:
    objects, predictions = data.objects, data.predictions
    excused = None
    if protocol.skips_empty_predictions:
        excused = predictions.xywh[:, 2] * predictions.xywh[:, 3] <= 0
    if protocol.federated and data.federated is not None:
        unchecked = _unchecked(data, present, data.federated.negative, data.federated.not_exhaustive)
        excused = unchecked if excused is None else excused | unchecked
    ignored = ~present | objects.crowd | objects.difficult
    return Scope(
        data, ranking, protocol, present, ignored, None if excused is None else excused[ranking.rows]
    )


def _unchecked(data: Dataset, present: Bools, negative: Ints, not_exhaustive: Ints) -> Bools:
    """For each prediction: nobody made sure to label every object of its class in its image."""

    def cells(image: Ints, label: Ints) -> Ints:
        return image.astype(np.int64) * len(data.classes) + label

    labelled = cells(data.objects.image[present], data.objects.label[present])
    checked = np.setdiff1d(np.concatenate([labelled, cells(*negative.T)]), cells(*not_exhaustive.T))
    return ~np.isin(cells(data.predictions.image, data.predictions.label), checked)
