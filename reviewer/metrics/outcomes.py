"""What can become of a box, why, and sets of boxes."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reviewer.core.arrays import Bools, Ints

Codes = NDArray[np.int8]  # an `Outcome` or a `Reason` for each box

# TIDE's background threshold: a smaller overlap than this is no relation at all.
BACKGROUND_IOU = 0.1


class Outcome(IntEnum):
    TP = 0  # a right prediction, or the object that it found
    FP = 1
    FN = 2
    IGNORED = 3
    UNUSED = 4  # a prediction under the confidence, suppressed, or beyond `max_dets`
    SUPPRESSED = 5  # what lists of boxes call an unused prediction that NMS removed


class Reason(IntEnum):
    """Why a box is an error. The lower-case names are the public ones."""

    NONE = 0
    LOW_CONFIDENCE = 1
    LOCALIZATION = 2
    CLASS = 3
    BOTH = 4
    DUPLICATE = 5
    BACKGROUND = 6
    TAKEN = 7
    MISSED = 8

    @property
    def key(self) -> str:
        return self.name.lower() if self else ""


FP_REASONS = (Reason.LOCALIZATION, Reason.CLASS, Reason.BOTH, Reason.DUPLICATE, Reason.BACKGROUND)
FN_REASONS = (Reason.LOW_CONFIDENCE, Reason.LOCALIZATION, Reason.CLASS, Reason.TAKEN, Reason.MISSED)


def _no_rows() -> Ints:
    return np.zeros(0, np.intp)


@dataclass(frozen=True, eq=False)
class Selection:
    """Rows of `Dataset.predictions` and of `Dataset.objects`. A match is listed once, as its prediction."""

    predictions: Ints = field(default_factory=_no_rows)
    objects: Ints = field(default_factory=_no_rows)

    def __len__(self) -> int:
        return len(self.predictions) + len(self.objects)

    def column(self, of_objects: NDArray[Any], of_predictions: NDArray[Any]) -> NDArray[Any]:
        """Each box's value, from a column of whichever side it is on. The predictions come first."""
        return np.concatenate([of_predictions.take(self.predictions, 0), of_objects.take(self.objects, 0)])

    def where(self, kept: Bools) -> "Selection":
        """Some of the boxes. `kept` is in the order of `column`."""
        first = len(self.predictions)
        return Selection(self.predictions[kept[:first]], self.objects[kept[first:]])
