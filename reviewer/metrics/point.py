"""Everything that is true at one IoU and one confidence."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from reviewer.core.arrays import Floats
from reviewer.core.cached import cached_property
from reviewer.metrics.box_outcomes import BoxOutcomes
from reviewer.metrics.counts import defined_mean
from reviewer.metrics.engine.matching import Matching
from reviewer.metrics.engine.neighbours import Neighbours
from reviewer.metrics.errors.confusion import Confusion
from reviewer.metrics.errors.error_cost import map_cost
from reviewer.metrics.errors.reasons import explain_objects
from reviewer.metrics.outcomes import FN_REASONS, FP_REASONS, Codes, Reason

if TYPE_CHECKING:  # plain boxes never load these
    from reviewer.metrics.errors.shapes.errors import ShapeErrors
    from reviewer.metrics.errors.shapes.measures import ShapeMeasures


class OperatingPoint(BoxOutcomes):
    """From `Evaluation.at`. `tp`, `fp`, `fn`, `precision`, `recall` and `f1` pool all classes, and `classes`
    has them for each. Arrays follow the dataset's rows, and are built when first used.
    """

    def __init__(
        self,
        matching: Matching,
        conf: float | Floats,
        neighbours: Callable[[float], Neighbours],
        shape_measures: Callable[[], "ShapeMeasures | None"],
    ) -> None:
        super().__init__(matching, conf, neighbours)
        self._shape_measures = shape_measures

    def __repr__(self) -> str:
        return f"OperatingPoint(iou={self.iou}, conf={self.conf}, tp={self.tp}, fp={self.fp}, fn={self.fn})"

    @property
    def ap(self) -> Floats:
        """Each class's AP at this IoU, NaN where undefined. It does not depend on the confidence."""
        return self.matching.ap

    @property
    def map(self) -> float | None:
        return defined_mean(self.ap)

    @cached_property
    def fp_reasons(self) -> Codes:
        """The `Reason` of each of `false_positives`."""
        return self.neighbours.reasons(self.false_positives, self.iou)

    @cached_property
    def fn_reasons(self) -> Codes:
        """The `Reason` of each of `false_negatives`."""
        return explain_objects(self, self.false_negatives).reason

    @cached_property
    def confusion(self) -> Confusion:
        return Confusion(self)

    @property
    def shape_errors(self) -> "ShapeErrors | None":
        """None unless both sides have a shape, or one is matched."""
        if (measures := self._shape_measures()) is None:
            return None
        from reviewer.metrics.errors.shapes.errors import ShapeErrors

        return ShapeErrors(self, measures)

    @cached_property
    def map_cost(self) -> dict[Reason, float | None]:
        return map_cost(self.matching, self.neighbours)

    @property
    def errors(self) -> dict[str, dict[str, int] | dict[str, float | None]]:
        """`fp` and `fn` count the errors by reason. `map_cost` is the mAP that each of TIDE's types costs."""
        fp, fn = (np.bincount(codes, minlength=len(Reason)) for codes in (self.fp_reasons, self.fn_reasons))
        return {
            "fp": {reason.key: int(fp[reason]) for reason in FP_REASONS},
            "fn": {reason.key: int(fn[reason]) for reason in FN_REASONS},
            "map_cost": {reason.key: cost for reason, cost in self.map_cost.items()},
        }
