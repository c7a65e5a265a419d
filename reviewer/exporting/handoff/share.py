"""What one split gives to an export that is handed on."""

from dataclasses import dataclass, field

import numpy as np

from reviewer.core.arrays import Bools, Ints
from reviewer.core.dataset import Dataset
from reviewer.metrics.outcomes import Codes, Selection


def _no_rows() -> Ints:
    return np.zeros(0, np.intp)


@dataclass(frozen=True, eq=False)
class Share:
    """Every row is one of `data`, whose objects are the labels as any review has corrected them."""

    data: Dataset
    images: Ints
    boxes: Selection  # for crops and lists
    split: str = ""  # given where the export holds several
    predicted: Ints = field(default_factory=_no_rows)  # the predictions to offer as pre-labels
    unmatched: Ints = field(default_factory=_no_rows)  # those of them that no label accounts for
    labelled: Bools | None = None  # for each image of `data`, where not all are
    outcomes: Codes | None = None  # of each of `boxes`, where a model was scored
    reasons: Codes | None = None
