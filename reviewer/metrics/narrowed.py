"""An evaluation of only some images and classes, in which every box keeps its row, outcome and reason."""

from copy import copy
from dataclasses import replace

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints
from reviewer.core.cached import cached_property
from reviewer.core.dataset import Boxes, Dataset
from reviewer.core.notes import Note
from reviewer.core.setup import DEFAULT_CONF, DEFAULT_IOU
from reviewer.metrics.engine.neighbours import Neighbours
from reviewer.metrics.engine.ranking import Ranking
from reviewer.metrics.engine.scope import Scope, protocol_scope
from reviewer.metrics.errors.error_cost import COSTED
from reviewer.metrics.evaluation import Evaluation, Sizes
from reviewer.metrics.point import OperatingPoint


class Narrowed(Evaluation):
    """The other boxes are not counted, but still explain errors: a cat taken for a dog is a class error.

    `images` are rows of the data's, and `labels` are classes, or None for all.
    """

    def __init__(self, whole: Evaluation, images: Ints, labels: Ints | None = None) -> None:
        super().__init__(
            whole.data,
            whole.protocol.name,
            whole.max_dets,
            oks_sigmas=whole.oks_sigmas,
            nms=whole.nms,
            nms_any_class=whole.nms_any_class,
            _plain=whole.without_nms,
        )
        self.whole, self.images, self.labels = whole, np.sort(images), labels
        self.suppression = whole.suppression

    def holds(self, boxes: Boxes) -> Bools:
        """For each row of the data's objects or predictions."""
        held = np.isin(boxes.image, self.images)
        return held if self.labels is None else held & np.isin(boxes.label, self.labels)

    def but(
        self, *, data: Dataset | None = None, protocol: str | None = None, geometry: str | None = None
    ) -> "Narrowed":
        return Narrowed(
            self.whole.but(data=data, protocol=protocol, geometry=geometry), self.images, self.labels
        )

    @cached_property
    def ranking(self) -> Ranking:
        return self.whole.ranking.only(self.holds(self.data.predictions))

    @cached_property
    def scope(self) -> Scope:
        scope = protocol_scope(self.geometry, self.ranking, self.protocol, self._present)
        return replace(scope, ignored=scope.ignored | ~self.holds(self.data.objects))

    def neighbours(self, iou: float) -> Neighbours:
        return self.whole.neighbours(iou)

    @cached_property
    def notes(self) -> list[Note]:
        return self.whole.notes

    @property
    def sizes(self) -> Sizes:
        objects, predictions = self.holds(self.data.objects), self.holds(self.data.predictions)
        ignored = objects & self.scope.ignored
        suppressed = predictions & (self.suppression.mask if self.suppression else False)
        return Sizes(
            len(self.images), *(int(each.sum()) for each in (objects, ignored, predictions, suppressed))
        )

    def at(
        self, iou: float = DEFAULT_IOU, conf: float | Floats = DEFAULT_CONF, *, explain: bool = False
    ) -> OperatingPoint:
        point = super().at(iou, conf, explain=explain)
        if self.labels is not None:
            every_class = Narrowed(self.whole, self.images).at(iou, conf)
            point.prediction_outcome = every_class.prediction_outcome  # which the reasons for a miss read
            point.map_cost = dict.fromkeys(COSTED)  # mending an error of class would change other classes
            confusion = point.confusion = copy(every_class.confusion)
            kept = np.isin(confusion.true, self.labels) | np.isin(confusion.predicted, self.labels)
            confusion.true, confusion.predicted = confusion.true[kept], confusion.predicted[kept]
            confusion.count = confusion.count[kept]
        return point
